// RUN: npu-opt %s --split-input-file --npu-decompose | filecheck %s

// CHECK-LABEL: @gather
// CHECK: function = sub
// CHECK: table
// CHECK: function = min
// CHECK: npu.pool{{.*}}kind = max
func.func @gather(%0: tensor<32x8xi8>, %1: tensor<1xi32>) -> tensor<1x8xi8> {
  %2 = npu.gather(%0, %1) <axis = 0> : (tensor<32x8xi8>, tensor<1xi32>) -> tensor<1x8xi8>
  func.return %2 : tensor<1x8xi8>
}

// -----

// The cleared cache goes back to the variable, so that no second one exists.
// CHECK-LABEL: @cache
// CHECK: function = min
// CHECK: npu.store
// CHECK: npu.load
// CHECK: function = min
// CHECK: function = max
// CHECK: npu.store
func.func @cache(%0: tensor<1x1x8xi8>, %1: tensor<1xi32>) -> tensor<1x32x1xi32> {
  %2 = npu.variable : tensor<1x32x8xi8>
  %3 = npu.load(%2) : (tensor<1x32x8xi8>) -> tensor<1x32x8xi8>
  %4 = npu.scatter(%3, %1, %0) <axis = 1> : (tensor<1x32x8xi8>, tensor<1xi32>, tensor<1x1x8xi8>) -> tensor<1x32x8xi8>
  npu.store(%2, %4) : (tensor<1x32x8xi8>, tensor<1x32x8xi8>) -> ()
  %5 = npu.reduce_sum(%4) <> : (tensor<1x32x8xi8>) -> tensor<1x32x1xi32>
  func.return %5 : tensor<1x32x1xi32>
}
