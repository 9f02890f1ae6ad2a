// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.requantize: Signature: expected an operand count in 1..1, got 2.
func.func @signature(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.requantize(%x, %y) <> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: IntegerTensors: got tensor<4xf32>.
func.func @integer_tensors(%x: tensor<4xf32>) {
  %out = npu.requantize(%x) <> : (tensor<4xf32>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: IntegerTensors: got tensor<0xi8>.
func.func @integer_tensors(%x: tensor<0xi8>) {
  %out = npu.requantize(%x) <> : (tensor<0xi8>) -> tensor<0xi8>
  func.return
}

// -----

// CHECK: npu.requantize: IntegerTensors: got tensor<4x!quant.uniform<i8:f32, 0.5:-3>>.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @integer_tensors(%x: tensor<4x!q>) {
  %out = npu.requantize(%x) <> : (tensor<4x!q>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ZeroPointRange: expected an input zero point in -128..127, got 128.
func.func @zero_point_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <zero_point = 128> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ZeroPointRange: expected an output zero point in 0..0, got 1.
func.func @zero_point_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <zero_point = 1>> : (tensor<4xi8>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.requantize: ScaleRange: truncation is not proven on the hardware.
func.func @scale_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <rounding = truncate>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ScaleRange: expected a shift in 0..63, got 64.
func.func @scale_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <scale = <shift = 64>>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ScaleRange: expected a multiplier in 0..4294967295, got 4294967296.
func.func @scale_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <scale = <multiplier = 4294967296>>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ScaleRange: expected channels of ('<i8', (4, 3)), got ('<i8', (2, 3)).
func.func @scale_range(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <channels = dense<[[7, 1073741824, 31], [-7, 3, 2]]> : tensor<2x3xi64>>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ScaleRange: expected a bias in -549755813888..549755813887, got 549755813888.
func.func @scale_range(%x: tensor<1xi8>) {
  %out = npu.requantize(%x) <output = <channels = dense<[[549755813888, 1, 0]]> : tensor<1x3xi64>>> : (tensor<1xi8>) -> tensor<1xi8>
  func.return
}

// -----

// CHECK: npu.requantize: Activation: a curve meets a table or a result of i8.
func.func @activation(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <curve = tanh>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: Activation: a clamp meets a table or a 32-bit result.
func.func @activation(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <clamp = [0, 1]>> : (tensor<4xi8>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.requantize: Activation: the clamp is (2, 1).
func.func @activation(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <clamp = [2, 1]>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.requantize: Activation: expected a table of ('|i1', (256,)), got ('|i1', (255,)).
func.func @activation(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <output = <table = dense<0> : tensor<255xi8>>> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.pool: WindowInput: expected a rank in 4..4, got 1.
func.func @window_input(%x: tensor<4xi8>) {
  %out = npu.pool(%x) <kind = max> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.pool: WindowInput: expected an input width in 8..16, got 32.
func.func @window_input(%x: tensor<1x4x4x2xi32>) {
  %out = npu.pool(%x) <kind = sum> : (tensor<1x4x4x2xi32>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.pool: WindowInput: expected a size, stride or dilation in 1..2147483648, got 0.
func.func @window_input(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = max, window = <stride = [0, 1]>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.pool: WindowInput: expected padding in 0..2147483648, got -1.
func.func @window_input(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = max, window = <pad_before = [-1, 0]>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.pool: WindowShape: expected a result of 1x3x3x2, got 1x4x4x2.
func.func @window_shape(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = max, window = <size = [2, 2]>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.conv2d: WeightShape: weights of 2x1x1x3 meet a window of 1x1 and a depth of 2.
func.func @weight_shape(%x: tensor<1x4x4x2xi8>) {
  %out = npu.conv2d(%x) <weights = dense<1> : tensor<2x1x1x3xi8>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.conv2d: WeightShape: expected a weight in -255..255, got 256.
func.func @weight_shape(%x: tensor<1x4x4x2xi8>) {
  %out = npu.conv2d(%x) <weights = dense<256> : tensor<2x1x1x2xi16>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.depthwise: WeightShape: 3 channels are no multiple of 2.
func.func @weight_shape(%x: tensor<1x4x4x2xi8>) {
  %out = npu.depthwise(%x) <weights = dense<1> : tensor<3x1x1x1xi8>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x3xi8>
  func.return
}

// -----

// CHECK: npu.pool: PoolForm: average has a scale.
func.func @pool_form(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = average, output = <scale = <shift = 1>>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.pool: PoolForm: i8 becomes i16.
func.func @pool_form(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = max> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi16>
  func.return
}

// -----

// CHECK: npu.pool: PoolForm: the window is dilated or reads inserted zeros.
func.func @pool_form(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = sum, window = <dilation = [2, 2]>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return
}

// -----

// CHECK: npu.pool: PoolForm: the padding is as large as the window.
func.func @pool_form(%x: tensor<1x4x4x2xi8>) {
  %out = npu.pool(%x) <kind = max, window = <pad_after = [1, 0]>> : (tensor<1x4x4x2xi8>) -> tensor<1x5x4x2xi8>
  func.return
}

// -----

// CHECK: npu.requantize: ResultShape: expected a result of 4, got 5.
func.func @result_shape(%x: tensor<4xi8>) {
  %out = npu.requantize(%x) <> : (tensor<4xi8>) -> tensor<5xi8>
  func.return
}

// -----

// CHECK: npu.reduce_sum: ResultShape: expected a result of 1, got 4.
func.func @result_shape(%x: tensor<4xi8>) {
  %out = npu.reduce_sum(%x) <> : (tensor<4xi8>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseOperands: conv is not elementwise.
func.func @elementwise_operands(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.elementwise(%x, %y) <function = conv> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseOperands: expected an operand count of 1, got 2.
func.func @elementwise_operands(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.elementwise(%x, %y) <function = abs> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseOperands: expected a second width of 8, got 32.
func.func @elementwise_operands(%x: tensor<4xi8>, %y: tensor<4xi32>) {
  %out = npu.elementwise(%x, %y) <function = add> : (tensor<4xi8>, tensor<4xi32>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseOperands: expected a second rank of 1, got 2.
func.func @elementwise_operands(%x: tensor<4xi8>, %y: tensor<1x4xi8>) {
  %out = npu.elementwise(%x, %y) <function = add> : (tensor<4xi8>, tensor<1x4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseOperands: expected a result of None, got (4,).
func.func @elementwise_operands(%x: tensor<4xi8>, %y: tensor<3xi8>) {
  %out = npu.elementwise(%x, %y) <function = add> : (tensor<4xi8>, tensor<3xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: min has a scale.
func.func @elementwise_scaling(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.elementwise(%x, %y) <function = min, output = <scale = <shift = 1>>> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: clz takes 8 bits to 8.
func.func @elementwise_scaling(%x: tensor<4xi8>) {
  %out = npu.elementwise(%x) <function = clz> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: the multiplier is 3.
func.func @elementwise_scaling(%x: tensor<4xi32>, %y: tensor<4xi32>) {
  %out = npu.elementwise(%x, %y) <function = mul, output = <scale = <multiplier = 3>>> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: mul from 8 to 8 bits has operand scales.
func.func @elementwise_scaling(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.elementwise(%x, %y) <function = mul, operand_scales = <mode = 1>> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: expected a mode in 0..3, got 4.
func.func @elementwise_scaling(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.elementwise(%x, %y) <function = add, operand_scales = <mode = 4>> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.elementwise: ElementwiseScaling: there is a scale for each channel.
func.func @elementwise_scaling(%x: tensor<2xi8>, %y: tensor<2xi8>) {
  %out = npu.elementwise(%x, %y) <function = add, output = <channels = dense<[[7, 1073741824, 31], [-7, 3, 2]]> : tensor<2x3xi64>>> : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  func.return
}

// -----

// CHECK: npu.constant: ConstantType: expected a value of (dtype('int32'), (4,)), got (dtype('int8'), (4,)).
func.func @constant_type() {
  %out = npu.constant <value = dense<1> : tensor<4xi8>> : tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.view: ViewBounds: expected an element in 0..3, got 4.
func.func @view_bounds(%x: tensor<4xi8>) {
  %out = npu.view(%x) <shape = [4], strides = [1], offset = 1> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.view: ViewBounds: expected the element type i8, got i32.
func.func @view_bounds(%x: tensor<4xi8>) {
  %out = npu.view(%x) <shape = [4], strides = [1]> : (tensor<4xi8>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: npu.assemble: AssemblyCover: expected an element count of 8, got 4.
func.func @assembly_cover(%x: tensor<4xi8>) {
  %out = npu.assemble(%x) <placements = [<shape = [4], strides = [2], offset = 0>]> : (tensor<4xi8>) -> tensor<8xi8>
  func.return
}

// -----

// CHECK: npu.assemble: AssemblyCover: expected a placement count of 2, got 1.
func.func @assembly_cover(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.assemble(%x, %y) <placements = [<shape = [4], strides = [2], offset = 0>]> : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  func.return
}

// -----

// CHECK: npu.assemble: AssemblyCover: expected an element in 0..7, got 8.
func.func @assembly_cover(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  %out = npu.assemble(%x, %y) <placements = [<shape = [4], strides = [2], offset = 0>, <shape = [4], strides = [2], offset = 2>]> : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  func.return
}

// -----

// CHECK: npu.pad: PaddedShape: expected a result of (6,), got (4,).
func.func @padded_shape(%x: tensor<4xi8>) {
  %out = npu.pad(%x) <before = [1], after = [1]> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.pad: PaddedShape: expected padding in 0..2147483648, got -1.
func.func @padded_shape(%x: tensor<4xi8>) {
  %out = npu.pad(%x) <before = [-1], after = [1]> : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: npu.pad: PaddedShape: expected a value in -128..127, got 128.
func.func @padded_shape(%x: tensor<4xi8>) {
  %out = npu.pad(%x) <before = [1], after = [1], value = 128> : (tensor<4xi8>) -> tensor<6xi8>
  func.return
}

// -----

// CHECK: npu.bitcast: SameBytes: expected a byte count of 4, got 16.
func.func @same_bytes(%x: tensor<4xi8>) {
  %out = npu.bitcast(%x) : (tensor<4xi8>) -> tensor<4xi32>
  func.return
}
