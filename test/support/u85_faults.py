"""Faults to plant in the Ethos-U85's back end, each with a model that it harms."""

import numpy as np

from support.models import VALID, ModelBuilder
from support.planting import DIFFERS, Plant
from xdsl_npu.hardware.u85 import blocks, curves, placements

U85_CACHES = (blocks._candidates, curves.curve_table, placements.placement_of)


def staged_weights():
    build = ModelBuilder(1)
    value = build.input([1, 16, 16, 16])
    for depth in (128, 128, 96, 128):
        value = build.conv(value, depth)
    return build.finish(value)


def windows():
    build = ModelBuilder(2)
    value = build.conv(build.input([1, 40, 40, 4]), 24, stride=(2, 2))
    value = build.pool("MAX_POOL_2D", build.depthwise(value, size=(5, 5)), (7, 7), (1, 1))
    return build.finish(build.add(value, build.conv(value, 24, (1, 1))))


def tall_window():
    """The second pool's first block reads rows that the first writes last, though its own rows are written first."""
    build = ModelBuilder(3)
    value = build.pool("AVERAGE_POOL_2D", build.input([1, 64, 8, 16]), (2, 2), (1, 1))
    return build.finish(build.pool("MAX_POOL_2D", value, (60, 2), (1, 1)))


def large_average():
    build = ModelBuilder(4)
    return build.finish(build.pool("AVERAGE_POOL_2D", build.input([1, 16, 16, 16]), (10, 9), (1, 1)))


def long_window():
    build = ModelBuilder(5)
    return build.finish(build.conv(build.input([1, 12, 12, 16], np.int16), 8, (10, 10), padding=VALID))


def large_input():
    build = ModelBuilder(6)
    return build.finish(build.conv(build.input([1, 48, 48, 64], np.int16), 8, (7, 7), stride=(3, 3)))


def few_values():
    """With its weights in SRAM, the decoder is its limit."""
    build = ModelBuilder(7)
    result = build.conv(build.input([1, 2, 2, 256]), 64, (1, 1))
    _, weights, _ = build.graph.operators[0].inputs
    values = build.random.choice([-90, -20, 30, 70, 110], build.shape(weights)).astype(np.int8)
    build.model.buffers[build.graph.tensors[weights].buffer].data = values.ravel().view(np.uint8)
    return build.finish(result)


def curve():
    build = ModelBuilder(8)
    source = build.input([1, 8, 8, 16], np.int16)
    return build.finish(build.operator("TANH", [source], build.tensor([1, 8, 8, 16], np.int16, 1 / 32768)))


def tables():
    build = ModelBuilder(9)
    value = build.input([1, 4, 4, 8], np.int16)
    for builtin in ("TANH", "EXP", "TANH"):
        value = build.conv(build.operator(builtin, [value], build.tensor([1, 4, 4, 8], np.int16, 1 / 32768)), 8)
    return build.finish(value)


def transposition():
    build = ModelBuilder(10)
    source = build.input([1, 8, 12, 20])
    value = build.operator("TRANSPOSE", [source, build.constant([0, 3, 1, 2])], build.like(source, [1, 20, 8, 12]))
    return build.finish(build.pool("MAX_POOL_2D", value))


def reversal():
    build = ModelBuilder(11)
    source = build.input([1, 8, 8, 48])
    return build.finish(build.operator("REVERSE_V2", [source, build.constant([3])], build.like(source)))


def resize():
    build = ModelBuilder(12)
    source = build.input([1, 6, 40, 16])
    inputs = [source, build.constant([12, 80])]
    result = build.like(source, [1, 12, 80, 16])
    return build.finish(
        build.operator("RESIZE_BILINEAR", inputs, result, "ResizeBilinearOptions", halfPixelCenters=True)
    )


def softmax():
    build = ModelBuilder(13)
    return build.finish(build.softmax(build.input([8, 40])))


def fault(function, right, wrong, model, found_by, macs=256, flags=()):
    return Plant(
        f"hardware.u85.{function}", right, wrong, model, found_by, ("--accelerator-config", f"ethos-u85-{macs}", *flags)
    )


