// RUN: npu-opt %s --split-input-file --npu-legalize --accelerator-config ethos-u85-256 | filecheck %s

// Two zero points of 16 bits are one scalar.
// CHECK-LABEL: @offset
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @offset(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <zero_point = 300, output = <zero_point = 100>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// A maximum is taken of the stored values.
// CHECK-LABEL: @maximum
// CHECK: npu.pool({{.*}}) <kind = max, window = <size = [2, 2]>> {{.*}}xi16>
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @maximum(%x: tensor<1x2x2x4xi16>) -> tensor<1x1x1x4xi16> {
  %0 = npu.pool(%x) <kind = max, window = <size = [2, 2]>, zero_point = 7> : (tensor<1x2x2x4xi16>) -> tensor<1x1x1x4xi16>
  func.return %0 : tensor<1x1x1x4xi16>
}

// -----

// A clamp after a curve is an ADD.
// CHECK-LABEL: @curve
// CHECK: npu.requantize({{.*}}) <output = <curve = tanh>> {{.*}}xi16>
// CHECK: npu.elementwise({{.*}}) <function = add, output = <clamp = [-100, 100]>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @curve(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.requantize(%x) <output = <curve = tanh, clamp = [-100, 100]>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// So is the zero point of a 16-bit result.
// CHECK-LABEL: @result
// CHECK: npu.elementwise({{.*}}) <function = mul> {{.*}}xi16>
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @result(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi16> {
  %0 = npu.elementwise(%x, %x) <function = mul, output = <zero_point = 1000>> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// A convolution's goes into its bias.
// CHECK-LABEL: @bias
// CHECK: npu.conv2d{{.*}}[-1000, 1, 8], [-20, 1, 8]{{.*}} -> tensor<{{.*}}i16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @bias(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16> {
  %0 = npu.conv2d(%x) <weights = dense<[[[[90, -70, 50, 30]]], [[[-5, 6, -7, 8]]]]> : tensor<2x1x1x4xi8>, zero_point = 10, output = <scale = <multiplier = 1, shift = 8>>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x2xi16>
  func.return %0 : tensor<1x2x2x2xi16>
}

// -----

// Any other operand is centred in 32 bits.
// CHECK-LABEL: @centred
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = sub> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = max, output = <fits = true>> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @centred(%x: tensor<1x2x2x4xi16>, %y: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.elementwise(%x, %y) <function = max, zero_points = [5, 0]> : (tensor<1x2x2x4xi16>, tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// A clamp at the curve of the lowest and the highest i16 saturates the sum instead.
// CHECK-LABEL: @gate
// CHECK: npu.elementwise({{.*}}) <function = add> {{.*}}xi16>
// CHECK: npu.requantize({{.*}}) <output = <scale = <multiplier = 3>, curve = sigmoid>> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @gate(%x: tensor<1x2x2x4xi16>, %y: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.elementwise(%x, %y) <function = add, output = <scale = <multiplier = 3>, curve = sigmoid, clamp = [11, 32757]>> : (tensor<1x2x2x4xi16>, tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}
