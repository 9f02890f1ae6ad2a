// RUN: npu-opt %s --split-input-file --verify-diagnostics --rnn-state h:0:next:0 | filecheck %s

!in = tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>
!out = tensor<1x1x2x!quant.uniform<i8:f32, 0.5:-3>>
func.func @main(%h: !in loc("h:0"), %x: !out loc("x")) -> !out {
  %next = tfl.add(%x, %h) <> : (!out, !in) -> !out loc("next:0")
  func.return %next : !out
}
// CHECK: func.func @main(%x: {{.*}} loc("x")) ->
// CHECK-NEXT: "CALL_ONCE", options = CallOnceOptions<init_subgraph_index = 1>
// CHECK-NEXT: %[[HANDLE:.*]] = tfl.generic <code = "VAR_HANDLE"
// CHECK-NEXT: %h = tfl.generic(%[[HANDLE]]) <code = "READ_VARIABLE">
// CHECK-NEXT: %next = tfl.add(%x, %h)
// CHECK: %[[FLAT:.*]] = tfl.reshape(%next,
// CHECK-NEXT: tfl.generic(%[[HANDLE]], %[[FLAT]]) <code = "ASSIGN_VARIABLE">
// CHECK-NEXT: func.return %next
// CHECK: func.func @start_states()
// CHECK: dense<-3>
// CHECK-NEXT: "ASSIGN_VARIABLE"

// -----

func.func @main(%h: tensor<2xf32> loc("h:0"), %x: tensor<3xf32> loc("next:0")) -> tensor<2xf32> {
  func.return %h : tensor<2xf32>
}
// CHECK: IN is 2 of float32 and OUT is 3 of float32

// -----

func.func @main(%h: tensor<2xf32> loc("h:0"), %x: tensor<2xf32> loc("nxt:0")) -> tensor<2xf32> {
  func.return %h : tensor<2xf32>
}
// CHECK: there is no tensor 'next:0'; the nearest: 'nxt:0'

// -----

func.func @main(%h: tensor<2xf32> loc("hh:0"), %x: tensor<2xf32> loc("next:0")) -> tensor<2xf32> {
  func.return %h : tensor<2xf32>
}
// CHECK: there is no input 'h:0'; the nearest: 'hh:0'
