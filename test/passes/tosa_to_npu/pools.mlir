// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @average
// CHECK: npu.pool
// CHECK-SAME: kind = sum
// CHECK-SAME: 1431655766
// CHECK-SAME: zero_point = -6
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @average(%x: tensor<1x4x4x2xi8>) -> (tensor<1x3x2x2xi8>) {
  %0 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<-6> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.avg_pool2d"(%x, %0, %1) <{acc_type = i32, kernel = array<i64: 2, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x4x4x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x2xi8>
  func.return %2 : tensor<1x3x2x2xi8>
}

// -----

// CHECK-LABEL: @padded_average
// CHECK: npu.pool
// CHECK-SAME: kind = average
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @padded_average(%x: tensor<1x4x4x2xi16>) -> (tensor<1x4x4x2xi16>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.avg_pool2d"(%x, %0, %1) <{acc_type = i32, kernel = array<i64: 2, 3>, pad = array<i64: 1, 0, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x4x4x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x4x4x2xi16>
  func.return %2 : tensor<1x4x4x2xi16>
}

// -----

// CHECK-LABEL: @maximum
// CHECK: npu.pool
// CHECK-SAME: kind = max
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @maximum(%x: tensor<1x4x4x2xi8>) -> (tensor<1x2x2x2xi8>) {
  %0 = "tosa.max_pool2d"(%x) <{kernel = array<i64: 3, 2>, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 2, 2>}> : (tensor<1x4x4x2xi8>) -> tensor<1x2x2x2xi8>
  func.return %0 : tensor<1x2x2x2xi8>
}

// -----

// CHECK-LABEL: @argmax_packed
// CHECK: npu.depthwise
// CHECK: npu.pool
// CHECK-NOT: npu.pool
// CHECK: func.return
func.func @argmax_packed(%x: tensor<2x20x3xi8>) -> (tensor<2x3xi32>) {
  %0 = "tosa.argmax"(%x) <{axis = 1 : i32}> : (tensor<2x20x3xi8>) -> tensor<2x3xi32>
  func.return %0 : tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @argmax_of_channels
// CHECK: npu.depthwise
// CHECK: kind = max
// CHECK: npu.conv2d
// CHECK: func.return
func.func @argmax_of_channels(%x: tensor<130x3xi8>) -> (tensor<130xi32>) {
  %0 = "tosa.argmax"(%x) <{axis = 1 : i32}> : (tensor<130x3xi8>) -> tensor<130xi32>
  func.return %0 : tensor<130xi32>
}

// -----

// CHECK-LABEL: @argmax_scored
// CHECK-COUNT-2: npu.pool
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @argmax_scored(%x: tensor<5x3xi16>) -> (tensor<3xi32>) {
  %0 = "tosa.argmax"(%x) <{axis = 0 : i32}> : (tensor<5x3xi16>) -> tensor<3xi32>
  func.return %0 : tensor<3xi32>
}

// -----

// CHECK-LABEL: @argmax_in_pieces
// CHECK-COUNT-2: function = min
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @argmax_in_pieces(%x: tensor<33000xi16>) -> (tensor<i32>) {
  %0 = "tosa.argmax"(%x) <{axis = 0 : i32}> : (tensor<33000xi16>) -> tensor<i32>
  func.return %0 : tensor<i32>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @too_many_taps
// CHECK: WindowTaps: expected a tap count in 1..65536, got 65792
func.func @too_many_taps(%x: tensor<1x257x256x1xi8>) -> (tensor<1x1x1x1xi8>) {
  %0 = "tosa.max_pool2d"(%x) <{kernel = array<i64: 257, 256>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x257x256x1xi8>) -> tensor<1x1x1x1xi8>
  func.return %0 : tensor<1x1x1x1xi8>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @inexact_division
// CHECK: PaddedDivision: windows cover 1 to 256 inputs
func.func @inexact_division(%x: tensor<1x16x16x1xi16>) -> (tensor<1x16x16x1xi16>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.avg_pool2d"(%x, %0, %1) <{acc_type = i32, kernel = array<i64: 16, 16>, pad = array<i64: 15, 0, 15, 0>, stride = array<i64: 1, 1>}> : (tensor<1x16x16x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x16x16x1xi16>
  func.return %2 : tensor<1x16x16x1xi16>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @long_axis
// CHECK: AxisExtent: expected an extent
func.func @long_axis(%x: tensor<268435457xi8>) -> (tensor<i32>) {
  %0 = "tosa.argmax"(%x) <{axis = 0 : i32}> : (tensor<268435457xi8>) -> tensor<i32>
  func.return %0 : tensor<i32>
}
