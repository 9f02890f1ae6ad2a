// RUN: npu-opt %s --split-input-file --verify-diagnostics --tfl-verify-support | filecheck %s

// DOES-NOT-RUN, as LiteRT transposes at most 8 axes.
// CHECK: tfl.transpose: CopyCost: its 128 kernels take about 25600 cycles to start, and the CPU about 24352.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x2x2x2x2x2x2x2x2x!q>) -> tensor<2x2x2x2x2x2x2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[8, 7, 6, 5, 4, 3, 2, 1, 0]> : tensor<9xi32>> : tensor<9xi32>
  %y0 = tfl.transpose(%x0, %c1) <> : (tensor<2x2x2x2x2x2x2x2x2x!q>, tensor<9xi32>) -> tensor<2x2x2x2x2x2x2x2x2x!q>
  func.return %y0 : tensor<2x2x2x2x2x2x2x2x2x!q>
}

// -----

// CHECK: tfl.transpose_conv: FasterThanCpu: its 121 kernels take about 24200 cycles to start, and the CPU about 21240.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @faster_than_cpu(%x: tensor<1x1x1x1x!q>) -> tensor<1x11x11x1x!r> {
  %c0 = tfl.constant <value = dense<[1, 11, 11, 1]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<1x11x11x1xi8>> : tensor<1x11x11x1x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 11, stride_h = 11>> : (tensor<4xi32>, tensor<1x11x11x1x!w>, tensor<1x1x1x1x!q>) -> tensor<1x11x11x1x!r>
  func.return %out : tensor<1x11x11x1x!r>
}

// -----

// CHECK: func.func @faster_than_cpu_holds
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
!w = !quant.uniform<i8:f32, 0.125>
func.func @faster_than_cpu_holds(%x: tensor<1x1x1x1x!q>) -> tensor<1x10x10x1x!r> {
  %c0 = tfl.constant <value = dense<[1, 10, 10, 1]> : tensor<4xi32>> : tensor<4xi32>
  %c1 = tfl.constant <value = dense<1> : tensor<1x10x10x1xi8>> : tensor<1x10x10x1x!w>
  %out = tfl.transpose_conv(%c0, %c1, %x) <options = TransposeConvOptions<stride_w = 10, stride_h = 10>> : (tensor<4xi32>, tensor<1x10x10x1x!w>, tensor<1x1x1x1x!q>) -> tensor<1x10x10x1x!r>
  func.return %out : tensor<1x10x10x1x!r>
}

// -----

// Each element of a gather in no order is a run of its own, and every two are a kernel.
// CHECK: tfl.gather: CopyCost: its {{[0-9]+}} kernels take about
func.func @gather(%x: tensor<64xi8>) -> tensor<256xi8> {
  %at = tfl.constant <value = dense<[49, 17, 7, 30, 30, 32, 10, 41, 29, 59, 4, 57, 60, 33, 13, 26, 46, 53, 23, 5, 19, 21, 17, 37, 49, 48, 25, 61, 14, 9, 37, 1, 9, 21, 45, 42, 42, 11, 53, 26, 58, 48, 14, 4, 52, 34, 9, 45, 40, 8, 63, 31, 34, 27, 17, 11, 1, 5, 25, 28, 39, 63, 22, 56, 60, 53, 9, 9, 59, 4, 15, 41, 9, 35, 14, 57, 47, 32, 24, 18, 34, 58, 18, 63, 36, 25, 3, 18, 50, 10, 26, 10, 53, 63, 23, 16, 47, 24, 45, 51, 18, 24, 18, 58, 2, 44, 61, 31, 16, 35, 49, 27, 61, 3, 30, 36, 38, 30, 23, 36, 31, 11, 27, 6, 35, 31, 7, 5, 30, 34, 54, 40, 52, 63, 61, 47, 54, 9, 24, 0, 12, 3, 62, 23, 57, 54, 17, 19, 51, 9, 41, 52, 50, 62, 26, 36, 62, 62, 28, 50, 15, 26, 6, 58, 12, 2, 22, 29, 14, 32, 44, 49, 45, 41, 0, 56, 3, 27, 14, 25, 18, 13, 57, 13, 35, 14, 43, 44, 28, 61, 9, 18, 47, 59, 8, 50, 3, 1, 6, 44, 5, 8, 49, 11, 50, 55, 1, 28, 35, 2, 49, 45, 50, 19, 45, 5, 26, 36, 38, 43, 29, 31, 13, 42, 8, 30, 61, 51, 28, 17, 20, 2, 35, 22, 43, 44, 47, 63, 47, 15, 7, 13, 42, 40, 52, 16, 7, 58, 53, 34, 49, 56, 2, 48, 47, 7]> : tensor<256xi32>> : tensor<256xi32>
  %y = tfl.gather(%x, %at) <> : (tensor<64xi8>, tensor<256xi32>) -> tensor<256xi8>
  func.return %y : tensor<256xi8>
}
