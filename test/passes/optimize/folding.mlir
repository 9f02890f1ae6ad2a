// RUN: npu-opt %s --split-input-file --npu-optimize | filecheck %s

// An op on constants is a constant.
// CHECK-LABEL: @constants
// CHECK: dense<[4, 5]>
// CHECK-NOT: function = add
func.func @constants(%0: tensor<2xi8>) -> tensor<2xi8> {
  %1 = npu.constant <value = dense<[1, 2]> : tensor<2xi8>> : tensor<2xi8>
  %2 = npu.constant <value = dense<3> : tensor<1xi8>> : tensor<1xi8>
  %3 = npu.elementwise(%1, %2) <function = add> : (tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  %4 = npu.elementwise(%0, %3) <function = max> : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  func.return %4 : tensor<2xi8>
}

// -----

// Transpositions cancel.
// CHECK-LABEL: @views
// CHECK-NEXT: npu.requantize(%0)
func.func @views(%0: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %1 = npu.view(%0) <shape = [3, 2], strides = [1, 3]> : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %2 = npu.view(%1) <shape = [2, 3], strides = [1, 2]> : (tensor<3x2xi8>) -> tensor<2x3xi8>
  %3 = npu.requantize(%2) <output = <scale = <shift = 1>>> : (tensor<2x3xi8>) -> tensor<2x3xi8>
  func.return %3 : tensor<2x3xi8>
}

// -----

// CHECK-LABEL: @uniform_operand
// CHECK: npu.constant <value = dense<7> : tensor<1x1xi16>>
// CHECK-NEXT: npu.elementwise
func.func @uniform_operand(%0: tensor<2x4xi16>) -> tensor<2x4xi16> {
  %1 = npu.constant <value = dense<7> : tensor<1x4xi16>> : tensor<1x4xi16>
  %2 = npu.elementwise(%1, %0) <function = sub> : (tensor<1x4xi16>, tensor<2x4xi16>) -> tensor<2x4xi16>
  func.return %2 : tensor<2x4xi16>
}
