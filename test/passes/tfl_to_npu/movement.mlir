// RUN: npu-opt %s --split-input-file --lower-tfl | filecheck %s

// CHECK-LABEL: @reshape
// CHECK: %1 = npu.view(%0) <shape = [2, 2], strides = [2, 1]> : {{.*}} -> tensor<2x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reshape(%x0: tensor<4x!q>) -> tensor<2x2x!q> {
  %y0 = tfl.reshape(%x0) <options = ReshapeOptions<new_shape = [2, 2]>> : (tensor<4x!q>) -> tensor<2x2x!q>
  func.return %y0 : tensor<2x2x!q>
}

// -----

// CHECK-LABEL: @squeeze
// CHECK: %1 = npu.view(%0) <shape = [2, 3], strides = [3, 1]> : {{.*}} -> tensor<2x3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @squeeze(%x0: tensor<2x1x3x!q>) -> tensor<2x3x!q> {
  %y0 = tfl.squeeze(%x0) <options = SqueezeOptions<squeeze_dims = [-2]>> : (tensor<2x1x3x!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK-LABEL: @expand_dims
// CHECK: %1 = npu.view(%0) <shape = [2, 3, 1], strides = [3, 1, 1]> : {{.*}} -> tensor<2x3x1xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @expand_dims(%x0: tensor<2x3x!q>) -> tensor<2x3x1x!q> {
  %c1 = tfl.constant <value = dense<2> : tensor<i32>> : tensor<i32>
  %y0 = tfl.expand_dims(%x0, %c1) <> : (tensor<2x3x!q>, tensor<i32>) -> tensor<2x3x1x!q>
  func.return %y0 : tensor<2x3x1x!q>
}

// -----

// CHECK-LABEL: @cast
// CHECK: %0 = npu.requantize(%x0) <> : {{.*}} -> tensor<4xi32>
// CHECK-NOT: tfl.
// CHECK: func.return
func.func @cast(%x0: tensor<4xi8>) -> tensor<4xi32> {
  %y0 = tfl.cast(%x0) <> : (tensor<4xi8>) -> tensor<4xi32>
  func.return %y0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @concatenation
// CHECK: %2 = npu.assemble(%0, %1) <placements = [<shape = [2, 3], strides = [4, 1]>, <shape = [2, 1], strides = [4, 1], offset = 3>]> : {{.*}} -> tensor<2x4xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK-LABEL: @pack
// CHECK: %1 = npu.view(%0) <shape = [3, 1], strides = [1, 1]> : {{.*}} -> tensor<3x1xi8>
// CHECK: %3 = npu.view(%2) <shape = [3, 1], strides = [1, 1]> : {{.*}} -> tensor<3x1xi8>
// CHECK: %4 = npu.assemble(%1, %3) <placements = [<shape = [3, 1], strides = [2, 1]>, <shape = [3, 1], strides = [2, 1], offset = 1>]> : {{.*}} -> tensor<3x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pack(%x0: tensor<3x!q>, %x1: tensor<3x!q>) -> tensor<3x2x!q> {
  %y0 = tfl.pack(%x0, %x1) <options = PackOptions<values_count = 2, axis = 1>> : (tensor<3x!q>, tensor<3x!q>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK-LABEL: @split
// CHECK: %1 = npu.view(%0) <shape = [2, 2], strides = [4, 1]> : {{.*}} -> tensor<2x2xi8>
// CHECK: %2 = npu.view(%0) <shape = [2, 2], strides = [4, 1], offset = 2> : {{.*}} -> tensor<2x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split(%x1: tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>) {
  %c0 = tfl.constant <value = dense<-1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split(%c0, %x1) <options = SplitOptions<num_splits = 2>> : (tensor<i32>, tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>)
  func.return %y0, %y1 : tensor<2x2x!q>, tensor<2x2x!q>
}

// -----

// CHECK-LABEL: @split_v
// CHECK: %1 = npu.view(%0) <shape = [2, 1], strides = [4, 1]> : {{.*}} -> tensor<2x1xi8>
// CHECK: %2 = npu.view(%0) <shape = [2, 3], strides = [4, 1], offset = 1> : {{.*}} -> tensor<2x3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split_v(%x0: tensor<2x4x!q>) -> (tensor<2x1x!q>, tensor<2x3x!q>) {
  %c1 = tfl.constant <value = dense<[1, -1]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split_v(%x0, %c1, %c2) <options = SplitVOptions<num_splits = 2>> : (tensor<2x4x!q>, tensor<2xi32>, tensor<i32>) -> (tensor<2x1x!q>, tensor<2x3x!q>)
  func.return %y0, %y1 : tensor<2x1x!q>, tensor<2x3x!q>
}

