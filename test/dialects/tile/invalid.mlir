// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: BufferForm: the space is tables.
!t = tensor<1x4x4x32xi8>
func.func @buffer_form(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], space = tables> : !tile.memory
  func.return
}

// -----

// CHECK: BufferForm: expected an extent in 1..2147483647, got 0.
!t = tensor<1x4x4x32xi8>
func.func @empty(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], holds = [0, 4, 32]> : !tile.memory
  func.return
}

// -----

// CHECK: HeldPart: it holds 4x4x16 of 4x4x32 as nhwc.
!t = tensor<1x4x4x32xi8>
func.func @dense_slice(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], holds = [4, 4, 16]> : !tile.memory
  func.return
}

// -----

// CHECK: BufferAlignment: the offset is 16 and the alignment 32.
!t = tensor<1x4x4x32xi8>
func.func @alignment(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], alignment = 32, offset = 16> : !tile.memory
  func.return
}

// -----

// CHECK: CpuBuffer: the buffer holds 4x4x32 as nhcwb16 in the arena.
!t = tensor<1x4x4x32xi8>
func.func @cpu_bricks(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], layout = nhcwb16> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  func.return
}

// -----

// CHECK: CpuBuffer: expected a byte count of 1024, got 512.
!t = tensor<1x4x4x32xi8>
func.func @cpu_size(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32], element_bytes = 2> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  func.return
}

// -----

// CHECK: KernelBody: it holds npu.bitcast, tile.yield.
!t = tensor<1x4x4x32xi8>
func.func @body(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.bitcast(%x) : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  func.return
}

// -----

// CHECK: KernelOperands: expected the type tensor<1x4x4x32xui8>, got tensor<1x4x4x32xi8>.
!t = tensor<1x4x4x32xi8>
func.func @types(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = ui8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  func.return
}

// -----

// CHECK: AccessBounds: expected an element in 0..511, got 512.
!t = tensor<1x4x4x32xi8>
func.func @bounds(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32, offset = 1>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  func.return
}

// -----

// CHECK: AccessForm: operand 1 is 4x4x32 from element 0 of its tensor.
!t = tensor<1x4x4x32xi8>
func.func @transposed_ring(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [2, 4, 32]> : !tile.memory
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 32, column_stride = 128>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  func.return
}

// -----

// CHECK: EncodedParts: there are 0 streams of records, 0 of weights and 0 tables.
!t = tensor<1x4x4x32xi8>
func.func @nothing_encoded(%input: !t) {
  %stored = tile.encoded <> : !tile.data
  func.return
}

// -----

// CHECK: EncodedParts: there are 4 bytes, with 1 operands among them.
func.func @unpadded_operand() {
  %stored = tile.encoded <operands = ["0x00112233"]> : !tile.data
  func.return
}

// -----

// CHECK: FetchForm: they go to offset 16 of the arena.
func.func @copy_of_a_copy() {
  %stored = tile.encoded <tables = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %first = tile.fetch(%stored) <space = arena> : (!tile.data) -> !tile.data
  %second = tile.fetch(%first) <space = arena, offset = 16> : (!tile.data) -> !tile.data
  func.return
}

// -----

// CHECK: FetchForm: its source is no copy of encoded constants in the arena or the cache.
func.func @out_of_the_tables() {
  %stored = tile.encoded <tables = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %first = tile.fetch(%stored) <space = tables> : (!tile.data) -> !tile.data
  %second = tile.fetch(%first) <space = tables, offset = 256> : (!tile.data) -> !tile.data
  func.return
}

// -----

// CHECK: reads a part of the constants at offset 0 whose bytes hold the constants at offset 0
func.func @overwritten_copy() {
  %table = tile.encoded <tables = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %records = tile.encoded <records = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %copy = tile.fetch(%table) <space = arena> : (!tile.data) -> !tile.data
  %other = tile.fetch(%records) <space = arena> : (!tile.data) -> !tile.data
  %loaded = tile.fetch(%copy) <space = tables> : (!tile.data) -> !tile.data
  tile.end <>
  func.return
}

// -----

// CHECK: FetchForm: they go to offset 0 of the tables.
!t = tensor<1x4x4x32xi8>
func.func @records_to_tables(%input: !t) {
  %stored = tile.encoded <records = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %staged = tile.fetch(%stored) <space = tables, offset = 0> : (!tile.data) -> !tile.data
  func.return
}

// -----

// CHECK: StepOperands: expected work from tile.kernel, got one of the type !tile.memory.
!t = tensor<1x4x4x32xi8>
func.func @no_kernel(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.step(%a) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.memory) -> ()
  func.return
}

// -----

// CHECK: StepBox: the range from 2 to 5 meets a result of 4x4x32.
!t = tensor<1x4x4x32xi8>
func.func @box(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [2, 5], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  func.return
}

