// RUN: npu-opt %s --split-input-file --verify-diagnostics --cse | filecheck %s

// Two variables are never the same.
// CHECK: %a = npu.variable : tensor<4x!quant.uniform<i8:f32, 0.5:-3>>
// CHECK: %b = npu.variable : tensor<4x!quant.uniform<i8:f32, 0.5:-3>>
// CHECK: npu.load(%a)
// CHECK: npu.store(%b, %0)
!q = tensor<4x!quant.uniform<i8:f32, 0.5:-3>>
func.func @valid() {
  %a = npu.variable : !q
  %b = npu.variable : !q
  %0 = npu.load(%a) : (!q) -> tensor<4xi8>
  npu.store(%b, %0) : (!q, tensor<4xi8>) -> ()
  func.return
}

// -----

// CHECK: VariableType: got tensor<4xf32>.
func.func @variable_type() {
  %a = npu.variable : tensor<4xf32>
  func.return
}

// -----

// CHECK: VariableAccess: the first operand is not a variable tensor.
func.func @no_variable(%x: tensor<4xi8>) {
  %0 = npu.load(%x) : (tensor<4xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: VariableAccess: expected a value of tensor<4xi8>, got tensor<4xi16>.
func.func @other_storage(%x: tensor<4xi16>) {
  %a = npu.variable : tensor<4xi8>
  npu.store(%a, %x) : (tensor<4xi8>, tensor<4xi16>) -> ()
  func.return
}

// -----

// CHECK: npu.variable <initial = dense<[4, -5]> : tensor<2xi8>> : tensor<2xi8>
func.func @initial_value() -> tensor<2xi8> {
  %a = npu.variable <initial = dense<[4, -5]> : tensor<2xi8>> : tensor<2xi8>
  %0 = npu.load(%a) : (tensor<2xi8>) -> tensor<2xi8>
  func.return %0 : tensor<2xi8>
}

// -----

// CHECK: VariableInitialValue: expected a value of
func.func @other_initial_value() {
  %a = npu.variable <initial = dense<[4, -5]> : tensor<2xi8>> : tensor<3xi8>
  func.return
}