// -----

// CHECK-LABEL: @unpack
// CHECK: %1 = npu.view(%0) <shape = [3], strides = [2]> : {{.*}} -> tensor<3xi8>
// CHECK: %2 = npu.view(%0) <shape = [3], strides = [2], offset = 1> : {{.*}} -> tensor<3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @unpack(%x0: tensor<3x2x!q>) -> (tensor<3x!q>, tensor<3x!q>) {
  %y0, %y1 = tfl.unpack(%x0) <options = UnpackOptions<num = 2, axis = -1>> : (tensor<3x2x!q>) -> (tensor<3x!q>, tensor<3x!q>)
  func.return %y0, %y1 : tensor<3x!q>, tensor<3x!q>
}

// -----

// CHECK-LABEL: @slice
// CHECK: %1 = npu.view(%0) <shape = [3, 2], strides = [4, 1], offset = 6> : {{.*}} -> tensor<3x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @slice(%x0: tensor<4x4x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[3, -1]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.slice(%x0, %c1, %c2) <> : (tensor<4x4x!q>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK-LABEL: @strided_slice
// CHECK: %1 = npu.view(%0) <shape = [3], strides = [-2], offset = 11> : {{.*}} -> tensor<3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @strided_slice(%x0: tensor<4x6x!q>) -> tensor<3x!q> {
  %c1 = tfl.constant <value = dense<[1, 5]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[2, 0]> : tensor<2xi32>> : tensor<2xi32>
  %c3 = tfl.constant <value = dense<[1, -2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.strided_slice(%x0, %c1, %c2, %c3) <options = StridedSliceOptions<shrink_axis_mask = 1>> : (tensor<4x6x!q>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x!q>
  func.return %y0 : tensor<3x!q>
}

// -----

// CHECK-LABEL: @transpose
// CHECK: %1 = npu.view(%0) <shape = [3, 2], strides = [1, 3]> : {{.*}} -> tensor<3x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x3x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.transpose(%x0, %c1) <> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK-LABEL: @reverse_v2
// CHECK: %1 = npu.view(%0) <shape = [2, 3], strides = [3, -1], offset = 2> : {{.*}} -> tensor<2x3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reverse_v2(%x0: tensor<2x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y0 = tfl.reverse_v2(%x0, %c1) <> : (tensor<2x3x!q>, tensor<1xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK-LABEL: @broadcast_to
// CHECK: %1 = npu.view(%0) <shape = [2, 3], strides = [0, 1]> : {{.*}} -> tensor<2x3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @broadcast_to(%x0: tensor<1x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.broadcast_to(%x0, %c1) <version = 2> : (tensor<1x3x!q>, tensor<2xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK-LABEL: @space_to_depth
// CHECK: %1 = npu.view(%0) <shape = [2, 2, 2, 2], strides = [8, 2, 4, 1]> : {{.*}} -> tensor<2x2x2x2xi8>
// CHECK: %2 = npu.view(%1) <shape = [1, 2, 2, 4], strides = [16, 8, 4, 1]> : {{.*}} -> tensor<1x2x2x4xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_depth(%x0: tensor<1x4x4x1x!q>) -> tensor<1x2x2x4x!q> {
  %y0 = tfl.space_to_depth(%x0) <options = SpaceToDepthOptions<block_size = 2>> : (tensor<1x4x4x1x!q>) -> tensor<1x2x2x4x!q>
  func.return %y0 : tensor<1x2x2x4x!q>
}

// -----

