// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --npu-to-tile --tile-chain | filecheck %s

// The tensor between the two has no buffer.
// CHECK-LABEL: @chain
// CHECK-COUNT-3: tile.buffer
// CHECK-NOT: tile.buffer
// CHECK: npu.pool
// CHECK-NEXT: npu.elementwise
// CHECK-NEXT: tile.yield
func.func @chain(%0: tensor<1x4x4x16xi8>, %1: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8> {
  %2 = npu.pool(%0) <kind = max, window = <size = [2, 2], pad_after = [1, 1]>> : (tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %3 = npu.elementwise(%2, %1) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %3 : tensor<1x4x4x16xi8>
}

// -----

// CHECK-LABEL: @second_user
// CHECK: npu.pool
// CHECK-NEXT: tile.yield
// CHECK: npu.elementwise
func.func @second_user(%0: tensor<1x4x4x16xi8>, %1: tensor<1x4x4x16xi8>) -> (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) {
  %2 = npu.pool(%0) <kind = max, window = <size = [2, 2], pad_after = [1, 1]>> : (tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %3 = npu.elementwise(%2, %1) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %2, %3 : tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>
}

// -----

// Only pointwise ops follow.
// CHECK-LABEL: @window_follows
// CHECK: npu.elementwise
// CHECK-NEXT: tile.yield
// CHECK: npu.pool
func.func @window_follows(%0: tensor<1x4x4x16xi8>, %1: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8> {
  %2 = npu.elementwise(%0, %1) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %3 = npu.pool(%2) <kind = max, window = <size = [2, 2], pad_after = [1, 1]>> : (tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %3 : tensor<1x4x4x16xi8>
}

// -----

// The chip takes four.
// CHECK-LABEL: @five_ops
// CHECK-COUNT-4: npu.elementwise
// CHECK-NEXT: tile.yield
// CHECK: tile.kernel
func.func @five_ops(%0: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8> {
  %1 = npu.constant <value = dense<1> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %2 = npu.elementwise(%1, %0) <function = sub> : (tensor<1x1x1x1xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %3 = npu.constant <value = dense<2> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %4 = npu.elementwise(%3, %2) <function = sub> : (tensor<1x1x1x1xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %5 = npu.constant <value = dense<3> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %6 = npu.elementwise(%5, %4) <function = sub> : (tensor<1x1x1x1xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %7 = npu.constant <value = dense<4> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %8 = npu.elementwise(%7, %6) <function = sub> : (tensor<1x1x1x1xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %9 = npu.constant <value = dense<5> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %10 = npu.elementwise(%9, %8) <function = sub> : (tensor<1x1x1x1xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %10 : tensor<1x4x4x16xi8>
}

// -----

// It reads three inputs from memory.
// CHECK-LABEL: @four_inputs
// CHECK-COUNT-2: npu.elementwise
// CHECK-NEXT: tile.yield
// CHECK: tile.kernel
func.func @four_inputs(%0: tensor<1x4x4x16xi8>, %1: tensor<1x4x4x16xi8>, %2: tensor<1x4x4x16xi8>, %3: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8> {
  %4 = npu.elementwise(%0, %1) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %5 = npu.elementwise(%4, %2) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  %6 = npu.elementwise(%5, %3) <function = max> : (tensor<1x4x4x16xi8>, tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %6 : tensor<1x4x4x16xi8>
}
