// RUN: npu-opt %s --split-input-file --print-op-generic | npu-opt --split-input-file --cse --dce --canonicalize | filecheck %s

// A ring of three rows is enough for a window of three.
// CHECK-LABEL: @ring
// CHECK: %b = tile.buffer <shape = [4, 4, 32], holds = [3, 4, 32]> : !tile.memory
// CHECK: tile.bind(%input, %a)
// CHECK: %copy = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output
// CHECK: npu.requantize
// CHECK-NEXT: tile.yield
// CHECK-COUNT-6: tile.step
// CHECK-NEXT: %output = tile.result(%c)
// CHECK-NEXT: tile.end <>
!t = tensor<1x4x4x32xi8>
func.func @ring(%input: !t) -> !t {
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

// The output takes over the rows that the input has given up.
// CHECK-LABEL: @overlap
// CHECK: %a = tile.buffer <shape = [4, 4, 32], offset = 0>
// CHECK: %c = tile.buffer <shape = [4, 4, 32], offset = 0>
!t = tensor<1x4x4x32xi8>
func.func @overlap(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [3, 4, 32], offset = 512> : !tile.memory
  %c = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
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

// CHECK-LABEL: @slices
// CHECK: layout = nhcwb16, holds = [4, 4, 16]>
!t = tensor<1x4x4x32xi8>
func.func @slices(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], layout = nhcwb16, holds = [4, 4, 16]> : !tile.memory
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
  tile.step(%copy) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 16]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [0, 4], columns = [0, 4], channels = [16, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [16, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK-LABEL: @in_place
// CHECK: tile.reserve <size = 16>
// CHECK: %stored = tile.encoded <records = ["0x00112233445566778899AABBCCDDEEFF"]>
// CHECK: %staged = tile.fetch(%stored) <space = arena, offset = 512>
// CHECK: tile.step(%copy, %staged) <box = {{.*}}, configuration = <block = [4, 4, 32], modes = ["any"]>>
!t = tensor<1x4x4x32xi8>
func.func @in_place(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %copy = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.reserve <size = 16>
  %stored = tile.encoded <records = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %staged = tile.fetch(%stored) <space = arena, offset = 512> : (!tile.data) -> !tile.data
  tile.step(%copy, %staged) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 32], modes = ["any"]>> : (!tile.work, !tile.data) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK-LABEL: @room
// CHECK: tile.room(%a)
!t = tensor<1x4x4x32xi8>
func.func @room(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.room(%a) : (!tile.memory) -> ()
  tile.end <>
  func.return
}
