// RUN: npu-opt %s --split-input-file --accelerator-config ethos-u55-128 --tile-prefetch | filecheck %s

// With room below the ceiling, the weights arrive while the kernel before runs.
// CHECK-LABEL: @early
// CHECK: [[STORED:%.*]] = tile.encoded <records = [{{.*}}], weights = [
// CHECK-NEXT: [[STAGED:%.*]] = tile.fetch([[STORED]]) <space = arena, offset = 1024>
// CHECK-NEXT: tile.step(%pool) <{{.*}}configuration = <block =
// CHECK: tile.step(%conv, [[STAGED]])
!t = tensor<1x4x4x32xi8>
func.func @early(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %pool = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [7, 7], pad_before = [3, 3], pad_after = [3, 3]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %conv = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.conv2d(%x) <weights = dense<1> : tensor<32x1x1x32xi8>, output = <scale = <shift = 5>>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%conv) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <ceiling = 2048>
  func.return %output : !t
}

// -----

// With none, the kernel reads them where they are stored.
// CHECK-LABEL: @no_room
// CHECK-NOT: tile.fetch
// CHECK: [[STORED:%.*]] = tile.encoded
// CHECK-NEXT: tile.step(%conv, [[STORED]])
!t = tensor<1x4x4x32xi8>
func.func @no_room(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %pool = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [7, 7], pad_before = [3, 3], pad_after = [3, 3]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %conv = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.conv2d(%x) <weights = dense<1> : tensor<32x1x1x32xi8>, output = <scale = <shift = 5>>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%conv) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// Stripes share one copy of their table.
// CHECK-LABEL: @table
// CHECK: [[TABLE:%.*]] = tile.fetch({{.*}}) <space = tables>
// CHECK-NEXT: tile.step(%k, [[TABLE]])
// CHECK-NEXT: tile.step(%k, [[TABLE]])
!t = tensor<1x4x4x32xi8>
func.func @table(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <output = <table = dense<7> : tensor<256xi8>>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%k) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// Stripes share one copy of a constant operand, which they would otherwise read from flash for every block.
// CHECK-LABEL: @operand
// CHECK: [[STORED:%.*]] = tile.encoded <operands = ["0x03
// CHECK-NEXT: [[COPY:%.*]] = tile.fetch([[STORED]]) <space = arena, offset = 1024>
// CHECK-NEXT: tile.step(%k, [[COPY]])
// CHECK-NEXT: tile.step(%k, [[COPY]])
// CHECK-NEXT: tile.step(%k, [[COPY]])
// CHECK-NEXT: tile.step(%k, [[COPY]])
!t = tensor<1x4x4x32xi8>
!c = tensor<1x1x4x32xi8>
func.func @operand(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = npu.constant <value = dense<3> : !c> : !c
  %k = tile.kernel(%a, %c, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>, <shape = [1, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t, %y: !c):
    %z = npu.elementwise(%x, %y) <function = max> : (!t, !c) -> !t
    tile.yield(%z) : (!t) -> ()
  } : (!tile.memory, !c, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 1], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%k) <box = <rows = [1, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%k) <box = <rows = [2, 3], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%k) <box = <rows = [3, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <ceiling = 2048>
  func.return %output : !t
}
