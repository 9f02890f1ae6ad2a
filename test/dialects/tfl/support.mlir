// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: tfl.generic: KnownOperator: COS has no lowering.
func.func @known_operator(%x: tensor<4xf32>) {
  %out = tfl.generic(%x) <code = "COS", partition = 0> : (tensor<4xf32>) -> tensor<4xf32>
  func.return
}

// -----

// CHECK: tfl.quantize: TensorType: the input is f32, not i8, ui8, i16 or i32.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @tensor_type(%x: tensor<4xf32>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4xf32>) -> tensor<4x!u>
  func.return
}

// -----

// CHECK: tfl.add: TensorType: operand 1 is ui8, but operand 0 is i8.
!q = !quant.uniform<i8:f32, 0.5:-3>
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @tensor_type(%x: tensor<4x!q>, %y: tensor<4x!u>) {
  %out = tfl.add(%x, %y) <options = AddOptions<>, partition = 0> : (tensor<4x!q>, tensor<4x!u>) -> tensor<4x!q>
  func.return
}

// -----

// CHECK: tfl.quantize: Quantisation: the input is plain i8, without quantisation.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @quantisation(%x: tensor<4xi8>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4xi8>) -> tensor<4x!u>
  func.return
}

// -----

// CHECK: tfl.quantize: Quantisation: the input has 2 scales, not one.
!q = !quant.uniform<i8:f32, 0.5:-3>
!channels = !quant.uniform<i8:f32:0, {0.125, 0.25}>
func.func @quantisation(%x: tensor<2x!channels>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<2x!channels>) -> tensor<2x!q>
  func.return
}

// -----

// CHECK: tfl.quantize: Quantisation: in the input a scale is -0.5, which is not finite and at least 0.
!u = !quant.uniform<u8:f32, 0.5:128>
!negative = !quant.uniform<i8:f32, -0.5>
func.func @quantisation(%x: tensor<4x!negative>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!negative>) -> tensor<4x!u>
  func.return
}

// -----

// CHECK: tfl.quantize: Quantisation: expected the zero point of the input in -128..127, got 128.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @quantisation(%x: tensor<4x!quant.uniform<i8:f32, 0.5:128>>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!quant.uniform<i8:f32, 0.5:128>>) -> tensor<4x!u>
  func.return
}

// -----

// CHECK: tfl.reshape: NotEmpty: the input has the shape 0, which holds no element.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @not_empty(%x: tensor<0x!q>) {
  %out = tfl.reshape(%x) <options = ReshapeOptions<new_shape = [2, 2]>, partition = 0> : (tensor<0x!q>) -> tensor<0x!q>
  func.return
}

// -----

// CHECK: tfl.add: SumScaleRange: the larger input scale over the output scale is 5e+08, which is not below 524288.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!fine = !quant.uniform<i8:f32, 1.0e-09>
func.func @sum_scale_range(%x: tensor<4x!q>, %y: tensor<4x!r>) {
  %out = tfl.add(%x, %y) <options = AddOptions<>, partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!fine>
  func.return
}

// -----

// CHECK: tfl.quantize: RequantiseRange: the input scale over the output scale is 5e+08, which is not below 32768.
!q = !quant.uniform<i8:f32, 0.5:-3>
!fine = !quant.uniform<i8:f32, 1.0e-09>
func.func @requantise_range(%x: tensor<4x!q>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!fine>
  func.return
}

// -----

// CHECK: tfl.add: FusedActivation: the fused activation is TANH, not NONE, RELU, RELU_N1_TO_1 or RELU6.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @fused_activation(%x: tensor<4x!q>, %y: tensor<4x!r>) {
  %out = tfl.add(%x, %y) <options = AddOptions<fused_activation_function = TANH>, partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return
}

// -----

// CHECK: tfl.mean: ConstantAxes: the axes operand is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @constant_axes(%x: tensor<1x4x4x2x!q>, %y: tensor<2xi32>) {
  %out = tfl.mean(%x, %y) <options = ReducerOptions<>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2xi32>) -> tensor<1x2x!r>
  func.return
}

// -----

// CHECK: tfl.mean: MeanRange: the reference shifts each sum left by 32 bits, which is more than 31.
!q = !quant.uniform<i8:f32, 0.5:-3>
!fine = !quant.uniform<i8:f32, 1.0e-11>
func.func @mean_range(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.mean(%x, %c1) <options = ReducerOptions<>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2xi32>) -> tensor<2x!fine>
  func.return
}

