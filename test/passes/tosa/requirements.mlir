// RUN: npu-opt %s --split-input-file --verify-diagnostics --tosa-validate | filecheck %s
// RUN: npu-opt %s --split-input-file --lower-tosa | filecheck %s --check-prefix LOWER

// CHECK: tosa.mul: ProductShiftRange: expected the shift 0 for i16, got 1.
// LOWER: "tosa.mul"{{.*}}ProductShiftRange:
func.func @narrow_product(%v0: tensor<2xi16>, %v1: tensor<2xi16>) -> tensor<2xi32> {
  %v2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.mul"(%v0, %v1, %v2) : (tensor<2xi16>, tensor<2xi16>, tensor<1xi8>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.mul: ProductShiftRange: expected the shift 0 for f32, got 1.
// LOWER: "tosa.mul"{{.*}}ProductShiftRange:
func.func @float_product(%v0: tensor<2xf32>, %v1: tensor<2xf32>) -> tensor<2xf32> {
  %v2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.mul"(%v0, %v1, %v2) : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  func.return %out : tensor<2xf32>
}

// -----

// CHECK: tosa.mul: ProductShiftRange: expected a shift in 0..63, got 64.
// LOWER: "tosa.mul"{{.*}}ProductShiftRange:
func.func @wide_product(%v0: tensor<2xi32>, %v1: tensor<2xi32>) -> tensor<2xi32> {
  %v2 = "tosa.const"() <{values = dense<64> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.mul"(%v0, %v1, %v2) : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: func.func @largest_product_shift
// LOWER: func.func @largest_product_shift
// LOWER-NOT: TOSA requires
// LOWER: func.return
func.func @largest_product_shift(%v0: tensor<2xi32>, %v1: tensor<2xi32>) -> tensor<2xi32> {
  %v2 = "tosa.const"() <{values = dense<63> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.mul"(%v0, %v1, %v2) : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.arithmetic_right_shift: ShiftAmounts: expected an amount in 0..31, got 32.
// LOWER: "tosa.arithmetic_right_shift"{{.*}}ShiftAmounts:
func.func @right_shift(%v0: tensor<2xi32>) -> tensor<2xi32> {
  %v1 = "tosa.const"() <{values = dense<[0, 32]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %out = "tosa.arithmetic_right_shift"(%v0, %v1) <{round = false}> : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.logical_left_shift: ShiftAmounts: expected an amount in 0..15, got -1.
// LOWER: "tosa.logical_left_shift"{{.*}}ShiftAmounts:
func.func @left_shift(%v0: tensor<2xi16>) -> tensor<2xi16> {
  %v1 = "tosa.const"() <{values = dense<-1> : tensor<1xi16>}> : () -> tensor<1xi16>
  %out = "tosa.logical_left_shift"(%v0, %v1) : (tensor<2xi16>, tensor<1xi16>) -> tensor<2xi16>
  func.return %out : tensor<2xi16>
}

// -----

// The amounts are too many to fold.
// CHECK: tosa.logical_right_shift: ShiftAmounts: expected an amount in 0..7, got 8.
// LOWER: "tosa.logical_right_shift"{{.*}}ShiftAmounts:
func.func @tiled_amounts(%v0: tensor<2000xi8>) -> tensor<2000xi8> {
  %two = "tosa.const"() <{values = dense<[7, 8]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %n = "tosa.const_shape"() <{values = dense<1000> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %v1 = "tosa.tile"(%two, %n) : (tensor<2xi8>, !tosa.shape<1>) -> tensor<2000xi8>
  %out = "tosa.logical_right_shift"(%v0, %v1) : (tensor<2000xi8>, tensor<2000xi8>) -> tensor<2000xi8>
  func.return %out : tensor<2000xi8>
}

// -----

// CHECK: tosa.intdiv: ZeroDivisor: the constant divisor holds a 0.
// LOWER: "tosa.intdiv"{{.*}}ZeroDivisor:
func.func @divisor(%v0: tensor<2xi32>) -> tensor<2xi32> {
  %v1 = "tosa.const"() <{values = dense<[3, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %out = "tosa.intdiv"(%v0, %v1) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.intdiv: ZeroDivisor:
// LOWER: "tosa.intdiv"{{.*}}ZeroDivisor:
func.func @computed_divisor(%v0: tensor<2xi32>) -> tensor<2xi32> {
  %k = "tosa.const"() <{values = dense<5> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v1 = "tosa.sub"(%k, %k) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %out = "tosa.intdiv"(%v0, %v1) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.rescale: NegativeMultiplier: expected a multiplier of at least 0, got -1.
// LOWER: "tosa.rescale"{{.*}}NegativeMultiplier:
func.func @multiplier(%v0: tensor<2xi32>) -> tensor<2xi8> {
  %v1 = "tosa.const"() <{values = dense<[5, -1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v2 = "tosa.const"() <{values = dense<30> : tensor<2xi8>}> : () -> tensor<2xi8>
  %v3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %v4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.rescale"(%v0, %v1, %v2, %v3, %v4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = true, input_unsigned = false, output_unsigned = false}> : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  func.return %out : tensor<2xi8>
}

// -----

// CHECK: tosa.rescale: ScaleShiftRange: expected a shift in 2..62, got 1.
// LOWER: "tosa.rescale"{{.*}}ScaleShiftRange:
func.func @small_shift(%v0: tensor<2xi32>) -> tensor<2xi8> {
  %v1 = "tosa.const"() <{values = dense<5> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v2 = "tosa.const"() <{values = dense<[30, 1]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %v3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %v4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.rescale"(%v0, %v1, %v2, %v3, %v4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = true, input_unsigned = false, output_unsigned = false}> : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  func.return %out : tensor<2xi8>
}

// -----

// CHECK: tosa.rescale: ScaleShiftRange: expected a shift in 2..62, got 63.
// LOWER: "tosa.rescale"{{.*}}ScaleShiftRange:
func.func @large_shift(%v0: tensor<2xi32>) -> tensor<2xi8> {
  %v1 = "tosa.const"() <{values = dense<5> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v2 = "tosa.const"() <{values = dense<[63, 30]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %v3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %v4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.rescale"(%v0, %v1, %v2, %v3, %v4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = true, input_unsigned = false, output_unsigned = false}> : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  func.return %out : tensor<2xi8>
}

// -----

// CHECK: func.func @extreme_scales
// LOWER: func.func @extreme_scales
// LOWER-NOT: TOSA requires
// LOWER: func.return
func.func @extreme_scales(%v0: tensor<2xi32>) -> tensor<2xi8> {
  %v1 = "tosa.const"() <{values = dense<[0, 2147483647]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v2 = "tosa.const"() <{values = dense<[2, 62]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %v3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %v4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.rescale"(%v0, %v1, %v2, %v3, %v4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = true, input_unsigned = false, output_unsigned = false}> : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  func.return %out : tensor<2xi8>
}

// -----

// CHECK: tosa.table: TableSlopes: expected a slope in -32768..32767, got 32768.
// LOWER: TableSlopes: TOSA defines no result for the inputs -32768..-32641, where the table is too steep
// LOWER-NOT: "tosa.table"
// LOWER: func.return
func.func @table(%v0: tensor<2xi16>) -> tensor<2xi32> {
  %v1 = "tosa.const"() <{values = dense<"0x008000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"> : tensor<513xi16>}> : () -> tensor<513xi16>
  %out = "tosa.table"(%v0, %v1) : (tensor<2xi16>, tensor<513xi16>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}

// -----

// CHECK: tosa.gather: IndexRange: expected an index in 0..2, got 3.
// LOWER: "tosa.gather"{{.*}}IndexRange:
func.func @gather(%v0: tensor<1x3x2xi8>) -> tensor<1x2x2xi8> {
  %v1 = "tosa.const"() <{values = dense<[[0, 3]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %out = "tosa.gather"(%v0, %v1) : (tensor<1x3x2xi8>, tensor<1x2xi32>) -> tensor<1x2x2xi8>
  func.return %out : tensor<1x2x2xi8>
}

// -----

// CHECK: tosa.scatter: IndexRange: expected an index in 0..2, got -1.
// LOWER: "tosa.scatter"{{.*}}IndexRange:
func.func @scatter(%v0: tensor<1x3x2xi8>, %v2: tensor<1x2x2xi8>) -> tensor<1x3x2xi8> {
  %v1 = "tosa.const"() <{values = dense<[[0, -1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %out = "tosa.scatter"(%v0, %v1, %v2) : (tensor<1x3x2xi8>, tensor<1x2xi32>, tensor<1x2x2xi8>) -> tensor<1x3x2xi8>
  func.return %out : tensor<1x3x2xi8>
}

// -----

// CHECK: tosa.scatter: RepeatedIndex: batch 1 has the index 2 more than once.
// LOWER: "tosa.scatter"{{.*}}RepeatedIndex:
func.func @repeated(%v0: tensor<2x3x1xi8>, %v2: tensor<2x2x1xi8>) -> tensor<2x3x1xi8> {
  %v1 = "tosa.const"() <{values = dense<[[0, 2], [2, 2]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %out = "tosa.scatter"(%v0, %v1, %v2) : (tensor<2x3x1xi8>, tensor<2x2xi32>, tensor<2x2x1xi8>) -> tensor<2x3x1xi8>
  func.return %out : tensor<2x3x1xi8>
}

// -----

// CHECK: func.func @same_index_in_two_batches
// LOWER: func.func @same_index_in_two_batches
// LOWER-NOT: TOSA requires
// LOWER: func.return
func.func @same_index_in_two_batches(%v0: tensor<2x3x1xi8>, %v2: tensor<2x2x1xi8>) -> tensor<2x3x1xi8> {
  %v1 = "tosa.const"() <{values = dense<[[0, 2], [2, 0]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %out = "tosa.scatter"(%v0, %v1, %v2) : (tensor<2x3x1xi8>, tensor<2x2xi32>, tensor<2x2x1xi8>) -> tensor<2x3x1xi8>
  func.return %out : tensor<2x3x1xi8>
}

// -----

// CHECK: tosa.pow: PowerBase: a base is -2.
// LOWER: "tosa.pow"{{.*}}PowerBase:
func.func @base(%v1: tensor<2xf32>) -> tensor<2xf32> {
  %v0 = "tosa.const"() <{values = dense<[1.0, -2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %out = "tosa.pow"(%v0, %v1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %out : tensor<2xf32>
}

// -----

// CHECK: tosa.pow: PowerExponent: an exponent is inf.
// LOWER: "tosa.pow"{{.*}}PowerExponent:
func.func @exponent(%v0: tensor<2xf32>) -> tensor<2xf32> {
  %v1 = "tosa.const"() <{values = dense<0x7F800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %out = "tosa.pow"(%v0, %v1) : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  func.return %out : tensor<2xf32>
}

// -----

// CHECK: tosa.add: UndefinedConstant: sum must be in [-2147483648, 2147483647], got sum = 2147483648
// LOWER: "tosa.add"{{.*}}UndefinedConstant:
func.func @overflow() -> tensor<2xi32> {
  %v0 = "tosa.const"() <{values = dense<[0, 2147483647]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %v1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %out = "tosa.add"(%v0, %v1) : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
  func.return %out : tensor<2xi32>
}
