// RUN: npu-opt %s --split-input-file --tosa-to-npu | filecheck %s

// CHECK-LABEL: @conv2d
// CHECK: npu.conv2d
// CHECK-SAME: window = <size = [2, 2], stride = [2, 1], dilation = [1, 2], pad_before = [1, 0], pad_after = [1, 0]>, zero_point = -3
// CHECK-SAME: [7, 1, 0], [-7, 1, 0]
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @conv2d(%x: tensor<1x4x4x2xi8>) -> (tensor<1x3x2x2xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[89, 35], [2, -59]], [[-50, -118], [-109, -124]]], [[[-84, 80], [38, 105]], [[0, 27], [120, 58]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[7, -7]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i32, dilation = array<i64: 1, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>}> : (tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  func.return %4 : tensor<1x3x2x2xi32>
}

// -----

// CHECK-LABEL: @i4_weights
// CHECK: npu.conv2d
// CHECK-SAME: [-8, 7]
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @i4_weights(%x: tensor<1x2x2x2xi8>) -> (tensor<1x2x2x1xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[-8, 7]]]]> : tensor<1x1x1x2xi4>}> : () -> tensor<1x1x1x2xi4>
  %1 = "tosa.const"() <{values = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi4>}> : () -> tensor<1xi4>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi4>, tensor<1xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x2x2x1xi32>
  func.return %4 : tensor<1x2x2x1xi32>
}

// -----

// CHECK-LABEL: @depthwise
// CHECK: npu.depthwise
// CHECK-SAME: tensor<4x2x1x1xi8>
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @depthwise(%x: tensor<1x3x3x2xi8>) -> (tensor<1x2x3x4xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[33, 11], [15, 111]]], [[[-57, 80], [43, -128]]]]> : tensor<2x1x2x2xi8>}> : () -> tensor<2x1x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[9]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.depthwise_conv2d"(%x, %0, %1, %2, %3) <{acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x3x3x2xi8>, tensor<2x1x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x4xi32>
  func.return %4 : tensor<1x2x3x4xi32>
}

// -----

// Planes become channels.
// CHECK-LABEL: @conv3d
// CHECK: npu.pad
// CHECK: npu.conv2d
// CHECK-SAME: (tensor<2x3x3x4xi8>) -> tensor<2x3x3x2xi32>
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @conv3d(%x: tensor<1x4x3x3x2xi8>) -> (tensor<1x2x3x3x2xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[[-28, 91], [13, -120]]], [[[67, 58], [88, -84]]]], [[[[-106, 92], [-123, 10]]], [[[-108, -52], [-5, -20]]]]]> : tensor<2x2x1x2x2xi8>}> : () -> tensor<2x2x1x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv3d"(%x, %0, %1, %2, %3) <{acc_type = i32, dilation = array<i64: 2, 1, 1>, pad = array<i64: 1, 0, 0, 0, 0, 1>, stride = array<i64: 2, 1, 1>}> : (tensor<1x4x3x3x2xi8>, tensor<2x2x1x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x3x2xi32>
  func.return %4 : tensor<1x2x3x3x2xi32>
}

// -----

// CHECK-LABEL: @transposed
// CHECK-COUNT-4: npu.conv2d
// CHECK-NEXT: npu.assemble
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @transposed(%x: tensor<1x3x3x2xi8>) -> (tensor<1x6x7x1xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[-25, -121], [-127, -97], [-126, 43]], [[6, 37], [-63, 29], [67, -30]], [[-11, 127], [78, 123], [-31, 47]]]]> : tensor<1x3x3x2xi8>}> : () -> tensor<1x3x3x2xi8>
  %1 = "tosa.const"() <{values = dense<[5]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.transpose_conv2d"(%x, %0, %1, %2, %3) <{acc_type = i32, out_pad = array<i64: -1, 0, 1, -1>, stride = array<i64: 2, 2>}> : (tensor<1x3x3x2xi8>, tensor<1x3x3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x7x1xi32>
  func.return %4 : tensor<1x6x7x1xi32>
}

// -----

// No tap reaches two of the three phases.
// CHECK-LABEL: @transposed_with_gaps
// CHECK-COUNT-3: npu.conv2d
// CHECK-NEXT: npu.assemble
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @transposed_with_gaps(%x: tensor<1x2x2x1xi8>) -> (tensor<1x2x4x2xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[[115]]], [[[38]]]]> : tensor<2x1x1x1xi8>}> : () -> tensor<2x1x1x1xi8>
  %1 = "tosa.const"() <{values = dense<[5, 6]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.transpose_conv2d"(%x, %0, %1, %2, %3) <{acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 3>}> : (tensor<1x2x2x1xi8>, tensor<2x1x1x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x4x2xi32>
  func.return %4 : tensor<1x2x4x2xi32>
}

// -----

