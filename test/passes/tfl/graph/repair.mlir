// RUN: npu-opt %s --check-graph --verify-diagnostics | filecheck %s --check-prefix FAULT
// RUN: npu-opt %s --repair-graph --check-graph | filecheck %s
// RUN: npu-opt %s --repair-graph -p 'tfl-check-edge-types{type=int8}' --verify-diagnostics | filecheck %s --check-prefix TYPE

// FAULT: reads 'twin' before it is made
// FAULT-NEXT: no output depends on
// FAULT-NEXT: tensor 'stray' is orphaned
// FAULT-NEXT: 2 tensors are named 'twin'

// TYPE: tensor 'twin' is float32, not int8

// CHECK-LABEL: @main
// CHECK-NEXT: tfl.abs{{.*}} loc("twin_1")
// CHECK-NEXT: tfl.neg{{.*}} loc("twin")
// CHECK-NEXT: func.return
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %second = tfl.neg(%first) : (tensor<4xf32>) -> tensor<4xf32> loc("twin")
  %first = tfl.abs(%x) : (tensor<4xf32>) -> tensor<4xf32> loc("twin")
  %dead = tfl.relu(%x) : (tensor<4xf32>) -> tensor<4xf32> loc("dead")
  %stray = tfl.placeholder : tensor<4xf32> loc("stray")
  func.return %second : tensor<4xf32>
}
