// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: InsideProgram: it is 'ethos-u55-128'
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu85.dma_wait <>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected BLOCKDEP in 0..7, got 8
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      block_dependency = 8>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected an OFM region in 0..7, got 8
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 8, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a multiplier in 0..2147483647, got 2147483648
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      scale = <multiplier = 2147483648>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a stride in 1..3, got 4
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      window = <stride = [1, 4]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a block extent in 1..128, got 130
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 130, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected accumulators of 32 or 48 bits, got 40
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      accumulators = <bits = 40>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a table number in 0..1, got 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      activation = <table = i8_to_i32, table_number = 2>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: an input has the rounding floor
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = abs, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm_scale = <rounding = floor>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a resize step in 1..31, got 32
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = nearest, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [1, 2, 16], micro_block = [1, 2],
      resize = [<unit = 2, step = 32>, <unit = 2, step = 1>]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a stream's length in 0..1048575, got 1048576
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      scale_records = <region = 0, base = 0, length = 1048576>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it lacks IFM2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = min, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it has no use for IFM2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 64, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: an input is not in memory
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm_storage = chained>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: a scalar needs one input of storage 'none'
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = min, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 0, base = 0, shape = [1, 1, 1], element = i8, strides = [0, 0, 0]>,
      ifm2_storage = none>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it has no use for `ifm_scale`
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm_scale = <shift = 1>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it has a window
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = abs, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      window = <size = [2, 2]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it has a window or upscaling
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = matmul, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 64, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      window = <upscale = zeros>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: only a resize has `resize`, and each does
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = nearest, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: it has 1 weight streams, and takes 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-512"> {
    ethosu85.kernel <operation = conv, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [2, 2],
      weights = [<region = 0, base = 160, length = 64>],
      scale_records = <region = 0, base = 0, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: its weight streams are in different regions
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-512"> {
    ethosu85.kernel <operation = conv, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [2, 2],
      weights = [<region = 0, base = 160, length = 64>, <region = 1, base = 256, length = 64>],
      scale_records = <region = 0, base = 0, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: only a CONV has a format of weights
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      weight_format = <sparse = true>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: expected an OFM of (2, 16, 2), got (2, 2, 16)
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      transposition = hcw>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: expected an IFM of (3, 3, 16), got (2, 2, 16)
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      window = <size = [2, 2]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: an IFM2 of 2x2x8 meets 2x2x16
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = min, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 64, shape = [2, 2, 8], element = i8, strides = [16, 8, 1]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: expected an IFM2 of (1, 16, 16), got (2, 2, 16)
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = matmul, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 64, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: expected a result depth of 1, got 16
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = reduce_sum, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: Alignment: the OFM has a base or stride of 513, which is no multiple of 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 513, shape = [2, 2, 16], element = i16, strides = [64, 32, 2]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: Alignment: the IFM has a base or stride of 8, which is no multiple of 16
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 8, shape = [2, 2, 16], element = i8, strides = [32, 16, 32], layout = nhcwb16>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: Alignment: a stream has the base 8 and the length 160
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      scale_records = <region = 0, base = 8, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ElementTypes: the inputs have 8 and 16 bits
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = min, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      ifm2 = <region = 1, base = 64, shape = [2, 2, 16], element = i16, strides = [64, 32, 2]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ElementTypes: conv has an input of 32 bits
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = conv, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i32, strides = [128, 64, 4]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [2, 2],
      weights = [<region = 0, base = 160, length = 64>],
      scale_records = <region = 0, base = 0, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: MicroBlock: expected 1x2, got 2x2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [2, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RecordLength: the kernel needs 160 bytes and has 144
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      scale_records = <region = 0, base = 0, length = 144>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block 2x3x16 is not made of micro-blocks of 1x2x16
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 3, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block 2x2x8 ends inside a brick
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = conv, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 8], micro_block = [2, 2],
      weights = [<region = 0, base = 160, length = 64>],
      scale_records = <region = 0, base = 0, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block 2x2x144 is too large as it is stored
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 16, 2], element = i8, strides = [32, 2, 1]>,
      block = [2, 2, 144], micro_block = [1, 2],
      transposition = hcw>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block 2x2x16 is stored in part of a brick
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 16, 2], element = i8, strides = [256, 16, 256], layout = nhcwb16>,
      block = [2, 2, 16], micro_block = [1, 2],
      transposition = hcw>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block 2x2x32 is too deep to reverse its channels
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 32], micro_block = [1, 2],
      reversal = c>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BufferSize: the block 16x18x16 does not fit
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [16, 18, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BufferSize: the block 2x2x16 does not fit
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = nearest, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      resize = [<unit = 2, step = 1>, <unit = 2, step = 1>]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputOverwritten: the OFM overlaps the IFM
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 16, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputOverwritten: the OFM overlaps the IFM
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      reversal = h>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputOverwritten: the OFM overlaps the weights or scale records
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel <operation = sum_pool, shape = [2, 2, 16],
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      block = [2, 2, 16], micro_block = [1, 2],
      scale_records = <region = 1, base = 512, length = 160>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a count of planes or rows in 1..65535, got 0
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.dma <source = <region = 0, base = 0>, destination = <region = 1, base = 0>, length = 16, shape = [1, 0]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a table's end in 0..2048, got 2064
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.dma <source = <region = 0, base = 0>, destination = <region = -1, base = 2048>, length = 16>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: TransferIndices: it lacks them
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.dma <source = <region = 0, base = 0, indexed = true>, destination = <region = 1, base = 0>, length = 16>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: TransferIndices: no side uses them
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.dma <source = <region = 0, base = 0>, destination = <region = 1, base = 0>, length = 16,
      indices = <region = 0, base = 64, largest = 3>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a count in 0..3, got 4
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.dma_wait <transfers = 4>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a count in 0..1, got 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.kernel_wait <kernels = 2>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BranchTarget: 0 labels have the number 1
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.branch <label = 1>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BranchTarget: 2 labels have the number 0
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-256"> {
    ethosu85.label <number = 0>
    ethosu85.label <number = 0>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}
