// RUN: npu-opt %s --split-input-file --npu-optimize --optimise Size | filecheck %s
// RUN: npu-opt %s --split-input-file --npu-optimize --arena-cache-size 96 | filecheck %s
// RUN: npu-opt %s --split-input-file --npu-optimize | filecheck %s --check-prefix=FAST

// FAST: npu.conv2d{{.*}} -> tensor<1x1x1x32xi8>

// The slices move through the sum to the convolution.
// CHECK-LABEL: @gates
// CHECK-NOT: npu.conv2d{{.*}} -> tensor<1x1x1x32xi8>
// CHECK-COUNT-2: npu.conv2d{{.*}} -> tensor<1x1x1x16xi8>
func.func @gates(%x: tensor<1x1x1x2xi8>, %y: tensor<1x1x1x32xi8>) -> tensor<16xi8> {
  %0 = npu.conv2d(%x) <weights = dense<"0x0102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F20FFFEFDFCFBFAF9F8F7F6F5F4F3F2F1F0EFEEEDECEBEAE9E8E7E6E5E4E3E2E1E0"> : tensor<32x1x1x2xi8>, output = <scale = <shift = 6>>> : (tensor<1x1x1x2xi8>) -> tensor<1x1x1x32xi8>
  %1 = npu.elementwise(%0, %y) <function = add> : (tensor<1x1x1x32xi8>, tensor<1x1x1x32xi8>) -> tensor<1x1x1x32xi8>
  %2 = npu.view(%1) <shape = [16], strides = [1]> : (tensor<1x1x1x32xi8>) -> tensor<16xi8>
  %3 = npu.view(%1) <shape = [16], strides = [1], offset = 16> : (tensor<1x1x1x32xi8>) -> tensor<16xi8>
  %4 = npu.elementwise(%2, %3) <function = mul, output = <scale = <shift = 7>>> : (tensor<16xi8>, tensor<16xi8>) -> tensor<16xi8>
  func.return %4 : tensor<16xi8>
}

// -----

// CHECK-LABEL: @overlapping
// CHECK: function = add{{.*}} -> tensor<24xi8>
func.func @overlapping(%x: tensor<24xi8>, %y: tensor<24xi8>) -> tensor<16xi8> {
  %1 = npu.elementwise(%x, %y) <function = add> : (tensor<24xi8>, tensor<24xi8>) -> tensor<24xi8>
  %2 = npu.view(%1) <shape = [16], strides = [1]> : (tensor<24xi8>) -> tensor<16xi8>
  %3 = npu.view(%1) <shape = [16], strides = [1], offset = 8> : (tensor<24xi8>) -> tensor<16xi8>
  %4 = npu.elementwise(%2, %3) <function = mul, output = <scale = <shift = 7>>> : (tensor<16xi8>, tensor<16xi8>) -> tensor<16xi8>
  func.return %4 : tensor<16xi8>
}
