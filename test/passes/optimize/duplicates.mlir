// RUN: npu-opt %s --split-input-file --npu-optimize | filecheck %s

// Equal views are seen to be equal.
// CHECK-LABEL: @twice
// CHECK: %[[DIFFERENCE:.*]] = npu.elementwise({{.*}}) <function = sub>
// CHECK-NEXT: npu.elementwise(%[[DIFFERENCE]], %[[DIFFERENCE]]) <function = mul
func.func @twice(%x: tensor<2x8xi8>, %y: tensor<4xi8>) -> tensor<2x8xi8> {
  %0 = npu.view(%y) <shape = [2, 1], strides = [2, 1]> : (tensor<4xi8>) -> tensor<2x1xi8>
  %1 = npu.elementwise(%x, %0) <function = sub> : (tensor<2x8xi8>, tensor<2x1xi8>) -> tensor<2x8xi8>
  %2 = npu.view(%y) <shape = [2, 1], strides = [2, 1]> : (tensor<4xi8>) -> tensor<2x1xi8>
  %3 = npu.elementwise(%x, %2) <function = sub> : (tensor<2x8xi8>, tensor<2x1xi8>) -> tensor<2x8xi8>
  %4 = npu.elementwise(%1, %3) <function = mul, output = <scale = <shift = 7>>> : (tensor<2x8xi8>, tensor<2x8xi8>) -> tensor<2x8xi8>
  func.return %4 : tensor<2x8xi8>
}

// -----

// Each output keeps its kernel.
// CHECK-LABEL: @outputs
// CHECK-COUNT-2: npu.elementwise
func.func @outputs(%x: tensor<8xi8>, %y: tensor<8xi8>) -> (tensor<8xi8>, tensor<8xi8>) {
  %0 = npu.elementwise(%x, %y) <function = sub> : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  %1 = npu.elementwise(%x, %y) <function = sub> : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  func.return %0, %1 : tensor<8xi8>, tensor<8xi8>
}
