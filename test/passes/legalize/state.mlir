// RUN: npu-opt %s --split-input-file --npu-legalize --npu-materialize | filecheck %s
// RUN: npu-opt %s --split-input-file --compile | filecheck %s --check-prefix=PLAN

// A load and a store are copies at their own place, so the old value can be used after the store.
// CHECK-LABEL: @accumulate
// CHECK: npu.requantize
// CHECK: function = add
// CHECK: npu.requantize
// CHECK: npu.store
// CHECK: function = max

// The variable has a place of its own in the arena, and is an operand of the program.
// PLAN: %state = npu.variable {ethosu.plan =
// PLAN: ethosu.program({{.*}}%state
func.func @accumulate(%x: tensor<2x8xi8>) -> tensor<2x8xi8> {
  %state = npu.variable : tensor<2x8x!quant.uniform<i8:f32, 0.5:-3>>
  %old = npu.load(%state) : (tensor<2x8x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2x8xi8>
  %new = npu.elementwise(%x, %old) <function = add> : (tensor<2x8xi8>, tensor<2x8xi8>) -> tensor<2x8xi8>
  npu.store(%state, %new) : (tensor<2x8x!quant.uniform<i8:f32, 0.5:-3>>, tensor<2x8xi8>) -> ()
  %result = npu.elementwise(%old, %new) <function = max> : (tensor<2x8xi8>, tensor<2x8xi8>) -> tensor<2x8xi8>
  func.return %result : tensor<2x8xi8>
}

// -----

// With no store before its last reader, a variable is read where it lies. Any dialect's variable will do.
// CHECK-LABEL: @delay
// CHECK-NOT: npu.requantize
// CHECK: function = max
// CHECK: npu.requantize
// CHECK: npu.store
func.func @delay(%x: tensor<2x8xi8>) -> tensor<2x8xi8> {
  %state = tfl.variable : tensor<2x8xi8>
  %old = npu.load(%state) : (tensor<2x8xi8>) -> tensor<2x8xi8>
  %result = npu.elementwise(%old, %x) <function = max> : (tensor<2x8xi8>, tensor<2x8xi8>) -> tensor<2x8xi8>
  npu.store(%state, %x) : (tensor<2x8xi8>, tensor<2x8xi8>) -> ()
  func.return %result : tensor<2x8xi8>
}
