"""The compile spec, the bytes for the runtime, state, and life beside Arm's own classes."""

import sys
import types

import pytest
import torch
from executorch.backends.arm import arm_vela, ethosu
from executorch.exir import to_edge
from executorch.exir.backend.backend_api import to_backend
from torch import nn

from support.torch_models import Echo, delegates_of, lowered, quantised
from xdsl_npu.executorch import EthosUCompileSpec, EthosUPartitioner, NpuError, backend, simulate
from xdsl_npu.tools import npu_compile

U55 = "ethos-u55-128"
INPUTS = (torch.linspace(-1, 1, 4 * 8).view(4, 8),)


def needs_1_6(test):
    is_older = not hasattr(EthosUCompileSpec, "set_delegate_mutable_buffers")
    return pytest.mark.executorch_1_6(pytest.mark.skipif(is_older, reason="needs ExecuTorch 1.6")(test))


@pytest.fixture(scope="module")
def module():
    torch.manual_seed(0)
    return quantised(nn.Sequential(nn.Linear(8, 16), nn.Tanh()), INPUTS, EthosUCompileSpec(U55))


@pytest.fixture
def patched_vela(monkeypatch):
    """The patch that the manual shows, on a stand-in for Vela's module."""

    def compile_or_raise(argv):
        if npu_compile.main(argv):
            raise RuntimeError("npu-compile failed; see its message above")

    monkeypatch.setattr(arm_vela, "vela", types.SimpleNamespace(main=compile_or_raise), raising=False)
    monkeypatch.setattr(arm_vela, "has_vela", True)


def blob_of(module, spec, partitioner, inputs=INPUTS):
    (delegate,) = delegates_of(lowered(module, inputs, spec, partitioner(spec))[0])
    assert delegate.backend_id == "EthosUBackend"
    return delegate.processed_bytes


@pytest.mark.parametrize("target", [U55, "ethos-u65-256", "ethos-u85-256"])
def test_our_bytes_are_those_that_arm_s_code_packs_with_the_patch(module, patched_vela, target):
    theirs = blob_of(module, ethosu.EthosUCompileSpec(target), ethosu.EthosUPartitioner)
    assert blob_of(module, EthosUCompileSpec(target), EthosUPartitioner) == theirs


def test_arm_s_partitioner_still_goes_to_vela(module):
    assert "ethosu.vela" not in sys.modules
    with pytest.raises(RuntimeError, match="ethos-u-vela"):
        blob_of(module, ethosu.EthosUCompileSpec(U55), ethosu.EthosUPartitioner)


def test_the_two_kinds_of_class_do_not_mix(module):
    with pytest.raises(NpuError, match="import EthosUCompileSpec from there too"):
        EthosUPartitioner(ethosu.EthosUCompileSpec(U55))
    with pytest.raises(NpuError, match="import EthosUPartitioner from there too"):
        blob_of(module, EthosUCompileSpec(U55), ethosu.EthosUPartitioner)


def test_the_function_for_one_program_does_not_go_to_vela_unseen(module, patched_vela):
    program = to_edge(torch.export.export(module, INPUTS)).exported_program()
    with pytest.raises(ValueError, match="xdsl-npu"):
        to_backend(program, EthosUPartitioner(EthosUCompileSpec(U55)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs a target"),
        ({"target": "ethos-u56-128"}, "ethos-u55-128"),
        ({"board": "corstone300"}, "did you mean corstone-300"),
        ({"target": U55, "memory_mode": "SramOnly"}, "did you mean Sram_Only"),
        ({"target": U55, "sram_limit": -1}, "expected a size"),
        ({"target": U55, "extra_flags": ["--unheard-of"]}, "unrecognized arguments: --unheard-of"),
    ],
)
def test_a_wrong_argument_is_refused_at_once(arguments, message):
    with pytest.raises(NpuError, match=message):
        EthosUCompileSpec(**arguments)


def test_a_board_a_file_and_vela_s_flags(module, tmp_path):
    config = tmp_path / "ma carte.ini"
    config.write_text("[Memory_Mode.Mine]\nconst_mem_area = Axi0\n")
    flags = ["--verbose-operators --optimise Size", "--output-format=raw"]
    spec = EthosUCompileSpec(board="grove-vision-ai-v2", memory_mode="Mine", config_ini=config, extra_flags=flags)
    (summary,) = lowered(module, INPUTS, spec)[1].summaries
    assert summary[:3] == ("ethos-u55-64", "Himax_WiseEye2", "Mine")


