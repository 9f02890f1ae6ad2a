// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: tfl.reshape: ElementCount: expected a result size of 4, got 5.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reshape(%x0: tensor<4x!q>) -> tensor<5x!q> {
  %y0 = tfl.reshape(%x0) <options = ReshapeOptions<new_shape = [2, 2]>> : (tensor<4x!q>) -> tensor<5x!q>
  func.return %y0 : tensor<5x!q>
}

// -----

// CHECK: tfl.squeeze: SqueezeShapes: expected a squeezed extent in 1..1, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @squeeze(%x0: tensor<2x1x3x!q>) -> tensor<2x3x!q> {
  %y0 = tfl.squeeze(%x0) <options = SqueezeOptions<squeeze_dims = [0]>> : (tensor<2x1x3x!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.expand_dims: ExpandDimsShapes: expected an axis in -3..2, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @expand_dims(%x0: tensor<2x3x!q>) -> tensor<2x3x1x!q> {
  %c1 = tfl.constant <value = dense<3> : tensor<i32>> : tensor<i32>
  %y0 = tfl.expand_dims(%x0, %c1) <> : (tensor<2x3x!q>, tensor<i32>) -> tensor<2x3x1x!q>
  func.return %y0 : tensor<2x3x1x!q>
}

// -----

// CHECK: tfl.cast: CastShapes: expected a result of 4, got 5.
func.func @cast(%x0: tensor<4xi8>) -> tensor<5xi32> {
  %y0 = tfl.cast(%x0) <> : (tensor<4xi8>) -> tensor<5xi32>
  func.return %y0 : tensor<5xi32>
}

// -----

// CHECK: tfl.concatenation: ConcatenationShapes: expected an axis in -2..1, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 2>> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK: tfl.concatenation: ConcatenationShapes: two parts are 2x3 and 3x1, which cannot be joined along axis 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<3x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>> : (tensor<2x3x!q>, tensor<3x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK: tfl.concatenation: ConcatenationShapes: expected a result of 2x4, got 2x5.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x5x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x5x!q>
  func.return %y0 : tensor<2x5x!q>
}

// -----

// CHECK: tfl.pack: PackShapes: two parts are 3 and 4, which cannot be joined along axis 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pack(%x0: tensor<3x!q>, %x1: tensor<4x!q>) -> tensor<3x2x!q> {
  %y0 = tfl.pack(%x0, %x1) <options = PackOptions<values_count = 2, axis = 1>> : (tensor<3x!q>, tensor<4x!q>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.split: SplitShapes: 2 results do not divide an extent of 5.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split(%x1: tensor<2x5x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>) {
  %c0 = tfl.constant <value = dense<-1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split(%c0, %x1) <options = SplitOptions<num_splits = 2>> : (tensor<i32>, tensor<2x5x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>)
  func.return %y0, %y1 : tensor<2x2x!q>, tensor<2x2x!q>
}

// -----

// CHECK: tfl.split: SplitShapes: expected an axis in -2..1, got -3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split(%x1: tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>) {
  %c0 = tfl.constant <value = dense<-3> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split(%c0, %x1) <options = SplitOptions<num_splits = 2>> : (tensor<i32>, tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>)
  func.return %y0, %y1 : tensor<2x2x!q>, tensor<2x2x!q>
}

// -----

// CHECK: tfl.split_v: SplitSizes: 2 sizes are -1, where at most one may be.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split_v(%x0: tensor<2x4x!q>) -> (tensor<2x1x!q>, tensor<2x3x!q>) {
  %c1 = tfl.constant <value = dense<[-1, -1]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split_v(%x0, %c1, %c2) <options = SplitVOptions<num_splits = 2>> : (tensor<2x4x!q>, tensor<2xi32>, tensor<i32>) -> (tensor<2x1x!q>, tensor<2x3x!q>)
  func.return %y0, %y1 : tensor<2x1x!q>, tensor<2x3x!q>
}

// -----

// CHECK: tfl.split_v: SplitSizes: expected sizes that add up to 4, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split_v(%x0: tensor<2x4x!q>) -> (tensor<2x1x!q>, tensor<2x3x!q>) {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split_v(%x0, %c1, %c2) <options = SplitVOptions<num_splits = 2>> : (tensor<2x4x!q>, tensor<2xi32>, tensor<i32>) -> (tensor<2x1x!q>, tensor<2x3x!q>)
  func.return %y0, %y1 : tensor<2x1x!q>, tensor<2x3x!q>
}

// -----

// CHECK: tfl.unpack: UnpackShapes: expected a result count of 3, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @unpack(%x0: tensor<3x3x!q>) -> (tensor<3x!q>, tensor<3x!q>) {
  %y0, %y1 = tfl.unpack(%x0) <options = UnpackOptions<num = 2, axis = -1>> : (tensor<3x3x!q>) -> (tensor<3x!q>, tensor<3x!q>)
  func.return %y0, %y1 : tensor<3x!q>, tensor<3x!q>
}

