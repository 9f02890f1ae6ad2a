// RUN: npu-opt %s --accelerator-config ethos-u85-256 --split-input-file --verify-diagnostics --tfl-verify-support | filecheck %s

// CHECK: tfl.greater: TensorType: operand 0 is i1, not i8, ui8, i16 or i32.
func.func @greater(%x: tensor<4xi1>, %y: tensor<4xi1>) -> tensor<4xi1> {
  %out = tfl.greater(%x, %y) <> : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.greater_equal: TensorType: operand 1 is i16, but operand 0 is i32.
func.func @greater_equal(%x: tensor<4xi32>, %y: tensor<4xi16>) -> tensor<4xi1> {
  %out = tfl.greater_equal(%x, %y) <> : (tensor<4xi32>, tensor<4xi16>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.equal: TensorType: the result is i8, not i1.
func.func @equal(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi8> {
  %out = tfl.equal(%x, %y) <> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi8>
  func.return %out : tensor<4xi8>
}

// -----

// CHECK: tfl.less: ComparedScales: the scale of operand 1 is 1, which is not below 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
!big = !quant.uniform<i8:f32, 1.0>
func.func @less(%x: tensor<4x!q>, %y: tensor<4x!big>) -> tensor<4xi1> {
  %out = tfl.less(%x, %y) <> : (tensor<4x!q>, tensor<4x!big>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.not_equal: ComparedScales: operand 0 is plain i16, without quantisation.
func.func @not_equal(%x: tensor<4xi16>, %y: tensor<4xi16>) -> tensor<4xi1> {
  %out = tfl.not_equal(%x, %y) <> : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.less_equal: StaticShapes: 4 and 3 do not broadcast.
func.func @less_equal(%x: tensor<4xi32>, %y: tensor<3xi32>) -> tensor<4xi1> {
  %out = tfl.less_equal(%x, %y) <> : (tensor<4xi32>, tensor<3xi32>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.logical_or: TensorType: operand 0 is i8, not i1.
func.func @logical_or(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %out = tfl.logical_or(%x, %y) <> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return %out : tensor<4xi8>
}

// -----

// CHECK: tfl.reduce_all: StaticShapes: the axes operand is not a constant
func.func @reduce_all(%x: tensor<4xi1>, %y: tensor<1xi32>) -> tensor<1xi1> {
  %out = tfl.reduce_all(%x, %y) <> : (tensor<4xi1>, tensor<1xi32>) -> tensor<1xi1>
  func.return %out : tensor<1xi1>
}

// -----

// CHECK: tfl.div: NonzeroDivisor: the divisor holds the stored value 5, which stands for 0.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @div(%x: tensor<2x!q>) -> tensor<2x!q> {
  %y = tfl.constant <value = dense<[9, 5]> : tensor<2xi8>> : tensor<2x!r>
  %out = tfl.div(%x, %y) <> : (tensor<2x!q>, tensor<2x!r>) -> tensor<2x!q>
  func.return %out : tensor<2x!q>
}

// -----

// CHECK: tfl.div: QuotientShift: expected a shift in 0..31, got 35.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @div(%x: tensor<2x!q>, %y: tensor<2x!r>) -> tensor<2x!q> {
  %out = tfl.div(%x, %y) <> : (tensor<2x!q>, tensor<2x!r>) -> tensor<2x!q>
  func.return %out : tensor<2x!q>
}

// -----

// CHECK: tfl.gather: GatherIndices: the indices are i8, not i16, i32 or i64.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x: tensor<4x!q>, %y: tensor<2xi8>) -> tensor<2x!q> {
  %out = tfl.gather(%x, %y) <> : (tensor<4x!q>, tensor<2xi8>) -> tensor<2x!q>
  func.return %out : tensor<2x!q>
}

// -----

// CHECK: tfl.gather_nd: IndexTuples: expected an index in 0..2, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather_nd(%x: tensor<4x3x!q>) -> tensor<1x!q> {
  %y = tfl.constant <value = dense<[[0, 3]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %out = tfl.gather_nd(%x, %y) <> : (tensor<4x3x!q>, tensor<1x2xi32>) -> tensor<1x!q>
  func.return %out : tensor<1x!q>
}

// -----

// CHECK: tfl.embedding_lookup: TensorType: the result is f32, not i1, i8, ui8, i16, i32 or i64.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @embedding_lookup(%x: tensor<2xi32>, %y: tensor<4x3x!q>) -> tensor<2x3xf32> {
  %out = tfl.embedding_lookup(%x, %y) <> : (tensor<2xi32>, tensor<4x3x!q>) -> tensor<2x3xf32>
  func.return %out : tensor<2x3xf32>
}

// -----

// CHECK: tfl.scatter_nd: ConstantIndices: the indices operand is not a constant
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @scatter_nd(%x: tensor<2x1xi32>, %y: tensor<2x!q>) -> tensor<5x!q> {
  %z = tfl.constant <value = dense<5> : tensor<1xi32>> : tensor<1xi32>
  %out = tfl.scatter_nd(%x, %y, %z) <> : (tensor<2x1xi32>, tensor<2x!q>, tensor<1xi32>) -> tensor<5x!q>
  func.return %out : tensor<5x!q>
}

// -----

// CHECK: tfl.scatter_nd: DistinctIndices: the index 3 is repeated.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @scatter_nd(%y: tensor<2x!q>) -> tensor<5x!q> {
  %x = tfl.constant <value = dense<3> : tensor<2x1xi32>> : tensor<2x1xi32>
  %z = tfl.constant <value = dense<5> : tensor<1xi32>> : tensor<1xi32>
  %out = tfl.scatter_nd(%x, %y, %z) <> : (tensor<2x1xi32>, tensor<2x!q>, tensor<1xi32>) -> tensor<5x!q>
  func.return %out : tensor<5x!q>
}

// -----

// CHECK: tfl.depthwise_conv_2d: ComputedWeights: a sum can reach 2147483648, which does not fit 32 bits.
!w = !quant.uniform<i8:f32, 0.001>
!s = !quant.uniform<i16:f32, 0.001>
func.func @depthwise_conv_2d(%x: tensor<1x16x32x1x!s>, %y: tensor<1x16x32x1x!w>) -> tensor<1x16x32x1x!s> {
  %out = tfl.depthwise_conv_2d(%x, %y) <options = DepthwiseConv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x16x32x1x!s>, tensor<1x16x32x1x!w>) -> tensor<1x16x32x1x!s>
  func.return %out : tensor<1x16x32x1x!s>
}
