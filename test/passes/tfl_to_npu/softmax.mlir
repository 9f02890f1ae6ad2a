// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @softmax
// CHECK: kind = max
// CHECK: function = sub, output = <zero_point = 127, table = dense<{{.*}}> : tensor<256xi32>
// CHECK: npu.reduce_sum
// CHECK: function = clz
// CHECK: function = shl
// CHECK: function = mul, output = <scale = <shift = 35>, zero_point = -128>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @softmax(%x: tensor<2x20x!in>) -> tensor<2x20x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x20x!in>) -> tensor<2x20x!out>
  func.return %y : tensor<2x20x!out>
}

// -----

// CHECK-LABEL: @deep_rows
// CHECK-COUNT-2: kind = max
// CHECK: function = mul, output = <scale = <shift = 35>, zero_point = -128>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @deep_rows(%x: tensor<2x512x!in>) -> tensor<2x512x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x512x!in>) -> tensor<2x512x!out>
  func.return %y : tensor<2x512x!out>
}

// -----

// CHECK-LABEL: @to_i16
// CHECK: function = mul, output = <scale = <shift = 27>, zero_point = -32768>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i16:f32, 1.52587890625e-05:-32768>
func.func @to_i16(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}

// -----

// CHECK-LABEL: @of_i16
// CHECK: kind = max
// CHECK: function = sub, {{.*}}rounding = double, zero_point = 32767, table = {{.*}}tensor<512x2xi16>
// CHECK: npu.reduce_sum
// CHECK: function = add, output = <scale = <shift = 15>, table = 
// CHECK: function = shr
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i16:f32, 0.001>
!out = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @of_i16(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}

// -----

// CHECK-LABEL: @log_softmax
// CHECK: kind = max
// CHECK: npu.reduce_sum
// CHECK-COUNT-2: function = clz
// CHECK: function = sub, output = <scale = <shift = 21>, zero_point = 127, fits = true>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.0625:127>
func.func @log_softmax(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.log_softmax(%x) <options = LogSoftmaxOptions<>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}

// -----

// CHECK-LABEL: @long_row
// CHECK: npu.reduce_sum
// CHECK: npu.elementwise({{.*}}) <function = min
// CHECK: npu.reduce_sum
// CHECK: npu.elementwise({{.*}}) <function = add
!x = tensor<1x4100x!quant.uniform<i8:f32, 0.2>>
!y = tensor<1x4100x!quant.uniform<i8:f32, 0.00390625:-128>>
func.func @long_row(%x: !x) -> !y {
  %out = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (!x) -> !y
  func.return %out : !y
}

// -----

// Steep enough for one table to hold every difference that matters.
// CHECK-LABEL: @two_classes
// CHECK-NOT: npu.{{elementwise|pool}}
// CHECK: npu.conv2d{{.*}}table = {{.*}} -> tensor<1x1x1x4xi8>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @two_classes(%x: tensor<2x2x!in>) -> tensor<2x2x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x2x!in>) -> tensor<2x2x!out>
  func.return %y : tensor<2x2x!out>
}

// -----

// CHECK-LABEL: @two_close_classes
// CHECK-COUNT-2: npu.conv2d{{.*}}table =
// CHECK: function = add
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.01:-3>
!out = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @two_close_classes(%x: tensor<1x2x!in>) -> tensor<1x2x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<1x2x!in>) -> tensor<1x2x!out>
  func.return %y : tensor<1x2x!out>
}

// -----

// A table and two Newton steps give the reciprocal, and one product the share.
// CHECK-LABEL: @few_classes
// CHECK: npu.reduce_sum
// CHECK: function = mul, output = <scale = <shift = 30>, {{.*}}table =
// CHECK-COUNT-6: npu.elementwise
// CHECK: function = mul, output = <scale = <shift = 54>, zero_point = -128>
// CHECK-NOT: npu.{{elementwise|pool|conv2d}}
// CHECK: func.return
!in = !quant.uniform<i8:f32, 0.5:-3>
!out = !quant.uniform<i8:f32, 0.00390625:-128>
func.func @few_classes(%x: tensor<2x4x!in>) -> tensor<2x4x!out> {
  %y = tfl.softmax(%x) <options = SoftmaxOptions<beta = 1.0>> : (tensor<2x4x!in>) -> tensor<2x4x!out>
  func.return %y : tensor<2x4x!out>
}
