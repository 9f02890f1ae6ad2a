// RUN: npu-opt %s --split-input-file --verify-diagnostics --tfl-verify-support | filecheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
// Every operator is listed.
// CHECK: some operators cannot run on the NPU:
// CHECK-NEXT: operator 0 (ADD) at tensor 'sum': FusedActivation: the fused activation is TANH, not NONE, RELU, RELU_N1_TO_1 or RELU6.
// CHECK-NEXT: operator 1 (CUMSUM) at tensor 'wave': KnownOperator: CUMSUM has no lowering.
func.func @unsupported(%x: tensor<4x!q>) -> tensor<4x!q> {
  %0 = tfl.add(%x, %x) <options = AddOptions<fused_activation_function = TANH>, position = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q> loc("sum")
  %1 = tfl.generic(%0) <code = "CUMSUM", position = 1> : (tensor<4x!q>) -> tensor<4x!q> loc("wave")
  func.return %1 : tensor<4x!q>
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
// CHECK: operator 0 (ADD): SharedState: 2 operators use 'state'.
// CHECK: operator 3 (RESHAPE): StaticShape: 'found' is sized when the model runs. {{.*}} Remedy: Give
// CHECK-NOT: QUANTIZE
func.func @surroundings(%x: tensor<4x!q>) -> tensor<1x!q> {
  %state = tfl.variable() : tensor<4x!q> loc("state")
  %0 = tfl.add(%x, %state) <position = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  %1 = tfl.generic(%0, %state) <custom_code = "Find", position = 1> : (tensor<4x!q>, tensor<4x!q>) -> tensor<!q> loc("found")
  %2 = tfl.reshape(%1) <position = 3> : (tensor<!q>) -> tensor<1x!q>
  func.return %2 : tensor<1x!q>
}
func.func @other(%x: tensor<4x!q>) -> tensor<4x!q> {
  %0 = tfl.quantize(%x) <position = 0> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %0 : tensor<4x!q>
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
// CHECK-LABEL: @supported
// CHECK-NEXT: tfl.add(%x, %x) <position = 0> :
func.func @supported(%x: tensor<4x!q>) -> tensor<4x!q> {
  %0 = tfl.add(%x, %x) <position = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %0 : tensor<4x!q>
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!wide = !quant.uniform<i16:f32, 0.5>
// CHECK: operator 0 (DEQUANTIZE): FloatTable: the input is i16, not i8 or ui8.
// CHECK-NEXT: operator 1 (DEQUANTIZE): FloatTable: no table was made for this input of 4 elements.
func.func @floats(%x: tensor<4x!wide>, %y: tensor<4x!q>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tfl.generic(%x) <code = "DEQUANTIZE", position = 0> : (tensor<4x!wide>) -> tensor<4xf32>
  %1 = tfl.generic(%y) <code = "DEQUANTIZE", position = 1> : (tensor<4x!q>) -> tensor<4xf32>
  func.return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
