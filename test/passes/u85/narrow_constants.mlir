// RUN: npu-opt %s --split-input-file --npu-fill-lanes --accelerator-config ethos-u85-256 | filecheck %s

// A factor that spans 8 bits gets a zero point.
// CHECK-LABEL: @factor
// CHECK: npu.elementwise{{.*}}function = mul{{.*}}zero_points = [3, -128]{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @factor(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[255, 0, 17, 90]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = mul, output = <fits = true>> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 38>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// A summand's scale is found from its values.
// CHECK-LABEL: @summand
// CHECK: npu.elementwise{{.*}}function = sub{{.*}}operand_scales = <mode = 3{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @summand(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1500000001, shift = 20>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[-123456, 9721, 0, 97209]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%1, %0) <function = sub> : (tensor<1x1x1x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 41>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// Values that are no multiples of one factor stay wide.
// CHECK-LABEL: @unrelated
// CHECK: npu.requantize({{.*}}) <> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi32>
// CHECK: npu.requantize({{.*}}) <output = <scale = <multiplier = 1300000000, shift = 41>>> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @unrelated(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[1, 70001, 0, 97209]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 41>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}
