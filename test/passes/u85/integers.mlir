// RUN: npu-opt %s --split-input-file --npu-decompose --accelerator-config ethos-u85-256 | filecheck %s

// Logic is one kernel.
// CHECK-LABEL: @xor
// CHECK: npu.elementwise({{.*}}) <function = xor> {{.*}}xi16>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @xor(%x: tensor<1x2x2x4xi16>, %y: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16> {
  %0 = npu.integer(%x, %y) <kind = xor> : (tensor<1x2x2x4xi16>, tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi16>
  func.return %0 : tensor<1x2x2x4xi16>
}

// -----

// A shift has its operand's width.
// CHECK-LABEL: @shift_left
// CHECK: npu.elementwise({{.*}}) <function = shl> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @shift_left(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.constant <value = dense<3> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %1 = npu.integer(%x, %0) <kind = shift_left> : (tensor<1x2x2x4xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x4xi8>
  func.return %1 : tensor<1x2x2x4xi8>
}

// -----

// It floors without help.
// CHECK-LABEL: @shift_right
// CHECK: npu.elementwise({{.*}}) <function = asr> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @shift_right(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.constant <value = dense<3> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %1 = npu.integer(%x, %0) <kind = shift_right> : (tensor<1x2x2x4xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x4xi8>
  func.return %1 : tensor<1x2x2x4xi8>
}

// -----

// It takes a bit pattern.
// CHECK-LABEL: @shift_right_logical
// CHECK: npu.elementwise({{.*}}) <function = lsr> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @shift_right_logical(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.constant <value = dense<3> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %1 = npu.integer(%x, %0) <kind = shift_right_logical> : (tensor<1x2x2x4xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x4xi8>
  func.return %1 : tensor<1x2x2x4xi8>
}

// -----

// A kernel without a clamp wraps.
// CHECK-LABEL: @truncate
// CHECK: npu.elementwise({{.*}}) <function = wrap> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @truncate(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8> {
  %0 = npu.integer(%x) <kind = truncate> : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// A table gives 32 bits.
// CHECK-LABEL: @interpolate
// CHECK: npu.requantize{{.*}} -> tensor<{{.*}}i32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @interpolate(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32> {
  %0 = npu.integer(%x) <kind = interpolate, pairs = dense<3> : tensor<512x2xi16>> : (tensor<1x2x2x4xi16>) -> tensor<1x2x2x4xi32>
  func.return %0 : tensor<1x2x2x4xi32>
}

// -----

// A comparison gives a mask, of which one bit is kept.
// CHECK-LABEL: @greater
// CHECK: npu.elementwise({{.*}}) <function = gt> {{.*}}xi8>
// CHECK: npu.elementwise({{.*}}) <function = and> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @greater(%x: tensor<1x2x2x4xi32>, %y: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8> {
  %0 = npu.integer(%x, %y) <kind = greater> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  func.return %0 : tensor<1x2x2x4xi8>
}

// -----

// A difference that cannot overflow is one kernel.
// CHECK-LABEL: @near
// CHECK: npu.requantize({{.*}}) <> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = sub, output = <clamp = [0, 1]>> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @near(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.requantize(%x) <> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi32>
  %1 = npu.constant <value = dense<5> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %2 = npu.integer(%0, %1) <kind = greater> : (tensor<1x2x2x4xi32>, tensor<1x1x1x1xi32>) -> tensor<1x2x2x4xi8>
  func.return %2 : tensor<1x2x2x4xi8>
}

// -----

// A selection takes a comparison's own mask.
// CHECK-LABEL: @select
// CHECK: npu.elementwise({{.*}}) <function = eq> {{.*}}xi8>
// CHECK: npu.requantize({{.*}}) <> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = xor> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = and> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = xor> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @select(%x: tensor<1x2x2x4xi32>, %y: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.integer(%x, %y) <kind = equal> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  %1 = npu.integer(%0, %x, %y) <kind = select> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// Against 0, a selection is one kernel.
// CHECK-LABEL: @masked
// CHECK: npu.elementwise({{.*}}) <function = eq> {{.*}}xi8>
// CHECK: npu.elementwise({{.*}}) <function = and> {{.*}}xi8>
// CHECK: npu.elementwise({{.*}}) <function = mul> {{.*}}xi8>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @masked(%x: tensor<1x2x2x4xi32>, %y: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %0 = npu.integer(%x, %x) <kind = equal> : (tensor<1x2x2x4xi32>, tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi8>
  %1 = npu.constant <value = dense<0> : tensor<1x1x1x1xi8>> : tensor<1x1x1x1xi8>
  %2 = npu.integer(%0, %y, %1) <kind = select> : (tensor<1x2x2x4xi8>, tensor<1x2x2x4xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x4xi8>
  func.return %2 : tensor<1x2x2x4xi8>
}

// -----

// A few quotients come from the divider.
// CHECK-LABEL: @few
// CHECK: npu.elementwise({{.*}}) <function = div> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @few(%x: tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32> {
  %0 = npu.constant <value = dense<7> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %1 = npu.integer(%x, %0) <kind = divide> : (tensor<1x2x2x4xi32>, tensor<1x1x1x1xi32>) -> tensor<1x2x2x4xi32>
  func.return %1 : tensor<1x2x2x4xi32>
}

// -----

// Many are faster by multiplying.
// CHECK-LABEL: @many
// CHECK: npu.elementwise({{.*}}) <function = mul> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = min> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul> {{.*}}xi32>
// CHECK: npu.elementwise({{.*}}) <function = mul, output = <fits = true>> {{.*}}xi32>
func.func @many(%x: tensor<1x16x16x16xi32>) -> tensor<1x16x16x16xi32> {
  %0 = npu.constant <value = dense<7> : tensor<1x1x1x1xi32>> : tensor<1x1x1x1xi32>
  %1 = npu.integer(%x, %0) <kind = divide> : (tensor<1x16x16x16xi32>, tensor<1x1x1x1xi32>) -> tensor<1x16x16x16xi32>
  func.return %1 : tensor<1x16x16x16xi32>
}

// -----

// A minimum is a pool, at 32 bits too.
// CHECK-LABEL: @minimum
// CHECK: npu.pool({{.*}}) <kind = min, window = <size = [1, 9]>> {{.*}}xi32>
// CHECK-NOT: npu.{{elementwise|requantize|pool}}
// CHECK: func.return
func.func @minimum(%x: tensor<9x16xi32>) -> tensor<1x16xi32> {
  %0 = npu.reduce(%x) <kind = min, axis = 0> : (tensor<9x16xi32>) -> tensor<1x16xi32>
  func.return %0 : tensor<1x16xi32>
}
