"""Reading and writing at positions that are known only when the model runs, with minima and maxima.

Each index takes a pass or three over the whole tensor.
"""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.operations import Element, Function
from ..composites.reductions import maximum_along

MOST_INDICES = 16
_BYTE_VALUES = np.arange(Element.I8.min, Element.I8.max + 1)


class Position:
    """One index for each batch, along an axis of tensors of one type."""

    def __init__(self, build: NpuBuilder, like: SSAValue, indices: SSAValue, number: int, axis: int) -> None:
        self._build = build
        self._element = element_of(like)
        shape = shape_of(like)
        batch = math.prod(shape_of(indices)[:-1])
        outer = math.prod(shape[:axis]) // batch
        inner = math.prod(shape[axis + 1 :])
        # The second axis is the one that can be striped.
        self._shape = (batch, outer, -1, inner) if outer > 1 else (batch, -1, 1, inner)
        self._axis = self._shape.index(-1)
        index = build.slice(build.reshape(indices, (batch, -1)), 1, number, 1)
        places = build.constant(np.arange(shape[axis]), Element.I32)
        self._distances = build.elementwise(Function.SUB, places, index, element=Element.I8)

    def _along(self, value: SSAValue) -> SSAValue:
        return self._build.reshape(value, self._shape)

    def _bounds(self, here: int, elsewhere: int) -> SSAValue:
        build = self._build
        table = np.where(_BYTE_VALUES == 0, here, elsewhere)
        bounds = build.look_up(self._distances, table, self._element if self._element.bits == 8 else Element.I32)
        if self._element.bits == 16:
            bounds = build.requantize(bounds, element=self._element)
        shape = [self._shape[0], 1, 1, 1]
        shape[self._axis] = -1
        return build.reshape(bounds, shape)

    def alone(self, value: SSAValue) -> SSAValue:
        """The value at the position, and the type's lowest elsewhere. An axis of 1 is repeated first."""
        bounds = self._bounds(self._element.max, self._element.min)
        return self._build.elementwise(Function.MIN, self._along(value), bounds)

    def cleared(self, value: SSAValue) -> SSAValue:
        """The type's lowest at the position, and the value elsewhere."""
        bounds = self._bounds(self._element.min, self._element.max)
        return self._build.elementwise(Function.MIN, self._along(value), bounds)

    def filled(self, cleared: SSAValue, update: SSAValue) -> SSAValue:
        return self._build.elementwise(Function.MAX, self._along(cleared), self.alone(update))

    def read(self, source: SSAValue) -> SSAValue:
        return maximum_along(self._build, self.alone(source), self._axis)
