// RUN: npu-opt %s --split-input-file --npu-legalize | filecheck %s

// A maximum may take a tap twice.
// CHECK-LABEL: @nested_maximum
// CHECK: npu.pool(%0) <kind = max, window = <size = [3, 3], stride = [2, 3]>>
// CHECK-NEXT: npu.pool({{.*}}) <kind = max, window = <size = [2, 2], stride = [2, 2]>, zero_point = 3, output = <clamp = [0, 99]>>
func.func @nested_maximum(%0: tensor<1x14x19x4xi8>) -> tensor<1x3x3x4xi8> {
  %1 = npu.pool(%0) <kind = max, window = <size = [5, 6], stride = [4, 6]>, zero_point = 3, output = <clamp = [0, 99]>> : (tensor<1x14x19x4xi8>) -> tensor<1x3x3x4xi8>
  func.return %1 : tensor<1x3x3x4xi8>
}

// -----

// CHECK-LABEL: @nested_sum
// CHECK: npu.pool(%0) <kind = sum, window = <size = [2, 2], stride = [2, 2]>, zero_point = -7> {{.*}}xi16>
// CHECK-NEXT: npu.pool({{.*}}) <kind = sum, window = <size = [2, 2], stride = [2, 2]>, output = <scale = <shift = 4>>>
func.func @nested_sum(%0: tensor<1x8x9x4xi8>) -> tensor<1x2x2x4xi8> {
  %1 = npu.pool(%0) <kind = sum, window = <size = [4, 4], stride = [4, 4]>, zero_point = -7, output = <scale = <shift = 4>>> : (tensor<1x8x9x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %1 : tensor<1x2x2x4xi8>
}

// -----

// A prime stride: whole rows are the channels of the first pool.
// CHECK-LABEL: @rows_first
// CHECK: npu.pool({{.*}}) <kind = sum, window = <size = [1, 5]>> : (tensor<1x2x5x40xi8>)
// CHECK: npu.pool({{.*}}) <kind = sum, window = <size = [1, 5]>, output = {{.*}} : (tensor<1x4x5x4xi16>)
func.func @rows_first(%0: tensor<1x11x10x4xi8>) -> tensor<1x2x2x4xi8> {
  %1 = npu.pool(%0) <kind = sum, window = <size = [5, 5], stride = [5, 5]>, output = <scale = <shift = 4>>> : (tensor<1x11x10x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %1 : tensor<1x2x2x4xi8>
}

// -----

// A part of a 16-bit sum has no type to wait in, so the taps are gathered.
// CHECK-LABEL: @wide_sum
// CHECK: npu.pool({{.*}}) <kind = sum, window = <size = [1, 16]>
func.func @wide_sum(%0: tensor<1x8x8x4xi16>) -> tensor<1x2x2x4xi16> {
  %1 = npu.pool(%0) <kind = sum, window = <size = [4, 4], stride = [4, 4]>, output = <scale = <shift = 4>>> : (tensor<1x8x8x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %1 : tensor<1x2x2x4xi16>
}
