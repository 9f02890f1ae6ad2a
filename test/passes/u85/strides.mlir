// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --npu-legalize --npu-materialize | filecheck %s

// A kernel transposes as it writes.
// CHECK-LABEL: @transposed_result
// CHECK: npu.pool
// CHECK-NOT: npu.requantize
// CHECK: npu.assemble{{.*}}strides = [{{[0-9]+}}, 4, 1, 16]
func.func @transposed_result(%0: tensor<1x5x5x8xi8>) -> tensor<1x8x4x4xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [2, 2]>> : (tensor<1x5x5x8xi8>) -> tensor<1x4x4x8xi8>
  %2 = npu.view(%1) <shape = [1, 8, 4, 4], strides = [128, 1, 32, 8]> : (tensor<1x4x4x8xi8>) -> tensor<1x8x4x4xi8>
  func.return %2 : tensor<1x8x4x4xi8>
}

// -----

// It reads no swapped strides, so a copy does that.
// CHECK-LABEL: @transposed_input
// CHECK: npu.requantize
// CHECK: npu.assemble
// CHECK: npu.pool
func.func @transposed_input(%0: tensor<1x5x6x8xi8>) -> tensor<1x5x4x8xi8> {
  %1 = npu.view(%0) <shape = [1, 6, 5, 8], strides = [240, 8, 48, 1]> : (tensor<1x5x6x8xi8>) -> tensor<1x6x5x8xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [2, 2]>> : (tensor<1x6x5x8xi8>) -> tensor<1x5x4x8xi8>
  func.return %2 : tensor<1x5x4x8xi8>
}

// -----

// Only an elementwise kernel repeats its input.
// CHECK-LABEL: @broadcast
// CHECK: npu.elementwise({{.*}}) <function = add>
func.func @broadcast(%0: tensor<1x1x1x8xi8>) -> tensor<1x3x4x8xi8> {
  %1 = npu.view(%0) <shape = [1, 3, 4, 8], strides = [0, 0, 0, 1]> : (tensor<1x1x1x8xi8>) -> tensor<1x3x4x8xi8>
  func.return %1 : tensor<1x3x4x8xi8>
}

// -----

// Kept accumulators take any stride, but are not transposed.
// CHECK-LABEL: @large_stride
// CHECK: npu.pool(%0){{.*}}stride = [4, 4]
// CHECK: npu.requantize
func.func @large_stride(%0: tensor<1x9x9x8xi8>) -> tensor<1x8x2x2xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [5, 5], stride = [4, 4]>> : (tensor<1x9x9x8xi8>) -> tensor<1x2x2x8xi8>
  %2 = npu.view(%1) <shape = [1, 8, 2, 2], strides = [32, 1, 16, 8]> : (tensor<1x2x2x8xi8>) -> tensor<1x8x2x2xi8>
  func.return %2 : tensor<1x8x2x2xi8>
}

// -----

// Short runs are slow to write to external memory, so an output of such parts is copied there whole.
// CHECK-LABEL: @narrow_parts
// CHECK: npu.assemble
// CHECK: npu.requantize({{.*}}) <>
// CHECK-NEXT: npu.assemble
func.func @narrow_parts(%0: tensor<1x16x16x2xi8>) -> tensor<1x16x16x6xi8> {
  %1 = npu.requantize(%0) <output = <clamp = [-9, 9]>> : (tensor<1x16x16x2xi8>) -> tensor<1x16x16x2xi8>
  %2 = npu.requantize(%0) <output = <clamp = [-19, 19]>> : (tensor<1x16x16x2xi8>) -> tensor<1x16x16x2xi8>
  %3 = npu.requantize(%0) <output = <clamp = [-29, 29]>> : (tensor<1x16x16x2xi8>) -> tensor<1x16x16x2xi8>
  %4 = npu.assemble(%1, %2, %3) <placements = [<shape = [1, 16, 16, 2], strides = [1536, 96, 6, 1]>, <shape = [1, 16, 16, 2], strides = [1536, 96, 6, 1], offset = 2>, <shape = [1, 16, 16, 2], strides = [1536, 96, 6, 1], offset = 4>]> : (tensor<1x16x16x2xi8>, tensor<1x16x16x2xi8>, tensor<1x16x16x2xi8>) -> tensor<1x16x16x6xi8>
  func.return %4 : tensor<1x16x16x6xi8>
}
