// RUN: npu-opt %s --split-input-file --npu-fill-lanes --accelerator-config ethos-u85-256 | filecheck %s

// The shift moves into the table.
// CHECK-LABEL: @many
// CHECK: npu.elementwise{{.*}}function = sub{{.*}}dense<17>{{.*}} -> tensor<{{.*}}i32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @many(%x: tensor<1x1x16x16xi8>, %y: tensor<1x1x16x16xi8>) -> tensor<1x1x16x16xi32> {
  %0 = npu.elementwise(%x, %y) <function = sub, output = <table = dense<70000> : tensor<256xi32>>> : (tensor<1x1x16x16xi8>, tensor<1x1x16x16xi8>) -> tensor<1x1x16x16xi32>
  %1 = npu.constant <value = dense<1> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %2 = npu.elementwise(%0, %1) <function = mul, output = <scale = <shift = 12>, fits = true>> : (tensor<1x1x16x16xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x16x16xi32>
  func.return %2 : tensor<1x1x16x16xi32>
}

// -----

// A few elements are not worth a second table.
// CHECK-LABEL: @few
// CHECK: npu.elementwise{{.*}}function = sub{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 12>, fits = true>> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @few(%x: tensor<1x1x2x16xi8>, %y: tensor<1x1x2x16xi8>) -> tensor<1x1x2x16xi32> {
  %0 = npu.elementwise(%x, %y) <function = sub, output = <table = dense<70000> : tensor<256xi32>>> : (tensor<1x1x2x16xi8>, tensor<1x1x2x16xi8>) -> tensor<1x1x2x16xi32>
  %1 = npu.constant <value = dense<1> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %2 = npu.elementwise(%0, %1) <function = mul, output = <scale = <shift = 12>, fits = true>> : (tensor<1x1x2x16xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x2x16xi32>
  func.return %2 : tensor<1x1x2x16xi32>
}

// -----

// A large index is stored for its two users.
// CHECK-LABEL: @large
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi8>
// CHECK: npu.requantize{{.*}} -> tensor<{{.*}}i32>
// CHECK: npu.elementwise({{.*}}) <function = max> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @large(%x: tensor<1x1x256x256xi8>, %y: tensor<1x1x256x256xi8>) -> tensor<1x1x256x256xi32> {
  %0 = npu.elementwise(%x, %y) <function = sub, output = <table = dense<70000> : tensor<256xi32>>> : (tensor<1x1x256x256xi8>, tensor<1x1x256x256xi8>) -> tensor<1x1x256x256xi32>
  %1 = npu.elementwise(%0, %0) <function = max> : (tensor<1x1x256x256xi32>, tensor<1x1x256x256xi32>) -> tensor<1x1x256x256xi32>
  func.return %1 : tensor<1x1x256x256xi32>
}
