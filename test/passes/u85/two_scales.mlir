// RUN: npu-opt %s --split-input-file --npu-fill-lanes --accelerator-config ethos-u85-256 | filecheck %s

// Neither factor need be a power of two.
// CHECK-LABEL: @sum
// CHECK: npu.elementwise{{.*}}function = add{{.*}}operand_scales = <mode = 3{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @sum(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1500000001, shift = 20>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.requantize(%y) <zero_point = 3, output = <scale = <multiplier = 1200000007, shift = 21>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 41>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// A leaky ReLU rescales its positive side too.
// CHECK-LABEL: @slopes
// CHECK: npu.elementwise{{.*}}function = leaky_relu{{.*}}operand_scales = <mode = 3{{.*}} -> tensor<{{.*}}i16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @slopes(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 1900000000, shift = 31>, rounding = double, clamp = [0, 32767]>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  %1 = npu.requantize(%x) <output = <scale = <multiplier = 300000000, shift = 31>, rounding = double, clamp = [-32768, 0]>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi16>, tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %2 : tensor<1x2x2x4xi16>
}
