// RUN: npu-opt %s --split-input-file --npu-fill-lanes | filecheck %s
// RUN: npu-opt %s --split-input-file -p 'npu-fill-lanes{skip_padding=false}' | filecheck %s --check-prefix=OFF

// OFF-COUNT-2: npu.pad

// Adding zeros only rescales.
// CHECK-LABEL: @zeros
// CHECK-NOT: npu.pad
// CHECK: function = add{{.*}} -> tensor<1x2x4x8xi8>
// CHECK: npu.requantize({{.*}}) <zero_point = -9, output = <scale = {{.*}}clamp = [-7, 127]>>
// CHECK: npu.assemble
func.func @zeros(%x: tensor<1x2x4x8xi8>, %y: tensor<1x2x4x16xi8>) -> tensor<1x2x4x16xi8> {
  %0 = npu.pad(%x) <before = [0, 0, 0, 0], after = [0, 0, 0, 8], value = 3> : (tensor<1x2x4x8xi8>) -> tensor<1x2x4x16xi8>
  %1 = npu.elementwise(%0, %y) <function = add, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7, clamp = [-7, 127]>> : (tensor<1x2x4x16xi8>, tensor<1x2x4x16xi8>) -> tensor<1x2x4x16xi8>
  func.return %1 : tensor<1x2x4x16xi8>
}

// -----

// Any other value makes a table.
// CHECK-LABEL: @other_value
// CHECK-NOT: npu.pad
// CHECK: function = sub{{.*}} -> tensor<1x2x4x8xi8>
// CHECK-COUNT-2: npu.requantize{{.*}}table =
// CHECK: npu.assemble
func.func @other_value(%x: tensor<1x2x4x8xi8>, %y: tensor<1x2x4x16xi8>) -> tensor<1x2x4x16xi8> {
  %0 = npu.pad(%x) <before = [0, 0, 0, 3], after = [0, 0, 0, 5], value = -50> : (tensor<1x2x4x8xi8>) -> tensor<1x2x4x16xi8>
  %1 = npu.elementwise(%y, %0) <function = sub, zero_points = [3, -9], operand_scales = <mode = 1, first = <multiplier = 1500000001, shift = 12>>, output = <scale = <multiplier = 1234567890, shift = 50>, rounding = double, zero_point = -7, clamp = [-7, 127]>> : (tensor<1x2x4x16xi8>, tensor<1x2x4x16xi8>) -> tensor<1x2x4x16xi8>
  func.return %1 : tensor<1x2x4x16xi8>
}
