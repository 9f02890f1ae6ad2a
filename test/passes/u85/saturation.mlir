// RUN: npu-opt %s --split-input-file --npu-legalize --accelerator-config ethos-u85-256 | filecheck %s

// What the producers prove is written on the op.
// CHECK-LABEL: @proven
// CHECK: npu.requantize({{.*}}) <> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @proven(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32> {
  %0 = npu.requantize(%x) <> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.elementwise(%0, %0) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// The lowest value is raised before it is negated.
// CHECK-LABEL: @negated
// CHECK: npu.elementwise({{.*}}) <function = max> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @negated(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.constant <value = dense<-1> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %1 = npu.elementwise(%x, %0) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x1x1x1xi32>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// A doubled value is clamped first.
// CHECK-LABEL: @doubled
// CHECK: npu.elementwise({{.*}}) <function = max> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @doubled(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.constant <value = dense<2> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %1 = npu.elementwise(%x, %0) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x1x1x1xi32>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// Any other product is tested by its top bits.
// CHECK-LABEL: @product
// CHECK: npu.elementwise{{.*}}function = mul{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise{{.*}}function = mul{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @product(%x: tensor<1x2x2x4xi32>, %y: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.elementwise(%x, %y) <function = mul> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}
