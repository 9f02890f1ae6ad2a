"""Every pass by name, and the named pipelines. A pass is imported only when it is used."""

from collections.abc import Callable
from importlib import import_module

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..dialects.functions import functions_of, main_function

_PASS_CLASSES = {
    "tfl-sort-operators": "tfl.graph.repair.SortOperatorsPass",
    "tfl-drop-unused": "tfl.graph.repair.DropUnusedPass",
    "tfl-unique-names": "tfl.graph.repair.UniqueNamesPass",
    "tfl-select-signature": "tfl.graph.signatures.SelectSignaturePass",
    "tfl-cut": "tfl.graph.cut.CutPass",
    "tfl-set-input-shapes": "tfl.graph.input_shapes.SetInputShapesPass",
    "tfl-check": "tfl.graph.invariants.CheckPass",
    "tfl-check-edge-types": "tfl.graph.invariants.CheckEdgeTypesPass",
    "tfl-rnn-state": "tfl.graph.recurrent_state.RnnStatePass",
    "graph-summary": "tfl.graph.counting.SummaryPass",
    "graph-check-counts": "tfl.graph.counting.ModelCheckPass",
    "tfl-quantize": "tfl.graph.quantise.QuantisePass",
    "tfl-set-edge-types": "tfl.graph.edge_types.SetEdgeTypesPass",
    "tfl-infer-shapes": "tfl.infer_shapes.InferShapesPass",
    "tfl-inline": "tfl.inline.InlinePass",
    "tfl-fuse-dilation": "tfl.dilation.FuseDilationPass",
    "tfl-lower-variables": "tfl.state.LowerVariablesPass",
    "tfl-fold": "tfl.fold.FoldPass",
    "tfl-drop-idle-operands": "tfl_to_npu.idle_operands.DropIdleOperandsPass",
    "tfl-tabulate-floats": "tfl.float_islands.TabulateFloatsPass",
    "tfl-verify-support": "tfl.verify_support.VerifySupportPass",
    "tfl-partition": "tfl.partition.PartitionPass",
    "tfl-to-npu": "tfl_to_npu.tfl_to_npu.TflToNpuPass",
    "tosa-validate": "tosa.validate.ValidatePass",
    "tosa-infer-shapes": "tosa.infer_shapes.InferShapesPass",
    "tosa-fold": "tosa.fold.FoldPass",
    "tosa-to-npu": "tosa_to_npu.tosa_to_npu.TosaToNpuPass",
    "npu-decompose": "decompose.decompose.DecomposePass",
    "npu-optimize": "optimize.optimize.OptimizePass",
    "npu-prune-channels": "optimize.channels.PruneChannelsPass",
    "npu-turn": "shrink.shrink.TurnPass",
    "npu-fill-lanes": "optimize.tuning.FillLanesPass",
    "npu-order": "schedule.order.OrderPass",
    "npu-band": "shrink.shrink.BandPass",
    "npu-legalize": "legalize.legalize.LegalizePass",
    "npu-materialize": "legalize.materialize.MaterializePass",
    "npu-schedule": "schedule.schedule.SchedulePass",
    "npu-to-tile": "schedule.npu_to_tile.NpuToTilePass",
    "tile-chain": "schedule.chains.ChainPass",
    "tile-fuse": "schedule.fuse.FusePass",
    "tile-allocate": "schedule.placing.AllocatePass",
    "tile-prefetch": "schedule.placing.PrefetchPass",
    "tile-to-ethosu": "ethosu.tile_to_ethosu.TileToEthosuPass",
    "ethosu-synchronize": "ethosu.synchronize.SynchronizePass",
}


def _loader(path: str) -> Callable[[], type[ModulePass]]:
    module, _, name = path.rpartition(".")
    return lambda: getattr(import_module(f"..{module}", __name__), name)


PASSES = {name: _loader(path) for name, path in _PASS_CLASSES.items()}

_LOWER_TFL = (
    "tfl-infer-shapes",
    "tfl-inline",
    "tfl-fuse-dilation",
    "tfl-fold",
    "tfl-lower-variables",
    "tfl-drop-idle-operands",
    "tfl-tabulate-floats",
    "tfl-partition",
    "tfl-to-npu",
    "npu-decompose",
)
_LOWER_TOSA = ("tosa-infer-shapes", "tosa-fold", "tosa-to-npu", "npu-decompose")
_BACK_END = (
    "npu-optimize",
    "npu-prune-channels",
    "npu-turn",
    "npu-fill-lanes",
    "npu-order",
    "npu-band",
    "npu-legalize",
    "npu-materialize",
    "npu-schedule",
    "ethosu-synchronize",
)


def _lower_tfl(module: ModuleOp) -> tuple[str, ...]:
    from .tfl.placement import is_all_float

    # A float model only gets its advice, and goes back out as it came in.
    return ("tfl-infer-shapes", "tfl-partition") if is_all_float(module) else _LOWER_TFL


def _schedule(module: ModuleOp) -> tuple[str, ...]:
    from .chips import chip_of
    from .schedule.stages import remaining_passes

    return (*remaining_passes(module), *chip_of(module).emission)


def _compile(module: ModuleOp) -> tuple[str, ...]:
    main_function(module)
    dialects = {op.dialect_name() for function in functions_of(module) for op in function.walk()}
    if "tile" in dialects:
        return _BACK_END[_BACK_END.index("npu-schedule") :]
    return (
        *(_lower_tfl(module) if "tfl" in dialects else ()),
        *(_LOWER_TOSA if "tosa" in dialects else ()),
        *_BACK_END,
    )


PIPELINES: dict[str, Callable[[ModuleOp], tuple[str, ...]]] = {
    "lower-tfl": _lower_tfl,
    "lower-tosa": lambda _: (*_LOWER_TOSA, "npu-optimize"),
    "npu-schedule": _schedule,
    "compile": _compile,
}
"""The names of a pipeline's passes, which may depend on the module that it starts from."""
