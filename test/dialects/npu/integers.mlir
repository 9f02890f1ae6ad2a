// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: IntegerTypes: divide takes (i8, i8) to i8.
func.func @divide(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.integer(%x, %y) <kind = divide> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: IntegerShapes: expected a rank in 4..4, got 1.
func.func @and(%x: tensor<1x2x2x4xi8>, %y: tensor<4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.integer(%x, %y) <kind = and> : (tensor<1x2x2x4xi8>, tensor<4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: InterpolationPairs: expected pairs of ('<i2', (512, 2)), got None.
func.func @interpolate(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32> {
  %0 = npu.integer(%x) <kind = interpolate> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}

// -----

// CHECK: ReductionForm: it is the sum of i8.
func.func @narrow_sum(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x1xi8> {
  %0 = npu.reduce(%x) <kind = sum, axis = 3> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x1xi8>
  func.return %0 : tensor<1x2x2x1xi8>
}

// -----

// CHECK: ReductionForm: expected an axis in 0..3, got 4.
func.func @axis(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.reduce(%x) <kind = max, axis = 4> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: BareFunction: gt takes i8 to i8.
func.func @comparison(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = gt> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: BareFunction: and has a zero point or an output stage.
func.func @clamped(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = and, output = <clamp = [0, 1]>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: ElementwiseScaling: expected a second shift in 0..0, got 1.
func.func @shifted(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = add, operand_scales = <second_shift = 1>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: PoolForm: the min of i8 has more than a plain window.
func.func @padded(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.pool(%x) <kind = min, window = <size = [2, 2], pad_before = [1, 1]>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: Activation: pairs give 32 bits in another op.
func.func @pairs(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32> {
  %0 = npu.requantize(%x) <output = <table = dense<3> : tensor<512x2xi16>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}