// CHECK-LABEL: @depth_to_space
// CHECK: %1 = npu.view(%0) <shape = [2, 2, 2, 2], strides = [8, 2, 4, 1]> : {{.*}} -> tensor<2x2x2x2xi8>
// CHECK: %2 = npu.view(%1) <shape = [1, 4, 4, 1], strides = [16, 4, 1, 1]> : {{.*}} -> tensor<1x4x4x1xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @depth_to_space(%x0: tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q> {
  %y0 = tfl.depth_to_space(%x0) <options = DepthToSpaceOptions<block_size = 2>> : (tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q>
  func.return %y0 : tensor<1x4x4x1x!q>
}

// -----

// CHECK-LABEL: @pad
// CHECK: %1 = npu.pad(%0) <before = [0, 2], after = [1, 0], value = -3> : {{.*}} -> tensor<3x5xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pad(%x0: tensor<2x3x!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %y0 = tfl.pad(%x0, %c1) <> : (tensor<2x3x!q>, tensor<2x2xi32>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK-LABEL: @padv2
// CHECK: %1 = npu.pad(%0) <before = [0, 2], after = [1, 0], value = -128> : {{.*}} -> tensor<3x5xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @padv2(%x0: tensor<2x3x!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %c2 = tfl.constant <value = dense<-128> : tensor<i8>> : tensor<!q>
  %y0 = tfl.padv2(%x0, %c1, %c2) <> : (tensor<2x3x!q>, tensor<2x2xi32>, tensor<!q>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK-LABEL: @mirror_pad
// CHECK: %1 = npu.view(%0) <shape = [2], strides = [-1], offset = 2> : {{.*}} -> tensor<2xi8>
// CHECK: %2 = npu.view(%0) <shape = [1], strides = [-1], offset = 1> : {{.*}} -> tensor<1xi8>
// CHECK: %3 = npu.assemble(%0, %1, %2) <placements = [<shape = [3], strides = [1], offset = 2>, <shape = [2], strides = [1]>, <shape = [1], strides = [1], offset = 5>]> : {{.*}} -> tensor<6xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @mirror_pad(%x0: tensor<3x!q>) -> tensor<6x!q> {
  %c1 = tfl.constant <value = dense<[[2, 1]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.mirror_pad(%x0, %c1) <options = MirrorPadOptions<>> : (tensor<3x!q>, tensor<1x2xi32>) -> tensor<6x!q>
  func.return %y0 : tensor<6x!q>
}

// -----

// CHECK-LABEL: @tile
// CHECK: %1 = npu.view(%0) <shape = [2, 2, 3], strides = [3, 0, 1]> : {{.*}} -> tensor<2x2x3xi8>
// CHECK: %2 = npu.view(%1) <shape = [2, 6], strides = [6, 1]> : {{.*}} -> tensor<2x6xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @tile(%x0: tensor<2x3x!q>) -> tensor<2x6x!q> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.tile(%x0, %c1) <> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<2x6x!q>
  func.return %y0 : tensor<2x6x!q>
}

// -----

// CHECK-LABEL: @space_to_batch_nd
// CHECK: %1 = npu.pad(%0) <before = [0, 1, 0], after = [0, 0, 0], value = -3> : {{.*}} -> tensor<1x4x2xi8>
// CHECK: %2 = npu.view(%1) <shape = [2, 2, 2], strides = [2, 4, 1]> : {{.*}} -> tensor<2x2x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_batch_nd(%x0: tensor<1x3x2x!q>) -> tensor<2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.space_to_batch_nd(%x0, %c1, %c2) <> : (tensor<1x3x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<2x2x2x!q>
  func.return %y0 : tensor<2x2x2x!q>
}

// -----

// CHECK-LABEL: @batch_to_space_nd
// CHECK: %1 = npu.view(%0) <shape = [1, 2, 2, 2], strides = [4, 2, 4, 1]> : {{.*}} -> tensor<1x2x2x2xi8>
// CHECK: %2 = npu.view(%1) <shape = [1, 3, 2], strides = [8, 2, 1], offset = 2> : {{.*}} -> tensor<1x3x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @batch_to_space_nd(%x0: tensor<2x2x2x!q>) -> tensor<1x3x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.batch_to_space_nd(%x0, %c1, %c2) <> : (tensor<2x2x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<1x3x2x!q>
  func.return %y0 : tensor<1x3x2x!q>
}

