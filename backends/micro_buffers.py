"""The buffers that each of TFLite Micro's CPU kernels takes from the arena.

Each size is the largest over the reference kernel and CMSIS-NN's, with and without DSP and Helium instructions.
"""

import math
import struct
from collections.abc import Callable
from typing import NamedTuple, cast

from xdsl.ir import SSAValue

from ..dialects import tfl
from ..dialects.tensors import Dims, bytes_of, dtype_of, shape_of, size_of
from ..dialects.tfl.detection import DETECTION_CODE
from ..dialects.tfl.tables import Table
from ..hardware.geometry import round_up

_WORD = 4
"""The bytes of an int, an int32 or a float."""
_LONG = 8
"""The bytes of an int64, or of a pointer on a PC."""
_VECTOR = 16
_COLUMNS_AT_ONCE = 4
"""How many windows CMSIS-NN's convolutions copy out at a time."""
_DEPTHWISE_CHANNELS_AT_ONCE = 124
_MOST_CHANNELS_WITHOUT_REVERSAL = 16
_LARGEST_STRIDE_WITH_REVERSAL = 2
_SOFTMAX_TABLE_BYTES = 513 * 2
_TENSOR_COPY_RECORD_BYTES = 96
_LSTM_RECORD_BYTES = 1024
_LSTM_GATES = 4
_BOX_COORDINATES = 4
_DECODER_RECORD_BYTES = 256
_RING_RECORD_BYTES = 96
_RING_BYTES_FOR_A_SAMPLE = 4
_FFT_RECORD_BYTES = 512
_FFT_BYTES_FOR_A_POINT = 20


class Buffers(NamedTuple):
    kept: tuple[int, ...] = ()
    """Sizes of those that last as long as the interpreter."""
    working: tuple[int, ...] = ()
    """Sizes of those that are lent only while the kernel runs."""


def _shape(value: SSAValue | None, rank: int) -> Dims:
    """The last extents, with ones for any that are missing: operators that we only carry are not verified."""
    shape = () if value is None else shape_of(value)
    return ((1,) * rank + shape)[-rank:]


def _size(value: SSAValue | None) -> int:
    return 0 if value is None else size_of(value)


def _bytes(value: SSAValue | None) -> int:
    return 0 if value is None else bytes_of(value)


def _integer_bytes(value: SSAValue | None) -> int:
    """The size of one element, or 0 if it is no integer."""
    dtype = None if value is None else dtype_of(value)
    return dtype.itemsize if dtype is not None and dtype.kind in "iu" else 0


def _unpacked(weights: SSAValue | None) -> int:
    """The reference kernels spread 4-bit weights out to a byte each."""
    if weights is None or dtype_of(weights) is not None:
        return 0
    return size_of(weights)


def builtin_options(op: tfl.OperatorOp, kind: str) -> Table:
    options = op.parameters.options
    return options if options and options.kind == kind else Table(kind)


def _custom_option(op: tfl.OperatorOp, key: str) -> int:
    """0 if it is absent or unreadable, as in the kernels."""
    from flatbuffers import flexbuffers  # pyright: ignore[reportMissingTypeStubs]

    details = op.parameters.details
    data = details and details.get("custom_options")
    try:
        options = flexbuffers.GetRoot(bytes(data or b"")).AsMap  # pyright: ignore[reportUnknownMemberType]
        return max(cast(int, options[key].AsInt), 0)
    except (KeyError, ValueError, TypeError, IndexError, OverflowError, struct.error):
        return 0


def _channel_scales(channels: int) -> tuple[int, int]:
    """A multiplier and a shift for each."""
    return _WORD * channels, _WORD * channels


def _columns(window_elements: int, element_bytes: int) -> int:
    return _COLUMNS_AT_ONCE * round_up(window_elements * element_bytes, _VECTOR)


def _convolution(op: tfl.OperatorOp) -> Buffers:
    source = op.optional_input(0)
    weights = op.optional_input(1)
    channels, height, width, _ = _shape(weights, 4)
    (depth,) = _shape(source, 1)  # All of it, even if the channels are in groups.
    columns = _columns(height * width * depth, _integer_bytes(source))
    return Buffers(_channel_scales(channels), (max(columns, _unpacked(weights)),))


