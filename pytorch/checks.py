"""Arm's checks of what TOSA can express, made safe to ask about any node."""

from .origins import operator_name
from .upstream import Node, OperatorSupportBase, WhyNoPartitionReporter

_POOLS = ("avg_pool2d", "max_pool2d", "max_pool2d_with_indices")


def spell_out_stride(node: Node) -> None:
    """A pool's stride is by default its window, but much of Arm's code expects to find one."""
    if node.op != "call_function" or operator_name(node) not in _POOLS:
        return
    image, window, *rest = node.args
    if not rest or not rest[0]:
        node.args = (image, window, window, *rest[1:])


class Guarded(OperatorSupportBase):
    """A check that raises an error would end the export."""

    def __init__(self, checks: OperatorSupportBase, reporter: WhyNoPartitionReporter) -> None:
        self._checks = checks
        self._reporter = reporter

    def is_node_supported(self, submodules: object, node: Node) -> bool:
        arguments = node.args
        try:
            spell_out_stride(node)
            return self._checks.is_node_supported(submodules, node)
        except Exception as error:
            self._reporter.report_reject(node, f"a check of its support failed: {type(error).__name__}, {error}")
            return False
        finally:
            # A partitioner may not change the graph.
            node.args = arguments
