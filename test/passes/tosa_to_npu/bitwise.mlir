// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @nibbles
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.bitcast(%y) : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.requantize(%0) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.requantize(%1) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.elementwise(%2, %3) <function = add, output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.requantize(%0) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.requantize(%1) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.elementwise(%5, %6) <function = add, output = <table = {{.*}}>> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.elementwise(%4, %7) <function = add> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.bitcast(%8) : {{.*}} -> tensor<2x4xi16>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @nibbles(%x: tensor<2x4xi16>, %y: tensor<2x4xi16>) -> tensor<2x4xi16> {
  %out = tosa.bitwise_xor %x, %y : (tensor<2x4xi16>, tensor<2x4xi16>) -> tensor<2x4xi16>
  func.return %out : tensor<2x4xi16>
}

// -----

// CHECK-LABEL: @one_byte
// CHECK: npu.requantize(%x) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @one_byte(%x: tensor<2x4xi8>) -> tensor<2x4xi8> {
  %c1 = "tosa.const"() <{values = dense<15> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %out = tosa.bitwise_and %x, %c1 : (tensor<2x4xi8>, tensor<1x1xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @bitwise_not
// CHECK: npu.elementwise(%0, %x) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @bitwise_not(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.bitwise_not %x : (tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @logical_not
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%1, %0) <function = sub> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%2) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @logical_not(%x: tensor<2x4xi1>) -> tensor<2x4xi1> {
  %out = tosa.logical_not %x : (tensor<2x4xi1>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @logical_and
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%y) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%0, %1) <function = min> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%2) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @logical_and(%x: tensor<2x4xi1>, %y: tensor<2x4xi1>) -> tensor<2x4xi1> {
  %out = tosa.logical_and %x, %y : (tensor<2x4xi1>, tensor<2x4xi1>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @logical_or
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%y) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%0, %1) <function = max> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%2) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @logical_or(%x: tensor<2x4xi1>, %y: tensor<2x4xi1>) -> tensor<2x4xi1> {
  %out = tosa.logical_or %x, %y : (tensor<2x4xi1>, tensor<2x4xi1>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @logical_xor
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%y) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%0, %1) <function = add, output = <table = {{.*}}>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%2) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @logical_xor(%x: tensor<2x4xi1>, %y: tensor<2x4xi1>) -> tensor<2x4xi1> {
  %out = tosa.logical_xor %x, %y : (tensor<2x4xi1>, tensor<2x4xi1>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @rounding
// CHECK: npu.elementwise(%x, %y) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @rounding(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.arithmetic_right_shift %x, %y {round = true} : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @flooring
// CHECK: npu.elementwise(%0, %y) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%1, %2) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%4, %3) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %5) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%6, %3) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%7, %y) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @flooring(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.arithmetic_right_shift %x, %y {round = false} : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @narrow_flooring
// CHECK: npu.requantize(%x) <zero_point = 4, output = <scale = <shift = 3>>> : {{.*}} -> tensor<2x4xi16>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @narrow_flooring(%x: tensor<2x4xi16>) -> tensor<2x4xi16> {
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1x1xi16>}> : () -> tensor<1x1xi16>
  %out = tosa.arithmetic_right_shift %x, %c1 {round = false} : (tensor<2x4xi16>, tensor<1x1xi16>) -> tensor<2x4xi16>
  func.return %out : tensor<2x4xi16>
}

// -----

// CHECK-LABEL: @left
// CHECK: npu.requantize(%x) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.requantize(%0) <> : {{.*}} -> tensor<1x1xi32>
// CHECK: npu.elementwise(%1, %2) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.bitcast(%3) : {{.*}} -> tensor<16xi16>
// CHECK: npu.view(%4) <shape = [2, 4], strides = [8, 2]> : {{.*}} -> tensor<2x4xi16>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @left(%x: tensor<2x4xi16>) -> tensor<2x4xi16> {
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1x1xi16>}> : () -> tensor<1x1xi16>
  %out = tosa.logical_left_shift %x, %c1 : (tensor<2x4xi16>, tensor<1x1xi16>) -> tensor<2x4xi16>
  func.return %out : tensor<2x4xi16>
}

// -----

// CHECK-LABEL: @narrow_logical_right
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xui8>
// CHECK: npu.requantize(%0) <zero_point = 4, output = <scale = <shift = 3>>> : {{.*}} -> tensor<2x4xui8>
// CHECK: npu.bitcast(%1) : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @narrow_logical_right(%x: tensor<2x4xi8>) -> tensor<2x4xi8> {
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %out = tosa.logical_right_shift %x, %c1 : (tensor<2x4xi8>, tensor<1x1xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @logical_right
// CHECK: npu.elementwise(%x, %0) <function = mul, output = <clamp = [-2, 0]>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.requantize(%1) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%3, %y) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%2, %4) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%6, %y) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%7, %8) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%10, %9) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %11) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%12, %9) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%13, %y) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%14, %5) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @logical_right(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.logical_right_shift %x, %y : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @too_far
// CHECK: ShiftAmounts: expected an amount in 0..7, got 8. TOSA requires amounts that are less than the type's width, and not negative.
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @too_far(%x: tensor<2x4xi8>) -> tensor<2x4xi8> {
  %c1 = "tosa.const"() <{values = dense<8> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %out = tosa.logical_left_shift %x, %c1 : (tensor<2x4xi8>, tensor<1x1xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}
