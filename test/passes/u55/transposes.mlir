// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s

// Three planes are interleaved eight pixels at a time.
// CHECK-LABEL: @planes_to_pixels
// CHECK: npu.conv2d{{.*}}tensor<24x3x1x8xi8>
func.func @planes_to_pixels(%0: tensor<1x3x32x32xi8>) -> tensor<1x32x32x3xi8> {
  %1 = npu.view(%0) <shape = [1, 32, 32, 3], strides = [3072, 32, 1, 1024]> : (tensor<1x3x32x32xi8>) -> tensor<1x32x32x3xi8>
  func.return %1 : tensor<1x32x32x3xi8>
}

// -----

// Many planes go in groups of 16.
// CHECK-LABEL: @many_planes
// CHECK: npu.conv2d{{.*}}tensor<128x16x1x8xi8>
func.func @many_planes(%0: tensor<1x32x12x12xi16>) -> tensor<1x12x12x32xi16> {
  %1 = npu.view(%0) <shape = [1, 12, 12, 32], strides = [4608, 12, 1, 144]> : (tensor<1x32x12x12xi16>) -> tensor<1x12x12x32xi16>
  func.return %1 : tensor<1x12x12x32xi16>
}

// -----

// The other way, each run of 16 pixels is sorted by channel.
// CHECK-LABEL: @pixels_to_planes
// CHECK: npu.conv2d{{.*}}tensor<48x1x1x48xi8>
func.func @pixels_to_planes(%0: tensor<2x20x20x3xui8>) -> tensor<2x3x20x20xui8> {
  %1 = npu.view(%0) <shape = [2, 3, 20, 20], strides = [1200, 1, 60, 3]> : (tensor<2x20x20x3xui8>) -> tensor<2x3x20x20xui8>
  func.return %1 : tensor<2x3x20x20xui8>
}

// -----

// A small one stays a view.
// CHECK-LABEL: @small
// CHECK-NOT: npu.conv2d
// CHECK: func.return
func.func @small(%0: tensor<1x3x8x8xi8>) -> tensor<1x8x8x3xi8> {
  %1 = npu.view(%0) <shape = [1, 8, 8, 3], strides = [192, 8, 1, 64]> : (tensor<1x3x8x8xi8>) -> tensor<1x8x8x3xi8>
  func.return %1 : tensor<1x8x8x3xi8>
}

// -----

// A part of a tensor, with rows and columns to spare.
// CHECK-LABEL: @tiles
// CHECK: npu.view(%0) <shape = [2, 2, 37, 8], strides = [19, 8, 60, 1], offset = 3>
// CHECK: npu.view(%0) <shape = [2, 1, 37, 8], {{.*}}offset = 13>
// CHECK: npu.pad
// CHECK: npu.conv2d{{.*}} -> tensor<1x15x2x64xi8>
// CHECK: npu.assemble{{.*}} -> tensor<2x18x40xi8>
func.func @tiles(%x: tensor<37x60xi8>, %y: tensor<37x60xi8>) -> tensor<2x18x37xi8> {
  %0 = npu.elementwise(%x, %y) <function = max> : (tensor<37x60xi8>, tensor<37x60xi8>) -> tensor<37x60xi8>
  %1 = npu.view(%0) <shape = [2, 18, 37], strides = [19, 1, 60], offset = 3> : (tensor<37x60xi8>) -> tensor<2x18x37xi8>
  func.return %1 : tensor<2x18x37xi8>
}

// -----

// CHECK-LABEL: @reversed_axes
// CHECK: npu.conv2d{{.*}} -> tensor<1x9x2x64xi16>
// CHECK-NOT: npu.assemble
func.func @reversed_axes(%0: tensor<16x3x24xi16>) -> tensor<24x3x16xi16> {
  %1 = npu.view(%0) <shape = [24, 3, 16], strides = [1, 24, 72]> : (tensor<16x3x24xi16>) -> tensor<24x3x16xi16>
  func.return %1 : tensor<24x3x16xi16>
}

// -----

// The padding of the tiles would raise the peak of memory by a tenth.
// CHECK-LABEL: @no_room
// CHECK-NOT: npu.conv2d
// CHECK: func.return
func.func @no_room(%0: tensor<37x61xi8>) -> tensor<61x37xi8> {
  %1 = npu.view(%0) <shape = [61, 37], strides = [1, 61]> : (tensor<37x61xi8>) -> tensor<61x37xi8>
  func.return %1 : tensor<61x37xi8>
}
