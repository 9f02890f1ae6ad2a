// RUN: npu-opt %s --split-input-file --npu-legalize --accelerator-config ethos-u85-256 | filecheck %s

// A pool does not upscale.
// CHECK-LABEL: @upscale
// CHECK: npu.pool({{.*}}) <kind = max> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @upscale(%x: tensor<1x2x2x4xi8>) -> tensor<1x4x4x4xi8> {
  %0 = npu.pool(%x) <kind = max, window = <upscale = nearest>> : (tensor<1x2x2x4xi8>) -> tensor<1x4x4x4xi8>
  func.return %0 : tensor<1x4x4x4xi8>
}

// -----

// No scale of 31 bits divides every sum of this window.
// CHECK-LABEL: @average
// CHECK: npu.depthwise{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise({{.*}}) <function = shl> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = shr> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi16>
func.func @average(%x: tensor<1x201x201x1xi16>) -> tensor<1x1x1x1xi16> {
  %0 = npu.pool(%x) <kind = average, window = <size = [201, 201]>> : (tensor<1x201x201x1xi16>) -> tensor<1x1x1x1xi16>
  func.return %0 : tensor<1x1x1x1xi16>
}

// -----

// A leaky ReLU of 8 bits is its two sides.
// CHECK-LABEL: @leaky
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 2>, fits = true>> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = max> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @leaky(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.elementwise(%x) <function = leaky_relu, output = <scale = <multiplier = 1, shift = 2>>> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}
