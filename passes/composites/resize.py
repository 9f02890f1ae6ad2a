"""What all ways of resizing an NHWC image one axis at a time share."""

from xdsl.ir import SSAValue

from ...dialects.tensors import shape_of

HEIGHT = 1
WIDTH = 2


def growth_order(source: SSAValue, rows: int, columns: int) -> tuple[int, int]:
    """The axis that grows least goes first, which keeps the tensor in between small."""
    _, height, width, _ = shape_of(source)
    return (HEIGHT, WIDTH) if rows * width < columns * height else (WIDTH, HEIGHT)
