// RUN: not npu-opt %s --split-input-file --accelerator-config ethos-u55-32 --tile-to-ethosu 2>&1 | filecheck %s

// DOES-NOT-RUN
// CHECK: npu.requantize has no configuration; run tile-prefetch first
!t = tensor<1x4x4x32xi8>
func.func @early(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// DOES-NOT-RUN
// CHECK: a buffer has no offset; run tile-allocate first
!t = tensor<1x4x4x32xi8>
func.func @unplaced(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// DOES-NOT-RUN
// CHECK: a buffer is in the cache, and Shared_Sram has none
!t = tensor<1x4x4x32xi8>
func.func @cache(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32], space = cache, offset = 0> : !tile.memory
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// DOES-NOT-RUN
// CHECK: does not suit the chip: its constants are not those of its op, box and configuration
!t = tensor<1x4x4x32xi8>
func.func @no_weights(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.conv2d(%x) <weights = dense<1> : tensor<32x1x1x32xi8>, output = <scale = <shift = 5>>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// DOES-NOT-RUN
// CHECK: does not suit the chip: the only mode is 'part_kernel', got 'sparse'
!t = tensor<1x4x4x32xi8>
func.func @mode(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16], modes = ["sparse"]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// DOES-NOT-RUN
// On the smallest parts, a kernel without a table works in the table memory.
// CHECK: does not suit the chip: its table has been lost since it was fetched
!t = tensor<1x4x4x32xi8>
func.func @lost_table(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %stored = tile.encoded <tables = ["0x07070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707070707"]> : !tile.data
  %staged = tile.fetch(%stored) <space = tables, offset = 0> : (!tile.data) -> !tile.data
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %l = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <output = <table = dense<7> : tensor<256xi8>>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%l, %staged) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work, !tile.data) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}
