// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @last_axis
// CHECK: npu.reduce_sum(%x) <> : {{.*}} -> tensor<2x1xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @last_axis(%x: tensor<2x4xi32>) -> tensor<2x1xi32> {
  %out = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x4xi32>) -> tensor<2x1xi32>
  func.return %out : tensor<2x1xi32>
}

// -----

// CHECK-LABEL: @first_axis
// CHECK: npu.view(%x) <shape = [1, 4, 2], strides = [0, 1, 4]> : {{.*}} -> tensor<1x4x2xi32>
// CHECK: npu.reduce_sum(%0) <> : {{.*}} -> tensor<1x4x1xi32>
// CHECK: npu.view(%1) <shape = [1, 4], strides = [4, 1]> : {{.*}} -> tensor<1x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @first_axis(%x: tensor<2x4xi32>) -> tensor<1x4xi32> {
  %out = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x4xi32>) -> tensor<1x4xi32>
  func.return %out : tensor<1x4xi32>
}

// -----

// CHECK-LABEL: @narrow_terms
// CHECK: npu.pool{{.*}}kind = sum{{.*}} -> tensor<1x1x1x4xi32>
func.func @narrow_terms(%x: tensor<5x4xi8>) -> tensor<1x4xi32> {
  %wide = tosa.cast %x : (tensor<5x4xi8>) -> tensor<5x4xi32>
  %out = tosa.reduce_sum %wide {axis = 0 : i32} : (tensor<5x4xi32>) -> tensor<1x4xi32>
  func.return %out : tensor<1x4xi32>
}

// -----

// CHECK-LABEL: @small_terms
// CHECK: npu.elementwise{{.*}}function = add{{.*}} -> tensor<1x2x4xi32>
// CHECK-COUNT-2: npu.elementwise{{.*}}function = add{{.*}} -> tensor<1x1x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @small_terms(%x: tensor<5x4xi8>) -> tensor<1x4xi32> {
  %wide0 = tosa.cast %x : (tensor<5x4xi8>) -> tensor<5x4xi32>
  %twice = tosa.add %wide0, %wide0 : (tensor<5x4xi32>, tensor<5x4xi32>) -> tensor<5x4xi32>
  %out = tosa.reduce_sum %twice {axis = 0 : i32} : (tensor<5x4xi32>) -> tensor<1x4xi32>
  func.return %out : tensor<1x4xi32>
}

// -----

// CHECK-LABEL: @wide_maximum
// CHECK: npu.view(%x) <shape = [2, 4], strides = [7, 1]> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.view(%x) <shape = [2, 4], strides = [7, 1], offset = 3> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%0, %1) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.view(%2) <shape = [2, 2], strides = [4, 1]> : {{.*}} -> tensor<2x2xi32>
// CHECK: npu.view(%2) <shape = [2, 2], strides = [4, 1], offset = 2> : {{.*}} -> tensor<2x2xi32>
// CHECK: npu.elementwise(%3, %4) <function = max> : {{.*}} -> tensor<2x2xi32>
// CHECK: npu.view(%5) <shape = [2, 1], strides = [2, 1]> : {{.*}} -> tensor<2x1xi32>
// CHECK: npu.view(%5) <shape = [2, 1], strides = [2, 1], offset = 1> : {{.*}} -> tensor<2x1xi32>
// CHECK: npu.elementwise(%6, %7) <function = max> : {{.*}} -> tensor<2x1xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @wide_maximum(%x: tensor<2x7xi32>) -> tensor<2x1xi32> {
  %out = tosa.reduce_max %x {axis = 1 : i32} : (tensor<2x7xi32>) -> tensor<2x1xi32>
  func.return %out : tensor<2x1xi32>
}

// -----

// CHECK-LABEL: @narrow_minimum
// CHECK: npu.elementwise(%0, %x) <function = sub> : {{.*}} -> tensor<2x7xi8>
// CHECK: npu.view(%1) <shape = [1, 2, 7, 1], strides = [14, 7, 1, 1]> : {{.*}} -> tensor<1x2x7x1xi8>
// CHECK: npu.pool(%2) <kind = max, window = <size = [1, 7]>> : {{.*}} -> tensor<1x2x1x1xi8>
// CHECK: npu.view(%3) <shape = [2, 1], strides = [1, 1]> : {{.*}} -> tensor<2x1xi8>
// CHECK: npu.elementwise(%5, %4) <function = sub> : {{.*}} -> tensor<2x1xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @narrow_minimum(%x: tensor<2x7xi8>) -> tensor<2x1xi8> {
  %out = tosa.reduce_min %x {axis = 1 : i32} : (tensor<2x7xi8>) -> tensor<2x1xi8>
  func.return %out : tensor<2x1xi8>
}

// -----

// CHECK-LABEL: @all
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.view(%0) <shape = [1, 1, 4], strides = [0, 0, 1]> : {{.*}} -> tensor<1x1x4xi8>
// CHECK: npu.view(%0) <shape = [1, 1, 4], strides = [0, 0, 1], offset = 4> : {{.*}} -> tensor<1x1x4xi8>
// CHECK: npu.elementwise(%1, %2) <function = min> : {{.*}} -> tensor<1x1x4xi8>
// CHECK: npu.view(%3) <shape = [1, 4], strides = [4, 1]> : {{.*}} -> tensor<1x4xi8>
// CHECK: npu.bitcast(%4) : {{.*}} -> tensor<1x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @all(%x: tensor<2x4xi1>) -> tensor<1x4xi1> {
  %out = tosa.reduce_all %x {axis = 0 : i32} : (tensor<2x4xi1>) -> tensor<1x4xi1>
  func.return %out : tensor<1x4xi1>
}

// -----

// CHECK-LABEL: @any
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.view(%0) <shape = [1, 2, 4, 1], strides = [8, 4, 1, 1]> : {{.*}} -> tensor<1x2x4x1xi8>
// CHECK: npu.pool(%1) <kind = max, window = <size = [1, 4]>> : {{.*}} -> tensor<1x2x1x1xi8>
// CHECK: npu.view(%2) <shape = [2, 1], strides = [1, 1]> : {{.*}} -> tensor<2x1xi8>
// CHECK: npu.bitcast(%3) : {{.*}} -> tensor<2x1xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @any(%x: tensor<2x4xi1>) -> tensor<2x1xi1> {
  %out = tosa.reduce_any %x {axis = 1 : i32} : (tensor<2x4xi1>) -> tensor<2x1xi1>
  func.return %out : tensor<2x1xi1>
}
