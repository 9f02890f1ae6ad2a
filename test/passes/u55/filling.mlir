// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --npu-fill-lanes | filecheck %s

// Four taps of one channel become four channels.
// CHECK-LABEL: @shallow_rows
// CHECK: npu.pad
// CHECK: npu.conv2d{{.*}}tensor<16x4x1x4xi8>
func.func @shallow_rows(%0: tensor<1x12x8x1xi8>) -> tensor<1x12x8x16xi8> {
  %1 = npu.conv2d(%0) <weights = dense<1> : tensor<16x4x4x1xi8>, window = <size = [4, 4], pad_before = [1, 1], pad_after = [2, 2]>, output = <scale = <shift = 4>>> : (tensor<1x12x8x1xi8>) -> tensor<1x12x8x16xi8>
  func.return %1 : tensor<1x12x8x16xi8>
}

// -----

// Pairs of RGB pixels become six channels.
// CHECK-LABEL: @stride_into_depth
// CHECK: npu.conv2d{{.*}}tensor<2x3x2x6xi8>
func.func @stride_into_depth(%0: tensor<1x8x8x3xi8>) -> tensor<1x4x4x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<1> : tensor<2x3x3x3xi8>, window = <size = [3, 3], stride = [2, 2], pad_after = [1, 1]>, output = <scale = <shift = 4>>> : (tensor<1x8x8x3xi8>) -> tensor<1x4x4x2xi8>
  func.return %1 : tensor<1x4x4x2xi8>
}

// -----

// A width of 1 becomes the height, and the swaps between layers cancel.
// CHECK-LABEL: @swap
// CHECK: npu.pool{{.*}}size = [1, 3]
// CHECK-NEXT: npu.requantize
// CHECK-NEXT: npu.pool{{.*}}size = [1, 3]
func.func @swap(%0: tensor<1x12x1x8xi8>) -> tensor<1x8x1x8xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [3, 1]>> : (tensor<1x12x1x8xi8>) -> tensor<1x10x1x8xi8>
  %2 = npu.requantize(%1) <output = <scale = <shift = 1>>> : (tensor<1x10x1x8xi8>) -> tensor<1x10x1x8xi8>
  %3 = npu.pool(%2) <kind = max, window = <size = [3, 1]>> : (tensor<1x10x1x8xi8>) -> tensor<1x8x1x8xi8>
  func.return %3 : tensor<1x8x1x8xi8>
}

// -----

// A row of RGB pixels is 24 channels.
// CHECK-LABEL: @narrow_channels
// CHECK: npu.requantize{{.*}}tensor<1x4x1x24xi8>
func.func @narrow_channels(%0: tensor<1x4x8x3xi8>) -> tensor<1x4x8x3xi8> {
  %1 = npu.requantize(%0) <output = <scale = <shift = 1>>> : (tensor<1x4x8x3xi8>) -> tensor<1x4x8x3xi8>
  func.return %1 : tensor<1x4x8x3xi8>
}

// -----

// CHECK-LABEL: @outputs_as_channels
// CHECK: npu.conv2d{{.*}} -> tensor<1x{{[0-9]+}}x{{[0-9]+}}x{{(8|16)}}xi8>
func.func @outputs_as_channels(%0: tensor<1x32x34x2xi8>) -> tensor<1x32x32x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-3, -2], [-1, 0], [1, 2]]], [[[3, -3], [-2, -1], [0, 1]]]]> : tensor<2x1x3x2xi8>, window = <size = [1, 3]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x34x2xi8>) -> tensor<1x32x32x2xi8>
  func.return %1 : tensor<1x32x32x2xi8>
}

// -----

// CHECK-LABEL: @window_over_all
// CHECK: npu.conv2d{{.*}} : (tensor<1x1x1x432xi8>)
func.func @window_over_all(%0: tensor<1x6x72x1xi8>) -> tensor<1x1x1x24xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<24x6x72x1xi8>, window = <size = [6, 72]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x6x72x1xi8>) -> tensor<1x1x1x24xi8>
  func.return %1 : tensor<1x1x1x24xi8>
}
