// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s

// A factor that spans 8 bits gets a zero point.
// CHECK-LABEL: @factor
// CHECK: function = mul, zero_points = [3, -128]{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @factor(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1073741824, shift = 30>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[255, 0, 17, 90]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 38>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// The constant has the coarser scale, so the variable is the one that is rescaled.
// CHECK-LABEL: @shifted_constant
// CHECK: function = add{{.*}}operand_scales = <mode = 1{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @shifted_constant(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1500000001, shift = 13>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[-52428800, 1572864, 0, 73400320]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 50>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// A constant's scale is found from its values.
// CHECK-LABEL: @rescaled_constant
// CHECK: function = sub{{.*}}operand_scales = <mode = 1{{.*}} -> tensor<{{.*}}i8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @rescaled_constant(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1073741824, shift = 11>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[-12345590, 972094, 0, 9720937]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%1, %0) <function = sub> : (tensor<1x1x1x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 50>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}

// -----

// At 16 bits the headroom is less.
// CHECK-LABEL: @of_i16
// CHECK: function = add{{.*}}operand_scales = <mode = 1{{.*}} -> tensor<{{.*}}i16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @of_i16(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 1500000001, shift = 18>>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[-491520000, 49152, 0, 229392384]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 45>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi16>
  func.return %3 : tensor<1x2x2x4xi16>
}

// -----

// Neither operand is only shifted.
// CHECK-LABEL: @two_scales
// CHECK: npu.requantize{{.*}}xi32>
// CHECK: function = add> {{.*}}xi32>
// CHECK: npu.requantize
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @two_scales(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <zero_point = 3, output = <scale = <multiplier = 1500000001, shift = 13>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<[[[[-12345590, 972094, 0, 9720937]]]]> : tensor<1x1x1x4xi32>> : tensor<1x1x1x4xi32>
  %2 = npu.elementwise(%0, %1) <function = add> : (tensor<1x2x2x4xi32>, tensor<1x1x1x4xi32>) -> tensor<1x2x2x4xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1300000000, shift = 50>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %3 : tensor<1x2x2x4xi8>
}