// CHECK-LABEL: @i48_rescaled
// CHECK: npu.conv2d
// CHECK-SAME: [8589934592, 20000, 34], [-5, 30000, 22]
// CHECK-SAME: -> tensor<1x2x3x2xi16>
// CHECK-NEXT: func.return
func.func @i48_rescaled(%x: tensor<1x3x3x2xi16>) -> (tensor<1x2x3x2xi16>) {
  %0 = "tosa.const"() <{values = dense<[[[[87, 48]], [[52, -29]]], [[[96, -94]], [[20, 56]]]]> : tensor<2x2x1x2xi8>}> : () -> tensor<2x2x1x2xi8>
  %1 = "tosa.const"() <{values = dense<[8589934592, -5]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x3x3x2xi16>, tensor<2x2x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x3x2xi48>
  %5 = "tosa.const"() <{values = dense<[20000, 30000]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %6 = "tosa.const"() <{values = dense<[34, 22]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %9 = "tosa.rescale"(%4, %5, %6, %7, %8) <{input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x2x3x2xi48>, tensor<2xi16>, tensor<2xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x3x2xi16>
  func.return %9 : tensor<1x2x3x2xi16>
}

// -----

// DOES-NOT-RUN as a .tflite file, which has no i48: see test_returned_i48.py.
// CHECK-LABEL: @i48_returned
// CHECK: npu.conv2d
// CHECK: npu.assemble
// CHECK: npu.bitcast
// CHECK-SAME: tensor<1x2x3x2xi48>
// CHECK-NEXT: func.return
func.func @i48_returned(%x: tensor<1x3x3x2xi16>) -> (tensor<1x2x3x2xi48>) {
  %0 = "tosa.const"() <{values = dense<[[[[88, 6]], [[-32, -49]]], [[[-20, -4]], [[56, 99]]]]> : tensor<2x2x1x2xi8>}> : () -> tensor<2x2x1x2xi8>
  %1 = "tosa.const"() <{values = dense<[70368744243199, -70368744177664]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x3x3x2xi16>, tensor<2x2x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x3x2xi48>
  func.return %4 : tensor<1x2x3x2xi48>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @variable_weights
// CHECK: ConstantOperand: weight is not a constant
func.func @variable_weights(%x: tensor<1x2x2x2xi8>, %y: tensor<1x1x1x2xi8>) -> (tensor<1x2x2x1xi32>) {
  %0 = "tosa.const"() <{values = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.conv2d"(%x, %y, %0, %1, %2) <{acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  func.return %3 : tensor<1x2x2x1xi32>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @i48_user
// CHECK: npu.bitcast{{.*}} -> tensor<1x2x3x2xi48>
// CHECK: tosa.rescale{{.*}}ConstantOperand: multiplier is not a constant
func.func @i48_user(%x: tensor<1x3x3x2xi16>, %y: tensor<1xi16>) -> (tensor<1x2x3x2xi16>) {
  %0 = "tosa.const"() <{values = dense<[[[[-110, 111]], [[8, -37]]], [[[44, 18]], [[-63, -46]]]]> : tensor<2x2x1x2xi8>}> : () -> tensor<2x2x1x2xi8>
  %1 = "tosa.const"() <{values = dense<[8589934592, -5]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x3x3x2xi16>, tensor<2x2x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x3x2xi48>
  %5 = "tosa.const"() <{values = dense<20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %8 = "tosa.rescale"(%4, %y, %5, %6, %7) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x2x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x3x2xi16>
  func.return %8 : tensor<1x2x3x2xi16>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @bias_past_40_bits
// CHECK: AccumulatorRange: expected a biased sum in -549755813888..549755813887
func.func @bias_past_40_bits(%x: tensor<1x3x3x2xi16>) -> (tensor<1x2x3x2xi16>) {
  %0 = "tosa.const"() <{values = dense<[[[[56, 24]], [[1, -42]]], [[[66, -28]], [[-44, 99]]]]> : tensor<2x2x1x2xi8>}> : () -> tensor<2x2x1x2xi8>
  %1 = "tosa.const"() <{values = dense<[1099511627776]> : tensor<1xi48>}> : () -> tensor<1xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x3x3x2xi16>, tensor<2x2x1x2xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x3x2xi48>
  %5 = "tosa.const"() <{values = dense<20000> : tensor<1xi16>}> : () -> tensor<1xi16>
  %6 = "tosa.const"() <{values = dense<45> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %9 = "tosa.rescale"(%4, %5, %6, %7, %8) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x2x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x3x2xi16>
  func.return %9 : tensor<1x2x3x2xi16>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @returned_sum_past_32_bits
// CHECK: AccumulatorRange: expected a sum in
func.func @returned_sum_past_32_bits(%x: tensor<1x1x1x600xi16>) -> (tensor<1x1x1x1xi48>) {
  %0 = "tosa.const"() <{values = dense<127> : tensor<1x1x1x600xi8>}> : () -> tensor<1x1x1x600xi8>
  %1 = "tosa.const"() <{values = dense<[0]> : tensor<1xi48>}> : () -> tensor<1xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.conv2d"(%x, %0, %1, %2, %3) <{acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x1x1x600xi16>, tensor<1x1x1x600xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
  func.return %4 : tensor<1x1x1x1xi48>
}
