// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s
// RUN: npu-opt %s --split-input-file -p 'npu-fill-lanes{depthwise_rectifiers=false}' | filecheck %s --check-prefix=OFF
// RUN: npu-opt %s --split-input-file --npu-fill-lanes --optimise Size | filecheck %s --check-prefix=OFF

// OFF-NOT: npu.depthwise

// The input itself is a tap.
// CHECK-LABEL: @gentle
// CHECK-NEXT: npu.requantize(%x) <zero_point = -3, {{.*}}clamp = [-80, 127]
// CHECK-NOT: npu.requantize
// CHECK: npu.assemble{{.*}} -> tensor<1x8x8x8xi8>
// CHECK-NEXT: npu.depthwise{{.*}}window = <size = [2, 1], stride = [2, 1]>
// CHECK-NEXT: func.return
func.func @gentle(%x: tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8> {
  %above = npu.requantize(%x) <zero_point = -3, output = <scale = <multiplier = 1677963886, shift = 30>, rounding = double, zero_point = -80, clamp = [-80, 127]>> : (tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  %negative = npu.requantize(%x) <output = <clamp = [-128, -3]>> : (tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  %slopes = npu.constant <value = dense<[[[[0, 1, -1, 20, -30, 7, 33, 12]]]]> : tensor<1x1x1x8xi8>> : tensor<1x1x1x8xi8>
  %below = npu.elementwise(%negative, %slopes) <function = mul, zero_points = [-3, 0], output = <scale = <multiplier = 1334862822, shift = 36>, rounding = double, zero_point = -80>> : (tensor<1x4x8x8xi8>, tensor<1x1x1x8xi8>) -> tensor<1x4x8x8xi8>
  %y = npu.elementwise(%above, %below) <function = add, zero_points = [-80, -80], output = <zero_point = -80>> : (tensor<1x4x8x8xi8>, tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  func.return %y : tensor<1x4x8x8xi8>
}

// -----

// Slopes beyond the upper one need the part below the knee alone.
// CHECK-LABEL: @steep
// CHECK-NEXT: npu.requantize(%x) <zero_point = -3, {{.*}}clamp = [-80, 127]
// CHECK-NEXT: npu.requantize(%x) <output = <clamp = [-128, -3]>>
// CHECK: npu.assemble{{.*}} -> tensor<1x8x8x8xi8>
// CHECK-NEXT: npu.depthwise{{.*}}window = <size = [2, 1], stride = [2, 1]>
// CHECK-NEXT: func.return
func.func @steep(%x: tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8> {
  %above = npu.requantize(%x) <zero_point = -3, output = <scale = <multiplier = 1677963886, shift = 30>, rounding = double, zero_point = -80, clamp = [-80, 127]>> : (tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  %negative = npu.requantize(%x) <output = <clamp = [-128, -3]>> : (tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  %slopes = npu.constant <value = dense<[[[[127, 1, -127, 20, -30, 7, 33, 12]]]]> : tensor<1x1x1x8xi8>> : tensor<1x1x1x8xi8>
  %below = npu.elementwise(%negative, %slopes) <function = mul, zero_points = [-3, 0], output = <scale = <multiplier = 1334862822, shift = 36>, rounding = double, zero_point = -80>> : (tensor<1x4x8x8xi8>, tensor<1x1x1x8xi8>) -> tensor<1x4x8x8xi8>
  %y = npu.elementwise(%above, %below) <function = add, zero_points = [-80, -80], output = <zero_point = -80>> : (tensor<1x4x8x8xi8>, tensor<1x4x8x8xi8>) -> tensor<1x4x8x8xi8>
  func.return %y : tensor<1x4x8x8xi8>
}
