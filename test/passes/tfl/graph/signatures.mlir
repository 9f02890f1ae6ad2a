// RUN: npu-opt %s --signature decode | filecheck %s
// RUN: not npu-opt %s --signature other 2>&1 | filecheck %s --check-prefix UNKNOWN

// CHECK: signatures = [<key = "decode">], subgraph_names = ["second", "called"]
// CHECK-NEXT: func.func @decode
// CHECK-NEXT: init_subgraph_index = 1
// CHECK: func.func @first_values
// CHECK-NOT: func.func

// UNKNOWN: the model has no signature 'other'; it has 'encode', 'decode'
builtin.module attributes {tfl.model = #tfl.model<signatures = [<key = "encode">, <key = "decode", subgraph = 1>], subgraph_names = ["first", "second", "called"]>} {
  func.func @encode(%x: tensor<4xi8>) -> tensor<4xi8> {
    func.return %x : tensor<4xi8>
  }
  func.func @decode(%x: tensor<2xi8>) -> tensor<2xi8> {
    tfl.generic <code = "CALL_ONCE", options = CallOnceOptions<init_subgraph_index = 2>>
    func.return %x : tensor<2xi8>
  }
  func.func @first_values() {
    func.return
  }
}
