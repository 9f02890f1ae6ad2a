// RUN: npu-opt %s --split-input-file --tfl-lower-variables | filecheck %s
// RUN: npu-opt %s --split-input-file --tfl-lower-variables --board nxp-imx93 | filecheck %s --check-prefix=BOARD

!q = !quant.uniform<i8:f32, 0.5:-3>
!handle = tensor<!tfl.opaque<kind = "RESOURCE">>
// The runtime fills the variable tensor with its zero point, so that stands for the first value.
// CHECK-LABEL: @uniform
// CHECK-NEXT: npu.variable : tensor<2x!quant.uniform<i8:f32, 1.0:7>> loc("state")
// CHECK-NEXT: npu.load
// CHECK: npu.store
// CHECK-NOT: @start
// BOARD-NOT: npu.load
func.func @uniform(%x: tensor<2x!q>) -> tensor<2x!q> {
  tfl.generic <code = "CALL_ONCE", options = CallOnceOptions<init_subgraph_index = 1>>
  %h = tfl.generic <code = "VAR_HANDLE", options = VarHandleOptions<shared_name = "state">> : !handle
  %old = tfl.generic(%h) <code = "READ_VARIABLE"> : (!handle) -> tensor<2x!q>
  %new = tfl.add(%old, %x) <> : (tensor<2x!q>, tensor<2x!q>) -> tensor<2x!q>
  tfl.generic(%h, %new) <code = "ASSIGN_VARIABLE"> : (!handle, tensor<2x!q>) -> ()
  func.return %new : tensor<2x!q>
}
func.func @start() {
  %h = tfl.generic <code = "VAR_HANDLE", options = VarHandleOptions<shared_name = "state">> : !handle
  %first = tfl.constant <value = dense<7> : tensor<2xi8>> : tensor<2x!q>
  tfl.generic(%h, %first) <code = "ASSIGN_VARIABLE"> : (!handle, tensor<2x!q>) -> ()
  func.return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
!handle = tensor<!tfl.opaque<kind = "RESOURCE">>
// Its one reader quantises this float variable, so it is kept quantised. Its first value is added once.
// CHECK-LABEL: @in_float
// CHECK: loc("state/is_new")
// CHECK: npu.constant <value = dense<[2, 4]> : tensor<2xi8>>
// CHECK: function = mul
// CHECK: function = add
// CHECK-NOT: READ_VARIABLE
// CHECK: tfl.quantize(%x)
// CHECK-NEXT: tfl.concatenation({{.*}} -> tensor<3x!quant
func.func @in_float(%x: tensor<1xf32>, %y: tensor<2xf32>) -> tensor<3x!q> {
  tfl.generic <code = "CALL_ONCE", options = CallOnceOptions<init_subgraph_index = 1>>
  %h = tfl.generic <code = "VAR_HANDLE", options = VarHandleOptions<shared_name = "state">> : !handle
  %old = tfl.generic(%h) <code = "READ_VARIABLE"> : (!handle) -> tensor<2xf32>
  %window = tfl.concatenation(%old, %x) <> : (tensor<2xf32>, tensor<1xf32>) -> tensor<3xf32>
  %out = tfl.quantize(%window) <> : (tensor<3xf32>) -> tensor<3x!q>
  tfl.generic(%h, %y) <code = "ASSIGN_VARIABLE"> : (!handle, tensor<2xf32>) -> ()
  func.return %out : tensor<3x!q>
}
func.func @start() {
  %h = tfl.generic <code = "VAR_HANDLE", options = VarHandleOptions<shared_name = "state">> : !handle
  %first = tfl.constant <value = dense<[1.0, 2.0]> : tensor<2xf32>> : tensor<2xf32>
  tfl.generic(%h, %first) <code = "ASSIGN_VARIABLE"> : (!handle, tensor<2xf32>) -> ()
  func.return
}
