// RUN: npu-opt %s --input-arrays a --output-arrays b --input-shapes 3,8 | filecheck %s
// RUN: npu-opt %s --input-shapes 3,8 --verify-diagnostics | filecheck %s --check-prefix FAULT

// CHECK: @main(%{{.*}}: tensor<3x8xf32> loc("a")) -> tensor<3x8xf32>
// CHECK-NEXT: "COS"{{.*}} -> tensor<3x8xf32> loc("b")
// CHECK-NEXT: func.return

// FAULT: 'c' prevents the new input shapes: with operands of 3x8, there is no rule for the shapes of its results
func.func @main(%x: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %a = tfl.abs(%x) : (tensor<1x4xf32>) -> tensor<1x4xf32> loc("a")
  %b = tfl.generic(%a) <code = "COS"> : (tensor<1x4xf32>) -> tensor<1x4xf32> loc("b")
  %c = tfl.generic(%b) <code = "CUSTOM", custom_code = "Mine"> : (tensor<1x4xf32>) -> tensor<1x4xf32> loc("c")
  func.return %c : tensor<1x4xf32>
}
