// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @constant_second
// CHECK-COUNT-2: npu.conv2d
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @constant_second(%x: tensor<2x3x2xi8>) -> (tensor<2x3x2xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[-61, -70], [54, 31]], [[-116, -107], [-32, 85]]]> : tensor<2x2x2xi8>}> : () -> tensor<2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<-9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.matmul"(%x, %0, %1, %2) : (tensor<2x3x2xi8>, tensor<2x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x2xi32>
  func.return %3 : tensor<2x3x2xi32>
}

// -----

// CHECK-LABEL: @constant_first
// CHECK: npu.conv2d
// CHECK-SAME: zero_point = -9
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @constant_first(%x: tensor<1x2x3xi8>) -> (tensor<1x2x3xi32>) {
  %0 = "tosa.const"() <{values = dense<[[[-26, 73], [-47, -67]]]> : tensor<1x2x2xi8>}> : () -> tensor<1x2x2xi8>
  %1 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<-9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.matmul"(%0, %x, %1, %2) : (tensor<1x2x2xi8>, tensor<1x2x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3xi32>
  func.return %3 : tensor<1x2x3xi32>
}

// -----

// CHECK-LABEL: @two_activations
// CHECK: npu.elementwise
// CHECK-SAME: -> tensor<1x3x5x8xi16>
// CHECK: npu.pool
// CHECK: npu.assemble
// CHECK: npu.pool
// CHECK: function = sub
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @two_activations(%x: tensor<1x3x5xi8>, %y: tensor<1x5x8xi8>) -> (tensor<1x3x8xi32>) {
  %0 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<127> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x3x5xi8>, tensor<1x5x8xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x8xi32>
  func.return %2 : tensor<1x3x8xi32>
}

// -----

// With one zero point the sums need no correction.
// CHECK-LABEL: @few_columns
// CHECK: npu.elementwise
// CHECK-SAME: -> tensor<1x3x2x9xi16>
// CHECK: npu.reduce_sum
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @few_columns(%x: tensor<1x3x9xi8>, %y: tensor<1x9x2xi8>) -> (tensor<1x3x2xi32>) {
  %0 = "tosa.const"() <{values = dense<127> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x3x9xi8>, tensor<1x9x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2xi32>
  func.return %2 : tensor<1x3x2xi32>
}

// -----

// CHECK-LABEL: @tiled
// CHECK-> tensor<1x16x32x32xi16>
// CHECK-> tensor<1x4x32x32xi16>
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @tiled(%x: tensor<1x20x32xi8>, %y: tensor<1x32x32xi8>) -> (tensor<1x20x32xi32>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x20x32xi8>, tensor<1x32x32xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x20x32xi32>
  func.return %2 : tensor<1x20x32xi32>
}

// -----

// DOES-NOT-RUN as a .tflite file, which has no i48: see test_returned_i48.py.
// CHECK-LABEL: @i48_returned
// CHECK-COUNT-2: npu.reduce_sum
// CHECK: tensor<1x2x3xi48>
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @i48_returned(%x: tensor<1x2x9xi16>, %y: tensor<1x9x3xi16>) -> (tensor<1x2x3xi48>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x2x9xi16>, tensor<1x9x3xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x3xi48>
  func.return %2 : tensor<1x2x3xi48>
}

// -----

// Each range of shifts has its own long multiplication.
// CHECK-LABEL: @i48_rescaled
// CHECK: npu.reduce_sum
// CHECK-NOT: i48
// CHECK: func.return
func.func @i48_rescaled(%x: tensor<1x4x5xi16>, %y: tensor<1x5x4xi16>) -> (tensor<1x4x4xi16>, tensor<1x4x4xi16>, tensor<1x4x4xi8>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x4x5xi16>, tensor<1x5x4xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x4x4xi48>
  %3 = "tosa.const"() <{values = dense<1> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<16> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %7 = "tosa.rescale"(%2, %3, %4, %5, %6) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x4x4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x4x4xi16>
  %8 = "tosa.const"() <{values = dense<23456> : tensor<1xi16>}> : () -> tensor<1xi16>
  %9 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %11 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %12 = "tosa.rescale"(%2, %8, %9, %10, %11) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x4x4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x4x4xi16>
  %13 = "tosa.const"() <{values = dense<32767> : tensor<1xi16>}> : () -> tensor<1xi16>
  %14 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %15 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %16 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %17 = "tosa.rescale"(%2, %13, %14, %15, %16) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x4x4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<1x4x4xi8>
  func.return %7, %12, %17 : tensor<1x4x4xi16>, tensor<1x4x4xi16>, tensor<1x4x4xi8>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @too_deep
// CHECK: ProductCount: expected a depth in 1..32767, got 32768
func.func @too_deep(%x: tensor<1x1x32768xi8>, %y: tensor<1x32768x1xi8>) -> (tensor<1x1x1xi32>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x1x32768xi8>, tensor<1x32768x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  func.return %2 : tensor<1x1x1xi32>
}

// -----

// The upper part is multiplied in halves, as its product alone may pass 32 bits.
// CHECK-LABEL: @rescaled_to_i32
// CHECK: dense<384>
// CHECK: function = sub
// CHECK: dense<384>
// CHECK-NOT: tosa.
func.func @rescaled_to_i32(%x: tensor<1x2x2xi16>, %y: tensor<1x2x2xi16>) -> (tensor<1x2x2xi32>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x2x2xi16>, tensor<1x2x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2xi48>
  %3 = "tosa.const"() <{values = dense<3> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = "tosa.rescale"(%2, %3, %4, %5, %6) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x2x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> tensor<1x2x2xi32>
  func.return %7 : tensor<1x2x2xi32>
}

// -----

// Each distinct shift has a product of its own.
// CHECK-LABEL: @rescaled_by_channel
// CHECK: [0, 4]
// CHECK: [3, 0]
// CHECK-NOT: tosa.
func.func @rescaled_by_channel(%x: tensor<1x2x2xi16>, %y: tensor<1x2x2xi16>) -> (tensor<1x2x2xi16>) {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.matmul"(%x, %y, %0, %1) : (tensor<1x2x2xi16>, tensor<1x2x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2xi48>
  %3 = "tosa.const"() <{values = dense<[3, 4]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %4 = "tosa.const"() <{values = dense<[30, 27]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %7 = "tosa.rescale"(%2, %3, %4, %5, %6) <{input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x2x2xi48>, tensor<2xi16>, tensor<2xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x2xi16>
  func.return %7 : tensor<1x2x2xi16>
}
