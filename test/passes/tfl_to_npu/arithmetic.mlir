// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @sub(
// CHECK: npu.elementwise({{.*}}) <function = sub{{.*}}mode = 2
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @sub(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.sub(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @power_of_two_add(
// CHECK: npu.requantize({{.*}}multiplier = 2147483648, shift = 33
// CHECK: npu.elementwise({{.*}}) <function = add>
!q = !quant.uniform<i16:f32, 0.5>
!r = !quant.uniform<i16:f32, 0.125>
func.func @power_of_two_add(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.add(%x, %y) <options = AddOptions<pot_scale_int16 = true>> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @mul(
// CHECK: npu.elementwise({{.*}}) <function = mul{{.*}}multiplier = 1073741824, shift = 32>, rounding = double, zero_point = -3
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @mul(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.mul(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @wrapping_add(
// CHECK: npu.elementwise({{.*}}) <function = shr
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.elementwise({{.*}}) <function = add
func.func @wrapping_add(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %out = tfl.add(%x, %y) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  func.return %out : tensor<4xi32>
}

// -----

// CHECK-LABEL: @minimum(
// CHECK: npu.elementwise({{.*}}) <function = min>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @minimum(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.minimum(%x, %y) : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @maximum(
// CHECK: npu.elementwise({{.*}}) <function = max>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @maximum(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.maximum(%x, %y) : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @squared_difference(
// CHECK: npu.elementwise({{.*}}) <function = mul{{.*}}zero_points = [-3, -128]
// CHECK: npu.elementwise({{.*}}) <function = mul{{.*}}zero_points = [5, -128]
// CHECK: npu.elementwise({{.*}}) <function = sub
// CHECK: npu.elementwise({{.*}}) <function = mul
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!s = !quant.uniform<i8:f32, 8.0>
func.func @squared_difference(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!s> {
  %out = tfl.squared_difference(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!s>
  func.return %out : tensor<4x!s>
}

// -----

// CHECK-LABEL: @squared_difference_at_one_scale(
// CHECK: npu.elementwise({{.*}}) <function = sub{{.*}}multiplier = 64
// CHECK: npu.elementwise({{.*}}) <function = mul
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 8.0>
func.func @squared_difference_at_one_scale(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.squared_difference(%x, %y) : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @prelu_with_one_slope(
// CHECK: npu.requantize({{.*}}table
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.01>
!s = !quant.uniform<i8:f32, 0.25:5>
func.func @prelu_with_one_slope(%x: tensor<4x!q>) -> tensor<4x!s> {
  %y = tfl.constant <value = dense<[9, 9, 9, 9]> : tensor<4xi8>> : tensor<4x!r>
  %out = tfl.prelu(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!s>
  func.return %out : tensor<4x!s>
}

// -----

// CHECK-LABEL: @prelu_with_gentle_slopes(
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = max{{.*}}table
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.01>
!s = !quant.uniform<i8:f32, 0.25:5>
func.func @prelu_with_gentle_slopes(%x: tensor<4x!q>) -> tensor<4x!s> {
  %y = tfl.constant <value = dense<[1, 9, 20, 40]> : tensor<4xi8>> : tensor<4x!r>
  %out = tfl.prelu(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!s>
  func.return %out : tensor<4x!s>
}

// -----

// CHECK-LABEL: @prelu_with_slopes_below_one(
// CHECK: npu.requantize({{.*}}shift = 29
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = max>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.01>
!s = !quant.uniform<i8:f32, 0.25:5>
func.func @prelu_with_slopes_below_one(%x: tensor<4x!q>) -> tensor<4x!s> {
  %y = tfl.constant <value = dense<[-30, 9, 20, 90]> : tensor<4xi8>> : tensor<4x!r>
  %out = tfl.prelu(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!s>
  func.return %out : tensor<4x!s>
}

// -----

// CHECK-LABEL: @prelu_with_any_slopes(
// CHECK: npu.requantize({{.*}}clamp = [5, 127]
// CHECK: npu.requantize({{.*}}clamp = [-128, -3]
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = add
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.02>
!s = !quant.uniform<i8:f32, 0.25:5>
func.func @prelu_with_any_slopes(%x: tensor<4x!q>) -> tensor<4x!s> {
  %y = tfl.constant <value = dense<[-30, 9, 20, 90]> : tensor<4xi8>> : tensor<4x!r>
  %out = tfl.prelu(%x, %y) : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!s>
  func.return %out : tensor<4x!s>
}

// -----

// CHECK-LABEL: @squared_difference_of_i16
// CHECK: npu.requantize
// CHECK: npu.requantize
// CHECK: npu.elementwise({{.*}}) <function = sub
// CHECK: npu.elementwise({{.*}}) <function = mul{{.*}} -> tensor<8xi16>
!x = tensor<8x!quant.uniform<i16:f32, 0.0001>>
!y = tensor<8x!quant.uniform<i16:f32, 0.00003>>
func.func @squared_difference_of_i16(%x: !x, %y: !y) -> !x {
  %out = tfl.squared_difference(%x, %y) <> : (!x, !y) -> !x
  func.return %out : !x
}

// -----

// CHECK-LABEL: @product_whose_shift_wraps
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.requantize
!t = tensor<8x!quant.uniform<i16:f32, 3.0>>
func.func @product_whose_shift_wraps(%x: !t, %y: !t) -> !t {
  %out = tfl.mul(%x, %y) <options = MulOptions<>> : (!t, !t) -> !t
  func.return %out : !t
}
