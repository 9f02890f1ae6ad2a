// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --npu-schedule --ethosu-synchronize | filecheck %s

// A kernel waits for its table. It may start while the one before is on rows that it reads later.
// CHECK-LABEL: @waits
// CHECK: ethosu.dma 
// CHECK-NEXT: ethosu.dma_wait <>
// CHECK-NEXT: ethosu.kernel
// CHECK-NEXT: ethosu.kernel{{.*}}block_dependency = 3
func.func @waits(%0: tensor<1x64x64x16xi8>) -> tensor<1x63x63x16xi8> {
  %1 = npu.requantize(%0) <output = <table = dense<3> : tensor<256xi8>>> : (tensor<1x64x64x16xi8>) -> tensor<1x64x64x16xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [2, 2]>> : (tensor<1x64x64x16xi8>) -> tensor<1x63x63x16xi8>
  func.return %2 : tensor<1x63x63x16xi8>
}

// -----

// A kernel of one block needs all of the one before.
// CHECK-LABEL: @dependent
// CHECK: max_pool
// CHECK-NOT: block_dependency
// CHECK: func.return
func.func @dependent(%0: tensor<1x1x2x8xi8>) -> tensor<1x1x1x8xi8> {
  %1 = npu.requantize(%0) <output = <scale = <shift = 1>>> : (tensor<1x1x2x8xi8>) -> tensor<1x1x2x8xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [1, 2]>> : (tensor<1x1x2x8xi8>) -> tensor<1x1x1x8xi8>
  func.return %2 : tensor<1x1x1x8xi8>
}
