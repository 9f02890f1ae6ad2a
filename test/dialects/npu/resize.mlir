// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.resize(%x) <mode = nearest, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>>
func.func @valid(%x: tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi8> {
  %0 = npu.resize(%x) <mode = nearest, rows = <unit = 4, step = 2, offset = -1>, columns = <unit = 4, step = 2, offset = -1>> : (tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi8>
  func.return %0 : tensor<1x6x6x2xi8>
}

// -----

// CHECK: npu.resize(%x) <mode = sum, {{.*}} -> tensor<1x5x5x2xi48>
func.func @wide(%x: tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48>
  func.return %0 : tensor<1x5x5x2xi48>
}

// -----

// CHECK: ImageTypes: the source is tensor<1x3x3x2xi32>.
func.func @wide_source(%x: tensor<1x3x3x2xi32>) -> tensor<1x5x5x2xi32> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<1x3x3x2xi32>) -> tensor<1x5x5x2xi32>
  func.return %0 : tensor<1x5x5x2xi32>
}

// -----

// CHECK: ImageTypes: the result is tensor<1x5x5x2xi48>.
func.func @wide_average(%x: tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48> {
  %0 = npu.resize(%x) <mode = average, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48>
  func.return %0 : tensor<1x5x5x2xi48>
}

// -----

// CHECK: ImageShapes: expected a rank in 4..4, got 3.
func.func @rank(%x: tensor<3x3x2xi8>) -> tensor<5x5x2xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<3x3x2xi8>) -> tensor<5x5x2xi8>
  func.return %0 : tensor<5x5x2xi8>
}

// -----

// CHECK: ImageShapes: expected a result of 1x5x5x2, got 1x5x5x3.
func.func @depth(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x3xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x3xi8>
  func.return %0 : tensor<1x5x5x3xi8>
}

// -----

// CHECK: SamplingRange: expected a unit in 1..2147483647, got 0.
func.func @unit(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 0, step = 1>, columns = <unit = 0, step = 1>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8>
  func.return %0 : tensor<1x5x5x2xi8>
}

// -----

// CHECK: SamplingRange: expected a step in 0..2147483647, got -1.
func.func @step(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = -1>, columns = <unit = 2, step = -1>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8>
  func.return %0 : tensor<1x5x5x2xi8>
}

// -----

// CHECK: SamplingRange: expected a product of the units in 1..68719476736, got 1099511627776.
func.func @total(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 1048576, step = 1>, columns = <unit = 1048576, step = 1>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8>
  func.return %0 : tensor<1x5x5x2xi8>
}

// -----

// CHECK: SumOutput: the result is i48, and there is an output stage.
func.func @wide_output(%x: tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>, output = <zero_point = 1>> : (tensor<1x3x3x2xi16>) -> tensor<1x5x5x2xi48>
  func.return %0 : tensor<1x5x5x2xi48>
}

// -----

// CHECK: SumOutput: expected a shift in 0..63, got 64.
func.func @output(%x: tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8> {
  %0 = npu.resize(%x) <mode = sum, rows = <unit = 2, step = 1>, columns = <unit = 2, step = 1>, output = <scale = <shift = 64>>> : (tensor<1x3x3x2xi8>) -> tensor<1x5x5x2xi8>
  func.return %0 : tensor<1x5x5x2xi8>
}
