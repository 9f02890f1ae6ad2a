// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.coded_dot(%x, %c) <order = <shape = [1, 8, 1, 1, 4, 8]
func.func @valid(%x: tensor<1x1x5x32xi8>, %c: tensor<1x1x1x272xui8>) {
  %0 = npu.coded_dot(%x, %c) <order = <shape = [1, 8, 1, 1, 4, 8], strides = [256, 8, 256, 256, 64, 1], offset = 14>, first = 9, channels = 7> : (tensor<1x1x5x32xi8>, tensor<1x1x1x272xui8>) -> tensor<1x1x5x7xi32>
  func.return
}

// -----

// CHECK: CodedOperands: expected codes of ui8, got i8
func.func @signed_codes(%x: tensor<1x1x5x32xi8>, %c: tensor<1x1x1x272xi8>) {
  %0 = npu.coded_dot(%x, %c) <order = <shape = [1, 8, 1, 1, 4, 8], strides = [256, 8, 256, 256, 64, 1], offset = 14>, first = 9, channels = 7> : (tensor<1x1x5x32xi8>, tensor<1x1x1x272xi8>) -> tensor<1x1x5x7xi32>
  func.return
}

// -----

// CHECK: CodedOrder: expected a position in 0..255, got 269
func.func @short_stream(%x: tensor<1x1x5x32xi8>, %c: tensor<1x1x1x256xui8>) {
  %0 = npu.coded_dot(%x, %c) <order = <shape = [1, 8, 1, 1, 4, 8], strides = [256, 8, 256, 256, 64, 1], offset = 14>, first = 9, channels = 7> : (tensor<1x1x5x32xi8>, tensor<1x1x1x256xui8>) -> tensor<1x1x5x7xi32>
  func.return
}
