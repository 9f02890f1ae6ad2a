// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --optimise Size --npu-to-tile --tile-fuse | filecheck %s
// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --optimise Size --npu-to-tile --tile-fuse='stripes=false channel-slices=false' | filecheck %s --check-prefix WHOLE

// The wide middle tensor exists only as a ring of rows, in bricks. The two kernels take turns.
// CHECK-LABEL: @stripes
// CHECK: tile.buffer <shape = [32, 32, 4]>
// CHECK: tile.buffer <shape = [32, 32, 64], layout = nhcwb16, holds = [3, 32, 64]>
// CHECK: [[FIRST:%.*]] = tile.kernel({{.*}}like = <block =
// CHECK: tile.step([[FIRST]]) <box = <rows = [0, 1], columns = [0, 32], channels = [0, 64]>>
// CHECK-NEXT: tile.step([[FIRST]]) <box = <rows = [1, 2],
// CHECK-NEXT: [[SECOND:%.*]] = tile.kernel(
// CHECK: tile.step([[SECOND]]) <box = <rows = [0, 1], columns = [0, 32], channels = [0, 4]>>
// CHECK-NEXT: tile.step([[FIRST]]) <box = <rows = [2, 3],
// CHECK-NEXT: tile.step([[SECOND]]) <box = <rows = [1, 2],
// WHOLE-LABEL: @stripes
// WHOLE-NOT: holds
func.func @stripes(%0: tensor<1x32x32x4xi8>) -> tensor<1x32x32x4xi8> {
  %1 = npu.conv2d(%0) <weights = dense<1> : tensor<64x3x3x4xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <shift = 6>>> : (tensor<1x32x32x4xi8>) -> tensor<1x32x32x64xi8>
  %2 = npu.conv2d(%1) <weights = dense<1> : tensor<4x3x3x64xi8>, window = <size = [3, 3], pad_before = [1, 1], pad_after = [1, 1]>, output = <scale = <shift = 6>>> : (tensor<1x32x32x64xi8>) -> tensor<1x32x32x4xi8>
  func.return %2 : tensor<1x32x32x4xi8>
}

// -----

// A pool over all rows gains nothing from stripes, but passes its channels on one by one.
// CHECK-LABEL: @slices
// CHECK: tile.buffer <shape = [8, 8, 256], layout = nhcwb16, holds = [8, 8, 16]>
// CHECK: tile.step([[CONV:%[0-9]+]]) <box = <rows = [0, 8], columns = [0, 8], channels = [0, 16]>>
// CHECK: tile.step([[POOL:%[0-9]+]]) <box = <rows = [0, 1], columns = [0, 1], channels = [0, 16]>>
// CHECK-NEXT: tile.step([[CONV]]) <box = <rows = [0, 8], columns = [0, 8], channels = [16, 32]>>
// CHECK-NEXT: tile.step([[POOL]]) <box = <rows = [0, 1], columns = [0, 1], channels = [16, 32]>>
// WHOLE-LABEL: @slices
// WHOLE-NOT: holds
func.func @slices(%0: tensor<1x8x8x8xi8>) -> tensor<1x1x1x256xi8> {
  %1 = npu.conv2d(%0) <weights = dense<1> : tensor<256x1x1x8xi8>, output = <scale = <shift = 3>>> : (tensor<1x8x8x8xi8>) -> tensor<1x8x8x256xi8>
  %2 = npu.pool(%1) <kind = max, window = <size = [8, 8]>> : (tensor<1x8x8x256xi8>) -> tensor<1x1x1x256xi8>
  func.return %2 : tensor<1x1x1x256xi8>
}
