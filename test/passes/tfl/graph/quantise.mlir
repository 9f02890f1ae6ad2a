// RUN: npu-opt %s -p 'tfl-quantize{default-ranges=-8,7.9375 report=false}' | filecheck %s
// RUN: npu-opt %s --quantize int8 --default-ranges -8,7.9375 --inference-type uint8 2>&1 | filecheck %s --check-prefix EDGES
// RUN: not npu-opt %s --quantize int8 2>&1 | filecheck %s --check-prefix NO-RANGE
// RUN: not npu-opt %s --inference-type int8 2>&1 | filecheck %s --check-prefix FLOAT
// RUN: not npu-opt %s --default-ranges 0,1 2>&1 | filecheck %s --check-prefix ALONE

// TANH has a fixed range, and SIN no quantised form.
// CHECK: tfl.quantize{{.*}} -> tensor<4x!quant.uniform<i8:f32, 0.0625>>
// CHECK-NEXT: tfl.tanh{{.*}} -> tensor<4x!quant.uniform<i8:f32, 0.0078125>>
// CHECK-NEXT: {{DEQUANTIZE|dequantize}}
// CHECK-NEXT: "SIN"{{.*}}stays in float
// CHECK-NEXT: tfl.quantize
// CHECK-NEXT: {{DEQUANTIZE|dequantize}}
// CHECK-NEXT: return

// EDGES: worst layers
// EDGES: input {{.*}}: uint8, scale 0.0625, zero point 128
// EDGES: @main({{.*}}tensor<4x!quant.uniform<u8:f32, 0.0625:128>>{{.*}} -> tensor<4x!quant.uniform<u8:f32, 0.0625:128>>
// NO-RANGE: an input of {{.*}}tanh{{.*}} has no range
// FLOAT: needs a quantised model
// ALONE: --default-ranges needs --quantize
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tfl.tanh(%x) <> : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tfl.generic(%0) <code = "SIN"> : (tensor<4xf32>) -> tensor<4xf32>
  func.return %1 : tensor<4xf32>
}
