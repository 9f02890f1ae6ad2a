// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.dot(%x, %y) <zero_points = [1, 2]>
// CHECK: npu.row_argmax(%x)
// CHECK: npu.take_rows(%x, %i)
// CHECK: npu.put_rows(%x, %i, %{{.*}})
func.func @valid(%x: tensor<1x1x3x8xi8>, %y: tensor<1x1x5x8xi8>, %i: tensor<1x1x1x2xi32>) {
  %0 = npu.dot(%x, %y) <zero_points = [1, 2]> : (tensor<1x1x3x8xi8>, tensor<1x1x5x8xi8>) -> tensor<1x1x3x5xi32>
  %1 = npu.row_argmax(%x) : (tensor<1x1x3x8xi8>) -> tensor<1x1x1x8xi32>
  %2 = npu.take_rows(%x, %i) : (tensor<1x1x3x8xi8>, tensor<1x1x1x2xi32>) -> tensor<1x1x2x8xi8>
  %3 = npu.put_rows(%x, %i, %2) : (tensor<1x1x3x8xi8>, tensor<1x1x1x2xi32>, tensor<1x1x2x8xi8>) -> tensor<1x1x3x8xi8>
  func.return
}

// -----

// CHECK: DotOperands: expected shapes of
func.func @dot_depths(%x: tensor<1x1x3x8xi8>, %y: tensor<1x1x5x4xi8>) {
  %0 = npu.dot(%x, %y) <> : (tensor<1x1x3x8xi8>, tensor<1x1x5x4xi8>) -> tensor<1x1x3x5xi32>
  func.return
}

// -----

// CHECK: DotOperands: expected a second width of 8, got 16
func.func @dot_widths(%x: tensor<1x1x3x8xi8>, %y: tensor<1x1x5x8xi16>) {
  %0 = npu.dot(%x, %y) <> : (tensor<1x1x3x8xi8>, tensor<1x1x5x8xi16>) -> tensor<1x1x3x5xi32>
  func.return
}

// -----

// CHECK: RowSearch: expected a result of 1x2x1x8, got 1x2x3x1
func.func @search_shape(%x: tensor<1x2x3x8xi8>) {
  %0 = npu.row_argmax(%x) : (tensor<1x2x3x8xi8>) -> tensor<1x2x3x1xi32>
  func.return
}

// -----

// CHECK: RowOperands: expected the type tensor<1x1x2x4xi32>, got tensor<1x1x1x4xi32>
func.func @indices_of_one_plane(%x: tensor<1x2x3x8xi8>, %i: tensor<1x1x1x4xi32>) {
  %0 = npu.take_rows(%x, %i) : (tensor<1x2x3x8xi8>, tensor<1x1x1x4xi32>) -> tensor<1x2x4x8xi8>
  func.return
}
