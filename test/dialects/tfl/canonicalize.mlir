// RUN: npu-opt %s --split-input-file --canonicalize --cse | filecheck %s

// CHECK-LABEL: @reshapes
// CHECK-NEXT: %[[SHAPE:.*]] = tfl.constant <value = dense<[3, 1, 4]>
// CHECK-NEXT: tfl.reshape(%x, %[[SHAPE]]) {{.*}} loc("out")
// CHECK-NEXT: func.return
func.func @reshapes(%x: tensor<2x6xi8>) -> tensor<3x1x4xi8> {
  %one = tfl.constant <value = dense<1> : tensor<1xi32>> : tensor<1xi32>
  %0 = tfl.reshape(%x) <options = ReshapeOptions<new_shape = [1, 3, -1]>> : (tensor<2x6xi8>) -> tensor<1x3x4xi8>
  %1 = tfl.squeeze(%0) <> : (tensor<1x3x4xi8>) -> tensor<3x4xi8>
  %2 = tfl.expand_dims(%1, %one) <> : (tensor<3x4xi8>, tensor<1xi32>) -> tensor<3x1x4xi8> loc("out")
  func.return %2 : tensor<3x1x4xi8>
}

// -----

// CHECK-LABEL: @transposes
// CHECK-NEXT: %[[ORDER:.*]] = tfl.constant <value = dense<[1, 0, 2]>
// CHECK-NEXT: tfl.transpose(%x, %[[ORDER]])
// CHECK-NEXT: func.return
func.func @transposes(%x: tensor<2x3x4xi8>) -> tensor<3x2x4xi8> {
  %turn = tfl.constant <value = dense<[1, 2, 0]> : tensor<3xi32>> : tensor<3xi32>
  %swap = tfl.constant <value = dense<[0, -1, 1]> : tensor<3xi32>> : tensor<3xi32>
  %0 = tfl.transpose(%x, %turn) <> : (tensor<2x3x4xi8>, tensor<3xi32>) -> tensor<3x4x2xi8>
  %1 = tfl.transpose(%0, %swap) <> : (tensor<3x4x2xi8>, tensor<3xi32>) -> tensor<3x2x4xi8>
  func.return %1 : tensor<3x2x4xi8>
}

// -----

// CHECK-LABEL: @nothing_changes
// CHECK-NEXT: tfl.neg(%x)
// CHECK-NEXT: func.return
!t = tensor<3x3xi8>
func.func @nothing_changes(%x: !t) -> !t {
  %swap = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %zeros = tfl.constant <value = dense<0> : tensor<2xi32>> : tensor<2xi32>
  %ones = tfl.constant <value = dense<1> : tensor<2xi32>> : tensor<2xi32>
  %all = tfl.constant <value = dense<3> : tensor<2xi32>> : tensor<2xi32>
  %none = tfl.constant <value = dense<0> : tensor<2x2xi32>> : tensor<2x2xi32>
  %0 = tfl.transpose(%x, %swap) <> : (!t, tensor<2xi32>) -> !t
  %1 = tfl.transpose(%0, %swap) <> : (!t, tensor<2xi32>) -> !t
  %2 = tfl.reshape(%1, %all) <> : (!t, tensor<2xi32>) -> !t
  %3 = tfl.slice(%2, %zeros, %all) <> : (!t, tensor<2xi32>, tensor<2xi32>) -> !t
  %4 = tfl.pad(%3, %none) <> : (!t, tensor<2x2xi32>) -> !t
  %5 = tfl.tile(%4, %ones) <> : (!t, tensor<2xi32>) -> !t
  %6 = tfl.broadcast_to(%5, %all) <version = 3> : (!t, tensor<2xi32>) -> !t
  %7 = tfl.concatenation(%6) <> : (!t) -> !t
  %8 = tfl.cast(%7) <> : (!t) -> !t
  %9 = tfl.neg(%8) <> : (!t) -> !t
  func.return %9 : !t
}

// -----

// The type is the same, and the order is not. A graph output keeps the operator that writes it.
// CHECK-LABEL: @something_changes
// CHECK: tfl.transpose
// CHECK-NEXT: tfl.reverse_v2
// CHECK-NEXT: tfl.reshape
!t = tensor<3x3xi8>
func.func @something_changes(%x: !t) -> !t {
  %swap = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %axis = tfl.constant <value = dense<0> : tensor<1xi32>> : tensor<1xi32>
  %0 = tfl.transpose(%x, %swap) <> : (!t, tensor<2xi32>) -> !t
  %1 = tfl.reverse_v2(%0, %axis) <> : (!t, tensor<1xi32>) -> !t
  %2 = tfl.reshape(%1) <options = ReshapeOptions<new_shape = [3, 3]>> : (!t) -> !t
  func.return %2 : !t
}

// -----

