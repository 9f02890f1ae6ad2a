"""Running a layer and the channelwise layers after it together, a slice of channels at a time.

Unlike stripes, slices have no halo and read each weight once.
"""

from collections.abc import Iterator, Sequence

from ...hardware.boxes import CHANNELS
from .graph import Buffers, Graph, Node

SLICE_DEPTHS = (128, 64, 32, 16)


def _passes_channels_on(producer: Node, consumer: Node, buffers: Buffers) -> bool:
    """Whether a node takes all of the result of the node before, channel by channel, and nothing else does."""
    tensor = producer.output.tensor
    if len(consumer.inputs) != 1:
        return False
    (source,) = consumer.inputs
    is_private = tensor.access_count == 2 and (tensor.first, tensor.last) == (producer.number, consumer.number)
    is_whole = source.tensor is tensor and producer.output.access.shape == source.access.shape == tensor.shape
    is_channelwise = source.box_map[CHANNELS].is_pointwise
    return buffers[tensor].in_bricks and is_private and is_whole and is_channelwise


def sliceable_runs(graph: Graph, buffers: Buffers, last: int) -> Iterator[Sequence[Node]]:
    """Ever longer runs of nodes that end at `last` and can go slice by slice."""
    for number in range(last, 0, -1):
        producer = graph.nodes[number - 1]
        consumer = graph.nodes[number]
        if not isinstance(producer, Node) or not isinstance(consumer, Node):
            return
        if not _passes_channels_on(producer, consumer, buffers):
            return
        run = graph.kernels_between(number - 1, last)
        # A variable's readers must be done before a later node starts to write it.
        if any(operand.tensor is run[-1].output.tensor for operand in producer.inputs):
            return
        yield run
