// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: tfl.batch_matmul: MatmulShapes: the operands are 2x3 and 4x3, whose depths of 3 and 4 differ.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @matmul_shapes(%x: tensor<2x3x!q>, %y: tensor<4x3x!q>) -> tensor<2x4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x3x!q>, tensor<4x3x!q>) -> tensor<2x4x!r>
  func.return %out : tensor<2x4x!r>
}

// -----

// CHECK: func.func @matmul_shapes_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @matmul_shapes_holds(%x: tensor<2x3x!q>, %y: tensor<4x3x!q>) -> tensor<2x4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<adj_y = true>, partition = 0> : (tensor<2x3x!q>, tensor<4x3x!q>) -> tensor<2x4x!r>
  func.return %out : tensor<2x4x!r>
}

// -----

// CHECK: tfl.batch_matmul: MatmulShapes: the operands are 2x2x3 and 3x3x4, whose batches do not broadcast.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @matmul_shapes(%x: tensor<2x2x3x!q>, %y: tensor<3x3x4x!q>) -> tensor<3x2x4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x2x3x!q>, tensor<3x3x4x!q>) -> tensor<3x2x4x!r>
  func.return %out : tensor<3x2x4x!r>
}

// -----

// CHECK: func.func @matmul_shapes_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @matmul_shapes_holds(%x: tensor<1x2x3x!q>, %y: tensor<3x3x4x!q>) -> tensor<3x2x4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x2x3x!q>, tensor<3x3x4x!q>) -> tensor<3x2x4x!r>
  func.return %out : tensor<3x2x4x!r>
}

// -----

// CHECK: tfl.batch_matmul: MatmulShapes: expected a rank in 2..5, got 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @matmul_shapes(%x: tensor<3x!q>, %y: tensor<3x4x!q>) -> tensor<4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<3x!q>, tensor<3x4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.batch_matmul: MatmulTypes: the second operand is i16, which is wider than i8.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @matmul_types(%x: tensor<2x3x!q>, %y: tensor<3x4x!s>) -> tensor<2x4x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x3x!q>, tensor<3x4x!s>) -> tensor<2x4x!r>
  func.return %out : tensor<2x4x!r>
}

// -----

// CHECK: func.func @matmul_types_holds
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @matmul_types_holds(%x: tensor<2x3x!s>, %y: tensor<3x4x!w>) -> tensor<2x4x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x3x!s>, tensor<3x4x!w>) -> tensor<2x4x!s>
  func.return %out : tensor<2x4x!s>
}

// -----

// CHECK: tfl.batch_matmul: SymmetricFactor: the second operand has the zero point -3, not 0.
!q = !quant.uniform<i8:f32, 0.5:-3>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @symmetric_factor(%x: tensor<2x3x!s>, %y: tensor<3x4x!q>) -> tensor<2x4x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<2x3x!s>, tensor<3x4x!q>) -> tensor<2x4x!s>
  func.return %out : tensor<2x4x!s>
}

// -----

// CHECK: tfl.batch_matmul: ProductCount: expected a depth in 1..32767, got 32768.
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @product_count(%x: tensor<1x32768x!w>, %y: tensor<32768x1x!w>) -> tensor<1x1x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x32768x!w>, tensor<32768x1x!w>) -> tensor<1x1x!r>
  func.return %out : tensor<1x1x!r>
}

// -----

// CHECK: func.func @product_count_holds
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @product_count_holds(%x: tensor<1x32767x!w>, %y: tensor<32767x1x!w>) -> tensor<1x1x!r> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x32767x!w>, tensor<32767x1x!w>) -> tensor<1x1x!r>
  func.return %out : tensor<1x1x!r>
}

// -----

// CHECK: tfl.batch_matmul: ProductScale: the largest scaled sum is
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @product_scale(%x: tensor<1x1024x!s>, %y: tensor<1024x1x!s>) -> tensor<1x1x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x1024x!s>, tensor<1024x1x!s>) -> tensor<1x1x!s>
  func.return %out : tensor<1x1x!s>
}

// -----

// CHECK: func.func @product_scale_holds
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @product_scale_holds(%x: tensor<1x1023x!s>, %y: tensor<1023x1x!s>) -> tensor<1x1x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x1023x!s>, tensor<1023x1x!s>) -> tensor<1x1x!s>
  func.return %out : tensor<1x1x!s>
}

// -----

// CHECK: tfl.batch_matmul: ProductScale: the factor from sums to results is 8192, which is not below 128.
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
!big = !quant.uniform<i16:f32, 64.0>
func.func @product_scale(%x: tensor<1x1x!big>, %y: tensor<1x1x!w>) -> tensor<1x1x!s> {
  %out = tfl.batch_matmul(%x, %y) <options = BatchMatMulOptions<>, partition = 0> : (tensor<1x1x!big>, tensor<1x1x!w>) -> tensor<1x1x!s>
  func.return %out : tensor<1x1x!s>
}

// -----

// CHECK: tfl.fully_connected: VariableWeights: expected a row length in 1..32767, got 32768.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @variable_weights(%x: tensor<1x32768x!q>, %y: tensor<2x32768x!w>) -> tensor<1x2x!r> {
  %out = tfl.fully_connected(%x, %y) <options = FullyConnectedOptions<>, partition = 0> : (tensor<1x32768x!q>, tensor<2x32768x!w>) -> tensor<1x2x!r>
  func.return %out : tensor<1x2x!r>
}

// -----

// CHECK: func.func @variable_weights_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @variable_weights_holds(%x: tensor<1x32767x!q>, %y: tensor<2x32767x!q>) -> tensor<1x2x!r> {
  %out = tfl.fully_connected(%x, %y) <options = FullyConnectedOptions<>, partition = 0> : (tensor<1x32767x!q>, tensor<2x32767x!q>) -> tensor<1x2x!r>
  func.return %out : tensor<1x2x!r>
}

// -----

// CHECK: tfl.fully_connected: VariableWeights: a sum can reach 2147483655, which does not fit 32 bits.
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @variable_weights(%x: tensor<1x512x!s>, %y: tensor<2x512x!w>) -> tensor<1x2x!s> {
  %c2 = tfl.constant <value = dense<7> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.fully_connected(%x, %y, %c2) <options = FullyConnectedOptions<>, partition = 0> : (tensor<1x512x!s>, tensor<2x512x!w>, tensor<2xi32>) -> tensor<1x2x!s>
  func.return %out : tensor<1x2x!s>
}

// -----

// CHECK: func.func @variable_weights_holds
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @variable_weights_holds(%x: tensor<1x511x!s>, %y: tensor<2x511x!w>) -> tensor<1x2x!s> {
  %c2 = tfl.constant <value = dense<7> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.fully_connected(%x, %y, %c2) <options = FullyConnectedOptions<>, partition = 0> : (tensor<1x511x!s>, tensor<2x511x!w>, tensor<2xi32>) -> tensor<1x2x!s>
  func.return %out : tensor<1x2x!s>
}

// -----

// CHECK: tfl.batch_matmul: PlainFactors: operand 0 has a zero point other than 0.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @plain_factors(%x: tensor<2x3x!q>, %y: tensor<3x4xi8>) {
  %out = tfl.batch_matmul(%x, %y) <partition = 0> : (tensor<2x3x!q>, tensor<3x4xi8>) -> tensor<2x4xi32>
  func.return
}
