// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @add
// CHECK: %2 = npu.elementwise(%0, %1) <function = add, zero_points = [-3, 5], operand_scales = <mode = 2, first = <multiplier = 1073741824, shift = 12>>, output = <scale = <multiplier = 1073741824, shift = 49>, rounding = double, zero_point = -3, clamp = [-3, 9]>> : {{.*}} -> tensor<4xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @add(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.add(%x, %y) <options = AddOptions<fused_activation_function = RELU6>> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @finer_first_operand
// CHECK: %1 = npu.constant <value = dense<{{\[}}[1, 2, 3, 4]]> : tensor<1x4xi8>> : tensor<1x4xi8>
// CHECK: %2 = npu.elementwise(%0, %1) <function = add, zero_points = [5, -3], operand_scales = <mode = 1, first = <multiplier = 1073741824, shift = 12>>, output = <scale = <multiplier = 1073741824, shift = 49>, rounding = double, zero_point = -3>> : {{.*}} -> tensor<2x4xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @finer_first_operand(%x: tensor<2x4x!r>) -> tensor<2x4x!q> {
  %c1 = tfl.constant <value = dense<[1, 2, 3, 4]> : tensor<4xi8>> : tensor<4x!q>
  %out = tfl.add(%x, %c1) <options = AddOptions<>> : (tensor<2x4x!r>, tensor<4x!q>) -> tensor<2x4x!q>
  func.return %out : tensor<2x4x!q>
}

// -----

// CHECK-LABEL: @quantize
// CHECK: %1 = npu.requantize(%0) <zero_point = 5, output = <scale = <multiplier = 1073741824, shift = 31>, rounding = double, zero_point = 128>> : {{.*}} -> tensor<4xui8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!r = !quant.uniform<i8:f32, 0.25:5>
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @quantize(%x: tensor<4x!r>) -> tensor<4x!u> {
  %out = tfl.quantize(%x) <> : (tensor<4x!r>) -> tensor<4x!u>
  func.return %out : tensor<4x!u>
}
