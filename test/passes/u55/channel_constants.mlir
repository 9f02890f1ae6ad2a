// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s

// The constants are the weights.
// CHECK-LABEL: @product
// CHECK: npu.depthwise{{.*}}zero_point = 3, {{.*}}rounding = double, zero_point = -7
func.func @product(%x: tensor<64x8xi8>, %y: tensor<64x8xi8>) -> tensor<64x8xi8> {
  %0 = npu.elementwise(%x, %y) <function = max> : (tensor<64x8xi8>, tensor<64x8xi8>) -> tensor<64x8xi8>
  %1 = npu.constant <value = dense<[[-128, 127, 0, 5, -77, 31, 5, 100]]> : tensor<1x8xi8>> : tensor<1x8xi8>
  %2 = npu.elementwise(%0, %1) <function = mul, zero_points = [3, -9], output = <scale = <multiplier = 1234567890, shift = 38>, rounding = double, zero_point = -7>> : (tensor<64x8xi8>, tensor<1x8xi8>) -> tensor<64x8xi8>
  func.return %2 : tensor<64x8xi8>
}

// -----

// The constants are the biases.
// CHECK-LABEL: @sum
// CHECK: npu.depthwise{{.*}}zero_point = 3,
func.func @sum(%x: tensor<64x8xi8>, %y: tensor<64x8xi8>) -> tensor<64x8xi8> {
  %0 = npu.elementwise(%x, %y) <function = max> : (tensor<64x8xi8>, tensor<64x8xi8>) -> tensor<64x8xi8>
  %1 = npu.constant <value = dense<[[-128, 127, 0, 5, -77, 31, 5, 100]]> : tensor<1x8xi8>> : tensor<1x8xi8>
  %2 = npu.elementwise(%0, %1) <function = add, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7>> : (tensor<64x8xi8>, tensor<1x8xi8>) -> tensor<64x8xi8>
  func.return %2 : tensor<64x8xi8>
}

// -----

// The weights are negative.
// CHECK-LABEL: @subtrahend
// CHECK: npu.depthwise{{.*}}-255{{.*}}zero_point = -9,
func.func @subtrahend(%x: tensor<64x8xi8>, %y: tensor<64x8xi8>) -> tensor<64x8xi8> {
  %0 = npu.elementwise(%x, %y) <function = max> : (tensor<64x8xi8>, tensor<64x8xi8>) -> tensor<64x8xi8>
  %1 = npu.constant <value = dense<[[-128, 127, 0, 5, -77, 31, 5, 100]]> : tensor<1x8xi8>> : tensor<1x8xi8>
  %2 = npu.elementwise(%1, %0) <function = sub, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7>> : (tensor<1x8xi8>, tensor<64x8xi8>) -> tensor<64x8xi8>
  func.return %2 : tensor<64x8xi8>
}

// -----

// The sum can overwrite its input.
// CHECK-LABEL: @at_the_peak
// CHECK-NOT: npu.depthwise
// CHECK: function = add
func.func @at_the_peak(%0: tensor<64x8xi8>) -> tensor<64x8xi8> {
  %1 = npu.constant <value = dense<[[-128, 127, 0, 5, -77, 31, 5, 100]]> : tensor<1x8xi8>> : tensor<1x8xi8>
  %2 = npu.elementwise(%0, %1) <function = add, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7>> : (tensor<64x8xi8>, tensor<1x8xi8>) -> tensor<64x8xi8>
  func.return %2 : tensor<64x8xi8>
}
