// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @rounds_once
// CHECK: function = mul, zero_points = [-3, -3]
// CHECK: npu.reduce_sum
// CHECK-NOT: function = max
// CHECK: function = mul, output = <scale = <shift = 35>>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.0078125>
func.func @rounds_once(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.l2_normalization(%x) <options = L2NormOptions<>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}

// -----

// CHECK-LABEL: @rounds_twice
// CHECK: npu.reduce_sum
// CHECK: function = max
// CHECK: function = min
// CHECK: function = mul, output = <scale = <shift = 30>, zero_point = 128, fits = true>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<u8:f32, 0.5:128>
!out = !quant.uniform<u8:f32, 0.0078125:128>
func.func @rounds_twice(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.l2_normalization(%x) <options = L2NormOptions<>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}
