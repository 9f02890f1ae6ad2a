// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: tfl.resize_bilinear: ResizeOperands: the size operand is tensor<3xi32>, not two i32 values.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resize_operands(%x: tensor<1x2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<4> : tensor<3xi32>> : tensor<3xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<3xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: func.func @resize_operands_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resize_operands_holds(%x: tensor<1x2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<[4, 4]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.resize_bilinear: ResizeOperands: expected a rank in 4..4, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resize_operands(%x: tensor<2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<[4, 4]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.resize_bilinear: ResizedShape: expected a result of 1x5x5x1, got 1x4x4x1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resized_shape(%x: tensor<1x2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<5> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.resize_bilinear: ConstantSize: the size operand is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @constant_size(%x: tensor<1x2x2x1x!q>, %y: tensor<2xi32>) -> tensor<1x4x4x1x!q> {
  %out = tfl.resize_bilinear(%x, %y) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.resize_bilinear: OneAlignment: both align_corners and half_pixel_centers are set.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @one_alignment(%x: tensor<1x2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<[4, 4]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<align_corners = true, half_pixel_centers = true>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: func.func @one_alignment_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @one_alignment_holds(%x: tensor<1x2x2x1x!q>) -> tensor<1x4x4x1x!q> {
  %c1 = tfl.constant <value = dense<[4, 4]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<align_corners = true, half_pixel_centers = true>, partition = 0> : (tensor<1x2x2x1x!q>, tensor<2xi32>) -> tensor<1x4x4x1x!q>
  func.return %out : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.resize_nearest_neighbor: ResizeExtent: expected a height or width in 1..65536, got 65537.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resize_extent(%x: tensor<1x1x1x1x!q>) -> tensor<1x1x65537x1x!q> {
  %c1 = tfl.constant <value = dense<[1, 65537]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<>, partition = 0> : (tensor<1x1x1x1x!q>, tensor<2xi32>) -> tensor<1x1x65537x1x!q>
  func.return %out : tensor<1x1x65537x1x!q>
}

// -----

// CHECK: func.func @resize_extent_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @resize_extent_holds(%x: tensor<1x1x1x1x!q>) -> tensor<1x1x65536x1x!q> {
  %c1 = tfl.constant <value = dense<[1, 65536]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<>, partition = 0> : (tensor<1x1x1x1x!q>, tensor<2xi32>) -> tensor<1x1x65536x1x!q>
  func.return %out : tensor<1x1x65536x1x!q>
}

// -----

// CHECK: tfl.resize_bilinear: PositionDrift: expected the last input position in 0..32, got 33.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @position_drift(%x: tensor<1x33x1x8x!q>) -> tensor<1x513x1x8x!q> {
  %c1 = tfl.constant <value = dense<[513, 1]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x33x1x8x!q>, tensor<2xi32>) -> tensor<1x513x1x8x!q>
  func.return %out : tensor<1x513x1x8x!q>
}

// -----

// CHECK: func.func @position_drift_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @position_drift_holds(%x: tensor<1x33x1x8x!q>) -> tensor<1x512x1x8x!q> {
  %c1 = tfl.constant <value = dense<[512, 1]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x33x1x8x!q>, tensor<2xi32>) -> tensor<1x512x1x8x!q>
  func.return %out : tensor<1x512x1x8x!q>
}

// -----

// CHECK: tfl.resize_bilinear: FloatInterpolation: the weights have the denominator 18, with which a float32 error can decide a result.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @float_interpolation(%x: tensor<1x2x2x1x!u>) -> tensor<1x6x12x1x!u> {
  %c1 = tfl.constant <value = dense<[6, 12]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!u>, tensor<2xi32>) -> tensor<1x6x12x1x!u>
  func.return %out : tensor<1x6x12x1x!u>
}

// -----

// CHECK: func.func @float_interpolation_holds
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @float_interpolation_holds(%x: tensor<1x2x2x1x!u>) -> tensor<1x6x10x1x!u> {
  %c1 = tfl.constant <value = dense<[6, 10]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x2x2x1x!u>, tensor<2xi32>) -> tensor<1x6x10x1x!u>
  func.return %out : tensor<1x6x10x1x!u>
}

// -----

