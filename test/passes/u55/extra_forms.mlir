// RUN: not npu-opt %s --split-input-file --npu-to-tile 2>&1 | filecheck %s

// CHECK: CommonForm: npu.elementwise has one of them.
// DOES-NOT-RUN
func.func @logic(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = xor> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: CommonForm: npu.elementwise has one of them.
// DOES-NOT-RUN
func.func @narrow_shift(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = shr> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: CommonForm: npu.pool has one of them.
// DOES-NOT-RUN
func.func @minimum(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.pool(%x) <kind = min> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// CHECK: CommonForm: npu.elementwise has one of them.
// DOES-NOT-RUN
func.func @two_scales(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = add, operand_scales = <mode = 3>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}
