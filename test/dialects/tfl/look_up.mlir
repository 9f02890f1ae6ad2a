// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: func.func @entry_type_holds
func.func @entry_type_holds(%x: tensor<4xi8>) {
  %table = tfl.constant <value = dense<1.0> : tensor<256xf32>> : tensor<256xf32>
  %out = tfl.look_up(%x, %table) <partition = 0> : (tensor<4xi8>, tensor<256xf32>) -> tensor<4xf32>
  func.return
}

// -----

// CHECK: tfl.look_up: EntryType: the result is i32, which no table for i8 can hold.
func.func @entry_type(%x: tensor<4xi8>) {
  %table = tfl.constant <value = dense<1> : tensor<256xi32>> : tensor<256xi32>
  %out = tfl.look_up(%x, %table) <partition = 0> : (tensor<4xi8>, tensor<256xi32>) -> tensor<4xi32>
  func.return
}

// -----

// CHECK: func.func @factor_operand_holds
func.func @factor_operand_holds(%x: tensor<4xi16>) {
  %factor = tfl.constant <value = dense<[1073741824, 17]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.rescale(%x, %factor) : (tensor<4xi16>, tensor<2xi32>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: tfl.rescale: FactorOperand: {{.*}}16
func.func @factor_operand(%x: tensor<4xi16>) {
  %factor = tfl.constant <value = dense<[1073741824, 16]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.rescale(%x, %factor) : (tensor<4xi16>, tensor<2xi32>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: tfl.look_up: EntryType: the result is f32, which no table for i16 can hold.
func.func @floats_of_16_bits(%x: tensor<4xi16>) {
  %table = tfl.constant <value = dense<1.0> : tensor<65536xf32>> : tensor<65536xf32>
  %out = tfl.look_up(%x, %table) <partition = 0> : (tensor<4xi16>, tensor<65536xf32>) -> tensor<4xf32>
  func.return
}

// -----

// CHECK: func.func @floats_to_bytes_holds
func.func @floats_to_bytes_holds(%x: tensor<4xf32>) {
  %out = tfl.quantize_bits(%x) : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.25:-3>>
  func.return
}

// -----

// CHECK: tfl.quantize_bits: FloatsToBytes: the result is {{.*}}i16
func.func @floats_to_bytes(%x: tensor<4xf32>) {
  %out = tfl.quantize_bits(%x) : (tensor<4xf32>) -> tensor<4x!quant.uniform<i16:f32, 0.25>>
  func.return
}