// Shape arithmetic folds in NumPy, and MAXIMUM in its reference kernel. A tensor keeps its name.
// CHECK-LABEL: @constants
// CHECK-NEXT: tfl.constant <value = dense<[5, 9]> {{.*}} loc("larger")
// CHECK-NEXT: tfl.add(%y
// CHECK-NEXT: func.return
!t = tensor<2xi32>
func.func @constants(%x: tensor<2x3xi8>, %y: !t) -> !t {
  %five = tfl.constant <value = dense<5> : !t> : !t
  %0 = tfl.shape(%x) <options = ShapeOptions<out_type = 2>> : (tensor<2x3xi8>) -> !t
  %1 = tfl.mul(%0, %0) <> : (!t, !t) -> !t
  %2 = tfl.maximum(%1, %five) <> : (!t, !t) -> !t loc("larger")
  %3 = tfl.add(%y, %2) <> : (!t, !t) -> !t
  func.return %3 : !t
}

// -----

// CHECK-LABEL: @too_much_flash
// CHECK: tfl.tile
func.func @too_much_flash(%x: tensor<2048xi8>) -> tensor<2048xi8> {
  %seed = tfl.constant <value = dense<[1, 2]> : tensor<2xi8>> : tensor<2xi8>
  %times = tfl.constant <value = dense<1024> : tensor<1xi32>> : tensor<1xi32>
  %0 = tfl.tile(%seed, %times) <> : (tensor<2xi8>, tensor<1xi32>) -> tensor<2048xi8>
  %1 = tfl.maximum(%x, %0) <> : (tensor<2048xi8>, tensor<2048xi8>) -> tensor<2048xi8>
  func.return %1 : tensor<2048xi8>
}

// -----

// Operators from a file differ in their positions, which `cse` overlooks. It does not overlook their options.
// CHECK-LABEL: @twins
// CHECK-NEXT: %[[SUM:.*]] = tfl.add(%x, %x) <position = 0>
// CHECK-NEXT: %[[RECTIFIED:.*]] = tfl.add(%x, %x) {{.*}}RELU
// CHECK-NEXT: tfl.concatenation(%[[SUM]], %[[SUM]], %[[RECTIFIED]])
!q = !quant.uniform<i8:f32, 0.5:-3>
!t = tensor<4x!q>
func.func @twins(%x: !t) -> tensor<12x!q> {
  %0 = tfl.add(%x, %x) <position = 0> : (!t, !t) -> !t
  %1 = tfl.add(%x, %x) <position = 1> : (!t, !t) -> !t
  %2 = tfl.add(%x, %x) <options = AddOptions<fused_activation_function = RELU>, position = 2> : (!t, !t) -> !t
  %3 = tfl.concatenation(%0, %1, %2) <position = 3> : (!t, !t, !t) -> tensor<12x!q>
  func.return %3 : tensor<12x!q>
}

// -----

// A copy of a variable is not the variable, which may change before the copy is read.
// CHECK-LABEL: @variable
// CHECK: tfl.reshape
func.func @variable(%x: tensor<4xi8>) -> tensor<4xi8> {
  %state = tfl.variable : tensor<4xi8>
  %0 = tfl.reshape(%state) <options = ReshapeOptions<new_shape = [4]>> : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tfl.maximum(%x, %0) <> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return %1 : tensor<4xi8>
}

// -----

// The shapes after WHERE are placeholders, though nothing in the file says so.
// CHECK-LABEL: @sized_when_running
// CHECK: tfl.reshape
// CHECK-NEXT: tfl.shape
func.func @sized_when_running(%x: tensor<4xi1>) -> tensor<2xi32> {
  %0 = tfl.generic(%x) <code = "WHERE"> : (tensor<4xi1>) -> tensor<1x1xi64>
  %1 = tfl.reshape(%0) <options = ReshapeOptions<new_shape = [1, -1]>> : (tensor<1x1xi64>) -> tensor<1x1xi64>
  %2 = tfl.shape(%1) <> : (tensor<1x1xi64>) -> tensor<2xi32>
  %3 = tfl.neg(%2) <> : (tensor<2xi32>) -> tensor<2xi32>
  func.return %3 : tensor<2xi32>
}

// -----

// What is partitioned has been judged by the operators around it.
// CHECK-LABEL: @partitioned
// CHECK: tfl.neg
// CHECK-NEXT: tfl.cast
func.func @partitioned(%x: tensor<4xi8>) -> tensor<4xi8> {
  %ones = tfl.constant <value = dense<1> : tensor<4xi8>> : tensor<4xi8>
  %0 = tfl.neg(%ones) <> : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tfl.cast(%x) <> : (tensor<4xi8>) -> tensor<4xi8>
  %2 = tfl.maximum(%0, %1) <partition = 0> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return %2 : tensor<4xi8>
}
