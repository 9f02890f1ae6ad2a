// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @by_a_constant
// CHECK: npu.conv2d({{.*}}rounding = double{{.*}}-> tensor<1x1x6x5xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @by_a_constant(%x: tensor<2x3x4x!q>) -> tensor<2x3x5x!r> {
  %c1 = tfl.constant <value = dense<1> : tensor<4x5xi8>> : tensor<4x5x!w>
  %out = tfl.batch_matmul(%x, %c1) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x3x4x!q>, tensor<4x5x!w>) -> tensor<2x3x5x!r>
  func.return %out : tensor<2x3x5x!r>
}

// -----

// CHECK-LABEL: @two_activations
// CHECK: function = mul{{.*}}xi16>
// CHECK: function = sub{{.*}}xi32>
// CHECK: npu.requantize({{.*}}rounding = double{{.*}}-> tensor<1x3x5xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @two_activations(%x: tensor<3x4x!q>, %y: tensor<5x4x!q>) -> tensor<3x5x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<adj_y = true>, partition = 0> : (tensor<3x4x!q>, tensor<5x4x!q>) -> tensor<3x5x!r>
  func.return %out : tensor<3x5x!r>
}

// -----

// CHECK-LABEL: @words_by_bytes
// CHECK: function = sub, operand_scales
// CHECK-COUNT-2: npu.reduce_sum
// CHECK: function = add{{.*}}-> tensor<1x3x5xi16>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @words_by_bytes(%x: tensor<3x4x!s>, %y: tensor<4x5x!s>) -> tensor<3x5x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<3x4x!s>, tensor<4x5x!s>) -> tensor<3x5x!s>
  func.return %out : tensor<3x5x!s>
}

// -----

// CHECK-LABEL: @variable_weights
// CHECK: function = mul{{.*}}xi16>
// CHECK: npu.requantize({{.*}}[7, 1073741824, 32]{{.*}}-> tensor<1x3x2xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @variable_weights(%x: tensor<3x4x!q>, %y: tensor<2x4x!w>) -> tensor<3x2x!r> {
  %c2 = tfl.constant <value = dense<7> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.fully_connected(%x, %y, %c2) <options = FullyConnectedOptions<>, partition = 0> : (tensor<3x4x!q>, tensor<2x4x!w>, tensor<2xi32>) -> tensor<3x2x!r>
  func.return %out : tensor<3x2x!r>
}
