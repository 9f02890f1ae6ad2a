// RUN: npu-opt %s --optimise Size --tfl-tabulate-floats | filecheck %s
// RUN: npu-opt %s --tfl-tabulate-floats | filecheck %s --check-prefix ROOMY

// CHECK: tfl.quantize_bits(%large)
// CHECK: tfl.quantize(%small)
// ROOMY-NOT: tfl.quantize_bits
!q = !quant.uniform<i8:f32, 0.25:-3>
func.func @main(%large: tensor<1x64x64x4xf32>, %small: tensor<1x490xf32>) -> (tensor<1x64x64x4x!q>, tensor<1x490x!q>) {
  %0 = tfl.quantize(%large) : (tensor<1x64x64x4xf32>) -> tensor<1x64x64x4x!q>
  %1 = tfl.quantize(%small) : (tensor<1x490xf32>) -> tensor<1x490x!q>
  func.return %0, %1 : tensor<1x64x64x4x!q>, tensor<1x490x!q>
}
