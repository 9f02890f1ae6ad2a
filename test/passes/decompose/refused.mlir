// RUN: npu-opt %s --split-input-file --npu-decompose | filecheck %s

// An op that cannot be built exactly stays, with a remark.

// CHECK: SummedTerms: expected a depth in 1..32767, got 32768.
func.func @summed_terms(%a: tensor<1x1x32768xi8>, %b: tensor<1x32768x1xi8>) -> tensor<1x1x1xi32> {
  %0 = npu.matmul(%a, %b) <> : (tensor<1x1x32768xi8>, tensor<1x32768x1xi8>) -> tensor<1x1x1xi32>
  func.return %0 : tensor<1x1x1xi32>
}

// -----

// CHECK: SymmetricFactors: the zero points are [1, 0].
func.func @symmetric_factors(%a: tensor<1x2x2xi16>) -> tensor<1x2x2xi16> {
  %0 = npu.matmul(%a, %a) <zero_points = [1, 0]> : (tensor<1x2x2xi16>, tensor<1x2x2xi16>) -> tensor<1x2x2xi16>
  func.return %0 : tensor<1x2x2xi16>
}

// -----

// CHECK: WideScale: the rounding is double.
func.func @wide_scale(%a: tensor<1x2x2xi16>) -> tensor<1x2x2xi16> {
  %0 = npu.matmul(%a, %a) <output = <rounding = double>> : (tensor<1x2x2xi16>, tensor<1x2x2xi16>) -> tensor<1x2x2xi16>
  func.return %0 : tensor<1x2x2xi16>
}

// -----

// CHECK: SearchedExtent: expected an extent in 1..268435456, got 268435457.
func.func @searched_extent(%x: tensor<268435457xi8>) -> tensor<i32> {
  %0 = npu.argmax(%x) <axis = 0> : (tensor<268435457xi8>) -> tensor<i32>
  func.return %0 : tensor<i32>
}

// -----

// CHECK: SumSampling: expected a unit in 1..2048, got 4096.
func.func @sum_sampling(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi32> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 4096, step = 1>, columns = <unit = 4096, step = 1>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi32>
  func.return %0 : tensor<1x5x5x2xi32>
}

// -----

// CHECK: WideSumScale: expected a multiplier in 0..32767, got 32768.
func.func @wide_sum_scale(%x: tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi16> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2048, step = 1>, columns = <unit = 2048, step = 1>, output = <scale = <multiplier = 32768, shift = 40>>> : (tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi16>
  func.return %0 : tensor<1x5x5x2xi16>
}

// -----

// CHECK: AverageWeights: the totals are 101 and 101, on values of i16.
func.func @average_weights(%x: tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi16> {
  %0 = npu.resize(%x) <mode = average, rows = <unit = 101, step = 30>, columns = <unit = 101, step = 30>> : (tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi16>
  func.return %0 : tensor<1x5x5x2xi16>
}

// -----

// CHECK: npu.gather{{.*}}ConstantIndices: the 17 indices are known only when the model runs.
func.func @variable_indices(%x: tensor<5x3xi8>, %i: tensor<17xi32>) -> tensor<17x3xi8> {
  %0 = npu.gather(%x, %i) <axis = 0> : (tensor<5x3xi8>, tensor<17xi32>) -> tensor<17x3xi8>
  func.return %0 : tensor<17x3xi8>
}

// -----

// CHECK: npu.gather{{.*}}ConstantIndices: the indices are a matrix, with 17 for each batch.
func.func @matrix_of_indices(%x: tensor<2x3xi8>) -> tensor<2x17xi8> {
  %i = npu.constant <value = dense<1> : tensor<2x17xi32>> : tensor<2x17xi32>
  %0 = npu.gather(%x, %i) <axis = 1> : (tensor<2x3xi8>, tensor<2x17xi32>) -> tensor<2x17xi8>
  func.return %0 : tensor<2x17xi8>
}
