// RUN: npu-opt %s --lower-tfl 2>%t | filecheck %s --check-prefix DOUBLE
// RUN: filecheck %s --check-prefix REMARK --input-file %t
// RUN: npu-opt %s --lower-tfl --scale-product float32 | filecheck %s --check-prefix FLOAT32

// The remark outlives its op, and printing.
// RUN: npu-opt %s --lower-tfl -o %t.mlir
// RUN: npu-opt %t.mlir -o %t.again.mlir 2>&1 | filecheck %s --check-prefix REMARK

// DOUBLE: npu.conv2d({{.*}}multiplier = 21676, shift = 23
// FLOAT32: npu.conv2d({{.*}}multiplier = 21675, shift = 23
// REMARK: remark: {{.*}}its multiplier depends on the runtime{{.*}}use --scale-product float32.
!q = !quant.uniform<i16:f32, 0.00011532556527527049>
!w = !quant.uniform<i8:f32, 0.031169624999165535>
!r = !quant.uniform<i16:f32, 0.0013911627465859056>
func.func @wide(%x: tensor<3x4x!q>) -> tensor<3x5x!r> {
  %weights = tfl.constant <value = dense<1> : tensor<4x5xi8>> : tensor<4x5x!w>
  %out = tfl.batch_matmul(%x, %weights) <options = BatchMatMulOptions<>> : (tensor<3x4x!q>, tensor<4x5x!w>) -> tensor<3x5x!r>
  func.return %out : tensor<3x5x!r>
}
