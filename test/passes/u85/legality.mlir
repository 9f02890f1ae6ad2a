// RUN: not npu-opt %s --split-input-file --npu-to-tile --accelerator-config ethos-u85-256 2>&1 | filecheck %s

// CHECK: ZerosUpscale: npu.pool upscales by nearest.
func.func @upscale(%x: tensor<1x2x2x4xi8>) -> tensor<1x4x4x4xi8> {
  %0 = npu.pool(%x) <kind = max, window = <upscale = nearest>> : (tensor<1x2x2x4xi8>) -> tensor<1x4x4x4xi8>
  func.return %0 : tensor<1x4x4x4xi8>
}

// -----

// CHECK: InputZeroPoint: expected a zero point in 0..0, got 3.
func.func @input(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <zero_point = 3> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// CHECK: OutputZeroPoint: expected a zero point in 0..0, got 3.
func.func @output(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <output = <zero_point = 3>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// CHECK: BareCurve: the clamp is (-100, 100).
func.func @curve(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <output = <curve = tanh, clamp = [-100, 100]>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// CHECK: ExactAverage: the window has 40401 taps of i16.
func.func @average(%x: tensor<1x201x201x1xi16>) -> tensor<1x1x1x1xi16> {
  %0 = npu.pool(%x) <kind = average, window = <size = [201, 201]>> : (tensor<1x201x201x1xi16>) -> tensor<1x1x1x1xi16>
  func.return %0 : tensor<1x1x1x1xi16>
}

// -----

// CHECK: LeakyReluType: it takes i8 to i8.
func.func @leaky(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x) <function = leaky_relu> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: ScaleWidths: expected a multiplier in 0..32767, got 32768.
func.func @multiplier(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16> {
  %0 = npu.conv2d(%x) <weights = dense<[[[[90, -70, 50, 30]]], [[[-5, 6, -7, 8]]]]> : tensor<2x1x1x4xi8>, output = <scale = <multiplier = 32768, shift = 22>>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16>
  func.return %0 : tensor<1x2x2x2xi16>
}

// -----

// CHECK: ScaleForm: the multiplier is 1 and the shift 2.
func.func @scale(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32> {
  %0 = npu.elementwise(%x, %y) <function = add, output = <scale = <multiplier = 1, shift = 2>>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}

// -----

// CHECK: NoOverflow: the scaled value can span -4611686016279904256..4611686018427387904.
func.func @overflow(%x: tensor<1x2x2x4xi32>, %y: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.elementwise(%x, %y) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}

// -----

// CHECK: PoolSumRange: expected a sum in -2147483648..2147483647, got -2155872256.
func.func @sum(%x: tensor<1x256x257x1xi16>) -> tensor<1x1x1x1xi16> {
  %0 = npu.pool(%x) <kind = sum, window = <size = [256, 257]>, output = <scale = <multiplier = 1, shift = 17>>> : (tensor<1x256x257x1xi16>) -> tensor<1x1x1x1xi16>
  func.return %0 : tensor<1x1x1x1xi16>
}