SLOW_FLASH = ("--system-config", "Ethos_U85_SYS_Flash_Low", "--memory-mode", "Shared_Sram")
"""From DRAM, weights are as fast where they lie."""
ALL_SRAM = ("--memory-mode", "Sram_Only")
VERIFIER = r"\(ethosu85.kernel\)"
"""The op's own rules refuse what the search for a block gets wrong, before any simulation."""
WEIGHTS = f"weight|{DIFFERS}"
BLOCKDEP = "hazards:safe_block_dependency"
U85_FAULTS = {
    "kernels wait for no transfer": fault(
        "hazards:_InFlight.start_chain",
        "newest_conflict(self._transfers, accesses)",
        "None",
        staged_weights,
        "DMA_WAIT",
        flags=SLOW_FLASH,
    ),
    "transfers wait for no kernel": fault(
        "hazards:_InFlight.start_transfer", "newest_conflict(self._kernels, accesses)", "None", tables, "KERNEL_WAIT"
    ),
    "transfer waits one too lax": fault(
        "hazards:_InFlight._waits",
        "DmaWait(transfer_age)",
        "DmaWait(transfer_age + 1)",
        staged_weights,
        "DMA_WAIT",
        flags=SLOW_FLASH,
    ),
    "tables are not read": fault("hazards:_streams", ", kernel.table_span", "", tables, "MissingWait"),
    "BLOCKDEP is always 7": fault(BLOCKDEP, "return limit", "return 7", windows, "BlockDependency"),
    "BLOCKDEP is one too large": fault(BLOCKDEP, "job + next(", "job + 1 + next(", windows, "BlockDependency"),
    "BLOCKDEP ignores a transposition": fault(BLOCKDEP, "return 0", "return 7", transposition, "BlockDependency"),
    "BLOCKDEP ignores the window": fault(
        "hazards:_first_reads", "reader.window.input_range(0, *rows, height)", "rows", tall_window, "BlockDependency"
    ),
    "taps always go from left to right": fault("weights:_taps", "if number % 2", "if False", windows, WEIGHTS),
    "taps ignore the stride": fault(
        "weights:_sub_kernels", "stride = order.stride if", "stride = (1, 1) if", windows, WEIGHTS
    ),
    "sub-kernels are too large": fault("weights:_sub_kernels", "SUB_KERNEL //", "16 //", long_window, WEIGHTS),
    "slices always ascend": fault("weights:stream_order", "reversed(slices)", "slices", staged_weights, WEIGHTS),
    "decoders are swapped": fault(
        "weights:encode_weights", "in sequences", "in sequences[::-1]", windows, WEIGHTS, 512
    ),
    "depthwise has no spare taps": fault("weights:_traversal", "1, spare_taps)", "1)", windows, "weight", 1024),
    "all weights count as sparse": fault(
        "weights:is_sparse", "counts.max() <= _QUAD // 2", "True", staged_weights, "SparseWeights"
    ),
    "a palette has no signs": fault("weights:_fast_stream", " + (value < 0)", "", few_values, DIFFERS, flags=ALL_SRAM),
    "records have one layout": fault(
        "weights:encode_records", "accumulator_bits == 32", "True", long_window, f"Record|{DIFFERS}"
    ),
    "records are not padded": fault(
        "weights:record_count", "max(micro_depth, BRICK)", "8", long_window, "RecordLength"
    ),
    "the input buffer ignores the stride": fault(
        "buffers:input_bytes", " * window.stride[axis]", "", large_input, "BufferSize"
    ),
    "accumulators take one byte": fault("buffers:accumulator_bytes", "(4 if", "(1 if", staged_weights, "BufferSize"),
    "a resize has any width": fault("buffers:fits", "(columns - 2)", "1000", resize, "BufferSize"),
    "pools take any micro-block": fault(
        "buffers:_depths_on_small_parts", "(16,) if needs.ifm_bytes == 1 else (8,)", "(8,)", windows, "MicroBlock"
    ),
    "blocks need not fit": fault(
        "blocks:_candidates", "usable = fits(", "usable = True | fits(", large_input, "BufferSize"
    )._replace(stage=VERIFIER),
    "deep blocks are reversed": fault(
        "blocks:_candidates", "placement.reversal is Reversal.C or ", "", reversal, "BlockShape"
    )._replace(stage=VERIFIER),
    "a chain reads the wrong buffer": fault(
        "chains:Chain._placed", "region=number - 1", "region=number", windows, "ChainRule"
    ),
    "a chain has five kernels": fault(
        "chains:Chain.fault",
        "len(self.kernels) > MAX_KERNELS or len(self.readers) > MAX_MEMORY_INPUTS",
        "False",
        softmax,
        "ChainRule",
    ),
    "input scales are swapped": fault("operations:_input_scales", "if mode == 1", "if mode == 2", windows, DIFFERS),
    "scales are rounded once": fault(
        "operations:_output_scale", "_ROUNDINGS[stage.rounding]", "Rounding.NATURAL", windows, DIFFERS
    ),
    "nothing is clamped": fault("operations:_activation", "element.bits >= 32", "True", windows, "UnprovenValue"),
    "an average divides by one tap more": fault(
        "operations:dividing_scale", "// taps", "// (taps + 1)", large_average, DIFFERS
    ),
    "a reversal starts at its end": fault(
        "placements:as_stored", "base=result.base + back", "base=result.base", reversal, "OutsideRegion|Unwritten"
    ),
    "the wrong axis is reversed": fault(
        "placements:placement_of", "backwards[0]]", "backwards[0] - 1]", reversal, DIFFERS
    ),
    "a resize rounds ties up": fault(
        "resizing:scale_of", "bits, Rounding.SYMMETRIC", "bits, Rounding.NATURAL", resize, DIFFERS
    ),
    "a resize loses its offset": fault(
        "resizing:axes_within", "start * step + offset", "start * step", resize, DIFFERS
    ),
    "a curve has no slopes": fault("curves:curve_table", "np.diff(levels)", "0 * levels[1:]", curve, DIFFERS),
    "a curve is mirrored one point off": fault("curves:curve_table", "upper[:0:-1]", "upper[-2::-1]", curve, DIFFERS),
}
