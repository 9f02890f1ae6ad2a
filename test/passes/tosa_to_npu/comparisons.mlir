// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @equal
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x8xi16>
// CHECK: npu.bitcast(%y) : {{.*}} -> tensor<2x8xi16>
// CHECK: npu.elementwise(%0, %1) <function = sub> : {{.*}} -> tensor<2x8xi8>
// CHECK: npu.bitcast(%2) : {{.*}} -> tensor<2x4xi16>
// CHECK: npu.requantize(%3) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%4) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @equal(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi1> {
  %out = tosa.equal %x, %y : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @greater
// CHECK: npu.elementwise(%x, %0) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%1, %2) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %4) <function = min> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%5, %6) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%y, %3) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%8, %7) <function = min> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %9) <function = sub, output = <clamp = [0, 1]>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%10) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @greater(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi1> {
  %out = tosa.greater %x, %y : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @known_range
// CHECK: npu.requantize(%x) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.requantize(%y) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%wide0, %wide1) <function = sub, output = <zero_point = 1, clamp = [0, 1]>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.bitcast(%0) : {{.*}} -> tensor<2x4xi1>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @known_range(%x: tensor<2x4xi8>, %y: tensor<2x4xi8>) -> tensor<2x4xi1> {
  %wide0 = tosa.cast %x : (tensor<2x4xi8>) -> tensor<2x4xi32>
  %wide1 = tosa.cast %y : (tensor<2x4xi8>) -> tensor<2x4xi32>
  %out = tosa.greater_equal %wide0, %wide1 : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi1>
  func.return %out : tensor<2x4xi1>
}

// -----

// CHECK-LABEL: @select_bytes
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%y, %0) <function = mul> : {{.*}} -> tensor<2x4xi16>
// CHECK: npu.elementwise(%z, %0) <function = mul, zero_points = [0, 1]> : {{.*}} -> tensor<2x4xi16>
// CHECK: npu.elementwise(%1, %2) <function = sub> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @select_bytes(%x: tensor<2x4xi1>, %y: tensor<2x4xi8>, %z: tensor<2x4xi8>) -> tensor<2x4xi8> {
  %out = tosa.select %x, %y, %z : (tensor<2x4xi1>, tensor<2x4xi8>, tensor<2x4xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @select_words
// CHECK: npu.bitcast(%x) : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.requantize(%0) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%y, %1) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%3, %0) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%z, %4) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%2, %5) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @select_words(%x: tensor<2x4xi1>, %y: tensor<2x4xi32>, %z: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.select %x, %y, %z : (tensor<2x4xi1>, tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}
