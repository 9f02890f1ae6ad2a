"""PyTorch models through ExecuTorch: import these in place of Arm's classes of the same names."""

from ..hardware.errors import NpuError
from .compile_spec import EthosUCompileSpec
from .partitioner import EthosUPartitioner
from .simulation import simulate

__all__ = ["EthosUCompileSpec", "EthosUPartitioner", "NpuError", "simulate"]
