// RUN: npu-opt %s --split-input-file --npu-legalize --accelerator-config ethos-u85-256 | filecheck %s

// A factor of 1 is written as 1.
// CHECK-LABEL: @tidy
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @tidy(%x: tensor<1x2x2x4xi8>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x, %y) <function = min, output = <scale = <multiplier = 4, shift = 2>>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// A multiplier that ends in zeros fits 15 bits.
// CHECK-LABEL: @shortened
// CHECK: npu.conv2d{{.*}}multiplier = 24576, shift = 22{{.*}} -> tensor<{{.*}}i16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @shortened(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16> {
  %0 = npu.conv2d(%x) <weights = dense<[[[[90, -70, 50, 30]]], [[[-5, 6, -7, 8]]]]> : tensor<2x1x1x4xi8>, output = <scale = <multiplier = 1610612736, shift = 38>>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16>
  func.return %0 : tensor<1x2x2x2xi16>
}

// -----

// One that does not follows the plain sums.
// CHECK-LABEL: @separate
// CHECK: npu.conv2d{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 38>, rounding = double, fits = true>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @separate(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16> {
  %0 = npu.conv2d(%x) <weights = dense<[[[[90, -70, 50, 30]]], [[[-5, 6, -7, 8]]]]> : tensor<2x1x1x4xi8>, output = <scale = <multiplier = 1500000001, shift = 38>, rounding = double>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16>
  func.return %0 : tensor<1x2x2x2xi16>
}

// -----

// A 32-bit input is scaled by a MUL.
// CHECK-LABEL: @product
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 54>>> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @product(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 1500000001, shift = 54>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// A multiplier of 32 bits takes long multiplication.
// CHECK-LABEL: @digits
// CHECK: npu.elementwise({{.*}}) <function = shl> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = shr> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = shr> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi32>
func.func @digits(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 4000000001, shift = 33>>> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}

// -----

// Half a step less, and then rounded, is a floor.
// CHECK-LABEL: @floor
// CHECK: npu.requantize({{.*}}) <> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = asr> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @floor(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32> {
  %0 = npu.requantize(%x) <> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<128> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %2 = npu.elementwise(%0, %1) <function = sub, output = <scale = <shift = 8>, fits = true>> : (tensor<1x2x2x4xi32>, tensor<1x1x1x1xi32>) -> tensor<1x2x2x4xi32>
  func.return %2 : tensor<1x2x2x4xi32>
}
