// RUN: npu-opt %s --split-input-file --verify-diagnostics --tfl-verify-support | filecheck %s

// CHECK: tfl.less: MissingKernel: LESS needs an Ethos-U85.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @less(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4xi1> {
  %out = tfl.less(%x, %y) <> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK: tfl.embedding_lookup: MissingTransfer: EMBEDDING_LOOKUP needs an Ethos-U85.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @embedding_lookup(%x: tensor<2xi32>, %y: tensor<4x3x!q>) -> tensor<2x3x!q> {
  %out = tfl.embedding_lookup(%x, %y) <> : (tensor<2xi32>, tensor<4x3x!q>) -> tensor<2x3x!q>
  func.return %out : tensor<2x3x!q>
}

// -----

// CHECK: tfl.cast: MovedType: the result is i64.
func.func @cast(%x: tensor<4xi32>) -> tensor<4xi64> {
  %out = tfl.cast(%x) <> : (tensor<4xi32>) -> tensor<4xi64>
  func.return %out : tensor<4xi64>
}

// -----

// CHECK: tfl.abs: NarrowType: the input is i32.
func.func @abs(%x: tensor<4xi32>) -> tensor<4xi32> {
  %out = tfl.abs(%x) <> : (tensor<4xi32>) -> tensor<4xi32>
  func.return %out : tensor<4xi32>
}

// -----

// CHECK: tfl.gather: ConstantIndices: the indices operand is not a constant
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x: tensor<4x!q>, %y: tensor<2xi32>) -> tensor<2x!q> {
  %out = tfl.gather(%x, %y) <> : (tensor<4x!q>, tensor<2xi32>) -> tensor<2x!q>
  func.return %out : tensor<2x!q>
}

// -----

// CHECK: tfl.select_v2: ConstantMask: the mask operand is not a constant
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @select_v2(%x: tensor<4xi1>, %y: tensor<4x!q>, %z: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.select_v2(%x, %y, %z) <> : (tensor<4xi1>, tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.conv_2d: ConstantWeights: the weights operand is not a constant
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.001>
func.func @conv_2d(%x: tensor<1x4x4x2x!q>, %y: tensor<3x3x3x2x!w>) -> tensor<1x4x4x3x!r> {
  %out = tfl.conv_2d(%x, %y) <options = Conv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!q>, tensor<3x3x3x2x!w>) -> tensor<1x4x4x3x!r>
  func.return %out : tensor<1x4x4x3x!r>
}

// -----

// CHECK: tfl.batch_matmul: NarrowResult: i8 gives i32.
func.func @batch_matmul(%x: tensor<2x3xi8>, %y: tensor<3x4xi8>) -> tensor<2x4xi32> {
  %out = tfl.batch_matmul(%x, %y) <> : (tensor<2x3xi8>, tensor<3x4xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}
