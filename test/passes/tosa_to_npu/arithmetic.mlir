// RUN: npu-opt %s --split-input-file --tosa-to-npu --npu-decompose | filecheck %s

// CHECK-LABEL: @add
// CHECK: npu.elementwise(%x, %y) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @add(%x: tensor<2x4xi32>, %y: tensor<1x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.add %x, %y : (tensor<2x4xi32>, tensor<1x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @sub
// CHECK: npu.elementwise(%x, %y) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @sub(%x: tensor<2x4xi32>, %y: tensor<1x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.sub %x, %y : (tensor<2x4xi32>, tensor<1x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @maximum
// CHECK: npu.elementwise(%x, %y) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @maximum(%x: tensor<2x4xi32>, %y: tensor<1x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.maximum %x, %y : (tensor<2x4xi32>, tensor<1x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @minimum
// CHECK: npu.elementwise(%x, %y) <function = min> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @minimum(%x: tensor<2x4xi32>, %y: tensor<1x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.minimum %x, %y : (tensor<2x4xi32>, tensor<1x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @abs
// CHECK: npu.elementwise(%x) <function = abs> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @abs(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.abs %x : (tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @clz
// CHECK: npu.elementwise(%x) <function = clz> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @clz(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %out = tosa.clz %x : (tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @narrow_product
// CHECK: npu.elementwise(%x, %y) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @narrow_product(%x: tensor<2x4xi8>, %y: tensor<2x4xi8>) -> tensor<2x4xi32> {
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.mul %x, %y, %c2 : (tensor<2x4xi8>, tensor<2x4xi8>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @shifted_product
// CHECK: npu.elementwise(%x, %y) <function = mul, output = <scale = <shift = 1>, fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @shifted_product(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %c2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.mul %x, %y, %c2 : (tensor<2x4xi32>, tensor<2x4xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @product_that_fits
// CHECK: npu.requantize(%x) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.requantize(%y) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%wide0, %wide1) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @product_that_fits(%x: tensor<2x4xi16>, %y: tensor<2x4xi16>) -> tensor<2x4xi32> {
  %wide0 = tosa.cast %x : (tensor<2x4xi16>) -> tensor<2x4xi32>
  %wide1 = tosa.cast %y : (tensor<2x4xi16>) -> tensor<2x4xi32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.mul %wide0, %wide1, %c2 : (tensor<2x4xi32>, tensor<2x4xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @product_with_power_of_two
// CHECK: npu.elementwise(%x, %0) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @product_with_power_of_two(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %c1 = "tosa.const"() <{values = dense<8> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.mul %x, %c1, %c2 : (tensor<2x4xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @product_that_wraps
// CHECK: npu.elementwise(%x, %0) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%y, %2) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %4) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%5, %6) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%y, %8) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%9, %10) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%1, %11) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%7, %3) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%12, %13) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%7, %11) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%15, %16) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%17, %18) <function = shr> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%19, %20) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%15, %21) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%14, %19) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%23, %24) <function = shl> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%25, %22) <function = add> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @product_that_wraps(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.mul %x, %y, %c2 : (tensor<2x4xi32>, tensor<2x4xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @variable_shift
// CHECK: ProductShift: the shift is not a constant. The shift of an i32 product is a constant.
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @variable_shift(%x: tensor<2x4xi32>, %y: tensor<2x4xi32>, %z: tensor<1xi8>) -> tensor<2x4xi32> {
  %out = tosa.mul %x, %y, %z : (tensor<2x4xi32>, tensor<2x4xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @negate
// CHECK: npu.elementwise(%x, %0) <function = mul, zero_points = [3, 0], output = <zero_point = -5>> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @negate(%x: tensor<2x4xi8>) -> tensor<2x4xi8> {
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = tosa.negate %x, %c1, %c2 : (tensor<2x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @variable_zero_points
// CHECK: npu.elementwise(%y, %z) <function = add> : {{.*}} -> tensor<1xi16>
// CHECK: npu.requantize(%x) <> : {{.*}} -> tensor<2x4xi16>
// CHECK: npu.view(%0) <shape = [1, 1], strides = [1, 1]> : {{.*}} -> tensor<1x1xi16>
// CHECK: npu.elementwise(%2, %1) <function = sub> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @variable_zero_points(%x: tensor<2x4xi8>, %y: tensor<1xi8>, %z: tensor<1xi8>) -> tensor<2x4xi8> {
  %out = tosa.negate %x, %y, %z : (tensor<2x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x4xi8>
  func.return %out : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @constant_divisor
// CHECK: npu.elementwise(%x, %1) <function = mul> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %2) <function = min> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%0, %4) <function = mul> : {{.*}} -> tensor<1x1xi32>
// CHECK: npu.elementwise(%0, %5) <function = min> : {{.*}} -> tensor<1x1xi32>
// CHECK: npu.elementwise(%6, %7) <function = mul> : {{.*}} -> tensor<1x1xi32>
// CHECK: npu.elementwise(%3, %6) <function = max> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%3, %9) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%10, %11) <function = mul, output = <scale = <shift = 33>, fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%12, %8) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%3, %13) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%6, %14) <function = sub, output = <zero_point = 1, clamp = [0, 1]>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.requantize(%15) <> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%12, %16) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%x, %0) <function = mul, output = <clamp = [-1, 1]>> : {{.*}} -> tensor<2x4xi8>
// CHECK: npu.elementwise(%19, %18) <function = sub> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise(%17, %20) <function = mul, output = <fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK-NOT: npu.elementwise
// CHECK: func.return
func.func @constant_divisor(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %c1 = "tosa.const"() <{values = dense<7> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %out = tosa.intdiv %x, %c1 : (tensor<2x4xi32>, tensor<1x1xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}

// -----

// DOES-NOT-RUN
// CHECK-LABEL: @variable_divisor
// CHECK: npu.elementwise({{.*}}) <function = clz> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.requantize({{.*}}) <output = <table = {{.*}}>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 29>, fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <scale = <shift = 29>, fits = true>> : {{.*}} -> tensor<2x4xi32>
// CHECK: func.return
func.func @variable_divisor(%y: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %c0 = "tosa.const"() <{values = dense<1000> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %out = tosa.intdiv %c0, %y : (tensor<1x1xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  func.return %out : tensor<2x4xi32>
}
