// RUN: npu-opt %s --split-input-file --tosa-to-npu | filecheck %s

// A constant output.
// CHECK-LABEL: @const
// CHECK: npu.constant <value = dense<[1, 2, 3]>
// CHECK-NEXT: func.return
func.func @const(%0: tensor<2xi8>) -> (tensor<3xi16>, tensor<2xi8>) {
  %1 = "tosa.const"() <{values = dense<[1, 2, 3]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %2 = "tosa.identity"(%0) : (tensor<2xi8>) -> tensor<2xi8>
  func.return %1, %2 : tensor<3xi16>, tensor<2xi8>
}

// -----

// A reshape of booleans.
// CHECK-LABEL: @reshape
// CHECK: npu.bitcast
// CHECK: npu.view{{.*}}shape = [6], strides = [1]
// CHECK: npu.bitcast
func.func @reshape(%0: tensor<2x3xi1>) -> tensor<6xi1> {
  %1 = "tosa.const_shape"() <{values = dense<6> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %2 = "tosa.reshape"(%0, %1) : (tensor<2x3xi1>, !tosa.shape<1>) -> tensor<6xi1>
  func.return %2 : tensor<6xi1>
}

// -----

// A transposition.
// CHECK-LABEL: @transpose
// CHECK: strides = [1, 12, 4]
func.func @transpose(%0: tensor<2x3x4xi8>) -> tensor<4x2x3xi8> {
  %1 = "tosa.transpose"(%0) <{perms = array<i32: 2, 0, 1>}> : (tensor<2x3x4xi8>) -> tensor<4x2x3xi8>
  func.return %1 : tensor<4x2x3xi8>
}

// -----

// A reversal.
// CHECK-LABEL: @reverse
// CHECK: strides = [12, -4, 1], offset = 8
func.func @reverse(%0: tensor<2x3x4xi8>) -> tensor<2x3x4xi8> {
  %1 = "tosa.reverse"(%0) <{axis = 1 : i32}> : (tensor<2x3x4xi8>) -> tensor<2x3x4xi8>
  func.return %1 : tensor<2x3x4xi8>
}

// -----

// A slice.
// CHECK-LABEL: @slice
// CHECK: shape = [2, 3], strides = [5, 1], offset = 7
func.func @slice(%0: tensor<4x5xi32>) -> tensor<2x3xi32> {
  %1 = "tosa.const_shape"() <{values = dense<[1, 2]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[2, 3]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.slice"(%0, %1, %2) : (tensor<4x5xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi32>
  func.return %3 : tensor<2x3xi32>
}

// -----

// A repetition.
// CHECK-LABEL: @tile
// CHECK: shape = [2, 2, 3], strides = [3, 0, 1]
func.func @tile(%0: tensor<2x3xi8>) -> tensor<2x6xi8> {
  %1 = "tosa.const_shape"() <{values = dense<[1, 2]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.tile"(%0, %1) : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<2x6xi8>
  func.return %2 : tensor<2x6xi8>
}

// -----

// A concatenation.
// CHECK-LABEL: @concat
// CHECK: npu.assemble(%0, %1){{.*}}offset = 3
func.func @concat(%0: tensor<2x3xi8>, %1: tensor<2x3xi8>) -> tensor<2x6xi8> {
  %2 = "tosa.concat"(%0, %1) <{axis = 1 : i32}> : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x6xi8>
  func.return %2 : tensor<2x6xi8>
}

// -----

// A border.
// CHECK-LABEL: @pad
// CHECK: npu.pad(%0) <before = [1, 0], after = [0, 2], value = 9>
func.func @pad(%0: tensor<2x3xi8>) -> tensor<3x5xi8> {
  %1 = "tosa.const_shape"() <{values = dense<[1, 0, 0, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %2 = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.pad"(%0, %1, %2) : (tensor<2x3xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<3x5xi8>
  func.return %3 : tensor<3x5xi8>
}

// -----

// The NPU has no floats.
// DOES-NOT-RUN
// CHECK-LABEL: @floats
// CHECK: tosa.reshape{{.*}}TensorType: a tensor is f32
// CHECK: tosa.exp{{.*}}NoLowering
func.func @floats(%0: tensor<2x3xf32>) -> tensor<6xf32> {
  %1 = "tosa.const_shape"() <{values = dense<6> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %2 = "tosa.reshape"(%0, %1) : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %3 = "tosa.exp"(%2) : (tensor<6xf32>) -> tensor<6xf32>
  func.return %3 : tensor<6xf32>
}

// -----

// DOES-NOT-RUN on a chip that cannot gather: see decompose/test_indexing.py.
// CHECK-LABEL: @gather_and_scatter
// CHECK-NEXT: npu.gather(%x, %i) <axis = 1>
// CHECK-NEXT: npu.scatter(%x, %j, %0) <axis = 1>
func.func @gather_and_scatter(%x: tensor<2x5x3xi8>, %i: tensor<2x4xi32>, %j: tensor<2x4xi32>) -> tensor<2x5x3xi8> {
  %0 = "tosa.gather"(%x, %i) : (tensor<2x5x3xi8>, tensor<2x4xi32>) -> tensor<2x4x3xi8>
  %1 = "tosa.scatter"(%x, %j, %0) : (tensor<2x5x3xi8>, tensor<2x4xi32>, tensor<2x4x3xi8>) -> tensor<2x5x3xi8>
  func.return %1 : tensor<2x5x3xi8>
}
