// RUN: npu-opt %s --split-input-file --tosa-to-npu | filecheck %s
// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u85-256 --compile | filecheck %s --check-prefix=STREAM

// A constant moves into the graphs that use it, and another value from outside becomes an argument.
// DOES-NOT-RUN
// CHECK-LABEL: @branch
// CHECK: npu.if(%c, %x, %y) <then = "graph_1", otherwise = "graph_2">
// CHECK: func.func private @graph_1({{.*}}: tensor<4xi8>, {{.*}}: tensor<4xi8>) -> tensor<4xi8> attributes {npu.callee}
// CHECK: npu.constant <value = dense<3>
// CHECK: func.func private @graph_2
// STREAM-LABEL: @branch
// STREAM: ethosu85.kernel
// STREAM-NEXT: ethosu85.kernel_wait
// STREAM-NEXT: ethosu85.branch <label = 0, conditional = true>
// STREAM: ethosu85.branch <label = 1>
// STREAM-NEXT: ethosu85.label <number = 0>
// STREAM: ethosu85.label <number = 1>
// STREAM-NOT: @graph_1
func.func @branch(%c: tensor<i1>, %x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %k = "tosa.const"() <{values = dense<3> : tensor<4xi8>}> : () -> tensor<4xi8>
  %0 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: tensor<4xi8>):
    %1 = "tosa.bitwise_and"(%a, %k) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
    "tosa.yield"(%1) : (tensor<4xi8>) -> ()
  }, {
  ^bb0(%b: tensor<4xi8>):
    "tosa.yield"(%y) : (tensor<4xi8>) -> ()
  }) : (tensor<i1>, tensor<4xi8>) -> tensor<4xi8>
  func.return %0 : tensor<4xi8>
}

// -----

// What a loop does not change is no result of it. The test comes last in the stream.
// DOES-NOT-RUN
// CHECK-LABEL: @loop
// CHECK: npu.while(%n, %limit) <condition = "graph_1", body = "graph_2"> : (tensor<i32>, tensor<i32>) -> tensor<i32>
// STREAM-LABEL: @loop
// STREAM: ethosu85.branch <label = 1>
// STREAM-NEXT: ethosu85.label <number = 0>
// STREAM: ethosu85.label <number = 1>
// STREAM: ethosu85.branch <label = 0, conditional = true>
func.func @loop(%limit: tensor<i32>, %n: tensor<i32>) -> tensor<i32> {
  %0:2 = "tosa.while_loop"(%limit, %n) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = "tosa.greater"(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tosa.yield"(%1) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = "tosa.add"(%b, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tosa.yield"(%a, %1) : (tensor<i32>, tensor<i32>) -> ()
  }) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
  func.return %0#1 : tensor<i32>
}

// -----

// Memory starts as zeros, so a further byte says whether the initial value still holds.
// CHECK-LABEL: @variable
// CHECK: [[STATE:%.*]] = npu.variable : tensor<2xi8> loc("state")
// CHECK: [[FLAG:%.*]] = npu.variable : tensor<i8> loc("has_run")
// CHECK: npu.constant <value = dense<[4, -5]>
// CHECK: npu.store([[STATE]], %x)
// CHECK: npu.store([[FLAG]],
"tosa.variable"() <{initial_value = dense<[4, -5]> : tensor<2xi8>, sym_name = "state", type = i8, var_shape = dense<2> : tensor<1xindex>}> : () -> ()
func.func @variable(%x: tensor<2xi8>) -> tensor<2xi8> {
  %0 = "tosa.variable_read"() <{name = "state"}> : () -> tensor<2xi8>
  "tosa.variable_write"(%x) <{name = "state"}> : (tensor<2xi8>) -> ()
  func.return %0 : tensor<2xi8>
}

// -----

// A 48-bit tensor has 64 bits for each element, and a 4-bit one has 8.
// DOES-NOT-RUN
// CHECK-LABEL: @odd_widths
// CHECK-SAME: -> (tensor<3xi16>, tensor<2xi8>, tensor<2xi48>)
// CHECK: npu.bitcast(%x) : (tensor<3xi48>) -> tensor<3x4xi16>
func.func @odd_widths(%x: tensor<3xi48>, %y: tensor<2xi4>) -> (tensor<3xi16>, tensor<2xi4>, tensor<2xi48>) {
  %m = "tosa.const"() <{values = dense<20000> : tensor<1xi16>}> : () -> tensor<1xi16>
  %s = "tosa.const"() <{values = dense<46> : tensor<1xi8>}> : () -> tensor<1xi8>
  %i = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %o = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %0 = "tosa.rescale"(%x, %m, %s, %i, %o) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = false}> : (tensor<3xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<3xi16>
  %1 = "tosa.identity"(%y) : (tensor<2xi4>) -> tensor<2xi4>
  %2 = "tosa.const"() <{values = dense<[-140737488355328, 5]> : tensor<2xi48>}> : () -> tensor<2xi48>
  func.return %0, %1, %2 : tensor<3xi16>, tensor<2xi4>, tensor<2xi48>
}
