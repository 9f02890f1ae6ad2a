// RUN: npu-opt %s --split-input-file --optimise Size --npu-turn | filecheck %s

// CHECK-LABEL: @wide
// CHECK: npu.view
// CHECK-NEXT: npu.conv2d{{.*}} -> tensor<1x200x6x16xi8>
// CHECK-NEXT: npu.conv2d
// CHECK-NEXT: npu.conv2d
// CHECK-NEXT: npu.view{{.*}} -> tensor<1x6x200x1xi8>
func.func @wide(%0: tensor<1x6x200x1xi8>) -> tensor<1x6x200x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<16x3x3x1xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x6x200x1xi8>) -> tensor<1x6x200x16xi8>
  %2 = npu.conv2d(%1) <weights = dense<3> : tensor<16x3x3x16xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x6x200x16xi8>) -> tensor<1x6x200x16xi8>
  %3 = npu.conv2d(%2) <weights = dense<3> : tensor<1x3x3x16xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x6x200x16xi8>) -> tensor<1x6x200x1xi8>
  func.return %3 : tensor<1x6x200x1xi8>
}

// -----

// CHECK-LABEL: @square
// CHECK-NOT: npu.view
func.func @square(%0: tensor<1x32x32x1xi8>) -> tensor<1x32x32x1xi8> {
  %1 = npu.conv2d(%0) <weights = dense<3> : tensor<16x3x3x1xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32x1xi8>) -> tensor<1x32x32x16xi8>
  %2 = npu.conv2d(%1) <weights = dense<3> : tensor<16x3x3x16xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32x16xi8>) -> tensor<1x32x32x16xi8>
  %3 = npu.conv2d(%2) <weights = dense<3> : tensor<1x3x3x16xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <multiplier = 1073741824, shift = 36>>> : (tensor<1x32x32x16xi8>) -> tensor<1x32x32x1xi8>
  func.return %3 : tensor<1x32x32x1xi8>
}
