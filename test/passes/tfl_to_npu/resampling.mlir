// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s
// RUN: npu-opt %s --split-input-file --tfl-to-npu | filecheck %s --check-prefix=WHOLE

// CHECK-LABEL: @bilinear_by_phases
// CHECK: npu.elementwise({{.*}}function = add
// CHECK: npu.depthwise({{.*}}-> tensor<1x3x3x2xi8>
// CHECK-NOT: xi32>
// CHECK: npu.assemble({{.*}}-> tensor<1x8x8x2xi8>
// WHOLE-LABEL: @bilinear_by_phases
// WHOLE: npu.resize(%0) <mode = average, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @bilinear_by_phases(%x: tensor<1x4x4x2x!q>) -> tensor<1x8x8x2x!q> {
  %c1 = tfl.constant <value = dense<[8, 8]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<half_pixel_centers = true>, partition = 0> : (tensor<1x4x4x2x!q>, tensor<2xi32>) -> tensor<1x8x8x2x!q>
  func.return %out : tensor<1x8x8x2x!q>
}

// -----

// CHECK-LABEL: @bilinear_by_axes
// CHECK: npu.requantize({{.*}}-> tensor<1x3x3x2xi16>
// CHECK: function = add{{.*}}-> tensor<1x3x5x2xi32>
// CHECK: function = add{{.*}}-> tensor<1x7x5x2xi32>
// CHECK: function = mul{{.*}}-> tensor<1x7x5x2xi8>
// WHOLE-LABEL: @bilinear_by_axes
// WHOLE: npu.resize(%0) <mode = average, rows = <unit = 1024, step = 439>, columns = <unit = 512, step = 307>>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @bilinear_by_axes(%x: tensor<1x3x3x2x!q>) -> tensor<1x7x5x2x!q> {
  %c1 = tfl.constant <value = dense<[7, 5]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x3x3x2x!q>, tensor<2xi32>) -> tensor<1x7x5x2x!q>
  func.return %out : tensor<1x7x5x2x!q>
}

// -----

// CHECK-LABEL: @bilinear_of_one_pixel
// CHECK: npu.view({{.*}}strides = [{{.*}}, 0, 0, 1]
// CHECK-NEXT: quant.scast
!u = !quant.uniform<u8:f32, 0.5:128>
func.func @bilinear_of_one_pixel(%x: tensor<1x1x1x2x!u>) -> tensor<1x3x5x2x!u> {
  %c1 = tfl.constant <value = dense<[3, 5]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_bilinear(%x, %c1) <options = ResizeBilinearOptions<>, partition = 0> : (tensor<1x1x1x2x!u>, tensor<2xi32>) -> tensor<1x3x5x2x!u>
  func.return %out : tensor<1x3x5x2x!u>
}

// -----

// CHECK-LABEL: @nearest_doubles
// CHECK: npu.pool({{.*}}upscale = nearest
// CHECK-NEXT: quant.scast
// WHOLE-LABEL: @nearest_doubles
// WHOLE: npu.resize(%0) <mode = nearest, rows = <unit = 4, step = 2, offset = -2>, columns = <unit = 4, step = 2, offset = -2>>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @nearest_doubles(%x: tensor<1x3x3x2x!q>) -> tensor<1x6x6x2x!q> {
  %c1 = tfl.constant <value = dense<[6, 6]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<>, partition = 0> : (tensor<1x3x3x2x!q>, tensor<2xi32>) -> tensor<1x6x6x2x!q>
  func.return %out : tensor<1x6x6x2x!q>
}

// -----

// CHECK-LABEL: @nearest_by_copies
// CHECK: npu.assemble({{.*}}-> tensor<1x3x5x2xi8>
// CHECK: npu.assemble({{.*}}-> tensor<1x9x5x2xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @nearest_by_copies(%x: tensor<1x3x3x2x!q>) -> tensor<1x9x5x2x!q> {
  %c1 = tfl.constant <value = dense<[9, 5]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<>, partition = 0> : (tensor<1x3x3x2x!q>, tensor<2xi32>) -> tensor<1x9x5x2x!q>
  func.return %out : tensor<1x9x5x2x!q>
}

// -----

// In float32, 41 steps of 2 / 82 are less than 1.
// WHOLE-LABEL: @nearest_with_float_errors
// WHOLE: npu.gather({{.*}}) <axis = 1>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @nearest_with_float_errors(%x: tensor<1x2x3x2x!q>) -> tensor<1x82x3x2x!q> {
  %c1 = tfl.constant <value = dense<[82, 3]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.resize_nearest_neighbor(%x, %c1) <options = ResizeNearestNeighborOptions<>, partition = 0> : (tensor<1x2x3x2x!q>, tensor<2xi32>) -> tensor<1x82x3x2x!q>
  func.return %out : tensor<1x82x3x2x!q>
}

// -----

// CHECK-LABEL: @transposed_by_phases
// CHECK-COUNT-4: npu.conv2d({{.*}}-> tensor<1x2x2x5xi8>
// CHECK: npu.assemble({{.*}}-> tensor<1x4x4x5xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @transposed_by_phases(%x: tensor<1x2x2x2x!q>) -> tensor<1x4x4x5x!r> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 5]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<5x3x3x2xi8>> : tensor<5x3x3x2x!w>
  %c3 = tfl.constant <value = dense<7> : tensor<5xi32>> : tensor<5xi32>
  %out = tfl.transpose_conv(%c0, %c1, %x, %c3) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<5x3x3x2x!w>, tensor<1x2x2x2x!q>, tensor<5xi32>) -> tensor<1x4x4x5x!r>
  func.return %out : tensor<1x4x4x5x!r>
}

// -----

// CHECK-LABEL: @shallow_transposed
// CHECK-COUNT-2: npu.conv2d({{.*}}-> tensor<1x2x2x2xi8>
// CHECK: npu.assemble({{.*}}-> tensor<1x4x2x2xi8>
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @shallow_transposed(%x: tensor<1x2x2x2x!q>) -> tensor<1x4x4x1x!r> {
  %c0 = tfl.constant <value = dense<[1, 4, 4, 1]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<1x2x2x2xi8>> : tensor<1x2x2x2x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 2, stride_h = 2>, partition = 0> : (tensor<4xi32>, tensor<1x2x2x2x!w>, tensor<1x2x2x2x!q>) -> tensor<1x4x4x1x!r>
  func.return %out : tensor<1x4x4x1x!r>
}
