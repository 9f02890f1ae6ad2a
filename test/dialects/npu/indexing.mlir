// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.gather(%x, %i) <axis = 0>
func.func @vector(%x: tensor<5x3xi8>, %i: tensor<2xi32>) -> tensor<2x3xi8> {
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<2xi32>) -> tensor<2x3xi8>
  func.return %0 : tensor<2x3xi8>
}

// -----

// CHECK: npu.scatter(%x, %i, %u) <axis = 1>
func.func @matrix(%x: tensor<2x5x3xi16>, %i: tensor<2x4xi32>, %u: tensor<2x4x3xi16>) -> tensor<2x5x3xi16> {
  %0 = npu.scatter(%x, %i, %u) <axis = 1> : (tensor<2x5x3xi16>, tensor<2x4xi32>, tensor<2x4x3xi16>) -> tensor<2x5x3xi16>
  func.return %0 : tensor<2x5x3xi16>
}

// -----

// CHECK: IndexOperand: expected an axis in 0..1, got 2.
func.func @axis(%x: tensor<5x3xi8>, %i: tensor<2xi32>) -> tensor<2x3xi8> {
  %0 = npu.gather(%x, %i) <axis = 2> : (tensor<5x3xi8>, tensor<2xi32>) -> tensor<2x3xi8>
  func.return %0 : tensor<2x3xi8>
}

// -----

// CHECK: IndexOperand: the indices are tensor<2xi16>, for axis 0 of 5x3.
func.func @index_type(%x: tensor<5x3xi8>, %i: tensor<2xi16>) -> tensor<2x3xi8> {
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<2xi16>) -> tensor<2x3xi8>
  func.return %0 : tensor<2x3xi8>
}

// -----

// CHECK: IndexOperand: the indices are tensor<4x2xi32>, for axis 1 of 5x3.
func.func @index_rows(%x: tensor<5x3xi8>, %i: tensor<4x2xi32>) -> tensor<5x2xi8> {
  %0 = npu.gather(%x, %i) <axis = 1> : (tensor<5x3xi8>, tensor<4x2xi32>) -> tensor<5x2xi8>
  func.return %0 : tensor<5x2xi8>
}

// -----

// CHECK: IndexedPart: expected a result of tensor<2x3xi8>, got tensor<2x3xi16>.
func.func @result(%x: tensor<5x3xi8>, %i: tensor<2xi32>) -> tensor<2x3xi16> {
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<2xi32>) -> tensor<2x3xi16>
  func.return %0 : tensor<2x3xi16>
}

// -----

// CHECK: IndexedPart: expected updates of tensor<2x3xi8>, got tensor<3x3xi8>.
func.func @updates(%x: tensor<5x3xi8>, %i: tensor<2xi32>, %u: tensor<3x3xi8>) -> tensor<5x3xi8> {
  %0 = npu.scatter(%x, %i, %u) <axis = 0> : (tensor<5x3xi8>, tensor<2xi32>, tensor<3x3xi8>) -> tensor<5x3xi8>
  func.return %0 : tensor<5x3xi8>
}

// -----

// CHECK: IndexValues: expected an index in 0..4, got 5.
func.func @beyond(%x: tensor<5x3xi8>) -> tensor<2x3xi8> {
  %i = npu.constant <value = dense<[0, 5]> : tensor<2xi32>> : tensor<2xi32>
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<2xi32>) -> tensor<2x3xi8>
  func.return %0 : tensor<2x3xi8>
}

// -----

// CHECK: IndexValues: the index 1 is repeated.
func.func @repeated(%x: tensor<5x3xi8>, %u: tensor<3x3xi8>) -> tensor<5x3xi8> {
  %i = npu.constant <value = dense<[1, 0, 1]> : tensor<3xi32>> : tensor<3xi32>
  %0 = npu.scatter(%x, %i, %u) <axis = 0> : (tensor<5x3xi8>, tensor<3xi32>, tensor<3x3xi8>) -> tensor<5x3xi8>
  func.return %0 : tensor<5x3xi8>
}
