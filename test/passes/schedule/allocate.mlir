// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --tile-allocate | filecheck %s

// A copy replaces its input, and a window cannot.
// CHECK-LABEL: @whole
// CHECK: %a = tile.buffer <shape = [4, 4, 32], offset = 0>
// CHECK: %b = tile.buffer <shape = [4, 4, 32], offset = 0>
// CHECK: %c = tile.buffer <shape = [4, 4, 32], offset = 512>
// CHECK: tile.end <ceiling = 1024>
!t = tensor<1x4x4x32xi8>
func.func @whole(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %copy = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%copy) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %pool = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [3, 1], pad_before = [1, 0], pad_after = [1, 0]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// In stripes, the output takes over the rows that the input has given up.
// CHECK-LABEL: @stripes
// CHECK: %a = tile.buffer <shape = [4, 4, 32], offset = 0>
// CHECK: %b = tile.buffer <shape = [4, 4, 32], holds = [3, 4, 32], offset = 512>
// CHECK: %c = tile.buffer <shape = [4, 4, 32], offset = 0>
// CHECK: tile.end <ceiling = 896>
!t = tensor<1x4x4x32xi8>
func.func @stripes(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [3, 4, 32]> : !tile.memory
  %c = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %copy = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  %pool = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [3, 1], pad_before = [1, 0], pad_after = [1, 0]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%copy) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 1], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [2, 3], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [1, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [3, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// A reservation leaves a gap below the ceiling, and goes.
// CHECK-LABEL: @reservation
// CHECK: %a = tile.buffer <shape = [4, 4, 32], offset = 512>
// CHECK: %b = tile.buffer <shape = [4, 4, 32], alignment = 1024, offset = 0>
// CHECK-NOT: tile.reserve
// CHECK: tile.end <ceiling = 1280>
!t = tensor<1x4x4x32xi8>
func.func @reservation(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], alignment = 1024> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %pool = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [3, 1], pad_before = [1, 0], pad_after = [1, 0]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.reserve <size = 256>
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}
