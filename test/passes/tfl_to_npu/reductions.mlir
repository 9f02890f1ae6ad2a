// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @rows_and_columns
// CHECK: npu.pool({{.*}}) <kind = sum, window = <size = [4, 4]>, zero_point = -3, output = <scale = <multiplier = 1073741824, shift = 33>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x1x1x2xi8>
// CHECK: npu.view({{.*}}) <shape = [1, 2], strides = [2, 1]> : {{.*}} -> tensor<1x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @rows_and_columns(%x: tensor<1x4x4x2x!q>) -> tensor<1x2x!r> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.mean(%x, %c1) <options = ReducerOptions<>> : (tensor<1x4x4x2x!q>, tensor<2xi32>) -> tensor<1x2x!r>
  func.return %out : tensor<1x2x!r>
}

// -----

// CHECK-LABEL: @channels
// CHECK: npu.pool({{.*}}) <kind = sum, window = <size = [1, 3]>, zero_point = -3, output = <scale = <multiplier = 715827882, shift = 30>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x4x1x1xi8>
// CHECK: npu.view({{.*}}) <shape = [4], strides = [1]> : {{.*}} -> tensor<4xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @channels(%x: tensor<4x3x!q>) -> tensor<4x!r> {
  %c1 = tfl.constant <value = dense<-1> : tensor<1xi32>> : tensor<1xi32>
  %out = tfl.mean(%x, %c1) <options = ReducerOptions<>> : (tensor<4x3x!q>, tensor<1xi32>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @sum_of_channels
// CHECK: npu.reduce_sum({{.*}}rounding = double
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i16:f32, 0.001>
!out = !quant.uniform<i16:f32, 0.001>
func.func @sum_of_channels(%x: tensor<4x16x!in>) -> tensor<4x!out> {
  %axes = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.sum(%x, %axes) <options = ReducerOptions<>> : (tensor<4x16x!in>, tensor<1xi32>) -> tensor<4x!out>
  func.return %y : tensor<4x!out>
}

// -----

// CHECK-LABEL: @long_mean
// CHECK: size = [1, 128]{{.*}}xi16>
// CHECK: npu.reduce_sum({{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.5:-3>
func.func @long_mean(%x: tensor<65664x!in>) -> tensor<1x!out> {
  %axes = tfl.constant <value = dense<[0]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.mean(%x, %axes) <options = ReducerOptions<>> : (tensor<65664x!in>, tensor<1xi32>) -> tensor<1x!out>
  func.return %y : tensor<1x!out>
}

// -----

// CHECK-LABEL: @maximum_of_two_axes
// CHECK-COUNT-2: kind = max
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.5:-3>
func.func @maximum_of_two_axes(%x: tensor<5x3x6x!in>) -> tensor<3x!out> {
  %axes = tfl.constant <value = dense<[0, 2]> : tensor<2xi32>> : tensor<2xi32>
  %y = tfl.reduce_max(%x, %axes) <options = ReducerOptions<>> : (tensor<5x3x6x!in>, tensor<2xi32>) -> tensor<3x!out>
  func.return %y : tensor<3x!out>
}

// -----

// CHECK-LABEL: @minimum
// CHECK: function = sub
// CHECK: kind = max
// CHECK: function = sub
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.5:-3>
func.func @minimum(%x: tensor<5x8x!in>) -> tensor<8x!out> {
  %axes = tfl.constant <value = dense<[0]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.reduce_min(%x, %axes) <options = ReducerOptions<>> : (tensor<5x8x!in>, tensor<1xi32>) -> tensor<8x!out>
  func.return %y : tensor<8x!out>
}

// -----

// CHECK-LABEL: @arg_max
// CHECK: npu.depthwise({{.*}}dense<255>
// CHECK: kind = max
// CHECK: npu.conv2d
// CHECK: npu.bitcast({{.*}} -> tensor<4xi64>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<u8:f32, 0.5:128>
func.func @arg_max(%x: tensor<4x5x!in>) -> tensor<4xi64> {
  %axes = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.arg_max(%x, %axes) <options = ArgMaxOptions<output_type = 4>> : (tensor<4x5x!in>, tensor<1xi32>) -> tensor<4xi64>
  func.return %y : tensor<4xi64>
}

// -----

// CHECK-LABEL: @arg_min
// CHECK: npu.depthwise({{.*}}dense<-255>
// CHECK: kind = max
// CHECK: npu.conv2d
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
func.func @arg_min(%x: tensor<4x5x!in>) -> tensor<4xi32> {
  %axes = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.arg_min(%x, %axes) <options = ArgMinOptions<output_type = 2>> : (tensor<4x5x!in>, tensor<1xi32>) -> tensor<4xi32>
  func.return %y : tensor<4xi32>
}

// -----

// CHECK-LABEL: @mean_whose_shift_wraps
// CHECK: npu.reduce_sum({{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.requantize
!x = tensor<8x32x!quant.uniform<i8:f32, 0.0167:15>>
!y = tensor<8x!quant.uniform<i8:f32, 8.0e-10:-1>>
func.func @mean_whose_shift_wraps(%x: !x) -> !y {
  %axes = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.mean(%x, %axes) <options = ReducerOptions<>> : (!x, tensor<1xi32>) -> !y
  func.return %y : !y
}

// -----

// CHECK-LABEL: @sum_of_i32
// CHECK: npu.elementwise({{.*}}) <function = shr
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.elementwise({{.*}}) <function = shr
// CHECK: npu.reduce_sum
// CHECK: npu.reduce_sum
func.func @sum_of_i32(%x: tensor<4x9xi32>) -> tensor<4xi32> {
  %axes = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y = tfl.sum(%x, %axes) <options = ReducerOptions<>> : (tensor<4x9xi32>, tensor<1xi32>) -> tensor<4xi32>
  func.return %y : tensor<4xi32>
}
