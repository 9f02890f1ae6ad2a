// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @conv
// CHECK: %1 = npu.conv2d(%0) <weights = dense<1> : tensor<2x3x3x2xi8>, window = <size = [3, 3], stride = [2, 2], pad_after = [1, 1]>, zero_point = -3, output = <channels = dense<{{\[}}[7, 1073741824, 32], [-7, 1073741824, 31]]> : tensor<2x3xi64>, rounding = double, zero_point = 5, clamp = [5, 29]>> : {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!channels = !quant.uniform<i8:f32:0, {0.125, 0.25}>
func.func @conv(%x: tensor<1x4x4x2x!q>) -> tensor<1x2x2x2x!r> {
  %c1 = tfl.constant <value = dense<1> : tensor<2x3x3x2xi8>> : tensor<2x3x3x2x!channels>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 2, stride_h = 2, fused_activation_function = RELU6>> : (tensor<1x4x4x2x!q>, tensor<2x3x3x2x!channels>, tensor<2xi32>) -> tensor<1x2x2x2x!r>
  func.return %out : tensor<1x2x2x2x!r>
}

// -----

// CHECK-LABEL: @unsigned_weights
// CHECK: %1 = npu.conv2d(%0) <weights = dense<-1> : tensor<2x1x1x2xi16>, zero_point = 128, output = <channels = dense<{{\[}}[7, 1073741824, 31], [-7, 1073741824, 31]]> : tensor<2x3xi64>, rounding = double, zero_point = 128>> : {{.*}} -> tensor<1x4x4x2xui8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!u = !quant.uniform<u8:f32, 0.5:128>
!bias = !quant.uniform<i32:f32, 0.25>
func.func @unsigned_weights(%x: tensor<1x4x4x2x!u>) -> tensor<1x4x4x2x!u> {
  %c1 = tfl.constant <value = dense<127> : tensor<2x1x1x2xui8>> : tensor<2x1x1x2x!u>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2x!bias>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!u>, tensor<2x1x1x2x!u>, tensor<2x!bias>) -> tensor<1x4x4x2x!u>
  func.return %out : tensor<1x4x4x2x!u>
}

// -----

// CHECK-LABEL: @wide_sums
// CHECK: %1 = npu.conv2d(%0) <weights = dense<1> : tensor<2x1x1x2xi8>, output = <channels = dense<{{\[}}[7, 16384, 17], [-7, 16384, 17]]> : tensor<2x3xi64>>> : {{.*}} -> tensor<1x4x4x2xi16>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!w = !quant.uniform<i8:f32, 0.125>
!h = !quant.uniform<i16:f32, 0.5>
func.func @wide_sums(%x: tensor<1x4x4x2x!h>) -> tensor<1x4x4x2x!h> {
  %c1 = tfl.constant <value = dense<1> : tensor<2x1x1x2xi8>> : tensor<2x1x1x2x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi64>> : tensor<2xi64>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!h>, tensor<2x1x1x2x!w>, tensor<2xi64>) -> tensor<1x4x4x2x!h>
  func.return %out : tensor<1x4x4x2x!h>
}

// -----

// CHECK-LABEL: @groups
// CHECK: %1 = npu.view(%0) <shape = [1, 4, 4, 1], strides = [32, 8, 2, 1]> : {{.*}} -> tensor<1x4x4x1xi8>
// CHECK: %2 = npu.conv2d(%1) <weights = dense<1> : tensor<1x1x1x1xi8>, zero_point = -3, output = <channels = dense<{{\[}}[7, 1073741824, 32]]> : tensor<1x3xi64>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x4x4x1xi8>
// CHECK: %3 = npu.view(%0) <shape = [1, 4, 4, 1], strides = [32, 8, 2, 1], offset = 1> : {{.*}} -> tensor<1x4x4x1xi8>
// CHECK: %4 = npu.conv2d(%3) <weights = dense<2> : tensor<1x1x1x1xi8>, zero_point = -3, output = <channels = dense<{{\[}}[-7, 1073741824, 32]]> : tensor<1x3xi64>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x4x4x1xi8>
// CHECK: %5 = npu.assemble(%2, %4) <placements = [<shape = [1, 4, 4, 1], strides = [32, 8, 2, 1]>, <shape = [1, 4, 4, 1], strides = [32, 8, 2, 1], offset = 1>]> : {{.*}} -> tensor<1x4x4x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @groups(%x: tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!r> {
  %c1 = tfl.constant <value = dense<[[[[1]]], [[[2]]]]> : tensor<2x1x1x1xi8>> : tensor<2x1x1x1x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.conv_2d(%x, %c1, %c2) <options = Conv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!q>, tensor<2x1x1x1x!w>, tensor<2xi32>) -> tensor<1x4x4x2x!r>
  func.return %out : tensor<1x4x4x2x!r>
}

// -----

// CHECK-LABEL: @depthwise
// CHECK: %1 = npu.depthwise(%0) <weights = dense<1> : tensor<2x3x3x1xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, zero_point = -3, output = <channels = dense<{{\[}}[7, 1073741824, 32], [-7, 1073741824, 31]]> : tensor<2x3xi64>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x4x4x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!last = !quant.uniform<i8:f32:3, {0.125, 0.25}>
func.func @depthwise(%x: tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!r> {
  %c1 = tfl.constant <value = dense<1> : tensor<1x3x3x2xi8>> : tensor<1x3x3x2x!last>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.depthwise_conv_2d(%x, %c1, %c2) <options = DepthwiseConv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!q>, tensor<1x3x3x2x!last>, tensor<2xi32>) -> tensor<1x4x4x2x!r>
  func.return %out : tensor<1x4x4x2x!r>
}

