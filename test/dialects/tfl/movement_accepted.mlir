// RUN: npu-opt %s --split-input-file | filecheck %s
// With a partition, the support rules hold as well as the semantic ones.

// CHECK: tfl.reshape(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reshape(%x0: tensor<4x!q>) -> tensor<2x2x!q> {
  %y0 = tfl.reshape(%x0) <options = ReshapeOptions<new_shape = [2, 2]>, partition = 0> : (tensor<4x!q>) -> tensor<2x2x!q>
  func.return %y0 : tensor<2x2x!q>
}

// -----

// CHECK: tfl.squeeze(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @squeeze(%x0: tensor<2x1x3x!q>) -> tensor<2x3x!q> {
  %y0 = tfl.squeeze(%x0) <options = SqueezeOptions<squeeze_dims = [-2]>, partition = 0> : (tensor<2x1x3x!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.expand_dims(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @expand_dims(%x0: tensor<2x3x!q>) -> tensor<2x3x1x!q> {
  %c1 = tfl.constant <value = dense<2> : tensor<i32>> : tensor<i32>
  %y0 = tfl.expand_dims(%x0, %c1) <partition = 0> : (tensor<2x3x!q>, tensor<i32>) -> tensor<2x3x1x!q>
  func.return %y0 : tensor<2x3x1x!q>
}

// -----

// CHECK: tfl.cast(
func.func @cast(%x0: tensor<4xi8>) -> tensor<4xi32> {
  %y0 = tfl.cast(%x0) <partition = 0> : (tensor<4xi8>) -> tensor<4xi32>
  func.return %y0 : tensor<4xi32>
}

// -----

// CHECK: tfl.concatenation(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>, partition = 0> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// CHECK: tfl.pack(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pack(%x0: tensor<3x!q>, %x1: tensor<3x!q>) -> tensor<3x2x!q> {
  %y0 = tfl.pack(%x0, %x1) <options = PackOptions<values_count = 2, axis = 1>, partition = 0> : (tensor<3x!q>, tensor<3x!q>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.split(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split(%x1: tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>) {
  %c0 = tfl.constant <value = dense<-1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split(%c0, %x1) <options = SplitOptions<num_splits = 2>, partition = 0> : (tensor<i32>, tensor<2x4x!q>) -> (tensor<2x2x!q>, tensor<2x2x!q>)
  func.return %y0, %y1 : tensor<2x2x!q>, tensor<2x2x!q>
}

// -----

// CHECK: tfl.split_v(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @split_v(%x0: tensor<2x4x!q>) -> (tensor<2x1x!q>, tensor<2x3x!q>) {
  %c1 = tfl.constant <value = dense<[1, -1]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<1> : tensor<i32>> : tensor<i32>
  %y0, %y1 = tfl.split_v(%x0, %c1, %c2) <options = SplitVOptions<num_splits = 2>, partition = 0> : (tensor<2x4x!q>, tensor<2xi32>, tensor<i32>) -> (tensor<2x1x!q>, tensor<2x3x!q>)
  func.return %y0, %y1 : tensor<2x1x!q>, tensor<2x3x!q>
}

// -----

// CHECK: tfl.unpack(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @unpack(%x0: tensor<3x2x!q>) -> (tensor<3x!q>, tensor<3x!q>) {
  %y0, %y1 = tfl.unpack(%x0) <options = UnpackOptions<num = 2, axis = -1>, partition = 0> : (tensor<3x2x!q>) -> (tensor<3x!q>, tensor<3x!q>)
  func.return %y0, %y1 : tensor<3x!q>, tensor<3x!q>
}

// -----

// CHECK: tfl.slice(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @slice(%x0: tensor<4x4x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[3, -1]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.slice(%x0, %c1, %c2) <partition = 0> : (tensor<4x4x!q>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.strided_slice(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @strided_slice(%x0: tensor<4x6x!q>) -> tensor<3x!q> {
  %c1 = tfl.constant <value = dense<[1, 5]> : tensor<2xi32>> : tensor<2xi32>
  %c2 = tfl.constant <value = dense<[2, 0]> : tensor<2xi32>> : tensor<2xi32>
  %c3 = tfl.constant <value = dense<[1, -2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.strided_slice(%x0, %c1, %c2, %c3) <options = StridedSliceOptions<shrink_axis_mask = 1>, partition = 0> : (tensor<4x6x!q>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x!q>
  func.return %y0 : tensor<3x!q>
}

// -----

// CHECK: tfl.transpose(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x3x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.transpose(%x0, %c1) <partition = 0> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.reverse_v2(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @reverse_v2(%x0: tensor<2x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[1]> : tensor<1xi32>> : tensor<1xi32>
  %y0 = tfl.reverse_v2(%x0, %c1) <partition = 0> : (tensor<2x3x!q>, tensor<1xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.broadcast_to(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @broadcast_to(%x0: tensor<1x3x!q>) -> tensor<2x3x!q> {
  %c1 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.broadcast_to(%x0, %c1) <partition = 0> : (tensor<1x3x!q>, tensor<2xi32>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.space_to_depth(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_depth(%x0: tensor<1x4x4x1x!q>) -> tensor<1x2x2x4x!q> {
  %y0 = tfl.space_to_depth(%x0) <options = SpaceToDepthOptions<block_size = 2>, partition = 0> : (tensor<1x4x4x1x!q>) -> tensor<1x2x2x4x!q>
  func.return %y0 : tensor<1x2x2x4x!q>
}

// -----

// CHECK: tfl.depth_to_space(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @depth_to_space(%x0: tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q> {
  %y0 = tfl.depth_to_space(%x0) <options = DepthToSpaceOptions<block_size = 2>, partition = 0> : (tensor<1x2x2x4x!q>) -> tensor<1x4x4x1x!q>
  func.return %y0 : tensor<1x4x4x1x!q>
}

// -----

// CHECK: tfl.pad(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @pad(%x0: tensor<2x3x!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %y0 = tfl.pad(%x0, %c1) <partition = 0> : (tensor<2x3x!q>, tensor<2x2xi32>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK: tfl.padv2(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @padv2(%x0: tensor<2x3x!q>) -> tensor<3x5x!q> {
  %c1 = tfl.constant <value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>> : tensor<2x2xi32>
  %c2 = tfl.constant <value = dense<-128> : tensor<i8>> : tensor<!q>
  %y0 = tfl.padv2(%x0, %c1, %c2) <partition = 0> : (tensor<2x3x!q>, tensor<2x2xi32>, tensor<!q>) -> tensor<3x5x!q>
  func.return %y0 : tensor<3x5x!q>
}

// -----

// CHECK: tfl.mirror_pad(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @mirror_pad(%x0: tensor<3x!q>) -> tensor<6x!q> {
  %c1 = tfl.constant <value = dense<[[2, 1]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.mirror_pad(%x0, %c1) <options = MirrorPadOptions<>, partition = 0> : (tensor<3x!q>, tensor<1x2xi32>) -> tensor<6x!q>
  func.return %y0 : tensor<6x!q>
}

// -----

// CHECK: tfl.tile(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @tile(%x0: tensor<2x3x!q>) -> tensor<2x6x!q> {
  %c1 = tfl.constant <value = dense<[1, 2]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.tile(%x0, %c1) <partition = 0> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<2x6x!q>
  func.return %y0 : tensor<2x6x!q>
}

// -----

// CHECK: tfl.space_to_batch_nd(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @space_to_batch_nd(%x0: tensor<1x3x2x!q>) -> tensor<2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.space_to_batch_nd(%x0, %c1, %c2) <partition = 0> : (tensor<1x3x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<2x2x2x!q>
  func.return %y0 : tensor<2x2x2x!q>
}

// -----

// CHECK: tfl.batch_to_space_nd(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @batch_to_space_nd(%x0: tensor<2x2x2x!q>) -> tensor<1x3x2x!q> {
  %c1 = tfl.constant <value = dense<[2]> : tensor<1xi32>> : tensor<1xi32>
  %c2 = tfl.constant <value = dense<[[1, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.batch_to_space_nd(%x0, %c1, %c2) <partition = 0> : (tensor<2x2x2x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<1x3x2x!q>
  func.return %y0 : tensor<1x3x2x!q>
}

// -----

// CHECK: tfl.gather(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @gather(%x0: tensor<4x2x!q>) -> tensor<3x2x!q> {
  %c1 = tfl.constant <value = dense<[0, 3, 1]> : tensor<3xi32>> : tensor<3xi32>
  %y0 = tfl.gather(%x0, %c1) <options = GatherOptions<>, partition = 0> : (tensor<4x2x!q>, tensor<3xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.fill(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @fill(%x1: tensor<!q>) -> tensor<2x3x!q> {
  %c0 = tfl.constant <value = dense<[2, 3]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.fill(%c0, %x1) <partition = 0> : (tensor<2xi32>, tensor<!q>) -> tensor<2x3x!q>
  func.return %y0 : tensor<2x3x!q>
}

// -----

// CHECK: tfl.concatenation(
!u = !quant.uniform<u8:f32, 0.5:128>
!z = !quant.uniform<u8:f32, 2097151.0:100>
func.func @concatenation(%x0: tensor<2x3x!u>, %x1: tensor<2x1x!z>) -> tensor<2x4x!u> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1>, partition = 0> : (tensor<2x3x!u>, tensor<2x1x!z>) -> tensor<2x4x!u>
  func.return %y0 : tensor<2x4x!u>
}

// -----

// CHECK: tfl.mirror_pad(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @mirror_pad(%x0: tensor<3x!q>) -> tensor<6x!q> {
  %c1 = tfl.constant <value = dense<[[3, 0]]> : tensor<1x2xi32>> : tensor<1x2xi32>
  %y0 = tfl.mirror_pad(%x0, %c1) <options = MirrorPadOptions<mode = 1>, partition = 0> : (tensor<3x!q>, tensor<1x2xi32>) -> tensor<6x!q>
  func.return %y0 : tensor<6x!q>
}

// -----

// CHECK: tfl.transpose(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x2x2x2x2x2x2x2x!q>) -> tensor<2x2x2x2x2x2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[7, 6, 5, 4, 3, 2, 1, 0]> : tensor<8xi32>> : tensor<8xi32>
  %y0 = tfl.transpose(%x0, %c1) <partition = 0> : (tensor<2x2x2x2x2x2x2x2x!q>, tensor<8xi32>) -> tensor<2x2x2x2x2x2x2x2x!q>
  func.return %y0 : tensor<2x2x2x2x2x2x2x2x!q>
}

// -----

// CHECK: tfl.shape(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @shape(%x0: tensor<2x3x!q>) -> tensor<2xi32> {
  %y0 = tfl.shape(%x0) <> : (tensor<2x3x!q>) -> tensor<2xi32>
  func.return %y0 : tensor<2xi32>
}

// -----

// CHECK: tfl.transpose(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @transpose(%x0: tensor<2x3x!q>, %x1: tensor<2xi32>) -> tensor<3x2x!q> {
  %y0 = tfl.transpose(%x0, %x1) <> : (tensor<2x3x!q>, tensor<2xi32>) -> tensor<3x2x!q>
  func.return %y0 : tensor<3x2x!q>
}

// -----

// CHECK: tfl.transpose(
func.func @transpose(%x0: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %c1 = tfl.constant <value = dense<[1, 0]> : tensor<2xi32>> : tensor<2xi32>
  %y0 = tfl.transpose(%x0, %c1) <> : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  func.return %y0 : tensor<3x2xf32>
}

// -----

// CHECK: tfl.concatenation(
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @concatenation(%x0: tensor<2x3x!q>, %x1: tensor<2x1x!q>) -> tensor<2x4x!q> {
  %y0 = tfl.concatenation(%x0, %x1) <options = ConcatenationOptions<axis = 1, fused_activation_function = RELU>> : (tensor<2x3x!q>, tensor<2x1x!q>) -> tensor<2x4x!q>
  func.return %y0 : tensor<2x4x!q>
}

// -----

// The verifier does not ask whether an operator is worth the NPU.
// CHECK: func.func @slow_transpose
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @slow_transpose(%x0: tensor<2x2x2x2x2x2x2x2x2x!q>) -> tensor<2x2x2x2x2x2x2x2x2x!q> {
  %c1 = tfl.constant <value = dense<[8, 7, 6, 5, 4, 3, 2, 1, 0]> : tensor<9xi32>> : tensor<9xi32>
  %y0 = tfl.transpose(%x0, %c1) <partition = 0> : (tensor<2x2x2x2x2x2x2x2x2x!q>, tensor<9xi32>) -> tensor<2x2x2x2x2x2x2x2x2x!q>
  func.return %y0 : tensor<2x2x2x2x2x2x2x2x2x!q>
}
