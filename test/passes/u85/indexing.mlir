// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --npu-legalize | filecheck %s

// The axes after the indexed one are a row.
// CHECK-LABEL: @look_up
// CHECK: npu.take_rows{{.*}} : (tensor<1x1x5x6xi8>, tensor<1x1x1x3xi32>) -> tensor<1x1x3x6xi8>
func.func @look_up(%0: tensor<5x2x3xi8>, %1: tensor<3xi32>) -> tensor<3x2x3xi8> {
  %2 = npu.constant <value = dense<0> : tensor<1xi32>> : tensor<1xi32>
  %3 = npu.elementwise(%1, %2) <function = max> : (tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  %4 = npu.constant <value = dense<4> : tensor<1xi32>> : tensor<1xi32>
  %5 = npu.elementwise(%3, %4) <function = min> : (tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  %6 = npu.gather(%0, %5) <axis = 0> : (tensor<5x2x3xi8>, tensor<3xi32>) -> tensor<3x2x3xi8>
  func.return %6 : tensor<3x2x3xi8>
}

// -----

// Planes that share their indices each get a copy of them.
// CHECK-LABEL: @shared_indices
// CHECK: npu.view{{.*}}shape = [1, 1, 4, 3], strides = [{{.*}}, 0, 1]
// CHECK: npu.take_rows{{.*}} -> tensor<1x4x3x2xi16>
func.func @shared_indices(%0: tensor<4x5x2xi16>, %1: tensor<3xi32>) -> tensor<4x3x2xi16> {
  %2 = npu.constant <value = dense<0> : tensor<1xi32>> : tensor<1xi32>
  %3 = npu.elementwise(%1, %2) <function = max> : (tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  %4 = npu.constant <value = dense<4> : tensor<1xi32>> : tensor<1xi32>
  %5 = npu.elementwise(%3, %4) <function = min> : (tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  %6 = npu.gather(%0, %5) <axis = 1> : (tensor<4x5x2xi16>, tensor<3xi32>) -> tensor<4x3x2xi16>
  func.return %6 : tensor<4x3x2xi16>
}

// -----

// CHECK-LABEL: @update
// CHECK: npu.put_rows{{.*}} -> tensor<1x2x5x4xi8>
func.func @update(%0: tensor<2x5x4xi8>, %1: tensor<2x1xi32>, %2: tensor<2x1x4xi8>) -> tensor<2x5x4xi8> {
  %3 = npu.constant <value = dense<0> : tensor<1x1xi32>> : tensor<1x1xi32>
  %4 = npu.elementwise(%1, %3) <function = max> : (tensor<2x1xi32>, tensor<1x1xi32>) -> tensor<2x1xi32>
  %5 = npu.constant <value = dense<4> : tensor<1x1xi32>> : tensor<1x1xi32>
  %6 = npu.elementwise(%4, %5) <function = min> : (tensor<2x1xi32>, tensor<1x1xi32>) -> tensor<2x1xi32>
  %7 = npu.scatter(%0, %6, %2) <axis = 1> : (tensor<2x5x4xi8>, tensor<2x1xi32>, tensor<2x1x4xi8>) -> tensor<2x5x4xi8>
  func.return %7 : tensor<2x5x4xi8>
}

// -----

// Constant indices without order are a transfer too.
// CHECK-LABEL: @scattered_constants
// CHECK: npu.take_rows
func.func @scattered_constants(%0: tensor<40x4xi8>) -> tensor<40x4xi8> {
  %1 = npu.constant <value = dense<[11, 27, 4, 24, 23, 2, 3, 34, 18, 1, 10, 22, 20, 26, 28, 30, 37, 38, 17, 0, 21, 35, 9, 6, 32, 25, 19, 36, 8, 16, 13, 12, 7, 39, 5, 14, 29, 33, 15, 31]> : tensor<40xi32>> : tensor<40xi32>
  %2 = npu.gather(%0, %1) <axis = 0> : (tensor<40x4xi8>, tensor<40xi32>) -> tensor<40x4xi8>
  func.return %2 : tensor<40x4xi8>
}

// -----

// A few copies are faster than a transfer.
// CHECK-LABEL: @few_runs
// CHECK-NOT: npu.take_rows
// CHECK: npu.assemble
func.func @few_runs(%0: tensor<6x4xi8>) -> tensor<5x4xi8> {
  %1 = npu.constant <value = dense<[3, 4, 5, 0, 1]> : tensor<5xi32>> : tensor<5xi32>
  %2 = npu.gather(%0, %1) <axis = 0> : (tensor<6x4xi8>, tensor<5xi32>) -> tensor<5x4xi8>
  func.return %2 : tensor<5x4xi8>
}
