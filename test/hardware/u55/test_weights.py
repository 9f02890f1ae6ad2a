"""The weight codec, judged by Vela's, and the order of weights and scale records."""

import numpy as np
import pytest
from ethosu import mlw_codec
from hypothesis import given, settings
from hypothesis import strategies as st

from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.u55 import weights as codec
from xdsl_npu.interpreters.checker.bitstreams import decompress
from xdsl_npu.interpreters.u55.checker.streams import Traversal, read_records, read_weights

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
generators = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def weight_sequences(draw):
    """Mixtures that call for palettes, zero runs, direct coding and changes between them."""
    generator, parts = draw(generators), []
    for _ in range(draw(st.integers(1, 3))):
        count = generator.choice([1, 5, 40, 300, 5000, 40000], p=[0.1, 0.1, 0.2, 0.3, 0.25, 0.05])
        values = generator.laplace(0, generator.choice([0.1, 0.5, 2, 10, 40, 400]), count).round().astype(int)
        if draw(st.booleans()):
            values = generator.integers(-255, 256, generator.integers(1, 40)).take(values, mode="wrap")
        parts.append(values * (generator.random(count) < generator.choice([1, 1, 0.5, 0.02, 0])))
    return np.concatenate(parts).clip(-255, 255).astype(np.int16)


@seeded
@given(weight_sequences())
def test_both_decoders_read_our_streams(values):
    stream = codec.compress(values)
    assert len(stream) % 16 == 0
    assert np.array_equal(mlw_codec.decode(bytearray(stream)), values)
    assert np.array_equal(decompress(stream, len(values)), values)


@seeded
@given(weight_sequences())
def test_we_read_velas_streams(values):
    stream = bytes(mlw_codec.encode(values.tolist()))
    assert np.array_equal(decompress(stream, len(values)), values)


@seeded
@given(weight_sequences(), generators)
def test_damaged_streams_decode_within_the_limit_or_are_refused(values, generator):
    stream = codec.compress(values)
    for _ in range(10):
        damaged = bytearray(stream)
        damaged[generator.integers(len(stream))] ^= int(generator.integers(1, 256))
        for candidate in (damaged, stream[: generator.integers(len(stream))], generator.bytes(48)):
            try:
                decoded = decompress(bytes(candidate), len(values))
            except NpuError:
                continue
            assert len(decoded) <= len(values)


def test_a_stream_beyond_its_limit_is_refused():
    with pytest.raises(NpuError, match="the weight stream"):
        decompress(codec.compress(np.zeros(1000, np.int16)), 999)


def decode_weights(stream, shape, order):
    """With the simulator's own account of the order."""
    slice_depth = 16 if order.part_kernel or order.ifm_bytes == 2 else 32
    traversal = Traversal(*order[:2], slice_depth, order.taps_per_step, order.dilation, *order[2:4])
    return read_weights(stream, shape, traversal)


orders = st.builds(
    codec.WeightOrder,
    st.sampled_from([4, 8]),
    st.sampled_from([4, 8, 16, 32, 48]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1, 2]),
    st.tuples(st.integers(1, 2), st.integers(1, 2)),
)


@seeded
@given(orders, st.tuples(st.integers(1, 50), st.integers(1, 10), st.integers(1, 10), st.integers(1, 40)), generators)
def test_weight_order_round_trip(order, shape, generator):
    if order.depthwise:
        order, shape = order._replace(part_kernel=False), (*shape[:3], 1)
    weights = generator.integers(-255, 256, shape, np.int16)
    assert np.array_equal(decode_weights(codec.encode_weights(weights, order), shape, order), weights)


@pytest.mark.parametrize(
    ("shape", "message"), [((16, 1, 1, 32), "holds 256 weights"), ((7, 1, 1, 32), "outside the kernel")]
)
def test_weights_for_another_kernel_are_refused(shape, message):
    order = codec.WeightOrder(8, 16, False, False, 1, (1, 1))
    with pytest.raises(NpuError, match=message):
        decode_weights(codec.encode_weights(np.ones((8, 1, 1, 32), np.int16), order), shape, order)


@seeded
@given(st.lists(st.tuples(st.integers(-(2**39), 2**39 - 1), st.integers(0, 2**32 - 1), st.integers(0, 63)), min_size=1))
def test_scale_record_round_trip(records):
    columns = np.array(records).T
    data = codec.encode_records(*columns)
    assert len(data) % 16 == 0
    assert np.array_equal(read_records(data, len(records)), columns)