// -----

// CHECK: tfl.mean: MeanRange: expected a count of summed values in 1..8388608, got 8421376.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @mean_range(%x: tensor<1x257x32768x2x!q>) {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.mean(%x, %c1) <options = ReducerOptions<>, partition = 0> : (tensor<1x257x32768x2x!q>, tensor<2xi32>) -> tensor<1x2x!r>
  func.return
}

// -----

// CHECK: tfl.softmax: SoftmaxDepth: expected a depth in 1..65535, got 65536.
!q = !quant.uniform<i8:f32, 0.5:-3>
!p = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @softmax_depth(%x: tensor<65536x!q>) {
  %out = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>, partition = 0> : (tensor<65536x!q>) -> tensor<65536x!p>
  func.return
}

// -----

// CHECK: tfl.softmax: SoftmaxQuantisation: the result has the scale 0.5 and the zero point -3, not 0.00390625 and -128.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @softmax_quantisation(%x: tensor<2x4x!q>) {
  %out = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>, partition = 0> : (tensor<2x4x!q>) -> tensor<2x4x!q>
  func.return
}

// -----

// CHECK: tfl.softmax: SoftmaxQuantisation: beta times the input scale is 1e-09, which is not above 2^-26.
!p = !quant.uniform<i8:f32, 0.00390625:-128>
!fine = !quant.uniform<i8:f32, 1.0e-09>
func.func @softmax_quantisation(%x: tensor<2x4x!fine>) {
  %out = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>, partition = 0> : (tensor<2x4x!fine>) -> tensor<2x4x!p>
  func.return
}

// -----

// CHECK: tfl.conv_2d: ComputedWeights: the weights have the zero point 1, not 0.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125:1>
func.func @computed_weights(%x: tensor<1x4x4x2x!q>, %y: tensor<2x1x1x2x!w>) {
  %out = tfl.conv_2d(%x, %y) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!w>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: ConstantBias: the bias operand is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @constant_bias(%x: tensor<1x4x4x2x!q>, %z: tensor<2xi32>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %out = tfl.conv_2d(%x, %c1, %z) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!w>, tensor<2xi32>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: WeightType: the weights are ui8, not i8 or i4.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @weight_type(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xui8>> : tensor<2x1x1x2x!u>
  %out = tfl.conv_2d(%x, %c1) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!u>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: WeightQuantisation: the weights have no quantisation.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @weight_quantisation(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2xi8>
  %out = tfl.conv_2d(%x, %c1) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2xi8>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: WeightQuantisation: expected the weights' zero point in 0..0, got -3.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @weight_quantisation(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!q>
  %out = tfl.conv_2d(%x, %c1) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!q>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: WeightQuantisation: the weights have 2 scales on axis 3, not one, or 2 on axis 0.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!last = !quant.uniform<i8:f32:3, {0.125, 0.25}>
func.func @weight_quantisation(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!last>
  %out = tfl.conv_2d(%x, %c1) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!last>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: BiasType: the bias is i64, not i32.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @bias_type(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %c2 = tfl.constant <value = dense<1> : tensor<2xi64>> : tensor<2xi64>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!w>, tensor<2xi64>) -> tensor<1x4x4x2x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: BiasType: expected a bias in -549755813888..549755813887, got 549755813888.
!w = !quant.uniform<i8:f32, 0.125>
!h = !quant.uniform<i16:f32, 0.5>
func.func @bias_type(%x: tensor<1x4x4x2x!h>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %c2 = tfl.constant <value = dense<549755813888> : tensor<2xi64>> : tensor<2xi64>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!h>, tensor<2x1x1x2x!w>, tensor<2xi64>) -> tensor<1x4x4x2x!h>
  func.return
}

// -----

// CHECK: tfl.conv_2d: SymmetricInt16: the result has the zero point 1, not 0.
!w = !quant.uniform<i8:f32, 0.125>
!h = !quant.uniform<i16:f32, 0.5>
!offset = !quant.uniform<i16:f32, 0.5:1>
func.func @symmetric_int16(%x: tensor<1x4x4x2x!h>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %out = tfl.conv_2d(%x, %c1) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!h>, tensor<2x1x1x2x!w>) -> tensor<1x4x4x2x!offset>
  func.return
}

// -----

// CHECK: tfl.fully_connected: AccumulatorRange: in channel 0 the sum can reach 4480000000, which does not fit 32 bits.
!q = !quant.uniform<u8:f32, 0.5:5>
!r = !quant.uniform<u8:f32, 0.25:5>
!w = !quant.uniform<u8:f32, 0.125>
func.func @accumulator_range(%x: tensor<1x140000x!q>) {
  %c1 = tfl.constant <value = dense<128> : tensor<1x140000xui8>> : tensor<1x140000x!w>
  %out = tfl.fully_connected(%x, %c1) <options = FullyConnectedOptions<>, partition = 0> : (tensor<1x140000x!q>, tensor<1x140000x!w>) -> tensor<1x!r>
  func.return
}

// -----

// CHECK: tfl.conv_2d: RescaleRange: the factor from sums to results is 6.25e+07, which is not below 128.
!q = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.125>
!fine = !quant.uniform<i8:f32, 1.0e-09>
func.func @rescale_range(%x: tensor<1x4x4x2x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2x1x1x2x!w>, tensor<2xi32>) -> tensor<1x4x4x2x!fine>
  func.return
}

// -----

// CHECK: func.func @depthwise_bias
!w = !quant.uniform<i8:f32, 0.125>
!h = !quant.uniform<i16:f32, 0.5>
func.func @depthwise_bias(%x: tensor<1x4x4x2x!h>) {
  %c1 = tfl.constant <value = dense<1> : tensor<1x3x3x2xi8>> : tensor<1x3x3x2x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.depthwise_conv_2d(%x, %c1, %c2) <options = DepthwiseConv2DOptions<stride_w = 1, stride_h = 1>, partition = 0> : (tensor<1x4x4x2x!h>, tensor<1x3x3x2x!w>, tensor<2xi32>) -> tensor<1x4x4x2x!h>
  func.return
}

// -----

// CHECK: tfl.quantize: RequantisePair: the reference has no kernel from an input of i16 to a result of ui8.
!u = !quant.uniform<u8:f32, 0.5:128>
!h = !quant.uniform<i16:f32, 0.5>
func.func @requantise_pair(%x: tensor<4x!h>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!h>) -> tensor<4x!u>
  func.return
}

// -----

// CHECK: tfl.quantize: RequantisePair: the result has the zero point 1, not 0.
!h = !quant.uniform<i16:f32, 0.5>
!offset = !quant.uniform<i16:f32, 0.5:1>
func.func @requantise_pair(%x: tensor<4x!h>) {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!h>) -> tensor<4x!offset>
  func.return
}

