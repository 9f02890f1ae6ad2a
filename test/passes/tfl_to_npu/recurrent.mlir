// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// One convolution takes both steps' inputs, and each step has one more.
// CHECK-LABEL: @two_steps
// CHECK-COUNT-2: npu.variable
// CHECK: npu.conv2d{{.*}} zero_point = -3, {{.*}} -> tensor<1x1x2x8xi16>
// CHECK: npu.conv2d{{.*}} zero_point = 2, {{.*}} -> tensor<1x1x1x8xi16>
// CHECK: function = add, {{.*}}curve = sigmoid, clamp = [11, 32757]{{.*}} -> tensor<1x1x1x6xi16>
// CHECK: function = add, {{.*}}curve = tanh{{.*}} -> tensor<1x1x1x2xi16>
// CHECK: function = add, output = <clamp = [-20480, 20480]>
// CHECK: npu.requantize{{.*}}curve = tanh
// CHECK: npu.conv2d
// CHECK-NOT: npu.conv2d
// CHECK-COUNT-2: npu.store
!x = !quant.uniform<i8:f32, 0.03125:-3>
!h = !quant.uniform<i8:f32, 0.0078125:2>
!w = tensor<2x3x!quant.uniform<i8:f32, 0.01>>
!r = tensor<2x2x!quant.uniform<i8:f32, 0.01>>
!b = tensor<2xi32>
!c = tensor<1x2x!quant.uniform<i16:f32, 0.00048828125>>
func.func @two_steps(%x: tensor<1x2x3x!x>) -> tensor<1x2x2x!h> {
  %w = tfl.constant <value = dense<[[9, -30, 4], [17, 2, -11]]> : tensor<2x3xi8>> : !w
  %r = tfl.constant <value = dense<[[50, -20], [7, 90]]> : tensor<2x2xi8>> : !r
  %b = tfl.constant <value = dense<100> : tensor<2xi32>> : !b
  %n = tfl.no_value : none
  %h = tfl.variable : tensor<1x2x!h>
  %c = tfl.variable : !c
  %y = tfl.unidirectional_sequence_lstm(%x, %w, %w, %w, %w, %r, %r, %r, %r, %n, %n, %n, %b, %b, %b, %b, %n, %n, %h, %c, %n, %n, %n, %n)
    <options = UnidirectionalSequenceLSTMOptions<fused_activation_function = TANH, cell_clip = 10.0>>
    : (tensor<1x2x3x!x>, !w, !w, !w, !w, !r, !r, !r, !r, none, none, none, !b, !b, !b, !b, none, none, tensor<1x2x!h>, !c, none, none, none, none) -> tensor<1x2x2x!h>
  func.return %y : tensor<1x2x2x!h>
}

// -----

// CHECK-LABEL: @time_major_i16
// CHECK: npu.conv2d{{.*}} -> tensor<1x3x1x8xi16>
// CHECK: npu.assemble{{.*}} -> tensor<1x3x1x2xi16>
!x = !quant.uniform<i16:f32, 0.0001>
!h = !quant.uniform<i16:f32, 0.00003>
!w = tensor<2x3x!quant.uniform<i8:f32, 0.01>>
!r = tensor<2x2x!quant.uniform<i8:f32, 0.01>>
!b = tensor<2xi64>
!c = tensor<1x2x!quant.uniform<i16:f32, 0.00048828125>>
func.func @time_major_i16(%x: tensor<3x1x3x!x>) -> tensor<3x1x2x!h> {
  %w = tfl.constant <value = dense<[[9, -30, 4], [17, 2, -11]]> : tensor<2x3xi8>> : !w
  %r = tfl.constant <value = dense<[[50, -20], [7, 90]]> : tensor<2x2xi8>> : !r
  %b = tfl.constant <value = dense<100> : tensor<2xi64>> : !b
  %n = tfl.no_value : none
  %h = tfl.variable : tensor<1x2x!h>
  %c = tfl.variable : !c
  %y = tfl.unidirectional_sequence_lstm(%x, %w, %w, %w, %w, %r, %r, %r, %r, %n, %n, %n, %b, %b, %b, %b, %n, %n, %h, %c, %n, %n, %n, %n)
    <options = UnidirectionalSequenceLSTMOptions<fused_activation_function = TANH, cell_clip = 10.0, time_major = true>>
    : (tensor<3x1x3x!x>, !w, !w, !w, !w, !r, !r, !r, !r, none, none, none, !b, !b, !b, !b, none, none, tensor<1x2x!h>, !c, none, none, none, none) -> tensor<3x1x2x!h>
  func.return %y : tensor<3x1x2x!h>
}

// -----

// CHECK-LABEL: @gate_by_gate
// CHECK-COUNT-8: npu.conv2d{{.*}} -> tensor<1x1x1x96xi16>
!x = !quant.uniform<i8:f32, 0.03125:-3>
!h = !quant.uniform<i8:f32, 0.0078125:2>
!w = tensor<96x96x!quant.uniform<i8:f32, 0.01>>
!r = tensor<96x96x!quant.uniform<i8:f32, 0.01>>
!b = tensor<96xi32>
!c = tensor<1x96x!quant.uniform<i16:f32, 0.00048828125>>
func.func @gate_by_gate(%x: tensor<1x1x96x!x>) -> tensor<1x1x96x!h> {
  %w = tfl.constant <value = dense<1> : tensor<96x96xi8>> : !w
  %r = tfl.constant <value = dense<-1> : tensor<96x96xi8>> : !r
  %b = tfl.constant <value = dense<100> : tensor<96xi32>> : !b
  %n = tfl.no_value : none
  %h = tfl.variable : tensor<1x96x!h>
  %c = tfl.variable : !c
  %y = tfl.unidirectional_sequence_lstm(%x, %w, %w, %w, %w, %r, %r, %r, %r, %n, %n, %n, %b, %b, %b, %b, %n, %n, %h, %c, %n, %n, %n, %n)
    <options = UnidirectionalSequenceLSTMOptions<fused_activation_function = TANH, cell_clip = 10.0>>
    : (tensor<1x1x96x!x>, !w, !w, !w, !w, !r, !r, !r, !r, none, none, none, !b, !b, !b, !b, none, none, tensor<1x96x!h>, !c, none, none, none, none) -> tensor<1x1x96x!h>
  func.return %y : tensor<1x1x96x!h>
}
