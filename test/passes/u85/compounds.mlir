// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --npu-decompose --npu-fill-lanes --npu-legalize | filecheck %s

// Each product of a batch is a kernel, and one transposition serves all.
// CHECK-LABEL: @product
// CHECK: npu.assemble
// CHECK-COUNT-2: npu.dot({{.*}}) <zero_points = [1, -2], output = <scale
// CHECK-NOT: npu.elementwise
func.func @product(%0: tensor<2x3x8xi8>, %1: tensor<2x8x5xi8>) -> tensor<2x3x5xi8> {
  %2 = npu.matmul(%0, %1) <zero_points = [1, -2], output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<2x3x8xi8>, tensor<2x8x5xi8>) -> tensor<2x3x5xi8>
  func.return %2 : tensor<2x3x5xi8>
}

// -----

// A rescale of the sums joins the product.
// CHECK-LABEL: @rescaled_product
// CHECK: npu.dot({{.*}}) <output = <scale{{.*}} -> tensor<1x1x3x5xi8>
// CHECK-NOT: npu.{{elementwise|requantize}}
func.func @rescaled_product(%0: tensor<1x3x8xi8>, %1: tensor<1x8x5xi8>) -> tensor<1x3x5xi8> {
  %2 = npu.matmul(%0, %1) <> : (tensor<1x3x8xi8>, tensor<1x8x5xi8>) -> tensor<1x3x5xi32>
  %3 = npu.requantize(%2) <output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x3x5xi32>) -> tensor<1x3x5xi8>
  func.return %3 : tensor<1x3x5xi8>
}

// -----

// A product has one scale, so others take a kernel of their own.
// CHECK-LABEL: @scale_for_each_column
// CHECK: npu.dot{{.*}} -> tensor<1x1x3x2xi32>
// CHECK: npu.requantize{{.*}}channels
func.func @scale_for_each_column(%0: tensor<1x3x8xi8>, %1: tensor<1x8x2xi8>) -> tensor<1x3x2xi8> {
  %2 = npu.matmul(%0, %1) <output = <channels = dense<[[0, 1073741824, 38], [0, 805306368, 39]]> : tensor<2x3xi64>>> : (tensor<1x3x8xi8>, tensor<1x8x2xi8>) -> tensor<1x3x2xi8>
  func.return %2 : tensor<1x3x2xi8>
}

// -----

// A kernel resizes one image.
// CHECK-LABEL: @images
// CHECK-COUNT-2: npu.resize{{.*}} -> tensor<1x6x6x4xi8>
func.func @images(%0: tensor<2x3x3x4xi8>) -> tensor<2x6x6x4xi8> {
  %1 = npu.resize(%0) <mode = nearest, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>> : (tensor<2x3x3x4xi8>) -> tensor<2x6x6x4xi8>
  func.return %1 : tensor<2x6x6x4xi8>
}

// -----

// The searched axis becomes the width.
// CHECK-LABEL: @search_channels
// CHECK: npu.row_argmax{{.*}} : (tensor<1x2x5x8xi8>) -> tensor<1x2x1x8xi32>
func.func @search_channels(%0: tensor<2x8x5xi8>) -> tensor<2x8xi32> {
  %1 = npu.argmax(%0) <axis = 2> : (tensor<2x8x5xi8>) -> tensor<2x8xi32>
  func.return %1 : tensor<2x8xi32>
}

// -----

// The smallest is the largest of the reflected values.
// CHECK-LABEL: @search_smallest
// CHECK: npu.{{elementwise|requantize}}
// CHECK: npu.row_argmax
func.func @search_smallest(%0: tensor<5x4xi16>) -> tensor<4xi32> {
  %1 = npu.argmax(%0) <axis = 0, smallest = true> : (tensor<5x4xi16>) -> tensor<4xi32>
  func.return %1 : tensor<4xi32>
}

// -----

// A shift of the sums joins the resize.
// CHECK-LABEL: @rescaled_resize
// CHECK: npu.resize{{.*}}output = <scale{{.*}} -> tensor<1x6x6x4xi8>
// CHECK-NOT: npu.{{elementwise|requantize}}
func.func @rescaled_resize(%0: tensor<1x3x3x4xi8>) -> tensor<1x6x6x4xi8> {
  %1 = npu.resize(%0) <mode = sum, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>> : (tensor<1x3x3x4xi8>) -> tensor<1x6x6x4xi32>
  %2 = npu.requantize(%1) <output = <scale = <multiplier = 1073741824, shift = 34>>> : (tensor<1x6x6x4xi32>) -> tensor<1x6x6x4xi8>
  func.return %2 : tensor<1x6x6x4xi8>
}
