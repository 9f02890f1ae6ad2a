// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @widen
// CHECK: npu.requantize(%x) <> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @widen(%x: tensor<2x4xi8>) -> tensor<2x4xi32> {
  %out = tosa.cast %x : (tensor<2x4xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @narrow
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<32xi8>
// CHECK: npu.view(%0) <shape = [2, 4], strides = [16, 4]> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @narrow(%x: tensor<2x4xi32>) -> tensor<2x4xi8> {
  %out = tosa.cast %x : (tensor<2x4xi32>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @to_boolean
// CHECK: npu.requantize(%x) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%0) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @to_boolean(%x: tensor<2x4xi16>) -> tensor<2x4xi1> {
  %out = tosa.cast %x : (tensor<2x4xi16>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @from_boolean
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.requantize(%0) <> : {{.*}} -> tensor<2x4xi16>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @from_boolean(%x: tensor<2x4xi1>) -> tensor<2x4xi16> {
  %out = tosa.cast %x : (tensor<2x4xi1>) -> tensor<2x4xi16>
  func.return %out : tensor<2x4xi16>
}
