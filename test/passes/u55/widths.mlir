// RUN: npu-opt %s --split-input-file --npu-legalize | filecheck %s

// A pool cannot give 32 bits.
// CHECK-LABEL: @widen
// CHECK: function = add, zero_points = [3, 0]
func.func @widen(%0: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32> {
  %1 = npu.requantize(%0) <zero_point = 3> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// A 32-bit input takes its multiplier from a constant.
// CHECK-LABEL: @narrow
// CHECK: dense<1500000000>
// CHECK: function = mul, output = <scale = <shift = 54>>
func.func @narrow(%0: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi8> {
  %1 = npu.elementwise(%0, %0) <function = mul> : (tensor<1x2x2x4xi16>, tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32>
  %2 = npu.requantize(%1) <output = <scale = <multiplier = 1500000000, shift = 54>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %2 : tensor<1x2x2x4xi8>
}

// -----

// Each distinct shift has a kernel.
// CHECK-LABEL: @two_shifts
// CHECK: [5, 0, 7]
// CHECK: shift = 26
// CHECK: [0, 6, 0]
// CHECK: shift = 27
// CHECK: function = add
func.func @two_shifts(%0: tensor<1x2x2x3xi16>) -> tensor<1x2x2x3xi8> {
  %1 = npu.elementwise(%0, %0) <function = mul> : (tensor<1x2x2x3xi16>, tensor<1x2x2x3xi16>) -> tensor<1x2x2x3xi32>
  %2 = npu.requantize(%1) <output = <channels = dense<[[0, 5, 26], [0, 6, 27], [0, 7, 26]]> : tensor<3x3xi64>>> : (tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi8>
  func.return %2 : tensor<1x2x2x3xi8>
}

// -----

// A multiplier on a 32-bit result follows the convolution.
// CHECK-LABEL: @wide_convolution
// CHECK: npu.conv2d
// CHECK-NOT: multiplier
// CHECK: function = mul
func.func @wide_convolution(%0: tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi32> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5, 2]]], [[[-2, 5]]]]> : tensor<2x1x1x2xi8>, output = <scale = <multiplier = 3, shift = 1>>> : (tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi32>
  func.return %1 : tensor<1x2x2x2xi32>
}

// -----

// A 16-bit convolution applies a 15-bit multiplier itself, as its sums may not fit 32 bits.
// CHECK-LABEL: @long_sums
// CHECK-NEXT: npu.conv2d{{.*}}multiplier = 32767, shift = 20
// CHECK-NEXT: func.return
func.func @long_sums(%0: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi32> {
  %1 = npu.conv2d(%0) <weights = dense<[[[[-5, 2]]], [[[-2, 5]]]]> : tensor<2x1x1x2xi8>, output = <scale = <multiplier = 32767, shift = 20>>> : (tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi32>
  func.return %1 : tensor<1x2x2x2xi32>
}