// CHECK: tfl.resize_bilinear: FloatInterpolation: the weights have the denominator 32768, with which a float32 error can decide a result.
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @float_interpolation(%x: tensor<1x2x2x1x!u>) -> tensor<1x129x257x1x!u> {
  %c1 = tfl.constant <value = dense<[129, 257]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<align_corners = true>, partition = 0> : (tensor<1x2x2x1x!u>, tensor<2xi32>) -> tensor<1x129x257x1x!u>
  func.return %out : tensor<1x129x257x1x!u>
}

// -----

// CHECK: func.func @float_interpolation_holds
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @float_interpolation_holds(%x: tensor<1x2x2x1x!u>) -> tensor<1x129x129x1x!u> {
  %c1 = tfl.constant <value = dense<[129, 129]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<align_corners = true>, partition = 0> : (tensor<1x2x2x1x!u>, tensor<2xi32>) -> tensor<1x129x129x1x!u>
  func.return %out : tensor<1x129x129x1x!u>
}

// -----

// CHECK: tfl.transpose_conv: TransposedShapes: expected a weight depth of 2, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_shapes(%x: tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x3xi8>> : tensor<4x3x3x3x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x3x!w>, tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r>
  func.return %out : tensor<1x4x4x4x!r>
}

// -----

// CHECK: func.func @transposed_shapes_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_shapes_holds(%x: tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r>
  func.return %out : tensor<1x4x4x4x!r>
}

// -----

// CHECK: tfl.transpose_conv: TransposedShapes: expected a result of 4x4x4x4, got 1x4x4x4.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_shapes(%x: tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r> {
  %c0 = tfl.constant <value = dense<4> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r>
  func.return %out : tensor<1x4x4x4x!r>
}

// -----

// CHECK: tfl.transpose_conv: ConstantOutputShape: the output shape operand is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @constant_output_shape(%x: tensor<4xi32>, %y: tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r> {
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %out = tfl.transpose_conv(%x, %c1, %y) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x4x4x4x!r>
  func.return %out : tensor<1x4x4x4x!r>
}

// -----

// CHECK: tfl.transpose_conv: TransposedSize: expected an input size of 3x2, got 2x2.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_size(%x: tensor<1x2x2x2x!q>) -> tensor<1x5x4x4x!r> {
  %c0 = tfl.constant <value = dense<[1, 5, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x5x4x4x!r>
  func.return %out : tensor<1x5x4x4x!r>
}

// -----

// CHECK: func.func @transposed_size_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_size_holds(%x: tensor<1x2x2x2x!q>) -> tensor<1x3x4x4x!r> {
  %c0 = tfl.constant <value = dense<[1, 3, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x3x4x4x!r>
  func.return %out : tensor<1x3x4x4x!r>
}

// -----

// CHECK: tfl.transpose_conv: DeclaredBias: the bias is int32, but quantized_bias_type states int64.
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @declared_bias(%x: tensor<1x2x2x2x!s>) -> tensor<1x4x4x4x!s> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %c3 = tfl.constant <value = dense<7> : tensor<4xi32>> : tensor<4xi32>
  %out = tfl.transpose_conv(%c0, %c1, %x, %c3) <options = TransposeConvOptions<stride_w = 2, stride_h = 2, quantized_bias_type = 4>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!s>, tensor<4xi32>) -> tensor<1x4x4x4x!s>
  func.return %out : tensor<1x4x4x4x!s>
}

// -----

// CHECK: func.func @declared_bias_holds
!w = !quant.uniform<i8:f32, 0.125>
!s = !quant.uniform<i16:f32, 0.0009765625>
func.func @declared_bias_holds(%x: tensor<1x2x2x2x!s>) -> tensor<1x4x4x4x!s> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 4]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<4x3x3x2xi8>> : tensor<4x3x3x2x!w>
  %c3 = tfl.constant <value = dense<7> : tensor<4xi32>> : tensor<4xi32>
  %out = tfl.transpose_conv(%c0, %c1, %x, %c3) <options = TransposeConvOptions<stride_w = 2, stride_h = 2, quantized_bias_type = 2>, partition = 0> : (tensor<4xi32>, tensor<4x3x3x2x!w>, tensor<1x2x2x2x!s>, tensor<4xi32>) -> tensor<1x4x4x4x!s>
  func.return %out : tensor<1x4x4x4x!s>
}
