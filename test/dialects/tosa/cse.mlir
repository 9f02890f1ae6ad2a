// RUN: npu-opt %s --split-input-file --cse --print-custom-form | filecheck %s
// test_canonicalize.py also runs each graph, before and after.

// Equal constants become one, and then so do their users. What nothing uses goes.
// CHECK-LABEL: @repeats(
// CHECK-NEXT: %0 = tosa.const
// CHECK-NEXT: %1 = tosa.maximum %arg0, %0
// CHECK-NEXT: %2 = tosa.minimum %arg0, %0
// CHECK-NEXT: return %1, %1, %2
func.func @repeats(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %a = "tosa.const"() <{values = dense<3> : tensor<4xi32>}> : () -> tensor<4xi32>
  %b = "tosa.const"() <{values = dense<3> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa.maximum %x, %a : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.maximum %x, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %2 = tosa.minimum %x, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %unused = tosa.clz %x : (tensor<4xi32>) -> tensor<4xi32>
  func.return %0, %1, %2 : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// -----

// The second graph differs from the other two only in a type within it.
// CHECK-LABEL: @branches(
// CHECK: return %1, %2, %1
func.func @branches(%x: tensor<16xi32>) -> (tensor<16xi32>, tensor<16xi32>, tensor<16xi32>) {
  %condition = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %0 = tosa.cond_if %condition : tensor<i1> -> tensor<16xi32> {
    %narrow = tosa.cast %x : (tensor<16xi32>) -> tensor<16xi8>
    %wide = tosa.cast %narrow : (tensor<16xi8>) -> tensor<16xi32>
    tosa.yield %wide : tensor<16xi32>
  } else {
    tosa.yield %x : tensor<16xi32>
  }
  %1 = tosa.cond_if %condition : tensor<i1> -> tensor<16xi32> {
    %narrow = tosa.cast %x : (tensor<16xi32>) -> tensor<16xi16>
    %wide = tosa.cast %narrow : (tensor<16xi16>) -> tensor<16xi32>
    tosa.yield %wide : tensor<16xi32>
  } else {
    tosa.yield %x : tensor<16xi32>
  }
  %2 = tosa.cond_if %condition : tensor<i1> -> tensor<16xi32> {
    %narrow = tosa.cast %x : (tensor<16xi32>) -> tensor<16xi8>
    %wide = tosa.cast %narrow : (tensor<16xi8>) -> tensor<16xi32>
    tosa.yield %wide : tensor<16xi32>
  } else {
    tosa.yield %x : tensor<16xi32>
  }
  func.return %0, %1, %2 : tensor<16xi32>, tensor<16xi32>, tensor<16xi32>
}
