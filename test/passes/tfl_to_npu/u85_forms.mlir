// RUN: npu-opt %s --accelerator-config ethos-u85-256 --split-input-file --tfl-partition --tfl-to-npu | filecheck %s

// CHECK-LABEL: @rescaled_comparison
// CHECK: npu.requantize({{.*}}table = {{.*}} -> tensor<4xi8>
// CHECK-NOT: npu.requantize
// CHECK: npu.bitcast({{.*}} -> tensor<4xi1>
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @rescaled_comparison(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4xi1> {
  %out = tfl.less(%x, %y) <> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK-LABEL: @comparison_with_one_value
// CHECK: npu.requantize({{.*}}table = {{.*}} -> tensor<4xi8>
// CHECK: npu.bitcast({{.*}} -> tensor<4xi1>
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @comparison_with_one_value(%x: tensor<4x!q>) -> tensor<4xi1> {
  %y = tfl.constant <value = dense<9> : tensor<1xi8>> : tensor<1x!r>
  %out = tfl.not_equal(%x, %y) <> : (tensor<4x!q>, tensor<1x!r>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK-LABEL: @logical_and
// CHECK: npu.elementwise({{.*}}) <function = min
// CHECK-NOT: tfl.
func.func @logical_and(%x: tensor<2x4xi1>, %y: tensor<4xi1>) -> tensor<2x4xi1> {
  %out = tfl.logical_and(%x, %y) <> : (tensor<2x4xi1>, tensor<4xi1>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @logical_not
// CHECK: npu.elementwise({{.*}}) <function = sub
// CHECK-NOT: tfl.
func.func @logical_not(%x: tensor<4xi1>) -> tensor<4xi1> {
  %out = tfl.logical_not(%x) <> : (tensor<4xi1>) -> tensor<4xi1>
  func.return %out : tensor<4xi1>
}

// -----

// CHECK-LABEL: @reduce_any
// CHECK: npu.reduce({{.*}}) <kind = max
// CHECK-NOT: tfl.
func.func @reduce_any(%x: tensor<3x8xi1>) -> tensor<8xi1> {
  %y = tfl.constant <value = dense<0> : tensor<1xi32>> : tensor<1xi32>
  %out = tfl.reduce_any(%x, %y) <> : (tensor<3x8xi1>, tensor<1xi32>) -> tensor<8xi1>
  func.return %out : tensor<8xi1>
}

// -----

// CHECK-LABEL: @computed_mask
// CHECK: npu.bitcast(%x) {{.*}}-> tensor<4xi8>
// CHECK: npu.integer({{.*}}) <kind = select>
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @computed_mask(%x: tensor<4xi1>, %y: tensor<4x!q>, %z: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.select_v2(%x, %y, %z) <> : (tensor<4xi1>, tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK-LABEL: @division_by_one_value
// CHECK: npu.requantize({{.*}}table =
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!d = !quant.uniform<i8:f32, 0.02>
func.func @division_by_one_value(%x: tensor<4x!q>) -> tensor<4x!r> {
  %y = tfl.constant <value = dense<100> : tensor<1xi8>> : tensor<1x!d>
  %out = tfl.div(%x, %y) <options = DivOptions<>> : (tensor<4x!q>, tensor<1x!d>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK-LABEL: @widening_cast
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}} -> tensor<4x2xi32>
// CHECK: npu.bitcast({{.*}} -> tensor<4xi64>
// CHECK-NOT: tfl.
func.func @widening_cast(%x: tensor<4xi16>) -> tensor<4xi64> {
  %out = tfl.cast(%x) <> : (tensor<4xi16>) -> tensor<4xi64>
  func.return %out : tensor<4xi64>
}

// -----

// CHECK-LABEL: @gather_by_int64
// CHECK: npu.bitcast(%y) {{.*}}-> tensor<3x2xi32>
// CHECK: npu.reduce_sum({{.*}}) <> : (tensor<3x2xi32>)
// CHECK: npu.gather({{.*}}) <axis = 2>
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather_by_int64(%x: tensor<9x4x!q>, %y: tensor<3xi64>) -> tensor<3x4x!q> {
  %out = tfl.gather(%x, %y) <> : (tensor<9x4x!q>, tensor<3xi64>) -> tensor<3x4x!q>
  func.return %out : tensor<3x4x!q>
}

// -----

// CHECK-LABEL: @gather_nd
// CHECK: npu.constant <value = dense<{{.*}}5, 1]
// CHECK: npu.reduce_sum
// CHECK: npu.gather({{.*}}) <axis = 0> : (tensor<15x4xi8>, tensor<6xi32>)
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather_nd(%x: tensor<3x5x4x!q>, %y: tensor<6x2xi32>) -> tensor<6x4x!q> {
  %out = tfl.gather_nd(%x, %y) <> : (tensor<3x5x4x!q>, tensor<6x2xi32>) -> tensor<6x4x!q>
  func.return %out : tensor<6x4x!q>
}

// -----

// CHECK-LABEL: @scatter_nd
// CHECK: npu.scatter({{.*}}) <axis = 0> : (tensor<5x4xi8>, tensor<2xi32>, tensor<2x4xi8>)
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @scatter_nd(%y: tensor<2x4x!q>) -> tensor<5x4x!q> {
  %x = tfl.constant <value = dense<[[3], [0]]> : tensor<2x1xi32>> : tensor<2x1xi32>
  %z = tfl.constant <value = dense<[5, 4]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.scatter_nd(%x, %y, %z) <> : (tensor<2x1xi32>, tensor<2x4x!q>, tensor<2xi32>) -> tensor<5x4x!q>
  func.return %out : tensor<5x4x!q>
}

// -----

// CHECK-LABEL: @computed_weights
// CHECK: npu.pad
// CHECK: npu.matmul({{.*}} : (tensor<1x16x18xi8>, tensor<1x18x3xi8>)
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.001>
func.func @computed_weights(%x: tensor<1x4x4x2x!q>, %y: tensor<3x3x3x2x!w>) -> tensor<1x4x4x3x!r> {
  %out = tfl.conv_2d(%x, %y) <options = Conv2DOptions<stride_w = 1, stride_h = 1>> : (tensor<1x4x4x2x!q>, tensor<3x3x3x2x!w>) -> tensor<1x4x4x3x!r>
  func.return %out : tensor<1x4x4x3x!r>
}

// -----

// CHECK-LABEL: @computed_depthwise_weights
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = mul
// CHECK: npu.elementwise({{.*}}) <function = add
// CHECK: npu.requantize({{.*}}channels =
// CHECK-NOT: tfl.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.001>
func.func @computed_depthwise_weights(%x: tensor<1x4x4x2x!q>, %y: tensor<1x1x2x2x!w>) -> tensor<1x4x4x2x!r> {
  %out = tfl.depthwise_conv_2d(%x, %y) <options = DepthwiseConv2DOptions<stride_w = 1, stride_h = 1, depth_multiplier = 1>> : (tensor<1x4x4x2x!q>, tensor<1x1x2x2x!w>) -> tensor<1x4x4x2x!r>
  func.return %out : tensor<1x4x4x2x!r>
}
