// RUN: npu-opt %s --split-input-file --canonicalize --print-custom-form | filecheck %s
// test_canonicalize.py also runs each graph, before and after.

// Each of these gives its input.
// CHECK-LABEL: @idle_layout(
// CHECK-NEXT: return %arg0
func.func @idle_layout(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = tosa.identity %x : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %c1a = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %c1a : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<2x3xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 1>} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %c3a = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c3b = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.slice %2, %c3a, %c3b : (tensor<2x3xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  %c4a = tosa.const_shape {values = dense<[0, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c4b = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.pad %3, %c4a, %c4b : (tensor<2x3xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<2x3xi8>
  %c5a = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %5 = tosa.tile %4, %c5a : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<2x3xi8>
  %6 = tosa.concat %5 {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  func.return %6 : tensor<2x3xi8>
}

// -----

// None of these does.
// CHECK-LABEL: @busy_layout(
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.slice
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.pad
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.tile
// CHECK-NEXT: tosa.concat
// CHECK-NEXT: return
func.func @busy_layout(%x: tensor<2x3xi8>) -> tensor<8x3xi8> {
  %c0a = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0a : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<3x2xi8>
  %c1a = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1b = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c1a, %c1b : (tensor<3x2xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %c3a = tosa.const_shape {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c3b = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.pad %2, %c3a, %c3b : (tensor<2x2xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<2x3xi8>
  %c4a = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.tile %3, %c4a : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<4x3xi8>
  %5 = tosa.concat %4, %4 {axis = 0 : i32} : (tensor<4x3xi8>, tensor<4x3xi8>) -> tensor<8x3xi8>
  func.return %5 : tensor<8x3xi8>
}

// -----

// Along axes of one element, nothing moves and nothing is summed.
// CHECK-LABEL: @axes_of_one(
// CHECK-NEXT: return %arg0
func.func @axes_of_one(%x: tensor<1x3x1xi32>) -> tensor<1x3x1xi32> {
  %0 = tosa.transpose %x {perms = array<i32: 2, 1, 0>} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %2 = tosa.reduce_sum %1 {axis = 0 : i32} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %3 = tosa.reduce_max %2 {axis = 2 : i32} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %4 = tosa.reduce_min %3 {axis = 2 : i32} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  func.return %4 : tensor<1x3x1xi32>
}

// -----

// A longer axis is reduced, and a float may change.
// CHECK-LABEL: @reductions(
// CHECK-NEXT: tosa.reduce_sum
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.reduce_sum
// CHECK-NEXT: return
func.func @reductions(%x: tensor<2x1xi32>) -> tensor<1x1xf32> {
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x1xi32>) -> tensor<1x1xi32>
  %1 = tosa.cast %0 : (tensor<1x1xi32>) -> tensor<1x1xf32>
  %2 = tosa.reduce_sum %1 {axis = 0 : i32} : (tensor<1x1xf32>) -> tensor<1x1xf32>
  func.return %2 : tensor<1x1xf32>
}

// -----

// The last shape is all that counts.
// CHECK-LABEL: @reshapes(
// CHECK-NEXT: tosa.const_shape {{.*}}[3, 2]
// CHECK-NEXT: tosa.reshape %arg0
// CHECK-NEXT: return
func.func @reshapes(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %c0a = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %c0a : (tensor<2x3xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %c1a = tosa.const_shape {values = dense<[1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %c1a : (tensor<6xi8>, !tosa.shape<2>) -> tensor<1x6xi8>
  %c2a = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.reshape %1, %c2a : (tensor<1x6xi8>, !tosa.shape<2>) -> tensor<3x2xi8>
  func.return %2 : tensor<3x2xi8>
}

// -----

// What is left then changes nothing.
// CHECK-LABEL: @reshapes_that_cancel(
// CHECK-NEXT: return %arg0
func.func @reshapes_that_cancel(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0a = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %c0a : (tensor<2x3xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %c1a = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %c1a : (tensor<6xi8>, !tosa.shape<2>) -> tensor<2x3xi8>
  func.return %1 : tensor<2x3xi8>
}

// -----

// The permutations do not commute.
// CHECK-LABEL: @transposes(
// CHECK-NEXT: tosa.transpose %arg0 perms([1, 2, 0])
// CHECK-NEXT: return
func.func @transposes(%x: tensor<2x3x4xi8>) -> tensor<3x4x2xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x3x4xi8>) -> tensor<3x2x4xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<3x2x4xi8>) -> tensor<3x4x2xi8>
  func.return %1 : tensor<3x4x2xi8>
}

// -----

// One is the inverse of the other.
// CHECK-LABEL: @transposes_that_cancel(
// CHECK-NEXT: return %arg0
func.func @transposes_that_cancel(%x: tensor<2x3x4xi8>) -> tensor<2x3x4xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xi8>) -> tensor<3x4x2xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 2, 0, 1>} : (tensor<3x4x2xi8>) -> tensor<2x3x4xi8>
  func.return %1 : tensor<2x3x4xi8>
}

// -----

// The starts add up.
// CHECK-LABEL: @slices(
// CHECK-NEXT: tosa.const_shape {{.*}}[2, 3]
// CHECK-NEXT: tosa.const_shape {{.*}}[3, 4]
// CHECK-NEXT: tosa.slice %arg0
// CHECK-NEXT: return
func.func @slices(%x: tensor<6x7xi8>) -> tensor<2x3xi8> {
  %c0a = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c0b = tosa.const_shape {values = dense<[4, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %x, %c0a, %c0b : (tensor<6x7xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x5xi8>
  %c1a = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1b = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c1a, %c1b : (tensor<4x5xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  func.return %1 : tensor<2x3xi8>
}

// -----

// Twice along one axis.
// CHECK-LABEL: @reversals_that_cancel(
// CHECK-NEXT: return %arg0
func.func @reversals_that_cancel(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = tosa.reverse %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  func.return %1 : tensor<2x3xi8>
}

// -----

// Once along each axis.
// CHECK-LABEL: @reversals(
// CHECK-NEXT: tosa.reverse
// CHECK-NEXT: tosa.reverse
// CHECK-NEXT: return
func.func @reversals(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  func.return %1 : tensor<2x3xi8>
}

// -----

// The bounds are the type's own.
// CHECK-LABEL: @idle_clamp(
// CHECK-NEXT: return %arg0
func.func @idle_clamp(%x: tensor<64xi8>) -> tensor<64xi8> {
  %0 = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  func.return %0 : tensor<64xi8>
}

// -----

// They are another type's.
// CHECK-LABEL: @wider_clamp(
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: return
func.func @wider_clamp(%x: tensor<64xi16>) -> tensor<64xi16> {
  %0 = tosa.clamp %x {min_val = -128 : i16, max_val = 127 : i16} : (tensor<64xi16>) -> tensor<64xi16>
  func.return %0 : tensor<64xi16>
}

// -----

// What both ranges hold.
// CHECK-LABEL: @clamps(
// CHECK-NEXT: tosa.clamp %arg0 min_val(-10 : i8) max_val(20 : i8)
// CHECK-NEXT: return
func.func @clamps(%x: tensor<64xi8>) -> tensor<64xi8> {
  %0 = tosa.clamp %x {min_val = -50 : i8, max_val = 20 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  %1 = tosa.clamp %0 {min_val = -10 : i8, max_val = 90 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  func.return %1 : tensor<64xi8>
}

// -----

// The second range decides, at its nearer end.
// CHECK-LABEL: @disjoint_clamps(
// CHECK-NEXT: tosa.clamp %arg0 min_val(10 : i8) max_val(10 : i8)
// CHECK-NEXT: return
func.func @disjoint_clamps(%x: tensor<64xi8>) -> tensor<64xi8> {
  %0 = tosa.clamp %x {min_val = -50 : i8, max_val = -20 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  %1 = tosa.clamp %0 {min_val = 10 : i8, max_val = 90 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  func.return %1 : tensor<64xi8>
}

// -----

// A NaN becomes -2.0, which no single clamp to 1.0..3.0 gives.
// CHECK-LABEL: @float_clamps(
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: return
func.func @float_clamps(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %x {min_val = 1.0 : f32, max_val = 3.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {min_val = -2.0 : f32, max_val = 5.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// Each wider type holds every i8.
// CHECK-LABEL: @casts_that_cancel(
// CHECK-NEXT: return %arg0
func.func @casts_that_cancel(%x: tensor<64xi8>) -> tensor<64xi8> {
  %0 = tosa.cast %x : (tensor<64xi8>) -> tensor<64xi16>
  %1 = tosa.cast %0 : (tensor<64xi16>) -> tensor<64xi8>
  %2 = tosa.cast %1 : (tensor<64xi8>) -> tensor<64xi32>
  %3 = tosa.cast %2 : (tensor<64xi32>) -> tensor<64xi8>
  %4 = tosa.cast %3 : (tensor<64xi8>) -> tensor<64xf16>
  %5 = tosa.cast %4 : (tensor<64xf16>) -> tensor<64xi8>
  %6 = tosa.cast %5 : (tensor<64xi8>) -> tensor<64xbf16>
  %7 = tosa.cast %6 : (tensor<64xbf16>) -> tensor<64xi8>
  %8 = tosa.cast %7 : (tensor<64xi8>) -> tensor<64xf32>
  %9 = tosa.cast %8 : (tensor<64xf32>) -> tensor<64xi8>
  func.return %9 : tensor<64xi8>
}

// -----

// A boolean survives any integer.
// CHECK-LABEL: @boolean_casts(
// CHECK-NEXT: return %arg0
func.func @boolean_casts(%x: tensor<8xi1>) -> tensor<8xi1> {
  %0 = tosa.cast %x : (tensor<8xi1>) -> tensor<8xi8>
  %1 = tosa.cast %0 : (tensor<8xi8>) -> tensor<8xi1>
  func.return %1 : tensor<8xi1>
}

// -----

// These hold every i16.
// CHECK-LABEL: @casts_of_i16(
// CHECK-NEXT: return %arg0
func.func @casts_of_i16(%x: tensor<64xi16>) -> tensor<64xi16> {
  %0 = tosa.cast %x : (tensor<64xi16>) -> tensor<64xi32>
  %1 = tosa.cast %0 : (tensor<64xi32>) -> tensor<64xi16>
  %2 = tosa.cast %1 : (tensor<64xi16>) -> tensor<64xf32>
  %3 = tosa.cast %2 : (tensor<64xf32>) -> tensor<64xi16>
  func.return %3 : tensor<64xi16>
}

// -----

// These do not.
// CHECK-LABEL: @lossy_casts(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @lossy_casts(%x: tensor<64xi16>) -> tensor<64xi16> {
  %0 = tosa.cast %x : (tensor<64xi16>) -> tensor<64xf16>
  %1 = tosa.cast %0 : (tensor<64xf16>) -> tensor<64xi16>
  %2 = tosa.cast %1 : (tensor<64xi16>) -> tensor<64xbf16>
  %3 = tosa.cast %2 : (tensor<64xbf16>) -> tensor<64xi16>
  %4 = tosa.cast %3 : (tensor<64xi16>) -> tensor<64xi8>
  %5 = tosa.cast %4 : (tensor<64xi8>) -> tensor<64xi16>
  %6 = tosa.cast %5 : (tensor<64xi16>) -> tensor<64xi1>
  %7 = tosa.cast %6 : (tensor<64xi1>) -> tensor<64xi16>
  func.return %7 : tensor<64xi16>
}

// -----

// The second cast does not lead back.
// CHECK-LABEL: @casts_to_another_type(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @casts_to_another_type(%x: tensor<64xi8>) -> tensor<64xi16> {
  %0 = tosa.cast %x : (tensor<64xi8>) -> tensor<64xi32>
  %1 = tosa.cast %0 : (tensor<64xi32>) -> tensor<64xi16>
  func.return %1 : tensor<64xi16>
}

// -----

// Two open types are equal, but the second slice is shorter. Its size reaches only to the end of the first.
// CHECK-LABEL: @open_slices(
// CHECK: %[[FIRST:.*]] = tosa.slice %arg0
// CHECK-NEXT: %[[SECOND:.*]] = tosa.slice %[[FIRST]]
// CHECK-NEXT: return %[[SECOND]]
func.func @open_slices(%x: tensor<8xi8>) -> tensor<?xi8> {
  %start = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rest = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %size : (tensor<8xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi8>
  %1 = tosa.slice %0, %start, %rest : (tensor<?xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi8>
  func.return %1 : tensor<?xi8>
}

// -----

// The first of two still serves its other user.
// CHECK-LABEL: @shared_producer(
// CHECK-NEXT: %0 = tosa.clamp %arg0 min_val(-50 : i8) max_val(20 : i8)
// CHECK-NEXT: %1 = tosa.clamp %arg0 min_val(0 : i8) max_val(20 : i8) {{.*}} loc("second")
// CHECK-NEXT: return %0, %1
func.func @shared_producer(%x: tensor<64xi8>) -> (tensor<64xi8>, tensor<64xi8>) {
  %0 = tosa.clamp %x {min_val = -50 : i8, max_val = 20 : i8} : (tensor<64xi8>) -> tensor<64xi8>
  %1 = tosa.clamp %0 {min_val = 0 : i8, max_val = 90 : i8} : (tensor<64xi8>) -> tensor<64xi8> loc("second")
  func.return %0, %1 : tensor<64xi8>, tensor<64xi8>
}