// -----

// CHECK: tfl.slice: SliceShapes: expected a size in -1..3, got 4.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @slice(%x0: tensor<4x4x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[4, -1]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.slice(%x0, %c1, %c2) <> : (tensor<4x4x!q>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.strided_slice: StridedSliceShapes: stride 1 is 0, which selects nothing.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @strided_slice(%x0: tensor<4x6x!q>) -> tensor<3x!q> {
  %c1 = tfl.constant <value = dense<[1, 5]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[2, 0]> : tensor<2xi32>> : tensor<2xi32>
  %c3 = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.strided_slice(%x0, %c1, %c2, %c3) <options = StridedSliceOptions<shrink_axis_mask = 1>> : (tensor<4x6x!q>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x!q>
  func.return %y0 : tensor<3x!q>
}

// -----

// CHECK: tfl.strided_slice: StridedSliceShapes: expected a result of 3, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @strided_slice(%x0: tensor<4x6x!q>) -> tensor<2x!q> {
  %c1 = tfl.constant <value = dense<[1, 5]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[2, 0]> : tensor<2xi32>> : tensor<2xi32>
  %c3 = tfl.constant <value = dense<[1, -2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.strided_slice(%x0, %c1, %c2, %c3) <options = StridedSliceOptions<shrink_axis_mask = 1>> : (tensor<4x6x!q>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x!q>
  func.return %y0 : tensor<2x!q>
}

// -----

// CHECK: tfl.transpose: TransposeShapes: the order [1, 1] is not a permutation.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x3x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 1]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.transpose(%x0, %c1) <> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.reverse_v2: ReverseShapes: expected an axis in -2..1, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reverse_v2(%x0: tensor<2x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %y0 = tfl.reverse_v2(%x0, %c1) <> : (tensor<2x3x!q>, tensor<1xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.broadcast_to: BroadcastShapes: an input of 3x3 does not broadcast to 2x3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @broadcast_to(%x0: tensor<3x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.broadcast_to(%x0, %c1) <> : (tensor<3x3x!q>, tensor<2xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.space_to_depth: SpaceToDepthShapes: the block size 2 does not divide an image of 5x4.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_depth(%x0: tensor<1x5x4x1x!q>) -> tensor<1x2x2x4x!q> {
  %y0 = tfl.space_to_depth(%x0) <options = SpaceToDepthOptions<block_size = 2>> : (tensor<1x5x4x1x!q>) -> tensor<1x2x2x4x!q>
  func.return %y0 : tensor<1x2x2x4x!q>
}

// -----

