"""Operators that only move elements. Most become views and assemblies."""

from xdsl.dialects.func import ReturnOp
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.control import IfOp, WhileOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from .lowering import Lowering, stored

_INDEXED_AXIS = 1


class LowerConst(Lowering[tosa.ConstOp]):
    """A constant that is an output, or the start of a loop, is copied there. Any other is taken in by its users."""

    ROOTS = (tosa.ConstOp,)

    def rewrite(self, op: tosa.ConstOp, build: NpuBuilder) -> None:
        # Other users still need the tosa op, so only the outputs change.
        outputs = [use for use in op.result.uses if isinstance(use.operation, ReturnOp | IfOp | WhileOp)]
        if outputs and (value := super().rewrite(op, build)):
            for use in outputs:
                use.operation.operands[use.index] = value

    def lower(self, op: tosa.ConstOp, build: NpuBuilder) -> SSAValue:
        return stored(build, op.result)


class LowerReshape(Lowering[tosa.TosaOp]):
    """The same elements in the same order."""

    ROOTS = (tosa.ReshapeOp, tosa.IdentityOp)

    def lower(self, op: tosa.TosaOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        return source if isinstance(op, tosa.IdentityOp) else build.reshape(source, shape_of(op.result))


class LowerTranspose(Lowering[tosa.TransposeOp]):
    """A view with permuted strides."""

    ROOTS = (tosa.TransposeOp,)

    def lower(self, op: tosa.TransposeOp, build: NpuBuilder) -> SSAValue:
        return build.transpose(stored(build, op.input), op.perms)


class LowerReverse(Lowering[tosa.ReverseOp]):
    """A view with a negative stride."""

    ROOTS = (tosa.ReverseOp,)

    def lower(self, op: tosa.ReverseOp, build: NpuBuilder) -> SSAValue:
        return build.view(stored(build, op.input), Strided.dense(shape_of(op.input)).flipped(op.axis))


class LowerSlice(Lowering[tosa.SliceOp]):
    """A view with an offset."""

    ROOTS = (tosa.SliceOp,)

    def lower(self, op: tosa.SliceOp, build: NpuBuilder) -> SSAValue:
        return build.crop(stored(build, op.input), tosa.constant_of(op.start).tolist(), shape_of(op.result))


class LowerTile(Lowering[tosa.TileOp]):
    """A view with a stride of 0 in front of each axis."""

    ROOTS = (tosa.TileOp,)

    def lower(self, op: tosa.TileOp, build: NpuBuilder) -> SSAValue:
        return build.tile(stored(build, op.input), shape_of(op.result))


class LowerConcat(Lowering[tosa.ConcatOp]):
    """An assembly, which the parts' kernels write straight into."""

    ROOTS = (tosa.ConcatOp,)

    def lower(self, op: tosa.ConcatOp, build: NpuBuilder) -> SSAValue:
        return build.concatenate([stored(build, part) for part in op.inputs], op.axis)


class LowerPad(Lowering[tosa.PadOp]):
    """A window's padding where one follows, and otherwise an assembly."""

    ROOTS = (tosa.PadOp,)

    def lower(self, op: tosa.PadOp, build: NpuBuilder) -> SSAValue:
        before, after = tosa.constant_of(op.padding).reshape(-1, 2).T.tolist()
        return build.pad(stored(build, op.input), before, after, tosa.scalar_of(op.pad_const))


class LowerGather(Lowering[tosa.GatherOp]):
    """`npu.gather`. A chip that lacks it takes only a few indices."""

    ROOTS = (tosa.GatherOp,)

    def lower(self, op: tosa.GatherOp, build: NpuBuilder) -> SSAValue:
        return build.gather(stored(build, op.values), stored(build, op.indices), _INDEXED_AXIS)


class LowerScatter(Lowering[tosa.ScatterOp]):
    """`npu.scatter`. A chip that lacks it takes only a few indices."""

    ROOTS = (tosa.ScatterOp,)

    def lower(self, op: tosa.ScatterOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.values_in)
        indices = stored(build, op.indices)
        updates = stored(build, op.updates)
        return build.scatter(source, indices, updates, _INDEXED_AXIS)


LOWERINGS = (
    LowerConst(),
    LowerReshape(),
    LowerTranspose(),
    LowerReverse(),
    LowerSlice(),
    LowerTile(),
    LowerConcat(),
    LowerPad(),
    LowerGather(),
    LowerScatter(),
)