def _depthwise(op: tfl.OperatorOp) -> Buffers:
    source = op.optional_input(0)
    weights = op.optional_input(1)
    height, width, channels = _shape(weights, 3)
    taps = height * width
    sizes = [_unpacked(weights)]
    if _integer_bytes(source) == 1:
        sizes.append(_COLUMNS_AT_ONCE * _DEPTHWISE_CHANNELS_AT_ONCE * taps)
        # Without Helium, one window is widened to 16 bits. With it, one input channel makes a plain convolution.
        sizes.append(2 * channels * taps)
        sizes.append(_columns(taps, 1) + channels * taps)
    return Buffers(_channel_scales(channels), (max(sizes),))


def _fully_connected(op: tfl.OperatorOp) -> Buffers:
    weights = op.optional_input(1)
    channels, depth = _shape(weights, 2)
    if not _integer_bytes(op.optional_input(0)):
        return Buffers()
    weight_sums = _WORD * channels
    # CMSIS-NN may run it as a 1x1 convolution, which needs its one scale repeated for each channel.
    working = (sum(_channel_scales(channels)), max(_columns(depth, 1), weight_sums, _unpacked(weights)))
    return Buffers((*_channel_scales(channels), weight_sums), working)


def _transpose_convolution(op: tfl.OperatorOp) -> Buffers:
    weights = op.optional_input(1)
    source = op.optional_input(2)
    channels, height, width, depth = _shape(weights, 4)
    outputs = sum(map(size_of, op.results))
    kept = _channel_scales(channels)
    if _integer_bytes(source) != 1:
        return Buffers(kept, (_LONG * outputs, _LONG * channels) if _integer_bytes(source) else ())
    options = builtin_options(op, "TransposeConvOptions")
    stride: int = max(options.get("stride_h"), options.get("stride_w"))
    if depth > _MOST_CHANNELS_WITHOUT_REVERSAL and stride <= _LARGEST_STRIDE_WITH_REVERSAL:
        optimised = (_columns(height * width * depth, 1), _size(weights))
    else:
        source_width, _ = _shape(source, 2)
        row = (source_width - 1) * stride + max(width, stride)
        optimised = (_WORD * max(height, stride) * row * channels,)
    return Buffers(kept, max((_WORD * outputs,), optimised, key=sum))


def _batch_matmul(op: tfl.OperatorOp) -> Buffers:
    """Its transposed copies are never given back."""
    options = builtin_options(op, "BatchMatMulOptions")
    kept: list[int] = []
    if options.get("adj_x"):
        kept += [_TENSOR_COPY_RECORD_BYTES, _bytes(op.optional_input(0))]
    if not options.get("adj_y"):
        kept += [_TENSOR_COPY_RECORD_BYTES, _bytes(op.optional_input(1))]
    return Buffers(tuple(kept), tuple(_WORD * math.prod(_shape(result, 1)) for result in op.results))


def _average_pool(op: tfl.OperatorOp) -> Buffers:
    (channels,) = _shape(op.optional_input(0), 1)
    return Buffers(working=(_WORD * channels,))


def _softmax(op: tfl.OperatorOp) -> Buffers:
    has_tables = _integer_bytes(op.optional_input(0)) == 2
    return Buffers((_SOFTMAX_TABLE_BYTES, _SOFTMAX_TABLE_BYTES) if has_tables else ())


def _axis_counters(op: tfl.OperatorOp) -> Buffers:
    source = op.optional_input(0)
    rank = 0 if source is None else len(shape_of(source))
    return Buffers(working=(_WORD * rank, _WORD * max(rank, _size(op.optional_input(1)))))


def _sum(op: tfl.OperatorOp) -> Buffers:
    totals = _WORD * sum(size_of(result) for result in op.results if _integer_bytes(result))
    return Buffers(working=(totals, *_axis_counters(op).working))


def _add_n(op: tfl.OperatorOp) -> Buffers:
    return Buffers(working=(_LONG * len(op.inputs),))


def _lstm(op: tfl.OperatorOp) -> Buffers:
    cell_state = op.optional_input(19)
    (cells,) = _shape(cell_state, 1)
    # CMSIS-NN sums the weights of each gate, for the input and for the hidden state.
    weight_sums = (_LONG * cells,) * (2 * _LSTM_GATES)
    return Buffers((_LSTM_RECORD_BYTES, *weight_sums), (_bytes(cell_state),) * _LSTM_GATES)


