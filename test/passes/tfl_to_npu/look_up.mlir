// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// DOES-NOT-RUN, as LiteRT has no such operator. The tests of float islands run it.
// CHECK-LABEL: @floats(
// CHECK: npu.requantize({{.*}}table{{.*}} -> tensor<4xi32>
// CHECK: npu.bitcast({{.*}} -> tensor<4xf32>
!q = !quant.uniform<i8:f32, 0.25:-3>
func.func @floats(%x: tensor<4x!q>) -> tensor<4xf32> {
  %table = tfl.constant <value = dense<1.5> : tensor<256xf32>> : tensor<256xf32>
  %out = tfl.look_up(%x, %table) : (tensor<4x!q>, tensor<256xf32>) -> tensor<4xf32>
  func.return %out : tensor<4xf32>
}

// -----

// DOES-NOT-RUN, as LiteRT has no such operator. The tests of float islands run it.
// CHECK-LABEL: @rescale(
// CHECK: npu.requantize({{.*}}<multiplier = 1073741825, shift = 38>, zero_point = -3>{{.*}} -> tensor<4xi8>
!wide = !quant.uniform<i16:f32, 0.0009765625>
!q = !quant.uniform<i8:f32, 0.25:-3>
func.func @rescale(%x: tensor<4x!wide>) -> tensor<4x!q> {
  %factor = tfl.constant <value = dense<[1073741825, 38]> : tensor<2xi32>> : tensor<2xi32>
  %out = tfl.rescale(%x, %factor) : (tensor<4x!wide>, tensor<2xi32>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}

// -----

// DOES-NOT-RUN, as LiteRT has no such operator. The tests of float inputs run it.
// CHECK-LABEL: @quantize_bits(
// CHECK: npu.bitcast({{.*}} -> tensor<4xi32>
// CHECK: npu.requantize({{.*}}table{{.*}} -> tensor<4xi16>
// CHECK: <function = abs>
// CHECK: npu.requantize({{.*}}table{{.*}} -> tensor<4xi32>
// CHECK: <function = sub{{.*}}clamp = [0, 1]
// CHECK-NOT: function = sub
!q = !quant.uniform<i8:f32, 0.25:-3>
func.func @quantize_bits(%x: tensor<4xf32>) -> tensor<4x!q> {
  %out = tfl.quantize_bits(%x) : (tensor<4xf32>) -> tensor<4x!q>
  func.return %out : tensor<4x!q>
}