// CHECK: tfl.depth_to_space: DepthToSpaceShapes: blocks of 2x2 do not divide a depth of 5.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @depth_to_space(%x0: tensor<1x2x2x5x!q>) -> tensor<1x4x4x1x!q> {
  %y0 = tfl.depth_to_space(%x0) <options = DepthToSpaceOptions<block_size = 2>> : (tensor<1x2x2x5x!q>) -> tensor<1x4x4x1x!q>
  func.return %y0 : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.depth_to_space: DepthToSpaceShapes: the block size is 0, which is not positive.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @depth_to_space(%x0: tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q> {
  %y0 = tfl.depth_to_space(%x0) <options = DepthToSpaceOptions<>> : (tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q>
  func.return %y0 : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.pad: PadShapes: expected paddings in 0..2147483647, got -1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pad(%x0: tensor<2x3x!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[-1, 2], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %y0 = tfl.pad(%x0, %c1) <> : (tensor<2x3x!q>, tensor<2x2xi32>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK: tfl.tile: TileShapes: expected the multiples operand to have a size of 2, got 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @tile(%x0: tensor<2x3x!q>) -> tensor<2x6x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %y0 = tfl.tile(%x0, %c1) <> : (tensor<2x3x!q>, tensor<1xi32>) -> tensor<2x6x!q>
  func.return %y0 : tensor<2x6x!q>
}

// -----

// CHECK: tfl.space_to_batch_nd: SpaceToBatchShapes: the block size 2 does not divide the padded extent 5.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_batch_nd(%x0: tensor<1x4x2x!q>) -> tensor<2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.space_to_batch_nd(%x0, %c1, %c2) <> : (tensor<1x4x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<2x2x2x!q>
  func.return %y0 : tensor<2x2x2x!q>
}

// -----

// CHECK: tfl.batch_to_space_nd: BatchToSpaceShapes: the blocks do not divide a batch of 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @batch_to_space_nd(%x0: tensor<3x2x2x!q>) -> tensor<1x3x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.batch_to_space_nd(%x0, %c1, %c2) <> : (tensor<3x2x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<1x3x2x!q>
  func.return %y0 : tensor<1x3x2x!q>
}

// -----

// CHECK: tfl.gather: GatherShapes: expected a count of batch axes in 0..0, got 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x0: tensor<4x2x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[0, 3, 1]> : tensor<3xi32>> : tensor<3xi32>
  %y0 = tfl.gather(%x0, %c1) <options = GatherOptions<batch_dims = 1>> : (tensor<4x2x!q>, tensor<3xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.fill: FillShapes: expected a count of values of 1, got 2.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @fill(%x1: tensor<2x!q>) -> tensor<2x3x!q> {
  %c0 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.fill(%c0, %x1) <> : (tensor<2xi32>, tensor<2x!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.shape: ShapeLength: expected a result of 2, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @shape(%x0: tensor<2x3x!q>) -> tensor<3xi32> {
  %y0 = tfl.shape(%x0) <> : (tensor<2x3x!q>) -> tensor<3xi32>
  func.return %y0 : tensor<3xi32>
}

// -----

// CHECK: tfl.transpose: StaticShapes: the permutation operand is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x3x!q>, %x1: tensor<2xi32>) -> tensor<3x2x!q> {
  %y0 = tfl.transpose(%x0, %x1) <partition = 0> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.transpose: TensorType: operand 0 is f32, not i1, i8, ui8, i16, i32 or i64.
func.func @transpose(%x0: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %c1 = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.transpose(%x0, %c1) <partition = 0> : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  func.return %y0 : tensor<3x2xf32>
}

// -----

// CHECK: tfl.concatenation: HasElements: operand 1 has the shape 2x0, which holds no element.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x0x!q>) -> tensor<2x3x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>, partition = 0> : (tensor<2x3x!q>, tensor<2x0x!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.concatenation: NoActivation: the fused activation is RELU, not NONE.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1, fused_activation_function = RELU>, partition = 0> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK: tfl.concatenation: PartQuantisation: operand 1 has the scale 0.25 and the zero point 5, and the result 0.5 and -3.
!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:5>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!r>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>, partition = 0> : (tensor<2x3x!q>, tensor<2x1x!r>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK: tfl.concatenation: PartQuantisation: operand 1 has the scale 2097152 and the zero point 100, and the result 0.5 and 128.
!u = !quant.uniform<u8:f32, 0.5:128>
!w = !quant.uniform<u8:f32, 2097152.0:100>
func.func @concatenation(%x0: tensor<2x3x!u>, %x1: tensor<2x1x!w>) -> tensor<2x4x!u> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>, partition = 0> : (tensor<2x3x!u>, tensor<2x1x!w>) -> tensor<2x4x!u>
  func.return %y0 : tensor<2x4x!u>
}

// -----

// CHECK: tfl.strided_slice: ForwardShrink: stride 0 is -1, which is not positive, on an axis that is shrunk.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @strided_slice(%x0: tensor<4x6x!q>) -> tensor<3x!q> {
  %c1 = tfl.constant <value = dense<[1, 5]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[2, 0]> : tensor<2xi32>> : tensor<2xi32>
  %c3 = tfl.constant <value = dense<[-1, -2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.strided_slice(%x0, %c1, %c2, %c3) <options = StridedSliceOptions<shrink_axis_mask = 1>, partition = 0> : (tensor<4x6x!q>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x!q>
  func.return %y0 : tensor<3x!q>
}

// -----

// CHECK: tfl.padv2: PaddingValue: the padding value is not a constant, as its values are known only when the model runs.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @padv2(%x0: tensor<2x3x!q>, %x2: tensor<!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %y0 = tfl.padv2(%x0, %c1, %x2) <partition = 0> : (tensor<2x3x!q>, tensor<2x2xi32>, tensor<!q>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK: tfl.mirror_pad: MirrorReach: expected a padding in 0..2, got 3.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @mirror_pad(%x0: tensor<3x!q>) -> tensor<6x!q> {
  %c1 = tfl.constant <value = dense<[[3, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.mirror_pad(%x0, %c1) <options = MirrorPadOptions<>, partition = 0> : (tensor<3x!q>, tensor<1x2xi32>) -> tensor<6x!q>
  func.return %y0 : tensor<6x!q>
}

// -----

// CHECK: tfl.gather: GatherIndices: expected an index in 0..3, got 4.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x0: tensor<4x2x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[0, 4, 1]> : tensor<3xi32>> : tensor<3xi32>
  %y0 = tfl.gather(%x0, %c1) <options = GatherOptions<>, partition = 0> : (tensor<4x2x!q>, tensor<3xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.shape: FoldedShape: this SHAPE was not folded into a constant.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @shape(%x0: tensor<2x3x!q>) -> tensor<2xi32> {
  %y0 = tfl.shape(%x0) <partition = 0> : (tensor<2x3x!q>) -> tensor<2xi32>
  func.return %y0 : tensor<2xi32>
}

// -----

// CHECK: tfl.reshape: StoredSize: expected a result size of 4, got 1.
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reshape(%x0: tensor<4x!q>) -> tensor<!q> {
  %y0 = tfl.reshape(%x0) <options = ReshapeOptions<new_shape = [2, 2]>, partition = 0> : (tensor<4x!q>) -> tensor<!q>
  func.return %y0 : tensor<!q>
}