def _svdf(op: tfl.OperatorOp) -> Buffers:
    batch, _ = _shape(op.optional_input(0), 2)
    filters, _ = _shape(op.optional_input(1), 2)
    weight_sums = _WORD * filters
    return Buffers((weight_sums,), (_WORD * batch * filters, _WORD * sum(map(size_of, op.results)), weight_sums))


def _detection(op: tfl.OperatorOp) -> Buffers:
    boxes, _ = _shape(op.optional_input(0), 2)
    detections = _custom_option(op, "max_detections")
    classes = _custom_option(op, "num_classes")
    words_for_a_box = (
        _BOX_COORDINATES,
        *_shape(op.optional_input(1), 1),  # a score for each class
        *(1, 1, 1),  # the best score; the score and the index if it is kept
        *(detections, detections, detections),  # scores after suppression, sorted scores, sorted indices
        max(classes, detections),
        min(boxes, detections),
    )
    return Buffers(working=(boxes, *(_WORD * words * boxes for words in words_for_a_box)))


def _decode(op: tfl.OperatorOp) -> Buffers:
    """A decoder for each output, which may hold a zero point for each channel."""
    channels = (max(shape_of(result), default=1) for result in op.results)
    return Buffers(tuple(_DECODER_RECORD_BYTES + _WORD * count for count in channels))


def _rings(count: int, samples: int) -> Buffers:
    return Buffers((count * round_up(_RING_RECORD_BYTES + _RING_BYTES_FOR_A_SAMPLE * samples, _VECTOR),))


def _signal_rows(op: tfl.OperatorOp) -> tuple[int, int]:
    """How many signals the input holds, and their length."""
    source = op.optional_input(0)
    (length,) = _shape(source, 1)
    return _size(source) // max(length, 1), length


def _delay(op: tfl.OperatorOp) -> Buffers:
    rows, length = _signal_rows(op)
    return _rings(rows, length + _custom_option(op, "delay_length"))


def _framer(op: tfl.OperatorOp) -> Buffers:
    rows, _ = _signal_rows(op)
    return _rings(rows, _custom_option(op, "frame_size") + _custom_option(op, "frame_step"))


def _stacker(op: tfl.OperatorOp) -> Buffers:
    frames = _custom_option(op, "stacker_left_context") + 1 + _custom_option(op, "stacker_right_context")
    return _rings(1, frames * _custom_option(op, "num_channels"))


def _overlap_add(op: tfl.OperatorOp) -> Buffers:
    rows, length = _signal_rows(op)
    frames, _ = _shape(op.optional_input(0), 2)
    return _rings(rows // max(frames, 1), length)


def _fft(op: tfl.OperatorOp) -> Buffers:
    points = _custom_option(op, "fft_length")
    return Buffers((_FFT_RECORD_BYTES + _FFT_BYTES_FOR_A_POINT * points,), (_WORD * points,))


def _filter_bank(op: tfl.OperatorOp) -> Buffers:
    return Buffers((_LONG * (_custom_option(op, "num_channels") + 1),))


_KERNELS: dict[str, Callable[[tfl.OperatorOp], Buffers]] = {
    "ADD_N": _add_n,
    "AVERAGE_POOL_2D": _average_pool,
    "BATCH_MATMUL": _batch_matmul,
    "CONV_2D": _convolution,
    "DEPTHWISE_CONV_2D": _depthwise,
    "FULLY_CONNECTED": _fully_connected,
    "MEAN": _sum,
    "MIRROR_PAD": _axis_counters,
    "REDUCE_ALL": _axis_counters,
    "REDUCE_MAX": _axis_counters,
    "REDUCE_MIN": _axis_counters,
    "SOFTMAX": _softmax,
    "SUM": _sum,
    "SVDF": _svdf,
    "TRANSPOSE_CONV": _transpose_convolution,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": _lstm,
    DETECTION_CODE: _detection,
    "TFLM_DECODE": _decode,
    "SignalDelay": _delay,
    "SignalFilterBank": _filter_bank,
    "SignalFilterBankSpectralSubtraction": _filter_bank,
    "SignalFramer": _framer,
    "SignalIrfft": _fft,
    "SignalOverlapAdd": _overlap_add,
    "SignalRfft": _fft,
    "SignalStacker": _stacker,
}


def buffers_of(op: tfl.OperatorOp) -> Buffers:
    """Every other kernel keeps only a small record."""
    return _KERNELS[op.title](op) if op.title in _KERNELS else Buffers()