// -----

// CHECK: tfl.fully_connected: UnsignedRescale: no multiplier gives the results of the factor 7.14285725e-07.
!u = !quant.uniform<u8:f32, 0.5:128>
!tiny = !quant.uniform<u8:f32, 1.0e-06>
func.func @unsigned_rescale(%x: tensor<4x!u>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x4xui8>> : tensor<2x4x!tiny>
  %out = tfl.fully_connected(%x, %c1) <options = FullyConnectedOptions<>, partition = 0> : (tensor<4x!u>, tensor<2x4x!tiny>) -> tensor<2x!quant.uniform<u8:f32, 0.7>>
  func.return
}

// -----

// CHECK: tfl.max_pool_2d: WindowSize: expected a tap count in 1..65536, got 66049.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @window_size(%x: tensor<1x4x4x2x!q>) {
  %out = tfl.max_pool_2d(%x) <options = Pool2DOptions<stride_w = 1, stride_h = 1, filter_width = 257, filter_height = 257>, partition = 0> : (tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q>
  func.return
}

// -----

// CHECK: tfl.average_pool_2d: AverageSize: expected a tap count in 1..2048, got 2116.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @average_size(%x: tensor<1x4x4x2x!q>) {
  %out = tfl.average_pool_2d(%x) <options = Pool2DOptions<stride_w = 1, stride_h = 1, filter_width = 46, filter_height = 46>, partition = 0> : (tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q>
  func.return
}

// -----

// CHECK: tfl.fully_connected: WeightsFormat: expected the weights format 0, got 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @weights_format(%x: tensor<3x4x!q>) {
  %c1 = tfl.constant <value = dense<1> : tensor<2x4xi8>> : tensor<2x4x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.fully_connected(%x, %c1, %c2) <options = FullyConnectedOptions<weights_format = 1>, partition = 0> : (tensor<3x4x!q>, tensor<2x4x!w>, tensor<2xi32>) -> tensor<3x2x!r>
  func.return
}

