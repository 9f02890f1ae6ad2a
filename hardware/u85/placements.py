"""How an output's strides become a transposition or a reversal, as the U85 has no swapped or negative strides."""

from functools import lru_cache
from typing import NamedTuple

from ..feature_maps import FeatureMap, Layout, Tiles
from ..geometry import Shape
from .commands import Reversal, Transposition, Unit

Strides = tuple[int, int, int]
_REVERSALS = (Reversal.H, Reversal.W, Reversal.C)
_TRANSPOSITIONS = {
    Unit.ELEMENTWISE: (Transposition.HWC, Transposition.HCW, Transposition.CHW),
    Unit.RESIZE: (Transposition.HWC,),
}


class Placement(NamedTuple):
    transposition: Transposition = Transposition.HWC
    reversal: Reversal = Reversal.NONE

    def stored(self, values: Shape) -> Shape:
        """One value for each axis of the result, in the order of the stored axes."""
        first, second, third = self.transposition.axes
        return values[first], values[second], values[third]


PLAIN = Placement()


def is_nested(shape: Shape, strides: Strides) -> bool:
    """Whether channels are adjacent, and each column and row begins after the one before has ended."""
    if shape[2] > 1 and strides[2] != 1:
        return False
    reach = shape[2]
    for extent, stride in ((shape[1], strides[1]), (shape[0], strides[0])):
        if extent > 1 and stride < reach:
            return False
        reach += (extent - 1) * stride
    return True


@lru_cache(4096)
def placement_of(unit: Unit, shape: Shape, strides: Strides) -> Placement | None:
    """What writes a result with these strides, counted in elements."""
    backwards = [axis for axis in range(3) if shape[axis] > 1 and strides[axis] < 0]
    if backwards:
        forwards = (abs(strides[0]), abs(strides[1]), abs(strides[2]))
        can_reverse = len(backwards) == 1 and unit is not Unit.ELEMENTWISE and is_nested(shape, forwards)
        return Placement(reversal=_REVERSALS[backwards[0]]) if can_reverse else None
    placements = map(Placement, _TRANSPOSITIONS.get(unit, Transposition))
    return next((each for each in placements if is_nested(each.stored(shape), each.stored(strides))), None)


def with_nested_strides(feature_map: FeatureMap) -> FeatureMap:
    """An axis of one position gets the stride that it would have in a dense tensor."""
    height, width, depth = feature_map.shape
    if feature_map.layout is Layout.BRICKS:
        return feature_map
    size = feature_map.element.size
    row_stride, column_stride, _ = feature_map.strides
    if width == 1:
        column_stride = depth * size
    if height == 1:
        row_stride = width * column_stride
    return feature_map._replace(strides=(row_stride, column_stride, size))


def as_stored(result: FeatureMap, placement: Placement) -> FeatureMap:
    """The OFM of a kernel whose result has the strides of `result`."""
    if placement == PLAIN:
        return with_nested_strides(result)
    back = sum((extent - 1) * stride for extent, stride in zip(result.shape, result.strides, strict=True) if stride < 0)
    row_stride, column_stride, channel_stride = map(abs, result.strides)
    shape = placement.stored(result.shape)
    tiles = result.tiles and Tiles(*result.tiles[:2], shape[1], (0, result.tiles.bases[1] + back, 0))
    strides = placement.stored((row_stride, column_stride, channel_stride))
    return with_nested_strides(result._replace(base=result.base + back, shape=shape, strides=strides, tiles=tiles))
