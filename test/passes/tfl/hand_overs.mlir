// RUN: npu-opt %s --accelerator-config ethos-u85-256 --split-input-file --tfl-partition | filecheck %s

// CHECK-LABEL: @between_cpu_operators
// CHECK: tfl.logical_not({{.*}}) <> {{.*}}WorthAHandOver: the CPU does all of this run of NPU work in about 18400 cycles.
// CHECK: tfl.logical_and({{.*}}) <> {{.*}}WorthAHandOver
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @between_cpu_operators(%x: tensor<900xi1>, %q: tensor<900x!q>) -> tensor<900xf32> {
  %y = tfl.generic(%q) <code = "DEQUANTIZE"> : (tensor<900x!q>) -> tensor<900xf32>
  %0 = tfl.less(%y, %y) <> : (tensor<900xf32>, tensor<900xf32>) -> tensor<900xi1>
  %1 = tfl.logical_not(%0) <> : (tensor<900xi1>) -> tensor<900xi1>
  %2 = tfl.logical_and(%1, %x) <> : (tensor<900xi1>, tensor<900xi1>) -> tensor<900xi1>
  %3 = tfl.select_v2(%2, %y, %y) <> : (tensor<900xi1>, tensor<900xf32>, tensor<900xf32>) -> tensor<900xf32>
  func.return %3 : tensor<900xf32>
}

// -----

// CHECK-LABEL: @enough_work
// CHECK: tfl.logical_not({{.*}}) <partition = 0>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @enough_work(%x: tensor<1000xi1>, %q: tensor<1000x!q>) -> tensor<1000xf32> {
  %y = tfl.generic(%q) <code = "DEQUANTIZE"> : (tensor<1000x!q>) -> tensor<1000xf32>
  %0 = tfl.less(%y, %y) <> : (tensor<1000xf32>, tensor<1000xf32>) -> tensor<1000xi1>
  %1 = tfl.logical_not(%0) <> : (tensor<1000xi1>) -> tensor<1000xi1>
  %2 = tfl.logical_and(%1, %x) <> : (tensor<1000xi1>, tensor<1000xi1>) -> tensor<1000xi1>
  %3 = tfl.select_v2(%2, %y, %y) <> : (tensor<1000xi1>, tensor<1000xf32>, tensor<1000xf32>) -> tensor<1000xf32>
  func.return %3 : tensor<1000xf32>
}

// -----

// CHECK-LABEL: @at_the_end
// CHECK: tfl.logical_not({{.*}}) <partition = 0>
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @at_the_end(%x: tensor<4xi1>, %q: tensor<4x!q>) -> tensor<4xi1> {
  %y = tfl.generic(%q) <code = "DEQUANTIZE"> : (tensor<4x!q>) -> tensor<4xf32>
  %0 = tfl.less(%y, %y) <> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %1 = tfl.logical_not(%0) <> : (tensor<4xi1>) -> tensor<4xi1>
  %2 = tfl.logical_and(%1, %x) <> : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %3 = tfl.logical_not(%2) <> : (tensor<4xi1>) -> tensor<4xi1>
  func.return %3 : tensor<4xi1>
}