// -----

// CHECK-LABEL: @gather
// CHECK: %1 = npu.view(%0) <shape = [1, 2, 2], strides = [0, 6, 1]> : {{.*}} -> tensor<1x2x2xi8>
// CHECK: %2 = npu.view(%0) <shape = [1, 1, 2], strides = [0, 0, 1], offset = 2> : {{.*}} -> tensor<1x1x2xi8>
// CHECK: %3 = npu.assemble(%1, %2) <placements = [<shape = [1, 2, 2], strides = [6, 2, 1]>, <shape = [1, 1, 2], strides = [6, 2, 1], offset = 4>]> : {{.*}} -> tensor<1x3x2xi8>
// CHECK: %4 = npu.view(%3) <shape = [3, 2], strides = [2, 1]> : {{.*}} -> tensor<3x2xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x0: tensor<4x2x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[0, 3, 1]> : tensor<3xi32>> : tensor<3xi32>
  %y0 = tfl.gather(%x0, %c1) <options = GatherOptions<>> : (tensor<4x2x!q>, tensor<3xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK-LABEL: @fill
// CHECK: %1 = npu.view(%0) <shape = [2, 3], strides = [0, 0]> : {{.*}} -> tensor<2x3xi8>
// CHECK-NOT: tfl.
// CHECK: func.return
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @fill(%x1: tensor<!q>) -> tensor<2x3x!q> {
  %c0 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.fill(%c0, %x1) <> : (tensor<2xi32>, tensor<!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK-LABEL: @rescaled_concatenation
// CHECK: %2 = npu.requantize(%1) <output = <table = dense<"0x4E4E4F4F50505151{{.*}}"> : tensor<256xui8>>> : {{.*}} -> tensor<2x1xui8>
// CHECK: %3 = npu.assemble(%0, %2) <placements = [<shape = [2, 3], strides = [4, 1]>, <shape = [2, 1], strides = [4, 1], offset = 3>]> : {{.*}} -> tensor<2x4xui8>
// CHECK-NOT: tfl.
// CHECK: func.return
!u = !quant.uniform<u8:f32, 0.5:128>
!v = !quant.uniform<u8:f32, 0.25:100>
func.func @rescaled_concatenation(%x0: tensor<2x3x!u>, %x1: tensor<2x1x!v>) -> tensor<2x4x!u> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>> : (tensor<2x3x!u>, tensor<2x1x!v>) -> tensor<2x4x!u>
  func.return %y0 : tensor<2x4x!u>
}

// -----

// CHECK-LABEL: @select_of_two_tensors
// CHECK: npu.elementwise({{.*}}) <function = min
// CHECK: npu.elementwise({{.*}}) <function = min
// CHECK: npu.elementwise({{.*}}) <function = max
!t = tensor<3x3x!quant.uniform<i8:f32, 0.5>>
func.func @select_of_two_tensors(%x: !t, %y: !t) -> !t {
  %mask = tfl.constant <value = dense<[1, 0, 1]> : tensor<3xui8>> : tensor<3xi1>
  %out = tfl.select(%mask, %x, %y) <> : (tensor<3xi1>, !t, !t) -> !t
  func.return %out : !t
}

// -----

// CHECK-LABEL: @select_against_the_lowest_value
// CHECK: npu.elementwise({{.*}}) <function = min
// CHECK-NOT: npu.elementwise
!t = tensor<3x3x!quant.uniform<i8:f32, 0.5>>
func.func @select_against_the_lowest_value(%x: !t) -> !t {
  %mask = tfl.constant <value = dense<[1, 0, 1]> : tensor<3xui8>> : tensor<3xi1>
  %y = tfl.constant <value = dense<-128> : tensor<3x3xi8>> : !t
  %out = tfl.select_v2(%mask, %x, %y) <> : (tensor<3xi1>, !t, !t) -> !t
  func.return %out : !t
}
