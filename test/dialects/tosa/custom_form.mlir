// Every operator prints as tosa-opt prints it, but for white space and the version mark, and reads back.
// RUN: npu-opt %S/ops.mlir | tosa-opt -o %t.theirs
// RUN: npu-opt %S/ops.mlir --print-custom-form -o %t.ours.mlir
// RUN: tr -d ' \n' < %t.theirs > %t.expected
// RUN: grep -v '^// Printed by' %t.ours.mlir | tr -d ' \n' | diff - %t.expected
// RUN: npu-opt %t.ours.mlir | filecheck %S/ops.mlir
