// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u65-256 --npu-to-tile | filecheck %s

// Views and assemblies become accesses. What only kernels see starts in the cache.
// CHECK-LABEL: @accesses
// CHECK-NEXT: [[IN:%.*]] = tile.buffer <shape = [2, 4, 8]>
// CHECK-NEXT: tile.bind(%x, [[IN]])
// CHECK-NEXT: [[BOTH:%.*]] = tile.buffer <shape = [2, 2, 16], space = cache>
// CHECK-NEXT: [[OUT:%.*]] = tile.buffer <shape = [2, 2, 1], element_bytes = 4>
// CHECK-NEXT: [[KERNEL:%.*]] = tile.kernel([[IN]], [[BOTH]]) <inputs = [<shape = [2, 2, 8], element = i8, row_stride = 32, column_stride = 16>], output = <shape = [2, 2, 8], element = i8, row_stride = 32, column_stride = 16>>
// CHECK: tile.step([[KERNEL]]) <box = <rows = [0, 2], columns = [0, 2], channels = [0, 8]>>
// CHECK-NEXT: tile.kernel([[IN]], [[BOTH]]) <inputs = [<{{.*}}, offset = 8>], output = <{{.*}}, offset = 8>>
// CHECK: tile.kernel([[BOTH]], [[OUT]])
// CHECK: %sum = tile.result([[OUT]])
// CHECK-NEXT: tile.end <>
func.func @accesses(%x: tensor<1x2x4x8xi8>) -> tensor<1x2x2x1xi32> {
  %0 = npu.view(%x) <shape = [1, 2, 2, 8], strides = [0, 32, 16, 1]> : (tensor<1x2x4x8xi8>) -> tensor<1x2x2x8xi8>
  %1 = npu.requantize(%0) <> : (tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi8>
  %2 = npu.view(%x) <shape = [1, 2, 2, 8], strides = [0, 32, 16, 1], offset = 8> : (tensor<1x2x4x8xi8>) -> tensor<1x2x2x8xi8>
  %3 = npu.requantize(%2) <> : (tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi8>
  %4 = npu.assemble(%1, %3) <placements = [<shape = [1, 2, 2, 8], strides = [0, 32, 16, 1]>, <shape = [1, 2, 2, 8], strides = [0, 32, 16, 1], offset = 8>]> : (tensor<1x2x2x8xi8>, tensor<1x2x2x8xi8>) -> tensor<1x2x2x16xi8>
  %sum = npu.reduce_sum(%4) <> : (tensor<1x2x2x16xi8>) -> tensor<1x2x2x1xi32>
  func.return %sum : tensor<1x2x2x1xi32>
}

// -----

// A constant stays a kernel's operand, and needs no buffer.
// CHECK-LABEL: @constant
// CHECK: %five = npu.constant
// CHECK-NEXT: tile.kernel(%{{.*}}, %five, %{{.*}})
func.func @constant(%x: tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi8> {
  %five = npu.constant <value = dense<5> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %0 = npu.elementwise(%x, %five) <function = max> : (tensor<1x2x2x8xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x8xi8>
  func.return %0 : tensor<1x2x2x8xi8>
}
