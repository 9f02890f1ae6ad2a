// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: func.func @sum_shift_range_holds
!q = !quant.uniform<i16:f32, 1.0>
!r = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @sum_shift_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.add(%x, %y) <options = AddOptions<pot_scale_int16 = true>, partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.add: SumShiftRange:
!q = !quant.uniform<i16:f32, 1.0>
!r = !quant.uniform<i16:f32, 1.52587890625e-05>
func.func @sum_shift_range_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.add(%x, %y) <options = AddOptions<pot_scale_int16 = true>, partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @sum_scale_range_holds
!q = !quant.uniform<i16:f32, 16383.0>
!r = !quant.uniform<i16:f32, 1.0>
func.func @sum_scale_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.sub(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.sub: SumScaleRange:
!q = !quant.uniform<i16:f32, 16384.0>
!r = !quant.uniform<i16:f32, 1.0>
func.func @sum_scale_range_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.sub(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @symmetric_int16_holds
!q = !quant.uniform<i16:f32, 1.0>
func.func @symmetric_int16_holds(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.sub(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.sub: SymmetricInt16:
!q = !quant.uniform<i16:f32, 1.0>
!r = !quant.uniform<i16:f32, 1.0:1>
func.func @symmetric_int16_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.sub(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @quantisation_holds
func.func @quantisation_holds(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  func.return %out : tensor<4xi32>
}

// -----

// CHECK: tfl.mul: Quantisation:
func.func @quantisation_broken(%x: tensor<4xi16>, %y: tensor<4xi16>) -> tensor<4xi16> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi16>
  func.return %out : tensor<4xi16>
}

// -----

// CHECK: func.func @product_scale_range_holds
!q = !quant.uniform<i8:f32, 32767.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @product_scale_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.mul: ProductScaleRange:
!q = !quant.uniform<i8:f32, 1073741824.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @product_scale_range_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @product_scale_range_holds
!q = !quant.uniform<i16:f32, 0.99>
!r = !quant.uniform<i16:f32, 1.0>
func.func @product_scale_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.mul: ProductScaleRange:
!q = !quant.uniform<i16:f32, 1073741824.0>
func.func @product_scale_range_broken(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.mul(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @square_scale_range_holds
!q = !quant.uniform<i8:f32, 63.9>
!r = !quant.uniform<i8:f32, 1.0>
func.func @square_scale_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.squared_difference(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.squared_difference: SquareScaleRange:
!q = !quant.uniform<i8:f32, 64.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @square_scale_range_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!r> {
  %out = tfl.squared_difference(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @slope_type_holds
!q = !quant.uniform<i16:f32, 1.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @slope_type_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.prelu(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.prelu: SlopeType:
!q = !quant.uniform<i16:f32, 1.0>
func.func @slope_type_broken(%x: tensor<4x!q>, %y: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.prelu(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @slope_scale_range_holds
!q = !quant.uniform<i8:f32, 1.0>
!r = !quant.uniform<i8:f32, 255.0>
func.func @slope_scale_range_holds(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.prelu(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.prelu: SlopeScaleRange:
!q = !quant.uniform<i8:f32, 1.0>
!r = !quant.uniform<i8:f32, 256.0>
func.func @slope_scale_range_broken(%x: tensor<4x!q>, %y: tensor<4x!r>) -> tensor<4x!q> {
  %out = tfl.prelu(%x, %y) <partition = 0> : (tensor<4x!q>, tensor<4x!r>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @requantise_pair_holds
!q = !quant.uniform<i16:f32, 1.0>
!r = !quant.uniform<i32:f32, 1.0>
func.func @requantise_pair_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.quantize: RequantisePair:
!q = !quant.uniform<u8:f32, 1.0>
!r = !quant.uniform<i32:f32, 1.0>
func.func @requantise_pair_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @symmetric_int32_holds
!q = !quant.uniform<i32:f32, 0.5>
!r = !quant.uniform<i8:f32, 1.0>
func.func @symmetric_int32_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.quantize: SymmetricInt32:
!q = !quant.uniform<i32:f32, 0.5:1>
!r = !quant.uniform<i8:f32, 1.0>
func.func @symmetric_int32_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @requantise_range_holds
!q = !quant.uniform<i32:f32, 0.99>
!r = !quant.uniform<i16:f32, 1.0>
func.func @requantise_range_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.quantize: RequantiseRange:
!q = !quant.uniform<i32:f32, 1.0>
!r = !quant.uniform<i16:f32, 1.0>
func.func @requantise_range_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.quantize(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @alpha_range_holds
!q = !quant.uniform<i8:f32, 1.0>
func.func @alpha_range_holds(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.leaky_relu(%x) <options = LeakyReluOptions<alpha = -32767.0>, partition = 0> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.leaky_relu: AlphaRange:
!q = !quant.uniform<i8:f32, 1.0>
func.func @alpha_range_broken(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.leaky_relu(%x) <options = LeakyReluOptions<alpha = -32768.0>, partition = 0> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @hard_swish_scales_holds
!q = !quant.uniform<i8:f32, 127.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @hard_swish_scales_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.hard_swish(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.hard_swish: HardSwishScales:
!q = !quant.uniform<i8:f32, 128.0>
!r = !quant.uniform<i8:f32, 1.0>
func.func @hard_swish_scales_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.hard_swish(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @hard_swish_scales_holds
!q = !quant.uniform<i8:f32, 1.0>
!r = !quant.uniform<i8:f32, 256.0>
func.func @hard_swish_scales_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.hard_swish(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.hard_swish: HardSwishScales:
!q = !quant.uniform<i8:f32, 1.0>
!r = !quant.uniform<i8:f32, 257.0>
func.func @hard_swish_scales_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.hard_swish(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @table_range_holds
!q = !quant.uniform<i8:f32, 0.163>
!r = !quant.uniform<i8:f32, 1.0>
func.func @table_range_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.exp(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.exp: TableRange:
!q = !quant.uniform<i8:f32, 0.164>
!r = !quant.uniform<i8:f32, 1.0>
func.func @table_range_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.exp(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @table_range_holds
!q = !quant.uniform<i16:f32, 0.01>
!r = !quant.uniform<i16:f32, 0.0001>
func.func @table_range_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.log(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.log: TableRange:
!q = !quant.uniform<i16:f32, 0.02>
!r = !quant.uniform<i16:f32, 0.0001>
func.func @table_range_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.log(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @curve_scales_holds
!q = !quant.uniform<i16:f32, 5.33>
!r = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @curve_scales_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.tanh(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.tanh: CurveScales:
!q = !quant.uniform<i16:f32, 5.34>
!r = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @curve_scales_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.tanh(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @curve_scales_holds
!q = !quant.uniform<i16:f32, 0.001>
!r = !quant.uniform<i16:f32, 3.0517578125e-05>
func.func @curve_scales_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.logistic(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.logistic: CurveScales:
!q = !quant.uniform<i16:f32, 0.001>
!r = !quant.uniform<i16:f32, 6.103515625e-05>
func.func @curve_scales_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.logistic(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @logistic_scale_holds
!q = !quant.uniform<i8:f32, 0.1>
!r = !quant.uniform<i8:f32, 0.00390625>
func.func @logistic_scale_holds(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.logistic(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: tfl.logistic: LogisticScale:
!q = !quant.uniform<i8:f32, 0.1>
!r = !quant.uniform<i8:f32, 0.004>
func.func @logistic_scale_broken(%x: tensor<4x!q>) -> tensor<4x!r> {
  %out = tfl.logistic(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!r>
  func.return %out : tensor<4x!r>
}

// -----

// CHECK: func.func @tensor_type_holds
!q = !quant.uniform<i8:f32, 0.1>
func.func @tensor_type_holds(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.sqrt(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: tfl.sqrt: TensorType: the input is ui8, not i8 or i16.
!q = !quant.uniform<u8:f32, 0.1>
func.func @tensor_type_broken(%x: tensor<4x!q>) -> tensor<4x!q> {
  %out = tfl.sqrt(%x) <partition = 0> : (tensor<4x!q>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// CHECK: func.func @table_operand
func.func @table_operand(%x: tensor<4xi8>) {
  %table = tfl.constant <value = dense<1> : tensor<256xi8>> : tensor<256xi8>
  %out = tfl.look_up(%x, %table) : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  func.return
}

// -----

// CHECK: tfl.look_up: TableOperand:
func.func @table_operand(%x: tensor<4xi8>) {
  %table = tfl.constant <value = dense<1> : tensor<255xi8>> : tensor<255xi8>
  %out = tfl.look_up(%x, %table) : (tensor<4xi8>, tensor<255xi8>) -> tensor<4xi8>
  func.return
}
