// RUN: npu-compile %s --accelerator-config ethos-u55-128 --separate-persistent-region --output-format mlir -o - | filecheck %s

// The runtime supplies the initial value, so no further byte says whether the model has run. The scratch memory stands
// for the regions 2 to 4, which leaves the state in region 5.
// CHECK: [[STATE:%.*]] = npu.variable <initial = dense<[4, -5]> : tensor<2xi8>>
// CHECK-NOT: npu.variable
// CHECK: [[SCRATCH:%.*]] = ethosu.scratch {{.*}} loc("scratch")
// CHECK: [[AREA:%.*]] = ethosu.scratch {{.*}} loc("state")
// CHECK: ethosu.program(%{{.*}}, [[SCRATCH]], [[SCRATCH]], [[SCRATCH]], [[SCRATCH]], [[AREA]], {{.*}} separate_state = true>
// CHECK: region = 5
"tosa.variable"() <{initial_value = dense<[4, -5]> : tensor<2xi8>, sym_name = "state", type = i8, var_shape = dense<2> : tensor<1xindex>}> : () -> ()
func.func @variable(%x: tensor<2xi8>) -> tensor<2xi8> {
  %0 = "tosa.variable_read"() <{name = "state"}> : () -> tensor<2xi8>
  "tosa.variable_write"(%x) <{name = "state"}> : (tensor<2xi8>) -> ()
  func.return %0 : tensor<2xi8>
}
