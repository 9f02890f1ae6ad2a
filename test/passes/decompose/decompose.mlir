// RUN: npu-opt %s --split-input-file --verify-diagnostics --npu-decompose | filecheck %s

// CHECK-LABEL: @product
// CHECK-NOT: npu.matmul
// CHECK: npu.elementwise({{.*}}function = mul, zero_points = [0, -4]
// CHECK: npu.pool({{.*}}kind = sum
func.func @product(%a: tensor<2x3x5xi8>, %b: tensor<2x5x8xi8>) -> tensor<2x3x8xi8> {
  %0 = npu.matmul(%a, %b) <zero_points = [3, -4], output = <scale = <multiplier = 1073741824, shift = 38>>> : (tensor<2x3x5xi8>, tensor<2x5x8xi8>) -> tensor<2x3x8xi8>
  func.return %0 : tensor<2x3x8xi8>
}

// -----

// CHECK-LABEL: @smallest
// CHECK-NOT: npu.argmax
// CHECK: npu.bitcast({{.*}} -> tensor<4xi64>
func.func @smallest(%x: tensor<4x6xi8>) -> tensor<4xi64> {
  %0 = npu.argmax(%x) <axis = 1, smallest = true> : (tensor<4x6xi8>) -> tensor<4xi64>
  func.return %0 : tensor<4xi64>
}

// -----

// CHECK-LABEL: @nearest
// CHECK: npu.pool({{.*}}upscale = nearest
// CHECK-NEXT: npu.requantize({{.*}}clamp = [0, 50]
func.func @nearest(%x: tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi8> {
  %0 = npu.resize(%x) <mode = nearest, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>, output = <clamp = [0, 50]>> : (tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi8>
  func.return %0 : tensor<1x6x6x2xi8>
}

// -----

// CHECK-LABEL: @sum
// CHECK-COUNT-4: npu.depthwise
// CHECK-NEXT: npu.assemble
func.func @sum(%x: tensor<1x3x3x2xui8>) -> tensor<1x5x5x2xi32> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<1x3x3x2xui8>) -> tensor<1x5x5x2xi32>
  func.return %0 : tensor<1x5x5x2xi32>
}

// -----

// CHECK-LABEL: @average
// CHECK-NOT: npu.resize
// CHECK: npu.assemble({{.*}}-> tensor<1x7x7x2xi8>
func.func @average(%x: tensor<1x3x3x2xi8>) -> tensor<1x7x7x2xi8> {
  %0 = npu.resize(%x) <mode = average, rows = <unit = 3, step = 1>, columns = <unit = 3, step = 1>> : (tensor<1x3x3x2xi8>) -> tensor<1x7x7x2xi8>
  func.return %0 : tensor<1x7x7x2xi8>
}

// -----

// CHECK-LABEL: @gather
// CHECK-COUNT-2: npu.view(%x)
// CHECK-NEXT: npu.assemble({{.*}}-> tensor<4x3xi8>
func.func @gather(%x: tensor<5x3xi8>) -> tensor<4x3xi8> {
  %i = npu.constant <value = dense<[0, 2, 4, 1]> : tensor<4xi32>> : tensor<4xi32>
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<4xi32>) -> tensor<4x3xi8>
  func.return %0 : tensor<4x3xi8>
}

// -----

// CHECK-LABEL: @scatter
// CHECK-NOT: npu.scatter
// CHECK: npu.assemble(%x, %u)
// CHECK: npu.assemble({{.*}}-> tensor<2x5xi16>
func.func @scatter(%x: tensor<2x5xi16>, %u: tensor<2x2xi16>) -> tensor<2x5xi16> {
  %i = npu.constant <value = dense<[3, 0]> : tensor<2xi32>> : tensor<2xi32>
  %0 = npu.scatter(%x, %i, %u) <axis = 1> : (tensor<2x5xi16>, tensor<2xi32>, tensor<2x2xi16>) -> tensor<2x5xi16>
  func.return %0 : tensor<2x5xi16>
}
