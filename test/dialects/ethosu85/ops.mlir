// RUN: npu-opt %s | npu-opt | filecheck %s
// RUN: npu-opt %s --print-op-generic -o %t.mlir && filecheck %s --check-prefix GENERIC < %t.mlir
// RUN: npu-opt %t.mlir | filecheck %s

// GENERIC: "ethosu85.label"() <{parameters = #ethosu85.label<
// GENERIC: "ethosu85.dma"() <{parameters = #ethosu85.dma<
// GENERIC: "ethosu85.dma_wait"() <{parameters = #ethosu85.dma_wait<
// GENERIC: "ethosu85.kernel"() <{parameters = #ethosu85.kernel<
// GENERIC: "ethosu85.kernel_wait"() <{parameters = #ethosu85.kernel_wait<
// GENERIC: "ethosu85.branch"() <{parameters = #ethosu85.branch<

// CHECK: ethosu.program({{.*}}) <accelerator = "ethos-u85-256"> {
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    // CHECK-NEXT: ethosu85.label <number = 0>
    ethosu85.label <number = 0>
    // CHECK-NEXT: ethosu85.dma <source = <region = 0, base = 0>, destination = <region = -1, base = 256>, length = 256>
    ethosu85.dma <source = <region = 0, base = 0>, destination = <region = -1, base = 256>, length = 256>
    // CHECK-NEXT: ethosu85.dma <source = <region = 0, base = 0, strides = [0, 5], indexed = true>,
    // CHECK-SAME: destination = <region = 1, base = 0, strides = [15, 5]>, length = 5, shape = [2, 3],
    // CHECK-SAME: indices = <region = 1, base = 64, largest = 9, skip = 4>>
    ethosu85.dma <source = <region = 0, base = 0, strides = [0, 5], indexed = true>,
      destination = <region = 1, base = 0, strides = [15, 5]>, length = 5, shape = [2, 3],
      indices = <region = 1, base = 64, largest = 9, skip = 4>>
    // CHECK-NEXT: ethosu85.dma_wait <transfers = 1>
    ethosu85.dma_wait <transfers = 1>
    // CHECK-NEXT: ethosu85.kernel <operation = conv, shape = [2, 2, 16],
    // CHECK-SAME: ofm_storage = chained
    // CHECK-SAME: weight_format = <part_kernel = true, sparse = true, fast = true>
    // CHECK-SAME: weights = [<region = 0, base = 160, length = 64>]
    // CHECK-SAME: scale_records = <region = 0, base = 0, length = 160>
    // CHECK-SAME: activation = <clamp = [-128, 127]>
    ethosu85.kernel <operation = conv, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 0, base = 0, shape = [2, 2, 16], element = i8, strides = [0, 0, 0]>,
      block = [2, 2, 16], micro_block = [2, 2],
      ofm_storage = chained,
      weight_format = <part_kernel = true, sparse = true, fast = true>,
      weights = [<region = 0, base = 160, length = 64>],
      scale_records = <region = 0, base = 0, length = 160>,
      activation = <clamp = [-128, 127]>>
    // CHECK-NEXT: ethosu85.kernel <operation = add, shape = [2, 2, 16],
    // CHECK-SAME: ifm2 = <region = 0, base = 0, shape = [1, 1, 1], element = i8, strides = [0, 0, 0]>
    // CHECK-SAME: ifm_storage = chained
    // CHECK-SAME: ifm2_storage = none
    // CHECK-SAME: scalar = -3
    // CHECK-SAME: ifm_scale = <multiplier = 1073741824, shift = 11, lead = 20>
    // CHECK-SAME: scale = <shift = 20, rounding = natural>
    // CHECK-SAME: activation = <clamp = [-128, 127], table = i8, table_number = 1>
    ethosu85.kernel <operation = add, shape = [2, 2, 16],
      ifm = <region = 0, base = 0, shape = [2, 2, 16], element = i8, strides = [0, 0, 0]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [2, 2],
      ifm2 = <region = 0, base = 0, shape = [1, 1, 1], element = i8, strides = [0, 0, 0]>,
      ifm_storage = chained,
      ifm2_storage = none,
      scalar = -3,
      ifm_scale = <multiplier = 1073741824, shift = 11, lead = 20>,
      scale = <shift = 20, rounding = natural>,
      activation = <clamp = [-128, 127], table = i8, table_number = 1>>
    // CHECK-NEXT: ethosu85.kernel <operation = max_pool, shape = [2, 2, 16],
    // CHECK-SAME: ofm_storage = none
    // CHECK-SAME: window = <size = [2, 2], pad_after = [1, 1]>
    // CHECK-SAME: accumulators = <has_output = false>
    ethosu85.kernel <operation = max_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ofm_storage = none,
      window = <size = [2, 2], pad_after = [1, 1]>,
      accumulators = <has_output = false>>
    // CHECK-NEXT: ethosu85.kernel <operation = none, shape = [2, 2, 16],
    // CHECK-SAME: ifm2 = <region = 1, base = 0, shape = [2, 2, 16], element = i64, strides = [256, 128, 8]>
    // CHECK-SAME: accumulators = <bits = 48, start = ifm2>
    // CHECK-SAME: transposition = hcw
    // CHECK-SAME: block_dependency = 7
    ethosu85.kernel <operation = none, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 16, 2], element = i32, strides = [128, 8, 4]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 0, shape = [2, 2, 16], element = i64, strides = [256, 128, 8]>,
      accumulators = <bits = 48, start = ifm2>,
      transposition = hcw,
      block_dependency = 7>
    // CHECK-NEXT: ethosu85.kernel <operation = nearest, shape = [2, 2, 16],
    // CHECK-SAME: resize = [<unit = 4, step = 2, offset = -1>, <unit = 2, step = 1>]
    // CHECK-SAME: scale = <shift = 16, rounding = symmetric>
    // CHECK-SAME: reversal = w
    ethosu85.kernel <operation = nearest, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [1, 2, 16], micro_block = [1, 2],
      resize = [<unit = 4, step = 2, offset = -1>, <unit = 2, step = 1>],
      scale = <shift = 16, rounding = symmetric>,
      reversal = w>
    // CHECK-NEXT: ethosu85.kernel_wait <>
    ethosu85.kernel_wait <>
    // CHECK-NEXT: ethosu85.branch <label = 0, conditional = true>
    ethosu85.branch <label = 0, conditional = true>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}