// -----

// CHECK-LABEL: @fully_connected
// CHECK: %1 = npu.view(%0) <shape = [1, 1, 3, 4], strides = [12, 12, 4, 1]> : {{.*}} -> tensor<1x1x3x4xi8>
// CHECK: %2 = npu.conv2d(%1) <weights = dense<1> : tensor<2x1x1x4xi8>, zero_point = -3, output = <channels = dense<{{\[}}[7, 1073741824, 32], [-7, 1073741824, 32]]> : tensor<2x3xi64>, rounding = double, zero_point = 5>> : {{.*}} -> tensor<1x1x3x2xi8>
// CHECK: %3 = npu.view(%2) <shape = [3, 2], strides = [2, 1]> : {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @fully_connected(%x: tensor<3x4x!q>) -> tensor<3x2x!r> {
  %c1 = tfl.constant <value = dense<1> : tensor<2x4xi8>> : tensor<2x4x!w>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.fully_connected(%x, %c1, %c2) <options = FullyConnectedOptions<>> : (tensor<3x4x!q>, tensor<2x4x!w>, tensor<2xi32>) -> tensor<3x2x!r>
  func.return %out : tensor<3x2x!r>
}

// -----

// CHECK-LABEL: @unsigned_fully_connected
// CHECK: %1 = npu.view(%0) <shape = [1, 1, 1, 4], strides = [4, 4, 4, 1]> : {{.*}} -> tensor<1x1x1x4xui8>
// CHECK: %2 = npu.conv2d(%1) <weights = dense<-1> : tensor<2x1x1x4xi16>, zero_point = 128, output = <channels = dense<{{\[}}[7, 1073741825, 31], [-7, 1073741825, 31]]> : tensor<2x3xi64>, zero_point = 128>> : {{.*}} -> tensor<1x1x1x2xui8>
// CHECK: %3 = npu.view(%2) <shape = [1, 2], strides = [2, 1]> : {{.*}} -> tensor<1x2xui8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!u = !quant.uniform<u8:f32, 0.5:128>
!bias = !quant.uniform<i32:f32, 0.25>
func.func @unsigned_fully_connected(%x: tensor<1x4x!u>) -> tensor<1x2x!u> {
  %c1 = tfl.constant <value = dense<127> : tensor<2x4xui8>> : tensor<2x4x!u>
  %c2 = tfl.constant <value = dense<[7, -7]> : tensor<2xi32>> : tensor<2x!bias>
  %out = tfl.fully_connected(%x, %c1, %c2) <options = FullyConnectedOptions<>> : (tensor<1x4x!u>, tensor<2x4x!u>, tensor<2x!bias>) -> tensor<1x2x!u>
  func.return %out : tensor<1x2x!u>
}

// -----

// CHECK-LABEL: @average_pool
// CHECK: %1 = npu.pool(%0) <kind = average, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>> : {{.*}} -> tensor<1x4x4x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @average_pool(%x: tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q> {
  %out = tfl.average_pool_2d(%x) <options = Pool2DOptions<stride_w = 1, stride_h = 1, filter_width = 3, filter_height = 3>> : (tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q>
  func.return %out : tensor<1x4x4x2x!q>
}

// -----

// CHECK-LABEL: @max_pool
// CHECK: %1 = npu.pool(%0) <kind = max, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <clamp = [-3, 9]>> : {{.*}} -> tensor<1x4x4x2xi8>
// CHECK-NEXT: quant.scast
// CHECK-NEXT: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @max_pool(%x: tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q> {
  %out = tfl.max_pool_2d(%x) <options = Pool2DOptions<stride_w = 1, stride_h = 1, filter_width = 3, filter_height = 3, fused_activation_function = RELU6>> : (tensor<1x4x4x2x!q>) -> tensor<1x4x4x2x!q>
  func.return %out : tensor<1x4x4x2x!q>
}

// -----

// CHECK-LABEL: @int4_weights
// CHECK: npu.conv2d({{.*}}) <weights = dense<{{.*}}1, -1, -8{{.*}}7, 0, 2
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i4:f32, 0.125>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
func.func @int4_weights(%x: !x) -> !y {
  %w = tfl.constant <value = dense<[241, 120, 32]> : tensor<3xui8>> : !w
  %y = tfl.fully_connected(%x, %w) <options = FullyConnectedOptions<>> : (!x, !w) -> !y
  func.return %y : !y
}

// -----

// CHECK-LABEL: @zero_channel_scale
// CHECK: npu.conv2d({{.*}}[0, 0, 31]
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i8:f32:0, {0.125, 0.0}>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
func.func @zero_channel_scale(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2x3xi8>> : !w
  %y = tfl.fully_connected(%x, %w) <options = FullyConnectedOptions<>> : (!x, !w) -> !y
  func.return %y : !y
}

// -----

// CHECK-LABEL: @sum_that_wraps
// CHECK: npu.conv2d({{.*}} -> tensor<1x1x1x2xi32>
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.elementwise({{.*}}) <function = shl
// CHECK: npu.requantize({{.*}} -> tensor<1x1x1x2xi8>
!x = tensor<1x3x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x3x!quant.uniform<i8:f32, 1.0e-08>>
!y = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
func.func @sum_that_wraps(%x: !x) -> !y {
  %w = tfl.constant <value = dense<1> : tensor<2x3xi8>> : !w
  %b = tfl.constant <value = dense<2147483647> : tensor<2xi32>> : tensor<2xi32>
  %y = tfl.fully_connected(%x, %w, %b) <options = FullyConnectedOptions<>> : (!x, !w, tensor<2xi32>) -> !y
  func.return %y : !y
}
