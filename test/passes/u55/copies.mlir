// RUN: npu-opt %s --split-input-file --compile | filecheck %s

// The output stage gives a maximum twice as fast as a sum.
// CHECK-LABEL: @clamp
// CHECK: function = max_pool
func.func @clamp(%0: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8> {
  %1 = npu.requantize(%0) <zero_point = 3, output = <zero_point = -9, clamp = [-9, 100]>> : (tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xi8>
  func.return %1 : tensor<1x4x4x16xi8>
}

// -----

// A maximum cannot change the type.
// CHECK-LABEL: @cast
// CHECK: function = average_pool
func.func @cast(%0: tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xui8> {
  %1 = npu.requantize(%0) <output = <zero_point = 128>> : (tensor<1x4x4x16xi8>) -> tensor<1x4x4x16xui8>
  func.return %1 : tensor<1x4x4x16xui8>
}
