// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @relu6(
// CHECK: npu.requantize({{.*}}clamp = [5, 29]
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @relu6(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.relu6(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @leaky_relu(
// CHECK: npu.requantize({{.*}}table
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @leaky_relu(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.leaky_relu(%x) <options = LeakyReluOptions<alpha = 0.25>> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @leaky_relu_i16(
// CHECK: npu.elementwise({{.*}}) <function = leaky_relu{{.*}}shift = 32
!q = !quant.uniform<i16:f32, 0.5>
func.func @leaky_relu_i16(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.leaky_relu(%x) <options = LeakyReluOptions<alpha = 0.25>> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @leaky_relu_i16_rescaled(
// CHECK: npu.requantize({{.*}}clamp = [0, 32767]
// CHECK: npu.requantize({{.*}}clamp = [-32768, 0]
// CHECK: npu.elementwise({{.*}}) <function = add
!q = !quant.uniform<i16:f32, 0.5>
!r = !quant.uniform<i16:f32, 0.75>
func.func @leaky_relu_i16_rescaled(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.leaky_relu(%x) <options = LeakyReluOptions<alpha = 0.25>> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @abs(
// CHECK: npu.elementwise({{.*}}) <function = abs{{.*}}zero_point = 5
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @abs(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.abs(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @neg(
// CHECK: npu.elementwise({{.*}}) <function = sub{{.*}}xi32>
// CHECK: npu.bitcast
!q = !quant.uniform<i16:f32, 0.5>
func.func @neg(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.neg(%x) : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @hard_swish(
// CHECK: npu.requantize({{.*}}table
!q = !quant.uniform<i8:f32, 0.0625:-3>
func.func @hard_swish(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.hard_swish(%x) : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @tanh_i16(
// CHECK: npu.requantize({{.*}}multiplier = 3{{.*}}curve = tanh
!q = !quant.uniform<i16:f32, 0.000244140625>
!r = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @tanh_i16(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.tanh(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @logistic(
// CHECK: npu.requantize({{.*}}table
!q = !quant.uniform<i8:f32, 0.0625:-3>
!r = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @logistic(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.logistic(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @exp_i16(
// CHECK: npu.requantize({{.*}}tensor<512x2xi16>
!q = !quant.uniform<i16:f32, 0.0001>
!r = !quant.uniform<i16:f32, 0.001>
func.func @exp_i16(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.exp(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @rsqrt(
// CHECK: npu.requantize({{.*}}table
!q = !quant.uniform<i8:f32, 0.1:-128>
!r = !quant.uniform<i8:f32, 0.01:-128>
func.func @rsqrt(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.rsqrt(%x) : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// DOES-NOT-RUN, as LiteRT has no such operator. The tests of float islands run it.
// CHECK-LABEL: @look_up(
// CHECK: npu.requantize({{.*}}table{{.*}} -> tensor<4xi32>
// CHECK: npu.requantize({{.*}} -> tensor<4xi16>
func.func @look_up(%x: tensor<4xi8>) -> tensor<4xi16> {
  %table = tfl.constant <value = dense<300> : tensor<256xi16>> : tensor<256xi16>
  %out = tfl.look_up(%x, %table) : (tensor<4xi8>, tensor<256xi16>) -> tensor<4xi16>
  func.return %out : tensor<4xi16>
}

// -----

// CHECK-LABEL: @gelu_of_i16
// CHECK: npu.requantize({{.*}}tensor<512x2xi16>
// CHECK-NOT: npu.elementwise
!t = tensor<8x!quant.uniform<i16:f32, 0.0002>>
func.func @gelu_of_i16(%x: !t) -> !t {
  %out = tfl.gelu(%x) <> : (!t) -> !t
  func.return %out : !t
}

// -----

// CHECK-LABEL: @sqrt_of_i16
// CHECK: npu.requantize({{.*}}tensor<512x2xi16>
// CHECK: npu.requantize({{.*}}tensor<256xi32>
// CHECK: npu.elementwise({{.*}}) <function = shr
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.elementwise({{.*}}) <function = shr
// CHECK: npu.elementwise({{.*}}) <function = add
!t = tensor<8x!quant.uniform<i16:f32, 0.0002>>
func.func @sqrt_of_i16(%x: !t) -> !t {
  %magnitude = tfl.abs(%x) <> : (!t) -> !t
  %out = tfl.sqrt(%magnitude) <> : (!t) -> !t
  func.return %out : !t
}
