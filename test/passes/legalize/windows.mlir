// RUN: npu-opt %s --split-input-file --npu-legalize | filecheck %s

// A single output needs no stride.
// CHECK-LABEL: @tighten
// CHECK: npu.view(%0) <shape = [1, 6, 6, 8]
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [6, 6]>>
func.func @tighten(%0: tensor<1x7x7x8xi8>) -> tensor<1x1x1x8xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [6, 6], stride = [6, 6]>> : (tensor<1x7x7x8xi8>) -> tensor<1x1x1x8xi8>
  func.return %1 : tensor<1x1x1x8xi8>
}

// -----

// Upscaling with a stride is not proven, so it is a view.
// CHECK-LABEL: @upscale_with_stride
// CHECK: strides = [0, 4, 0, 1, 0, 0]
// CHECK-NOT: upscale =
// CHECK: npu.conv2d
func.func @upscale_with_stride(%0: tensor<1x4x4x1xi8>) -> tensor<1x3x3x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5], [2], [-2]], [[5], [1], [-3]], [[4], [0], [-4]]]]> : tensor<1x3x3x1xi8>, window = <size = [3, 3], stride = [2, 2], upscale = nearest>> : (tensor<1x4x4x1xi8>) -> tensor<1x3x3x1xi8>
  func.return %1 : tensor<1x3x3x1xi8>
}

// -----

// The hardware divides only up to 8x8.
// CHECK-LABEL: @large_padded_average
// CHECK: npu.depthwise{{.*}} -> tensor<1x10x10x2xi32>
// CHECK: function = mul
func.func @large_padded_average(%0: tensor<1x10x10x2xi8>) -> tensor<1x10x10x2xi8> {
  %1 = npu.pool(%0) <kind = average, window = <size = [9, 9], pad_before = [4, 4], pad_after = [4, 4]>> : (tensor<1x10x10x2xi8>) -> tensor<1x10x10x2xi8>
  func.return %1 : tensor<1x10x10x2xi8>
}

// -----

// Padding would turn a sum into an average.
// CHECK-LABEL: @padded_sum
// CHECK: npu.depthwise(%0) <weights = dense<1> : tensor<2x3x3x1xi8>
func.func @padded_sum(%0: tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8> {
  %1 = npu.pool(%0) <kind = sum, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <shift = 3>>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  func.return %1 : tensor<1x4x4x2xi8>
}

// -----

// A depth multiplier gives block-diagonal weights.
// CHECK-LABEL: @depth_multiplier
// CHECK: npu.conv2d(%0){{.*}}tensor<4x1x2x2xi8>
func.func @depth_multiplier(%0: tensor<1x4x4x2xi8>) -> tensor<1x4x3x4xi8> {
  %1 = npu.depthwise(%0) <weights = dense<[[[[-5], [2]]], [[[-2], [5]]], [[[1], [-3]]], [[[4], [0]]]]> : tensor<4x1x2x1xi8>, window = <size = [1, 2]>, output = <scale = <shift = 3>>> : (tensor<1x4x4x2xi8>) -> tensor<1x4x3x4xi8>
  func.return %1 : tensor<1x4x3x4xi8>
}

// -----

// A dilation of 3 is three convolutions on every third row.
// CHECK-LABEL: @large_dilation
// CHECK: npu.view(%0) <shape = [1, 4, 2, 1], strides = [{{.*}}, 6, 1, {{.*}}]
// CHECK: npu.conv2d
// CHECK: npu.view(%0) <shape = [1, 4, 2, 1], strides = [{{.*}}, 6, 1, {{.*}}]
// CHECK: npu.conv2d
// CHECK: npu.view(%0) <shape = [1, 4, 2, 1], strides = [{{.*}}, 6, 1, {{.*}}]
// CHECK: npu.conv2d
// CHECK: npu.assemble
func.func @large_dilation(%0: tensor<1x12x2x1xi8>) -> tensor<1x9x2x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5]], [[2]]]]> : tensor<1x2x1x1xi8>, window = <size = [2, 1], dilation = [3, 1]>, output = <scale = <shift = 2>>> : (tensor<1x12x2x1xi8>) -> tensor<1x9x2x1xi8>
  func.return %1 : tensor<1x9x2x1xi8>
}

// -----

// A window that lies wholly in the padding reads a written border.
// CHECK-LABEL: @large_padding
// CHECK: npu.assemble{{.*}} -> tensor<1x5x3x2xi8>
// CHECK: npu.conv2d
// CHECK-NOT: pad_before
func.func @large_padding(%0: tensor<1x3x3x2xi8>) -> tensor<1x5x3x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5, 2]]], [[[-2, 5]]]]> : tensor<2x1x1x2xi8>, window = <pad_before = [2, 0]>, output = <scale = <shift = 2>>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x3x2xi8>
  func.return %1 : tensor<1x5x3x2xi8>
}

