// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s
// RUN: npu-opt %s --split-input-file -p 'npu-fill-lanes{plain_factors=false}' | filecheck %s --check-prefix=OFF

// OFF: function = add{{.*}}operand_scales = <mode = 1
// OFF: function = sub{{.*}}operand_scales = <mode = 2

// Two plain factors give the same result for every pair of values.
// CHECK-LABEL: @add
// CHECK: operand_scales = <first = <multiplier = {{[0-9]+}}>, second = {{[0-9]+}}>
func.func @add(%0: tensor<1x8x8x64xi8>, %1: tensor<1x8x8x64xi8>) -> tensor<1x8x8x64xi8> {
  %2 = npu.elementwise(%0, %1) <function = add, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7>> : (tensor<1x8x8x64xi8>, tensor<1x8x8x64xi8>) -> tensor<1x8x8x64xi8>
  func.return %2 : tensor<1x8x8x64xi8>
}

// -----

// Two plain factors give the same result for every pair of values.
// CHECK-LABEL: @sub
// CHECK: operand_scales = <first = <multiplier = {{[0-9]+}}>, second = {{[0-9]+}}>
func.func @sub(%0: tensor<1x8x8x64xi8>, %1: tensor<1x8x8x64xi8>) -> tensor<1x8x8x64xi8> {
  %2 = npu.elementwise(%0, %1) <function = sub, zero_points = [3, -9], operand_scales = <mode = 2, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7>> : (tensor<1x8x8x64xi8>, tensor<1x8x8x64xi8>) -> tensor<1x8x8x64xi8>
  func.return %2 : tensor<1x8x8x64xi8>
}
