"""Lowering tfl to npu. A family of operators has one file, named as in the dialect."""