// -----

// The taps of a row become channels, through a view alone.
// CHECK-LABEL: @large_stride
// CHECK: npu.view(%0) <shape = [1, 2, 4, 8]
// CHECK-NEXT: npu.conv2d{{.*}}tensor<2x1x1x8xi8>
func.func @large_stride(%0: tensor<1x2x16x2xi8>) -> tensor<1x2x4x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5, 2], [-2, 5], [1, -3], [4, 0]]], [[[-4, 3], [-1, -5], [2, -2], [5, 1]]]]> : tensor<2x1x4x2xi8>, window = <size = [1, 4], stride = [1, 4]>, output = <scale = <shift = 4>>> : (tensor<1x2x16x2xi8>) -> tensor<1x2x4x2xi8>
  func.return %1 : tensor<1x2x4x2xi8>
}

// -----

// Images become rows when no window spans two.
// CHECK-LABEL: @pointwise_batch
// CHECK: npu.conv2d{{.*}} : (tensor<1x6x4x2xi8>)
// CHECK-NOT: npu.conv2d
func.func @pointwise_batch(%0: tensor<3x2x4x2xi8>) -> tensor<3x2x4x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5, 2]]], [[[-2, 5]]]]> : tensor<2x1x1x2xi8>, output = <scale = <shift = 2>>> : (tensor<3x2x4x2xi8>) -> tensor<3x2x4x2xi8>
  func.return %1 : tensor<3x2x4x2xi8>
}

// -----

// Otherwise each image has a kernel.
// CHECK-LABEL: @batch
// CHECK-COUNT-2: npu.pool
// CHECK: npu.assemble
func.func @batch(%0: tensor<2x4x4x2xi8>) -> tensor<2x2x2x2xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [3, 3]>> : (tensor<2x4x4x2xi8>) -> tensor<2x2x2x2xi8>
  func.return %1 : tensor<2x2x2x2xi8>
}

// -----

// A row beyond the registers is made in halves.
// CHECK-LABEL: @long_row
// CHECK: pad_before = [0, 1]>> : (tensor<1x1x35001x1xi8>)
// CHECK: pad_after = [0, 1]>> : (tensor<1x1x35001x1xi8>)
func.func @long_row(%0: tensor<1x1x70000x1xi8>) -> tensor<1x1x70000x1xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [1, 3], pad_before = [0, 1], pad_after = [0, 1]>> : (tensor<1x1x70000x1xi8>) -> tensor<1x1x70000x1xi8>
  func.return %1 : tensor<1x1x70000x1xi8>
}

// -----

// Input channels beyond the registers are spread over taps.
// CHECK-LABEL: @deep_input
// CHECK: npu.conv2d{{.*}} : (tensor<1x1x2x35000xi8>)
func.func @deep_input(%0: tensor<1x1x1x70000xi8>) -> tensor<1x1x1x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<1> : tensor<2x1x1x70000xi8>, output = <scale = <shift = 9>>> : (tensor<1x1x1x70000xi8>) -> tensor<1x1x1x2xi8>
  func.return %1 : tensor<1x1x1x2xi8>
}

// -----

// A huge batch is one tall image, of which each third row is dropped.
// DOES-NOT-RUN
// CHECK-LABEL: @stacked_batch
// CHECK: npu.conv2d{{.*}} -> tensor<1x59999x2x1xi8>
// CHECK-NEXT: npu.view{{.*}}shape = [20000, 2, 2, 1], strides = [6, 2, 1, 1]
func.func @stacked_batch(%0: tensor<20000x2x2x1xi8>) -> tensor<20000x2x2x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[3]], [[-2]]]]> : tensor<1x2x1x1xi8>, window = <size = [2, 1], pad_after = [1, 0]>> : (tensor<20000x2x2x1xi8>) -> tensor<20000x2x2x1xi8>
  func.return %1 : tensor<20000x2x2x1xi8>
}

// -----

// Rows are left for the scheduler to cut, with the pointwise ops after them.
// CHECK-LABEL: @tall
// CHECK-NEXT: npu.pool{{.*}} -> tensor<1x70000x1x1xi8>
// CHECK-NEXT: npu.elementwise{{.*}} -> tensor<1x70000x1x1xi8>
func.func @tall(%0: tensor<1x140000x1x1xi8>) -> tensor<1x70000x1x1xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [3, 1], stride = [2, 1], pad_before = [1, 0]>> : (tensor<1x140000x1x1xi8>) -> tensor<1x70000x1x1xi8>
  %2 = npu.elementwise(%1, %1) <function = mul, output = <scale = <shift = 7>>> : (tensor<1x70000x1x1xi8>, tensor<1x70000x1x1xi8>) -> tensor<1x70000x1x1xi8>
  func.return %2 : tensor<1x70000x1x1xi8>
}
