// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.matmul(%a, %b) <zero_points = [1, 2]>
// CHECK: npu.argmax(%a) <axis = 2>
func.func @valid(%a: tensor<1x2x3xi8>, %b: tensor<1x3x4xi8>) -> (tensor<1x2x4xi32>, tensor<1x2xi32>) {
  %0 = npu.matmul(%a, %b) <zero_points = [1, 2]> : (tensor<1x2x3xi8>, tensor<1x3x4xi8>) -> tensor<1x2x4xi32>
  %1 = npu.argmax(%a) <axis = 2> : (tensor<1x2x3xi8>) -> tensor<1x2xi32>
  func.return %0, %1 : tensor<1x2x4xi32>, tensor<1x2xi32>
}

// -----

// CHECK: MatrixShapes: expected a second operand of 1x3x4, got 1x2x4.
func.func @matrix_shapes(%a: tensor<1x2x3xi8>, %b: tensor<1x2x4xi8>) {
  %0 = npu.matmul(%a, %b) <> : (tensor<1x2x3xi8>, tensor<1x2x4xi8>) -> tensor<1x2x4xi32>
  func.return
}

// -----

// CHECK: FactorTypes: the operands are i8 and i16.
func.func @factor_types(%a: tensor<1x2x3xi8>, %b: tensor<1x3x4xi16>) {
  %0 = npu.matmul(%a, %b) <> : (tensor<1x2x3xi8>, tensor<1x3x4xi16>) -> tensor<1x2x4xi32>
  func.return
}

// -----

// CHECK: SearchTypes: the source is tensor<2x3xi32>.
func.func @search_types(%x: tensor<2x3xi32>) {
  %0 = npu.argmax(%x) <axis = 1> : (tensor<2x3xi32>) -> tensor<2xi32>
  func.return
}

// -----

// CHECK: SearchedShape: expected a result of 2, got 3.
func.func @searched_shape(%x: tensor<2x3xi8>) {
  %0 = npu.argmax(%x) <axis = 1> : (tensor<2x3xi8>) -> tensor<3xi32>
  func.return
}

// -----

// CHECK: MatrixTypes: the result is tensor<1x2x2xi48>.
func.func @matrix_types(%a: tensor<1x2x2xi8>) {
  %0 = npu.matmul(%a, %a) <> : (tensor<1x2x2xi8>, tensor<1x2x2xi8>) -> tensor<1x2x2xi48>
  func.return
}

// -----

// CHECK: SumOutput: the result is i48, and there is a zero point.
func.func @sum_output(%a: tensor<1x2x2xi16>) {
  %0 = npu.matmul(%a, %a) <zero_points = [1, 0]> : (tensor<1x2x2xi16>, tensor<1x2x2xi16>) -> tensor<1x2x2xi48>
  func.return
}
