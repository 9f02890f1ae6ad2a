// RUN: npu-opt %s --split-input-file --npu-fill-lanes --accelerator-config ethos-u85-256 | filecheck %s

// Neighbours become channels.
// CHECK-LABEL: @even
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [1, 4]>> {{.*}}xi16>
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [1, 4]>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @even(%x: tensor<1x40x16x1xi16>) -> tensor<1x40x1x1xi16> {
  %0 = npu.pool(%x) <kind = max, window = <size = [1, 16]>> : (tensor<1x40x16x1xi16>) -> tensor<1x40x1x1xi16>
  func.return %0 : tensor<1x40x1x1xi16>
}

// -----

// The rest overlaps the last group.
// CHECK-LABEL: @odd
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [1, 7]>> {{.*}}xi16>
// CHECK: npu.elementwise({{.*}}) <function = max> {{.*}}xi16>
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [1, 4]>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @odd(%x: tensor<1x40x31x1xi16>) -> tensor<1x40x1x1xi16> {
  %0 = npu.pool(%x) <kind = max, window = <size = [1, 31]>> : (tensor<1x40x31x1xi16>) -> tensor<1x40x1x1xi16>
  func.return %0 : tensor<1x40x1x1xi16>
}

// -----

// Few rows do not pay for the kernel.
// CHECK-LABEL: @few
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [1, 31]>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @few(%x: tensor<1x4x31x1xi16>) -> tensor<1x4x1x1xi16> {
  %0 = npu.pool(%x) <kind = max, window = <size = [1, 31]>> : (tensor<1x4x31x1xi16>) -> tensor<1x4x1x1xi16>
  func.return %0 : tensor<1x4x1x1xi16>
}
