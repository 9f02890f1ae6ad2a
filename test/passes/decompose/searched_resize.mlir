// RUN: npu-opt %s --split-input-file --npu-decompose | filecheck %s

// Each part has the rows that share weights.
// CHECK-LABEL: @by_phase
// CHECK-NOT: tensor<1x81x81x21xi8>
// CHECK: npu.assemble{{.*}} -> tensor<1x11x81x21xi8>
// CHECK-NOT: tensor<1x81x81x21xi8>
// CHECK: npu.assemble{{.*}} -> tensor<1x81x81xi32>
func.func @by_phase(%0: tensor<1x11x11x21xi8>) -> tensor<1x81x81xi32> {
  %1 = npu.resize(%0) <mode = average, rows = <unit = 8, step = 1>, columns = <unit = 8, step = 1>> : (tensor<1x11x11x21xi8>) -> tensor<1x81x81x21xi8>
  %2 = npu.argmax(%1) <axis = 3> : (tensor<1x81x81x21xi8>) -> tensor<1x81x81xi32>
  func.return %2 : tensor<1x81x81xi32>
}
