// RUN: not npu-opt %s --split-input-file --npu-to-tile 2>&1 | filecheck %s

// CHECK: KernelShape: a tensor is 2x4x4x8.
func.func @batch(%x: tensor<2x4x4x8xi8>) -> tensor<2x4x4x8xi8> {
  %0 = npu.requantize(%x) <> : (tensor<2x4x4x8xi8>) -> tensor<2x4x4x8xi8>
  func.return %0 : tensor<2x4x4x8xi8>
}

// -----

// CHECK: KernelWindow: expected a stride in 1..3, got 4.
func.func @stride(%x: tensor<1x8x8x8xi8>) -> tensor<1x2x8x8xi8> {
  %0 = npu.pool(%x) <kind = max, window = <stride = [4, 1]>> : (tensor<1x8x8x8xi8>) -> tensor<1x2x8x8xi8>
  func.return %0 : tensor<1x2x8x8xi8>
}

// -----

// CHECK: DepthMultiplier: expected a depth of 8, got 16.
func.func @multiplier(%x: tensor<1x4x4x8xi8>) -> tensor<1x4x4x16xi8> {
  %0 = npu.depthwise(%x) <weights = dense<1> : tensor<16x1x1x1xi8>> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x16xi8>
  func.return %0 : tensor<1x4x4x16xi8>
}

// -----

// CHECK: PoolPadding: a sum is padded.
func.func @padded_sum(%x: tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8> {
  %0 = npu.pool(%x) <kind = sum, window = <size = [2, 1], pad_before = [1, 0]>> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  func.return %0 : tensor<1x4x4x8xi8>
}

// -----

// CHECK: PoolWidth: expected a width in 8..16, got 32.
func.func @wide(%x: tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi32> {
  %0 = npu.requantize(%x) <> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi32>
  func.return %0 : tensor<1x4x4x8xi32>
}

// -----

// CHECK: npu.pad is not one kernel; run npu-legalize and npu-materialize first
func.func @pad(%x: tensor<1x4x4x8xi8>) -> tensor<1x5x4x8xi8> {
  %0 = npu.pad(%x) <before = [0, 1, 0, 0], after = [0, 0, 0, 0]> : (tensor<1x4x4x8xi8>) -> tensor<1x5x4x8xi8>
  func.return %0 : tensor<1x5x4x8xi8>
}

// -----

// CHECK: OneBroadcast: the first operand is 1x4x1x8 and the result 1x4x4x8.
func.func @broadcasts(%x: tensor<1x4x1x8xi8>, %y: tensor<1x1x4x8xi8>) -> tensor<1x4x4x8xi8> {
  %0 = npu.elementwise(%x, %y) <function = max> : (tensor<1x4x1x8xi8>, tensor<1x1x4x8xi8>) -> tensor<1x4x4x8xi8>
  func.return %0 : tensor<1x4x4x8xi8>
}

// -----

// DOES-NOT-RUN
// CHECK: StreamLayout: expected streams of (1, 272), got (1, 288)
func.func @other_stream(%x: tensor<1x1x5x32xi8>, %c: tensor<1x1x1x288xui8>) -> tensor<1x1x5x7xi32> {
  %0 = npu.coded_dot(%x, %c) <order = <shape = [1, 8, 1, 1, 4, 8], strides = [256, 8, 256, 256, 64, 1], offset = 14>, first = 9, channels = 7> : (tensor<1x1x5x32xi8>, tensor<1x1x1x288xui8>) -> tensor<1x1x5x7xi32>
  func.return %0 : tensor<1x1x5x7xi32>
}
