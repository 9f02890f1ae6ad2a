// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --tile-to-ethosu | filecheck %s

// Each step is a kernel with the padding that it consumes. A box that goes round a ring is two tiles.
// CHECK-LABEL: @ring
// CHECK: ethosu.scratch {{.*}} tensor<896xui8>
// CHECK: function = max_pool, ifm = <region = 1, base = 512, shape = [2, 4, 32]{{.*}}block = [4, 4, 16]{{.*}}pad_before = [1, 0]>
// CHECK: function = max_pool, ifm = <region = 1, base = 512, shape = [3, 4, 32]{{.*}}window = <size = [3, 1]>
// CHECK: function = max_pool, ifm = <region = 1, base = 640, shape = [3, 4, 32]{{.*}}tiles = <height0 = 2, {{.*}}bases = [0, 512, 0]>{{.*}}pad_after = [1, 0]>
// CHECK-NOT: tile.
!t = tensor<1x4x4x32xi8>
func.func @ring(%input: !t) -> !t {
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
  tile.step(%copy) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 1], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [2, 3], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [1, 2], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [3, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// A step may be any box.
// CHECK-LABEL: @columns
// CHECK: ifm = <region = 1, base = 0, shape = [4, 3, 32]{{.*}}ofm = <region = 1, base = 512, shape = [4, 2, 32]{{.*}}pad_before = [0, 1]>
// CHECK: ifm = <region = 1, base = 32, shape = [4, 3, 32]{{.*}}ofm = <region = 1, base = 576, shape = [4, 2, 32]{{.*}}pad_after = [0, 1]>
!t = tensor<1x4x4x32xi8>
func.func @columns(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %pool = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [1, 3], pad_before = [0, 1], pad_after = [0, 1]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 2], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 4], columns = [2, 4], channels = [0, 32]>, configuration = <block = [4, 4, 16]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}
