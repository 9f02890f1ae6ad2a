"""The schedule: buffers, and steps that each compute a box of one op's result."""

from xdsl.ir import Dialect

from . import ops, schedule

Tile = Dialect(
    "tile",
    [
        ops.BufferOp,
        ops.BindOp,
        ops.ResultOp,
        ops.RoomOp,
        ops.KernelOp,
        ops.YieldOp,
        ops.StepOp,
        ops.ReserveOp,
        ops.EncodedOp,
        ops.FetchOp,
        schedule.EndOp,
    ],
    [
        ops.MemoryType,
        ops.WorkType,
        ops.DataType,
        ops.BufferAttr,
        ops.AccessesAttr,
        ops.StepAttr,
        ops.ReservationAttr,
        ops.EncodedAttr,
        ops.DestinationAttr,
        schedule.BoundsAttr,
    ],
)