def test_verify_finds_a_fault_in_the_bytes_that_are_written(module, monkeypatch):
    pack_delegate = backend.pack_delegate

    def with_other_tables(raw, placements):
        return pack_delegate(raw._replace(constants=raw.constants.replace(raw.constants[-64:], bytes(64))), placements)

    monkeypatch.setattr(backend, "pack_delegate", with_other_tables)
    with pytest.raises(NpuError, match=r"the delegate of 0 \(linear\) to 1 \(tanh\): verification failed"):
        lowered(module, INPUTS, EthosUCompileSpec(U55, verify=True))


def test_the_simulation_checks_its_inputs(module):
    simulated = simulate(lowered(module, INPUTS, EthosUCompileSpec(U55))[0])
    with pytest.raises(NpuError, match=r"expected \[4, 8\] of torch.float32, got \[8, 4\]"):
        simulated(INPUTS[0].T)
    with pytest.raises(NpuError, match="has 1 inputs, and 0 were given"):
        simulated()


def echoes(spec, dtype=torch.int8):
    """The delegates' bytes, after a check that state lasts, and that a simulation leaves the program's own alone."""
    frames = [torch.randn(1, 8).clamp(-2, 2) for _ in range(7)]
    module = quantised(Echo(dtype), (frames[0],), spec, [(frame,) for frame in frames])
    module.history.copy_(Echo(dtype).history)
    program, _ = lowered(module, (frames[0],), spec)
    for _ in range(2):
        simulated = simulate(program)
        reference = Echo(dtype)
        for frame in frames:
            assert (simulated(frame) - reference(frame)).abs().max() < 0.1
    assert program.to_executorch().buffer
    return b"".join(delegate.processed_bytes for delegate in delegates_of(program))


class Parity(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("bits", torch.full((8,), 5, dtype=torch.int8))

    def forward(self, frame):
        bits = self.bits ^ frame
        self.bits.copy_(bits)
        return bits & frame


def test_state_in_the_program_lasts():
    frames = list(torch.randint(128, (5, 8), dtype=torch.int8))
    program, _ = lowered(Parity(), (frames[0],), EthosUCompileSpec(U55, verify=True))
    assert b"persistent" not in delegates_of(program)[0].processed_bytes
    for stage in (lambda: program, program.to_executorch):
        simulated, reference = simulate(stage()), Parity()
        assert [simulated(frame).tolist() for frame in frames] == [reference(frame).tolist() for frame in frames]


@needs_1_6
@pytest.mark.parametrize("target", [U55, "ethos-u85-256"])
@pytest.mark.parametrize("dtype", [torch.int8, torch.int16])
def test_the_delegate_owns_8_bit_state_on_request(target, dtype):
    blob = echoes(EthosUCompileSpec(target, verify=True).set_delegate_mutable_buffers(), dtype)
    assert (Echo().history.numpy().tobytes() in blob, b"persistent_init" in blob) == (dtype is torch.int8,) * 2


@needs_1_6
def test_arm_s_code_packs_our_state_as_we_do(patched_vela):
    frame = (torch.randn(1, 8),)
    module = quantised(Echo(), frame, EthosUCompileSpec("ethos-u85-256"))
    ours = blob_of(module, EthosUCompileSpec("ethos-u85-256").set_delegate_mutable_buffers(), EthosUPartitioner, frame)
    spec = ethosu.EthosUCompileSpec("ethos-u85-256").set_delegate_mutable_buffers()
    assert (blob_of(module, spec, ethosu.EthosUPartitioner, frame), b"persistent_init" in ours) == (ours, True)


@needs_1_6
def test_external_blocks_and_a_largest_scratch(module, patched_vela):
    placements = {"external_block_placements": ethosu.VelaExternalBlockPlacements(weight_data="flash")}
    spec = EthosUCompileSpec(U55, verify=True, **placements)
    theirs = blob_of(module, ethosu.EthosUCompileSpec(U55, **placements), ethosu.EthosUPartitioner)
    assert blob_of(module, spec, EthosUPartitioner) == theirs
    assert torch.allclose(simulate(lowered(module, INPUTS, spec)[0])(*INPUTS), module(*INPUTS), atol=0.02)
    with pytest.raises(NpuError, match="max_scratch_size is 16"):
        lowered(module, INPUTS, EthosUCompileSpec(U55, max_scratch_size=16))