// -----

// CHECK: OperandBoxes: it takes the channels from 8 to 32 of bricks that hold 32.
!t = tensor<1x4x4x32xi8>
func.func @within_brick(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], layout = nhcwb16> : !tile.memory
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 4], columns = [0, 4], channels = [8, 32]>> : (!tile.work) -> ()
  func.return
}

// -----

// CHECK: OperandBoxes: it takes 3 rows of a ring of 2.
!t = tensor<1x4x4x32xi8>
func.func @short_ring(%input: !t) {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [2, 4, 32]> : !tile.memory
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
  func.return
}

// -----

// CHECK: ReservationSize: expected a size or a step count in 1..2147483647, got 0.
!t = tensor<1x4x4x32xi8>
func.func @reservation(%input: !t) {
  tile.reserve <size = 0>
  func.return
}

// -----

// CHECK: EndPosition: it stands before tile.buffer.
!t = tensor<1x4x4x32xi8>
func.func @early_end(%input: !t) {
  tile.end <>
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  func.return
}

// -----

// CHECK: DeclaredBeforeUse: {{.*}}tile.bind uses a value that is made later.
!t = tensor<1x4x4x32xi8>
func.func @late_buffer(%input: !t) {
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.end <>
  func.return
}

// -----

// CHECK: StepsCoverResults: the steps of {{.*}}npu.requantize leave some of it out.
!t = tensor<1x4x4x32xi8>
func.func @gap(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%k) <box = <rows = [0, 1], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%k) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: a step of {{.*}}npu.pool reads a part of buffer 'b' that is not written yet.
!t = tensor<1x4x4x32xi8>
func.func @halo(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32]> : !tile.memory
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
  tile.step(%pool) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: a step of {{.*}}npu.requantize reads a part of buffer 'b' whose bytes hold another part of it.
!t = tensor<1x4x4x32xi8>
func.func @lapped_ring(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [2, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %c = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %copy = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  %again = tile.kernel(%b, %c) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%copy) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%copy) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%again) <box = <rows = [0, 2], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  tile.step(%again) <box = <rows = [2, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: a step of {{.*}}npu.pool reads a part of buffer 'b' whose bytes hold another part of it.
!t = tensor<1x4x4x32xi8>
func.func @late_slice(%input: !t) -> !t {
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
  tile.step(%copy) <box = <rows = [0, 4], columns = [0, 4], channels = [16, 32]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 16]>> : (!tile.work) -> ()
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [16, 32]>> : (!tile.work) -> ()
  %output = tile.result(%c) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: a step of {{.*}}npu.requantize reads a part of buffer 'a' whose bytes hold buffer 'c'.
!t = tensor<1x4x4x32xi8>
func.func @overlap(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], holds = [3, 4, 32], offset = 1024> : !tile.memory
  %c = tile.buffer <shape = [4, 4, 32], offset = 256> : !tile.memory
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

// Only a pointwise op may replace its input.
// CHECK: ReadsLiveData: a step of {{.*}}npu.pool reads a part of buffer 'a' whose bytes hold buffer 'b'.
!t = tensor<1x4x4x32xi8>
func.func @window_in_place(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %pool = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.pool(%x) <kind = max, window = <size = [3, 1], pad_before = [1, 0], pad_after = [1, 0]>> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  tile.step(%pool) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: a step of {{.*}}npu.requantize reads a part of the constants at offset 512 whose bytes hold buffer 'b'.
!t = tensor<1x4x4x32xi8>
func.func @fetch_into_output(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32], offset = 0> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32], offset = 512> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %k = tile.kernel(%a, %b) <inputs = [<shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>], output = <shape = [4, 4, 32], element = i8, row_stride = 128, column_stride = 32>> {
  ^bb0(%x: !t):
    %y = npu.requantize(%x) <> : (!t) -> !t
    tile.yield(%y) : (!t) -> ()
  } : (!tile.memory, !tile.memory) -> !tile.work
  %stored = tile.encoded <records = ["0x00112233445566778899AABBCCDDEEFF"]> : !tile.data
  %staged = tile.fetch(%stored) <space = arena, offset = 512> : (!tile.data) -> !tile.data
  tile.step(%k, %staged) <box = <rows = [0, 4], columns = [0, 4], channels = [0, 32]>> : (!tile.work, !tile.data) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}

// -----

// CHECK: ReadsLiveData: {{.*}}func.return reads a part of buffer 'b' that is not written yet.
!t = tensor<1x4x4x32xi8>
func.func @no_writer(%input: !t) -> !t {
  %a = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  %b = tile.buffer <shape = [4, 4, 32]> : !tile.memory
  tile.bind(%input, %a) : (!t, !tile.memory) -> ()
  %output = tile.result(%b) : (!tile.memory) -> !t
  tile.end <>
  func.return %output : !t
}
