// RUN: npu-opt %s --split-input-file --npu-optimize | filecheck %s

// A border of the zero point is padding.
// CHECK-LABEL: @zero_point
// CHECK-NEXT: npu.conv2d(%0){{.*}}pad_before = [1, 0], pad_after = [1, 1]
func.func @zero_point(%0: tensor<1x3x3x1xi8>) -> tensor<1x3x2x1xi8> {
  %1 = npu.pad(%0) <before = [0, 1, 0, 0], after = [0, 1, 1, 0], value = 5> : (tensor<1x3x3x1xi8>) -> tensor<1x5x4x1xi8>
  %2 = npu.conv2d(%1) <weights = dense<[[[[-5], [2], [-2]], [[5], [1], [-3]], [[4], [0], [-4]]]]> : tensor<1x3x3x1xi8>, window = <size = [3, 3]>, zero_point = 5, output = <scale = <shift = 4>>> : (tensor<1x5x4x1xi8>) -> tensor<1x3x2x1xi8>
  func.return %2 : tensor<1x3x2x1xi8>
}

// -----

// So is a border of the lowest value before a maximum.
// CHECK-LABEL: @lowest
// CHECK-NEXT: npu.pool(%0)
func.func @lowest(%0: tensor<1x3x3x1xi8>) -> tensor<1x3x3x1xi8> {
  %1 = npu.pad(%0) <before = [0, 1, 1, 0], after = [0, 1, 1, 0], value = -128> : (tensor<1x3x3x1xi8>) -> tensor<1x5x5x1xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [3, 3]>> : (tensor<1x5x5x1xi8>) -> tensor<1x3x3x1xi8>
  func.return %2 : tensor<1x3x3x1xi8>
}

// -----

// Any other border stays.
// CHECK-LABEL: @other_value
// CHECK-NEXT: npu.pad
func.func @other_value(%0: tensor<1x3x3x1xi8>) -> tensor<1x3x3x1xi8> {
  %1 = npu.pad(%0) <before = [0, 1, 1, 0], after = [0, 1, 1, 0]> : (tensor<1x3x3x1xi8>) -> tensor<1x5x5x1xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [3, 3]>> : (tensor<1x5x5x1xi8>) -> tensor<1x3x3x1xi8>
  func.return %2 : tensor<1x3x3x1xi8>
}

// -----

// A transposition moves in front of a pad, and there undoes another.
// CHECK-LABEL: @channels_first
// CHECK-NEXT: npu.pool(%0){{.*}}pad_before = [1, 0], pad_after = [0, 1]
// CHECK-NEXT: func.return
func.func @channels_first(%0: tensor<1x3x4x2xi8>) -> tensor<1x3x4x2xi8> {
  %1 = npu.view(%0) <shape = [1, 2, 3, 4], strides = [24, 1, 8, 2]> : (tensor<1x3x4x2xi8>) -> tensor<1x2x3x4xi8>
  %2 = npu.pad(%1) <before = [0, 0, 1, 0], after = [0, 0, 0, 1], value = -128> : (tensor<1x2x3x4xi8>) -> tensor<1x2x4x5xi8>
  %3 = npu.view(%2) <shape = [1, 4, 5, 2], strides = [40, 5, 1, 20]> : (tensor<1x2x4x5xi8>) -> tensor<1x4x5x2xi8>
  %4 = npu.pool(%3) <kind = max, window = <size = [2, 2]>> : (tensor<1x4x5x2xi8>) -> tensor<1x3x4x2xi8>
  func.return %4 : tensor<1x3x4x2xi8>
}
