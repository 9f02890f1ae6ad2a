// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: InsideProgram: it is not
ethosu.dma_wait <>

// -----

// CHECK: KnownAccelerator: it is 'ethos-u85-64'
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u85-64"> {
  ^bb0:
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ProgramBody: it holds ethosu.scratch
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    %s = ethosu.scratch : tensor<16xui8>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ProgramBody: an operand or a result is no tensor
func.func @main(%m: i32) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.dma_wait <>
  } : (i32, i32, i32) -> ()
  func.return
}

// -----

// CHECK: Signature: expected an operand count in 3..
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m) <accelerator = "ethos-u55-128"> {
    ethosu.dma_wait <>
  } : (tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ConstantsSize: expected a byte count of 2, got 3
%c = ethosu.constants <data = "0x0102"> : tensor<3xui8>

// -----

// CHECK: RegisterRange: expected BLOCKDEP in 0..3, got 4
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      block_dependency = 4>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: expected second operands: 1, got 0
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = min,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: KernelOperands: there is no scale
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = conv,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      weights = [<region = 0, base = 0, length = 64>]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputExtent: expected an IFM of (3, 3, 16), got (2, 2, 16)
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      window = <size = [2, 2]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: Alignment: the IFM has a base or stride of 1, which is no multiple of 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 1, shape = [2, 2, 16], element = i16, strides = [64, 32, 2]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ElementTypes: shl has an input of 8 bits
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = shl,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      scalar = <value = 1, element = i8>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: PaddedAverage: expected a window size in 1..8, got 9
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = average_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      window = <size = [9, 1], pad_before = [4, 0], pad_after = [4, 0]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RecordLength: core 0 needs 160 bytes and has 144
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = conv,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>,
      weights = [<region = 0, base = 0, length = 64>],
      scale_records = [<region = 0, base = 64, length = 144>]>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: BlockShape: the block is 2x3x16 and the micro-block 1x2x8
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 3, 16],
      shram = <ifm_end = 6, accumulator_start = 14>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ShramLayout: expected AB_START in 6..14, got 15
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 15>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: ShramLayout: expected IFM2_IB_START in 6..18, got 5
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = min,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 512, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 22, accumulator_start = 22, ifm2_start = 5>,
      ifm2 = <region = 1, base = 256, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: InputOverwritten: the OFM overlaps the IFM
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel <
      function = max_pool,
      ifm = <region = 1, base = 0, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      ofm = <region = 1, base = 16, shape = [2, 2, 16], element = i8, strides = [32, 16, 1]>,
      activation = <min = -128, max = 127>,
      block = [2, 2, 16],
      shram = <ifm_end = 6, accumulator_start = 14>>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a SHRAM address in 22528..24576, got 0
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.dma <source = <region = 0, base = 0, length = 16>, destination = 0>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: Alignment: 24 is no multiple of 16
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.dma <source = <region = 0, base = 0, length = 24>, destination = 0, region = 1>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a count in 0..1, got 2
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.dma_wait <transfers = 2>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}

// -----

// CHECK: RegisterRange: expected a count in 0..3, got 4
func.func @main(%m: tensor<1024xui8>) {
  ethosu.program(%m, %m, %m) <accelerator = "ethos-u55-128"> {
    ethosu.kernel_wait <kernels = 4>
  } : (tensor<1024xui8>, tensor<1024xui8>, tensor<1024xui8>) -> ()
  func.return
}
