// RUN: npu-opt %S/../../../../examples/convolution.mlir --print-summary -o %t.mlir | filecheck %s

// 28 results of 4 taps each.
// CHECK: CONV_2D 1 224
// CHECK-NEXT: Total 1 224
// CHECK: Arrays: 4
// CHECK-NEXT: Parameters: 10
// CHECK-NEXT: Constant data: 16 bytes
// CHECK-NEXT: Arithmetic operations: 224 (112 multiply-accumulates)
// CHECK-NEXT: Largest tensors:
// CHECK-NEXT: 64 bytes activation 1x8x8x1 int8 'image'
