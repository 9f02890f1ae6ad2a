// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s
// RUN: npu-opt %s --split-input-file --tosa-to-npu | filecheck %s --check-prefix=WHOLE

// CHECK-LABEL: @nearest_double
// CHECK: npu.pool
// CHECK-SAME: upscale = nearest
// CHECK-NEXT: func.return
// WHOLE-LABEL: @nearest_double
// WHOLE-NEXT: npu.resize(%x) <mode = nearest, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>>
func.func @nearest_double(%x: tensor<1x3x3x2xi8>) -> (tensor<1x6x6x2xi8>) {
  %0 = "tosa.const_shape"() <{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[-1, -1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x3x3x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x6x6x2xi8>
  func.return %3 : tensor<1x6x6x2xi8>
}

// -----

// CHECK-LABEL: @nearest_down
// CHECK: npu.view
// CHECK-SAME: strides = [0, 28, 6, 1]
// CHECK-NEXT: func.return
func.func @nearest_down(%x: tensor<1x7x7x2xi16>) -> (tensor<1x4x3x2xi16>) {
  %0 = "tosa.const_shape"() <{values = dense<[1, 2, 1, 3]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x7x7x2xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x2xi16>
  func.return %3 : tensor<1x4x3x2xi16>
}

// -----

// One copy for each phase of each axis.
// CHECK-LABEL: @nearest_triple
// CHECK-NEXT: npu.assemble(%x, %x, %x)
// CHECK-NEXT: npu.assemble(%0, %0, %0)
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @nearest_triple(%x: tensor<1x9x9x2xi8>) -> (tensor<1x27x27x2xi8>) {
  %0 = "tosa.const_shape"() <{values = dense<[6, 2, 6, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[-2, -2]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[2, 2]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x9x9x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x27x27x2xi8>
  func.return %3 : tensor<1x27x27x2xi8>
}

// -----

// CHECK-LABEL: @bilinear_by_phases
// CHECK-COUNT-4: npu.depthwise
// CHECK-NEXT: npu.assemble
// CHECK-NOT: tosa.
// CHECK: func.return
func.func @bilinear_by_phases(%x: tensor<1x3x4x2xi8>) -> (tensor<1x6x8x2xi32>) {
  %0 = "tosa.const_shape"() <{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[-1, -1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x3x4x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x6x8x2xi32>
  func.return %3 : tensor<1x6x8x2xi32>
}

// -----

// CHECK-LABEL: @bilinear_by_gathers
// CHECK-COUNT-4: function = mul
// CHECK-NOT: tosa.
// CHECK: func.return
// WHOLE-LABEL: @bilinear_by_gathers
// WHOLE-NEXT: npu.resize(%x) <mode = sum, rows = <unit = 19, step = 3>, columns = <unit = 17, step = 2>>
func.func @bilinear_by_gathers(%x: tensor<1x4x3x2xi8>) -> (tensor<1x20x18x2xi32>) {
  %0 = "tosa.const_shape"() <{values = dense<[19, 3, 17, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x4x3x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x20x18x2xi32>
  func.return %3 : tensor<1x20x18x2xi32>
}

// -----

// CHECK-LABEL: @i48_rescaled
// CHECK: npu.depthwise
// CHECK-SAME: -> tensor<1x3x3x2xi16>
// CHECK-NOT: i48
// CHECK: func.return
// WHOLE-LABEL: @i48_rescaled
// WHOLE-NEXT: npu.resize(%x) <mode = sum, {{.*}}output = <scale = <multiplier = 16384, shift = 16>, fits = true>> {{.*}} -> tensor<1x5x5x2xi16>
func.func @i48_rescaled(%x: tensor<1x3x3x2xi16>) -> (tensor<1x5x5x2xi16>) {
  %0 = "tosa.const_shape"() <{values = dense<[2, 1, 2, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x3x3x2xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x5x2xi48>
  %4 = "tosa.const"() <{values = dense<16384> : tensor<1xi16>}> : () -> tensor<1xi16>
  %5 = "tosa.const"() <{values = dense<16> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %8 = "tosa.rescale"(%3, %4, %5, %6, %7) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x5x5x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x5x5x2xi16>
  func.return %8 : tensor<1x5x5x2xi16>
}

// -----

// DOES-NOT-RUN as a .tflite file, which has no i48: see test_returned_i48.py.
// CHECK-LABEL: @i48_returned
// CHECK: tensor<1x5x4x1xi48>
// CHECK-NOT: tosa.
// CHECK: func.return
// WHOLE-LABEL: @i48_returned
// WHOLE-NEXT: npu.resize(%x) <mode = sum, {{.*}} -> tensor<1x5x4x1xi48>
func.func @i48_returned(%x: tensor<1x2x2x1xi16>) -> (tensor<1x5x4x1xi48>) {
  %0 = "tosa.const_shape"() <{values = dense<[200, 50, 300, 100]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x2x2x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x4x1xi48>
  func.return %3 : tensor<1x5x4x1xi48>
}

// -----

// CHECK-LABEL: @sums_past_32_bits
// CHECK: npu.elementwise
// CHECK-NOT: i48
// CHECK: func.return
func.func @sums_past_32_bits(%x: tensor<1x2x2x3xi16>) -> (tensor<1x5x4x3xi16>) {
  %0 = "tosa.const_shape"() <{values = dense<[2048, 512, 2046, 682]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x2x2x3xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x4x3xi48>
  %4 = "tosa.const"() <{values = dense<16385> : tensor<1xi16>}> : () -> tensor<1xi16>
  %5 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %8 = "tosa.rescale"(%3, %4, %5, %6, %7) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x5x4x3xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x5x4x3xi16>
  func.return %8 : tensor<1x5x4x3xi16>
}

// -----

// CHECK-LABEL: @long_sums_to_i32
// CHECK: function = mul
// CHECK-NOT: tosa.
func.func @long_sums_to_i32(%x: tensor<1x2x2x3xi16>) -> (tensor<1x5x4x3xi32>) {
  %0 = "tosa.const_shape"() <{values = dense<[2048, 512, 2046, 682]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %1 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %3 = "tosa.resize"(%x, %0, %1, %2) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x2x2x3xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x4x3xi48>
  %4 = "tosa.const"() <{values = dense<16385> : tensor<1xi16>}> : () -> tensor<1xi16>
  %5 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.rescale"(%3, %4, %5, %6, %7) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<1x5x4x3xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> tensor<1x5x4x3xi32>
  func.return %8 : tensor<1x5x4x3xi32>
}
