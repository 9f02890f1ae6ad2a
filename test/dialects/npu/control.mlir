// RUN: npu-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: npu.if(%c, %x) <then = "same", otherwise = "same">
// CHECK: npu.while(%x) <condition = "test", body = "same">
func.func @valid(%c: tensor<i1>, %x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = npu.if(%c, %x) <then = "same", otherwise = "same"> : (tensor<i1>, tensor<4xi8>) -> tensor<4xi8>
  %1 = npu.while(%x) <condition = "test", body = "same"> : (tensor<4xi8>) -> tensor<4xi8>
  func.return %1 : tensor<4xi8>
}
func.func @same(%x: tensor<4xi8>) -> tensor<4xi8> {
  func.return %x : tensor<4xi8>
}
func.func @test(%x: tensor<4xi8>) -> tensor<1xi8> {
  %0 = npu.view(%x) <shape = [1], strides = [1]> : (tensor<4xi8>) -> tensor<1xi8>
  func.return %0 : tensor<1xi8>
}

// -----

// CHECK: ControlForm: there is no function 'absent'
func.func @missing(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = npu.while(%x) <condition = "absent", body = "missing"> : (tensor<4xi8>) -> tensor<4xi8>
  func.return %0 : tensor<4xi8>
}

// -----

// CHECK: BranchSignatures: expected a condition's byte count of 1, got 4
func.func @wide_condition(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = npu.if(%x, %x) <then = "wide_condition", otherwise = "wide_condition"> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  func.return %0 : tensor<4xi8>
}

// -----

// CHECK: BranchSignatures: expected 'arm' to be (tensor<4xi8>) -> (tensor<4xi8>), got (tensor<2xi8>) -> (tensor<2xi8>)
func.func @other_types(%c: tensor<i1>, %x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = npu.if(%c, %x) <then = "arm", otherwise = "arm"> : (tensor<i1>, tensor<4xi8>) -> tensor<4xi8>
  func.return %0 : tensor<4xi8>
}
func.func @arm(%x: tensor<2xi8>) -> tensor<2xi8> {
  func.return %x : tensor<2xi8>
}

// -----

// CHECK: LoopSignatures: expected the condition's results to have the byte counts [1], got [4]
func.func @wide_answer(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = npu.while(%x) <condition = "wide_answer", body = "wide_answer"> : (tensor<4xi8>) -> tensor<4xi8>
  func.return %0 : tensor<4xi8>
}
