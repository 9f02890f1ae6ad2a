// RUN: npu-opt %s --split-input-file --optimise Size --npu-band | filecheck %s

// Each band has its own weights, and only the first is padded above.
// CHECK-LABEL: @product
// CHECK: npu.depthwise{{.*}}pad_before = [1, 1], pad_after = [0, 1]
// CHECK: npu.conv2d{{.*}} -> tensor<1x1x1x4xi32>
// CHECK: npu.depthwise{{.*}}pad_before = [0, 1]
// CHECK: npu.elementwise{{.*}}function = add
// CHECK-NOT: tensor<1x32x12x32xi8>
// CHECK: npu.requantize{{.*}} -> tensor<1x1x1x4xi8>
func.func @product(%0: tensor<1x32x12x2xi8>) -> tensor<1x1x1x4xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<32x1x1x2xi8>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x2xi8>) -> tensor<1x32x12x32xi8>
  %2 = npu.depthwise(%1) <weights = dense<3> : tensor<32x3x3x1xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x32xi8>) -> tensor<1x32x12x32xi8>
  %3 = npu.view(%2) <shape = [1, 1, 1, 12288], strides = [12288, 12288, 12288, 1]> : (tensor<1x32x12x32xi8>) -> tensor<1x1x1x12288xi8>
  %4 = npu.conv2d(%3) <weights = dense<3> : tensor<4x1x1x12288xi8>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x1x1x12288xi8>) -> tensor<1x1x1x4xi8>
  func.return %4 : tensor<1x1x1x4xi8>
}

// -----

// The layers that the product reads too run again, after the last band.
// CHECK-LABEL: @excite
// CHECK: npu.pool{{.*}}kind = max
// CHECK: npu.elementwise{{.*}}function = max
// CHECK: npu.requantize
// CHECK-NEXT: npu.conv2d{{.*}} -> tensor<1x32x12x32xi8>
// CHECK-NEXT: npu.depthwise
// CHECK-NEXT: npu.elementwise{{.*}}function = mul
func.func @excite(%0: tensor<1x32x12x2xi8>) -> tensor<1x32x12x2xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<32x1x1x2xi8>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x2xi8>) -> tensor<1x32x12x32xi8>
  %2 = npu.depthwise(%1) <weights = dense<3> : tensor<32x3x3x1xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x32xi8>) -> tensor<1x32x12x32xi8>
  %3 = npu.pool(%2) <kind = max, window = <size = [32, 12]>> : (tensor<1x32x12x32xi8>) -> tensor<1x1x1x32xi8>
  %4 = npu.elementwise(%2, %3) <function = mul, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x32xi8>, tensor<1x1x1x32xi8>) -> tensor<1x32x12x32xi8>
  %5 = npu.conv2d(%4) <weights = dense<3> : tensor<2x1x1x32xi8>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x32xi8>) -> tensor<1x32x12x2xi8>
  func.return %5 : tensor<1x32x12x2xi8>
}

// -----

// CHECK-LABEL: @below_the_input
// CHECK: npu.depthwise
// CHECK-NEXT: npu.pool
// CHECK-NEXT: func.return
func.func @below_the_input(%0: tensor<1x32x12x32xi8>) -> tensor<1x1x1x32xi8> {
  %1 = npu.depthwise(%0) <weights = dense<3> : tensor<32x3x3x1xi8>, window = <size = [3, 3], stride = [2, 2]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x12x32xi8>) -> tensor<1x15x5x32xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [15, 5]>> : (tensor<1x15x5x32xi8>) -> tensor<1x1x1x32xi8>
  func.return %2 : tensor<1x1x1x32xi8>
}
