// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --npu-fill-lanes | filecheck %s

// Two pixels of three channels are one column, and the window has half the taps.
// CHECK-LABEL: @stride_into_depth
// CHECK: npu.conv2d{{.*}}size = [6, 3], stride = [2, 1]{{.*}} : (tensor<1x32x16x6xi8>) -> tensor<1x16x16x16xi8>
func.func @stride_into_depth(%0: tensor<1x32x32x3xi8>) -> tensor<1x16x16x16xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<16x6x6x3xi8>, window = <size = [6, 6], stride = [2, 2], pad_before = [2, 2], pad_after = [2, 2]>, zero_point = 5, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32x3xi8>) -> tensor<1x16x16x16xi8>
  func.return %1 : tensor<1x16x16x16xi8>
}

// -----

// Neighbouring outputs of one channel fill the multipliers together.
// CHECK-LABEL: @outputs_as_channels
// CHECK: npu.conv2d{{.*}} -> tensor<1x32x{{[0-9]+}}x{{4|8|16}}xi8>
// CHECK-NEXT: npu.view
func.func @outputs_as_channels(%0: tensor<1x32x32x4xi8>) -> tensor<1x32x32x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-3, -2, -1, 0], [1, 2, 3, -3], [-2, -1, 0, 1]], [[2, 3, -3, -2], [-1, 0, 1, 2], [3, -3, -2, -1]], [[0, 1, 2, 3], [-3, -2, -1, 0], [1, 2, 3, -3]]]]> : tensor<1x3x3x4xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32x4xi8>) -> tensor<1x32x32x1xi8>
  func.return %1 : tensor<1x32x32x1xi8>
}

// -----

// For many output channels, it pays to make the taps of one input channel into channels first.
// CHECK-LABEL: @gathered_taps
// CHECK: npu.conv2d{{.*}}zero_point = 5, output = <zero_point = 5>
// CHECK: npu.conv2d{{.*}}output = <scale
func.func @gathered_taps(%0: tensor<1x25x7x1xi8>) -> tensor<1x25x7x128xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<128x10x4x1xi8>, window = <size = [10, 4], pad_before = [4, 1], pad_after = [5, 2]>, zero_point = 5, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x25x7x1xi8>) -> tensor<1x25x7x128xi8>
  func.return %1 : tensor<1x25x7x128xi8>
}

// -----

// CHECK-LABEL: @full_lanes
// CHECK-NEXT: npu.conv2d(%0)
func.func @full_lanes(%0: tensor<1x8x8x16xi8>) -> tensor<1x6x6x16xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<16x3x3x16xi8>, window = <size = [3, 3]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x8x8x16xi8>) -> tensor<1x6x6x16xi8>
  func.return %1 : tensor<1x6x6x16xi8>
}

// -----

// A pointwise op on few channels takes a row as its channels.
// CHECK-LABEL: @narrow_channels
// CHECK: npu.requantize{{.*}} -> tensor<1x4x2x16xi8>
func.func @narrow_channels(%0: tensor<1x4x32x1xi8>) -> tensor<1x4x32x1xi8> {
  %1 = npu.requantize(%0) <output = <scale = <multiplier = 1610612736, shift = 31>>> : (tensor<1x4x32x1xi8>) -> tensor<1x4x32x1xi8>
  func.return %1 : tensor<1x4x32x1xi8>
}

// -----

// One that can follow a window in a chain keeps its shape.
// CHECK-LABEL: @chained
// CHECK: npu.elementwise{{.*}} -> tensor<1x4x4x8xi8>
func.func @chained(%0: tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [2, 2], pad_after = [1, 1]>> : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  %2 = npu.elementwise(%1, %0) <function = max> : (tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  func.return %2 : tensor<1x4x4x8xi8>
}

// -----

// Zeros go between the taps.
// CHECK-LABEL: @small_dilated
// CHECK: npu.depthwise{{.*}}size = [5, 7], dilation = [2, 1]
func.func @small_dilated(%0: tensor<1x10x8x2xi8>) -> tensor<1x2x2x2xi8> {
  %1 = npu.depthwise(%0) <weights = dense<[[[[-3], [-2], [-1]], [[0], [1], [2]], [[3], [-3], [-2]]], [[[-1], [0], [1]], [[2], [3], [-3]], [[-2], [-1], [0]]]]> : tensor<2x3x3x1xi8>, window = <size = [3, 3], dilation = [4, 3]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x10x8x2xi8>) -> tensor<1x2x2x2xi8>
  func.return %1 : tensor<1x2x2x2xi8>
}

// -----

// On a large input, the phases cost less.
// CHECK-LABEL: @large_dilated
// CHECK: npu.conv2d{{.*}}dilation = [4, 4]
func.func @large_dilated(%0: tensor<1x24x24x32xi8>) -> tensor<1x16x16x32xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<32x3x3x32xi8>, window = <size = [3, 3], dilation = [4, 4]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x24x24x32xi8>) -> tensor<1x16x16x32xi8>
  func.return %1 : tensor<1x16x16x32xi8>
}

// -----

// One axis is reversed at a time.
// CHECK-LABEL: @two_reversals
// CHECK: npu.view{{.*}}strides = [{{[0-9]+}}, 20, -4, 1]
// CHECK-NEXT: npu.assemble
// CHECK-NEXT: npu.view{{.*}}strides = [{{[0-9]+}}, -20, 4, 1]
func.func @two_reversals(%0: tensor<1x6x5x4xi8>) -> tensor<1x6x5x4xi8> {
  %1 = npu.view(%0) <shape = [1, 6, 5, 4], strides = [120, -20, -4, 1], offset = 116> : (tensor<1x6x5x4xi8>) -> tensor<1x6x5x4xi8>
  func.return %1 : tensor<1x6x5x4xi8>
}
