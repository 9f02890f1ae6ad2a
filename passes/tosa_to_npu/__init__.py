"""Lowering tosa to npu. A family of operators has one file."""
