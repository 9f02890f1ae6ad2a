// RUN: npu-opt %s --split-input-file --canonicalize | filecheck %s

// CHECK-LABEL: @npu
// CHECK-NEXT: %[[SUM:.*]] = npu.constant <value = dense<[6, 4, 2]>
// CHECK-NEXT: npu.elementwise(%x, %[[SUM]])
func.func @npu(%x: tensor<3xi8>) -> tensor<3xi8> {
  %0 = npu.constant <value = dense<[1, 2, 3]> : tensor<3xi8>> : tensor<3xi8>
  %1 = npu.view(%0) <shape = [3], strides = [-1], offset = 2> : (tensor<3xi8>) -> tensor<3xi8>
  %2 = npu.elementwise(%1, %1) <function = add> : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  %3 = npu.elementwise(%x, %2) <function = max> : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  func.return %3 : tensor<3xi8>
}

// -----

// CHECK-LABEL: @npu_too_much_flash
// CHECK: npu.view
func.func @npu_too_much_flash(%x: tensor<512xi8>) -> tensor<512xi8> {
  %0 = npu.constant <value = dense<7> : tensor<1xi8>> : tensor<1xi8>
  %1 = npu.view(%0) <shape = [512], strides = [0]> : (tensor<1xi8>) -> tensor<512xi8>
  %2 = npu.elementwise(%x, %1) <function = max> : (tensor<512xi8>, tensor<512xi8>) -> tensor<512xi8>
  func.return %2 : tensor<512xi8>
}

// -----

// The copy may be one that `npu-materialize` made, as an output needs a kernel to write it.
// CHECK-LABEL: @npu_output
// CHECK: npu.requantize
func.func @npu_output() -> tensor<3xi8> {
  %0 = npu.constant <value = dense<[1, 2, 3]> : tensor<3xi8>> : tensor<3xi8>
  %1 = npu.requantize(%0) <> : (tensor<3xi8>) -> tensor<3xi8>
  func.return %1 : tensor<3xi8>
}

// -----

// CHECK-LABEL: @tosa
// CHECK-NEXT: tosa.const{{.*}}dense<[2, 4, 6]>
// CHECK-NEXT: tosa.maximum
!t = tensor<3xi32>
func.func @tosa(%x: !t) -> !t {
  %0 = "tosa.const"() <{values = dense<[1, -2, 3]> : !t}> : () -> !t
  %1 = "tosa.abs"(%0) : (!t) -> !t
  %2 = "tosa.add"(%1, %1) : (!t, !t) -> !t
  %3 = "tosa.maximum"(%x, %2) : (!t, !t) -> !t
  func.return %3 : !t
}

// -----

// A constant needs a static type.
// CHECK-LABEL: @tosa_open_shape
// CHECK: tosa.abs
func.func @tosa_open_shape() -> tensor<?xi32> {
  %0 = "tosa.const"() <{values = dense<[1, -2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = "tosa.abs"(%0) : (tensor<3xi32>) -> tensor<?xi32>
  func.return %1 : tensor<?xi32>
}
