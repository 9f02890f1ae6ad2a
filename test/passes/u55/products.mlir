// RUN: npu-opt %s --split-input-file --npu-decompose | filecheck %s

// Tables write the second factor as a stream, between a header and a trailer, with a row of taps for each term.
// CHECK-LABEL: @coded
// CHECK: npu.requantize{{.*}}table
// CHECK: [[STREAM:%.*]] = npu.assemble{{.*}} -> tensor<1x1040xui8>
// CHECK: npu.view(%0) <shape = [1, 2, 32, 32], strides = [{{[0-9]+}}, 0, 32, 1]>
// CHECK: npu.coded_dot{{.*}}first = 9, channels = 16, zero_point = 1
func.func @coded(%0: tensor<1x32x32xi8>, %1: tensor<1x32x16xi8>) -> tensor<1x32x16xi8> {
  %2 = npu.matmul(%0, %1) <zero_points = [1, -2], output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32xi8>, tensor<1x32x16xi8>) -> tensor<1x32x16xi8>
  func.return %2 : tensor<1x32x16xi8>
}

// -----

// The rescale of the sums joins the convolution.
// CHECK-LABEL: @rescaled
// CHECK: npu.coded_dot{{.*}}output = <scale{{.*}} -> tensor<1x1x32x16xi8>
func.func @rescaled(%0: tensor<1x32x32xi8>, %1: tensor<1x32x16xi8>) -> tensor<1x32x16xi8> {
  %2 = npu.matmul(%0, %1) <> : (tensor<1x32x32xi8>, tensor<1x32x16xi8>) -> tensor<1x32x16xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x16xi32>) -> tensor<1x32x16xi8>
  func.return %3 : tensor<1x32x16xi8>
}

// -----

// A factor that has under 256 values is one term.
// CHECK-LABEL: @clamped
// CHECK: npu.coded_dot{{.*}} : (tensor<1x1x32x32xi8>,
func.func @clamped(%0: tensor<1x32x32xi8>, %1: tensor<1x32x16xi8>) -> tensor<1x32x16xi8> {
  %2 = npu.requantize(%1) <output = <clamp = [-127, 127]>> : (tensor<1x32x16xi8>) -> tensor<1x32x16xi8>
  %3 = npu.matmul(%0, %2) <output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32xi8>, tensor<1x32x16xi8>) -> tensor<1x32x16xi8>
  func.return %3 : tensor<1x32x16xi8>
}

// -----

// CHECK-LABEL: @small
// CHECK-NOT: npu.coded_dot
// CHECK: npu.elementwise({{.*}}) <function = mul
func.func @small(%0: tensor<1x4x16xi8>, %1: tensor<1x16x8xi8>) -> tensor<1x4x8xi8> {
  %2 = npu.matmul(%0, %1) <output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x4x16xi8>, tensor<1x16x8xi8>) -> tensor<1x4x8xi8>
  func.return %2 : tensor<1x4x8xi8>
}
