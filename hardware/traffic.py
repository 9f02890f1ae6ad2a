"""What a kernel or a transfer moves, in the terms that the cycle models of all accelerators share."""

from typing import NamedTuple

import numpy as np

from .arithmetic import Array
from .feature_maps import FeatureMap, Layout
from .geometry import SUB_KERNEL, Shape, Upscale, Window
from .systems import System


class StoredMap(NamedTuple):
    """What the traffic of a feature map depends on."""

    port: int
    shape: Shape
    element_bytes: int
    in_bricks: bool
    pixel_bytes: int
    """The distance between columns."""

    @staticmethod
    def of(feature_map: FeatureMap, system: System) -> "StoredMap":
        in_bricks = feature_map.layout is Layout.BRICKS
        port = system.port_of(feature_map.region)
        return StoredMap(port, feature_map.shape, feature_map.element.size, in_bricks, abs(feature_map.strides[1]))


class TransferCost(NamedTuple):
    latency: float
    duration: float
    bus_work: tuple[float, float]


def sub_kernels(window: Window, axis: int) -> list[int]:
    """The taps along one axis of each part of a window."""
    size = window.size[axis]
    step = SUB_KERNEL // window.dilation[axis]
    whole, rest = divmod(size, step)
    return [step] * whole + ([rest] if rest else [])


def sub_kernel_taps(window: Window) -> list[int]:
    """The taps of each part that the hardware cuts a window into."""
    return [tall * wide for tall in sub_kernels(window, 0) for wide in sub_kernels(window, 1)]


def input_span(window: Window, axis: int, outputs: int, blocks: Array) -> Array:
    """The positions read along an axis by all blocks and sub-kernels: with the halo, without the padding."""
    parts = sub_kernels(window, axis)
    reaches = sum((taps - 1) * window.dilation[axis] + 1 for taps in parts)
    span = (outputs - blocks) * window.stride[axis] * len(parts) + blocks * reaches
    span = np.maximum(span - window.pad_before[axis] - window.pad_after[axis], 1)
    return span if window.upscale is Upscale.NONE else span / 2


def bandwidth_limit(system: System, port: int) -> str:
    return f"{system.ports[port].kind.removeprefix('OnChip').removeprefix('OffChip').lower()}_bandwidth"