// -----

// CHECK: Quantisation: in the result a scale is 0, which is not positive.
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i8:f32, 0.125>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.0>>
func.func @zero_result_scale(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2x3xi8>> : !w
  %y = tfl.fully_connected(%x, %w) <options = FullyConnectedOptions<>, partition = 0> : (!x, !w) -> !y
  func.return %y : !y
}

// -----

// CHECK: ActivationScale: the result has the scale 0 and the fused activation RELU, not NONE.
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i8:f32, 0.0>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.0>>
func.func @activation_scale(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2x3xi8>> : !w
  %y = tfl.fully_connected(%x, %w) <options = FullyConnectedOptions<fused_activation_function = RELU>, partition = 0> : (!x, !w) -> !y
  func.return %y : !y
}

// -----

// CHECK: WeightType: the i4 weights have 2 bytes, not the 3 that their shape takes.
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i4:f32, 0.125>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
func.func @short_int4(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2xui8>> : !w
  %y = tfl.fully_connected(%x, %w) <options = FullyConnectedOptions<>, partition = 0> : (!x, !w) -> !y
  func.return %y : !y
}

// -----

// CHECK: ScaledSumRange: in channel 0 the sum, shifted left, can reach -8589934592, which does not fit 32 bits.
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i8:f32, 1.5>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
func.func @wraps_and_shifts(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2x3xi8>> : !w
  %b = tfl.constant <value = dense<2147483647> : tensor<2xi32>> : tensor<2xi32>
  %y = tfl.fully_connected(%x, %w, %b) <options = FullyConnectedOptions<>, partition = 0> : (!x, !w, tensor<2xi32>) -> !y
  func.return %y : !y
}

// -----

// CHECK: MaskType: the mask is i8, not i1.
!t = tensor<3x3x!quant.uniform<i8:f32, 0.5>>
func.func @mask_type(%x: !t, %y: !t) -> !t {
  %mask = tfl.constant <value = dense<1> : tensor<3xi8>> : tensor<3xi8>
  %out = tfl.select_v2(%mask, %x, %y) <partition = 0> : (tensor<3xi8>, !t, !t) -> !t
  func.return %out : !t
}

// -----

// CHECK: StaticShapes: the values have the shape 3, not 3x3.
!t = tensor<3x3x!quant.uniform<i8:f32, 0.5>>
func.func @select_does_not_broadcast(%x: !t, %y: tensor<3x!quant.uniform<i8:f32, 0.5>>) -> !t {
  %mask = tfl.constant <value = dense<[1, 0, 1]> : tensor<3xui8>> : tensor<3xi1>
  %out = tfl.select(%mask, %x, %y) <partition = 0> : (tensor<3xi1>, !t, tensor<3x!quant.uniform<i8:f32, 0.5>>) -> !t
  func.return %out : !t
}

// -----

// CHECK: KnownOperator: this SELECT is stored as tfl.generic, which has no lowering.
!t = tensor<3x3x!quant.uniform<i8:f32, 0.5>>
func.func @stored_select(%x: !t, %y: !t) -> !t {
  %mask = tfl.constant <value = dense<[1, 0, 1]> : tensor<3xui8>> : tensor<3xi1>
  %out = tfl.generic(%mask, %x, %y) <code = "SELECT", partition = 0> : (tensor<3xi1>, !t, !t) -> !t
  func.return %out : !t
}

// -----

// CHECK: MeanRange: a scaled sum and the zero point can add up to 2147483775, which does not fit 32 bits.
!x = tensor<1x!quant.uniform<u8:f32, 1.9999999>>
!y = tensor<1x!quant.uniform<u8:f32, 1.0:255>>
func.func @zero_point_wraps(%x: !x) -> !y {
  %axes = tfl.constant <value = dense<[0]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.mean(%x, %axes) <options = ReducerOptions<keep_dims = true>, partition = 0> : (!x, tensor<1xi32>) -> !y
  func.return %y : !y
}

// -----

// CHECK: tfl.fully_connected: WeightsRank: expected the weights to have a rank in 2..2, got 4.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @weights_rank(%x: tensor<2x3x!u>, %y: tensor<4x1x1x3x!u>) {
  %out = tfl.fully_connected(%x, %y) <partition = 0> : (tensor<2x3x!u>, tensor<4x1x1x3x!u>) -> tensor<2x4x!u>
  func.return
}
