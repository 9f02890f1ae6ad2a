// RUN: npu-opt %s --split-input-file --npu-materialize | filecheck %s

// CHECK-LABEL: @in_place
// CHECK: [[SUM:%.*]] = npu.elementwise
// CHECK-NEXT: npu.assemble([[SUM]])
// CHECK-NEXT: npu.store
// CHECK-NEXT: [[NEW:%.*]] = quant.scast
// CHECK-NEXT: npu.elementwise([[NEW]]
func.func @in_place(%0: tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8> {
  %1 = npu.variable : tensor<1x8x8x4xi8>
  %2 = npu.load(%1) : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  %3 = npu.elementwise(%2, %0) <function = add> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  npu.store(%1, %3) : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> ()
  %4 = npu.elementwise(%3, %0) <function = max> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  func.return %4 : tensor<1x8x8x4xi8>
}

// -----

// CHECK-LABEL: @reads_other_elements
// CHECK: npu.elementwise
// CHECK: npu.requantize
// CHECK: npu.store
func.func @reads_other_elements(%0: tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8> {
  %1 = npu.variable : tensor<1x8x8x4xi8>
  %2 = npu.load(%1) : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  %3 = npu.view(%2) <shape = [1, 8, 8, 4], strides = [256, 4, 32, 1]> : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  %4 = npu.elementwise(%3, %0) <function = add> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  npu.store(%1, %4) : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> ()
  %5 = npu.elementwise(%4, %0) <function = max> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  func.return %5 : tensor<1x8x8x4xi8>
}

// -----

// CHECK-LABEL: @old_value_read_later
// CHECK: npu.elementwise
// CHECK: npu.requantize
// CHECK: npu.store
func.func @old_value_read_later(%0: tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8> {
  %1 = npu.variable : tensor<1x8x8x4xi8>
  %2 = npu.load(%1) : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  %3 = npu.elementwise(%2, %0) <function = add> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  %4 = npu.elementwise(%3, %2) <function = max> : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
  npu.store(%1, %3) : (tensor<1x8x8x4xi8>, tensor<1x8x8x4xi8>) -> ()
  func.return %4 : tensor<1x8x8x4xi8>
}
