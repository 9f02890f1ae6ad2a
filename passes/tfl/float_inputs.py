"""The CPU's QUANTIZE needs a float input and all its integers at once. The NPU can replace it a row at a time."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import Rewriter

from ...dialects.constraints import violations
from ...dialects.functions import main_function
from ...dialects.npu.target import target_of
from ...dialects.tensors import bytes_of, shape_of, size_of
from ...dialects.tfl.base import Operator
from ...dialects.tfl.elementwise import QuantizeOp
from ...dialects.tfl.look_up import QuantizeBitsOp, floats_to_bytes
from ...dialects.tfl.model import label_of, set_labels
from ..composites.rows import shape_in_rows
from .keeping import is_kept
from .placement import obstacles_in

_LEAST_ELEMENTS = 1 << 14
"""With fewer, stripes that are fine enough to save memory would spend their time on fetching tables."""
_LEAST_ROWS = 32


def move_float_inputs(module: ModuleOp) -> None:
    """Only where SRAM is short, as the NPU takes some ten cycles for each element."""
    function = main_function(module)
    target = target_of(module)
    wanted = [
        op
        for op in function.body.ops
        if isinstance(op, QuantizeOp)
        and op.input.owner is function.body.block
        and op.input.has_one_use()
        and not (is_kept(op) or violations(op, [*op.CONSTRAINTS, floats_to_bytes]))
        and size_of(op.result) >= _LEAST_ELEMENTS
        and shape_in_rows(shape_of(op.result))[1] >= _LEAST_ROWS
        and target.cannot_spare(bytes_of(op.input) + bytes_of(op.result))
    ]
    obstacles = obstacles_in(module, wanted) if wanted else {}
    for op in wanted:
        if all(violation.rule in op.SUPPORT for violation in obstacles[op]):
            new = QuantizeBitsOp.build(Operator(position=op.parameters.position), [op.input], [op.result.type])
            set_labels(new.results, [label_of(op.result)])
            Rewriter.replace_op(op, new)
