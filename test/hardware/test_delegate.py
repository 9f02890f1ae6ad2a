"""The blocks that ExecuTorch's runtime reads. test/pytorch compares them with what Arm's own code writes."""

import struct

import pytest

from xdsl_npu.hardware.delegate import pack_delegate, unpack_delegate
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.raw import RawModel, RawTensor

RAW = RawModel(
    b"COP1" + bytes(32),
    b"weights",
    4096,
    0,
    [RawTensor(32, (1, 1, 1, 2, 3, 4), "<i1")],
    [RawTensor(0, (1, 1, 1, 1, 1, 5), "<i4"), RawTensor(64, (1, 1, 1, 1, 1, 1), "<i2")],
)


def test_each_block_has_its_name_and_length_and_starts_on_16_bytes():
    blob = pack_delegate(RAW).blob
    starts = [blob.index(name) for name in (b"cmd_data", b"weight_data", b"scratch_size", b"inputs", b"outputs")]
    assert starts == [32, 112, 160, 208, 288]
    assert blob[112:160] == b"weight_data".ljust(16, b"\0") + struct.pack("<I12x", 7) + b"weights".ljust(16, b"\0")
    assert struct.unpack_from("<10i", blob, 240) == (1, 1, 1, 1, 2, 3, 4, 1, 32, 1)
    assert (blob[:16], blob[-32:-16]) == (b"vela_bin_stream\0", b"vela_end_stream\0")
    assert unpack_delegate(blob) == RAW._replace(variables=[])


def test_an_external_block_leaves_its_key():
    blob, (block,) = pack_delegate(RAW, {"weight_data": "flash"})
    assert (block.data, block.placement, blob[132], blob[144:208]) == (b"weights", "flash", 1, block.key.encode())
    assert unpack_delegate(blob, 0, {block.key: block.data}).constants == b"weights"


def test_variables_become_one_image():
    variables = [RawTensor(0, (3,), "<i1", 5), RawTensor(16, (2,), "<i1", 5, b"\x07\x08")]
    (state,) = unpack_delegate(pack_delegate(RAW._replace(variables=variables)).blob).variables
    assert (state.shape, state.initial) == ((32,), bytes(16) + b"\x07\x08" + bytes(14))


@pytest.mark.parametrize("length", [0, 20, 200, 260])
def test_a_short_blob_is_refused(length):
    with pytest.raises(NpuError, match="not the data of an Ethos-U delegate"):
        unpack_delegate(pack_delegate(RAW).blob[:length])
