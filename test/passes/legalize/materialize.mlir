// RUN: npu-opt %s --split-input-file --npu-materialize | filecheck %s

// A slice is only an address.
// CHECK-LABEL: @slice_is_free
// CHECK: npu.view
// CHECK-NEXT: npu.requantize
// CHECK-NEXT: func.return
func.func @slice_is_free(%0: tensor<1x4x4x8xi8>) -> tensor<1x4x4x4xi8> {
  %1 = npu.view(%0) <shape = [1, 4, 4, 4], strides = [128, 32, 8, 1], offset = 2> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x4xi8>
  %2 = npu.requantize(%1) <output = <scale = <shift = 1>>> : (tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8>
  func.return %2 : tensor<1x4x4x4xi8>
}

// -----

// Kernels write straight to their places.
// CHECK-LABEL: @concatenation_is_free
// CHECK-COUNT-2: npu.requantize
// CHECK-NEXT: npu.assemble
func.func @concatenation_is_free(%0: tensor<1x4x4x8xi8>) -> tensor<1x4x4x16xi8> {
  %1 = npu.requantize(%0) <output = <scale = <shift = 1>>> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  %2 = npu.requantize(%0) <output = <scale = <shift = 1>>> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  %3 = npu.assemble(%1, %2) <placements = [<shape = [1, 4, 4, 8], strides = [256, 64, 16, 1]>, <shape = [1, 4, 4, 8], strides = [256, 64, 16, 1], offset = 8>]> : (tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>) -> tensor<1x4x4x16xi8>
  func.return %3 : tensor<1x4x4x16xi8>
}

// -----

// A kernel transposes as it writes.
// CHECK-LABEL: @transposed_result
// CHECK: npu.requantize
// CHECK-NEXT: npu.assemble{{.*}}8, 32, 1]
func.func @transposed_result(%0: tensor<1x4x3x8xi8>) -> tensor<1x3x4x8xi8> {
  %1 = npu.requantize(%0) <output = <scale = <shift = 1>>> : (tensor<1x4x3x8xi8>) -> tensor<1x4x3x8xi8>
  %2 = npu.view(%1) <shape = [1, 3, 4, 8], strides = [96, 8, 24, 1]> : (tensor<1x4x3x8xi8>) -> tensor<1x3x4x8xi8>
  func.return %2 : tensor<1x3x4x8xi8>
}

// -----

// Channels must be adjacent, so this needs a copy.
// CHECK-LABEL: @channel_transpose
// CHECK: npu.view(%0) <shape = [1, 8, 12, 1]
// CHECK-NEXT: npu.requantize
// CHECK-NEXT: npu.assemble
// CHECK-NEXT: npu.requantize
func.func @channel_transpose(%0: tensor<1x4x3x8xi8>) -> tensor<1x8x4x3xi8> {
  %1 = npu.view(%0) <shape = [1, 8, 4, 3], strides = [96, 1, 24, 8]> : (tensor<1x4x3x8xi8>) -> tensor<1x8x4x3xi8>
  %2 = npu.requantize(%1) <output = <scale = <shift = 1>>> : (tensor<1x8x4x3xi8>) -> tensor<1x8x4x3xi8>
  func.return %2 : tensor<1x8x4x3xi8>
}

// -----

// Negative strides are proven only for writing.
// CHECK-LABEL: @reversal
// CHECK: npu.assemble{{.*}}-24, 8, 1], offset = 72
func.func @reversal(%0: tensor<1x4x3x8xi8>) -> tensor<1x4x3x8xi8> {
  %1 = npu.view(%0) <shape = [1, 4, 3, 8], strides = [96, -24, 8, 1], offset = 72> : (tensor<1x4x3x8xi8>) -> tensor<1x4x3x8xi8>
  func.return %1 : tensor<1x4x3x8xi8>
}

// -----

// An output is always written by a kernel.
// CHECK-LABEL: @reshaped_input
// CHECK: npu.requantize
func.func @reshaped_input(%0: tensor<1x4x3x8xi8>) -> tensor<96xi8> {
  %1 = npu.view(%0) <shape = [96], strides = [1]> : (tensor<1x4x3x8xi8>) -> tensor<96xi8>
  func.return %1 : tensor<96xi8>
}

// -----

// A copy beyond the registers is cut.
// CHECK-LABEL: @long_transpose
// CHECK: shape = [1, 17, 4096, 1]
// CHECK: shape = [1, 2, 369, 1]
func.func @long_transpose(%0: tensor<70001x2xi8>) -> tensor<2x70001xi8> {
  %1 = npu.view(%0) <shape = [2, 70001], strides = [1, 2]> : (tensor<70001x2xi8>) -> tensor<2x70001xi8>
  func.return %1 : tensor<2x70001xi8>
}

// -----

// The copy of a result counts towards the layer that made the result.
// CHECK-LABEL: @copy_of_a_result
// CHECK: npu.{{pool|requantize}}{{.*}} loc("crop")
func.func @copy_of_a_result(%0: tensor<1x4x4x8xi8>) -> tensor<1x4x4x4xi8> {
  %1 = npu.view(%0) <shape = [1, 4, 4, 4], strides = [128, 32, 8, 1], offset = 2> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x4xi8> loc("crop")
  func.return %1 : tensor<1x4x4x4xi8>
}
