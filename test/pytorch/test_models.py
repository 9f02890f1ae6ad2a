"""Whole models, each as one delegate."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
from torch.utils._pytree import tree_leaves

from support.torch_models import Conformer, DecoderStep, VisionTransformer, delegates_of, lowered, quantised
from xdsl_npu.executorch import EthosUCompileSpec, simulate


def position(value):
    return torch.tensor([value], dtype=torch.int32)


def vision_transformer():
    return VisionTransformer(), [(torch.randn(1, 3, 32, 32),) for _ in range(3)]


def conformer():
    return Conformer(), [(torch.randn(1, 20, 32), position(length)) for length in (20, 12, 17)]


def decoder_step():
    caches = [torch.randn(1, 2, 32, 16) / 2 for _ in range(2)]
    return DecoderStep(), [(torch.randn(1, 1, 32), position(step), *caches) for step in (0, 7, 31)]


@pytest.mark.slow
@pytest.mark.parametrize("make", [vision_transformer, conformer, decoder_step])
@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
def test_a_transformer_is_one_delegate(make, accelerator):
    torch.manual_seed(0)
    model, samples = make()
    spec = EthosUCompileSpec(accelerator, verify=True)
    module = quantised(model, samples[0], spec, samples)
    program, partitioner = lowered(module, samples[0], spec)
    assert (len(delegates_of(program)), partitioner.remarks) == (1, [])
    simulated = simulate(program)
    for sample in samples:
        for found, expected in zip(tree_leaves(simulated(*sample)), tree_leaves(module(*sample)), strict=True):
            # PyTorch computes each layer in floats, so a value may round to the other side.
            assert (found - expected).abs().max() <= 0.04 * expected.abs().max()


def test_the_example_needs_no_vela(tmp_path):
    assert find_spec("ethosu") is None
    example = Path(__file__).parents[2] / "examples/pytorch/export.py"
    output = tmp_path / "mon modèle.pte"
    result = subprocess.run([sys.executable, example, output], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("NPU operators  1 ") == 1
    assert "stays on the CPU" not in result.stderr
    assert output.read_bytes().count(b"EthosUBackend\0") == 1
    assert "block.0 (convolution)" in output.with_suffix(".html").read_text("utf-8")
