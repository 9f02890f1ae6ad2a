"""Take a small PyTorch model to a .pte file, and check it on this PC: python export.py OUT.pte"""

import argparse
from pathlib import Path

import torch
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.exir import to_edge_transform_and_lower
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from xdsl_npu.executorch import EthosUCompileSpec, EthosUPartitioner, simulate

CALIBRATION_SAMPLES = 16
TOLERANCE = 0.02
"""Of the largest score. PyTorch computes a quantised layer in floats, so it may round a value to the other side."""


class Classifier(nn.Module):
    """With Vela on an Ethos-U55, the stride of 4, the comparison and `where` would stay on the CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, 16, kernel_size=4, stride=4)
        self.block = nn.Sequential(nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2))
        self.head = nn.Linear(32 * 4 * 4, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        features = self.patches(image)
        features = torch.where(features > 0, features, features * 0.25)
        return self.head(self.block(features).flatten(1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--board", default="corstone-300")
    options = parser.parse_args()
    torch.manual_seed(0)
    images = [torch.randn(1, 3, 32, 32) for _ in range(CALIBRATION_SAMPLES)]
    example = (images[0],)
    spec = EthosUCompileSpec(board=options.board, verify=True, report=options.output.with_suffix(".html"))

    quantiser = EthosUQuantizer(spec)
    quantiser.set_global(get_symmetric_quantization_config())
    exported = torch.export.export(Classifier().eval(), example)
    prepared = prepare_pt2e(exported.module(check_guards=False), quantiser)
    for image in images:
        prepared(image)
    quantised = convert_pt2e(prepared)

    partitioner = EthosUPartitioner(spec)
    program = to_edge_transform_and_lower(torch.export.export(quantised, example), partitioner=[partitioner])
    program = program.to_executorch()
    options.output.write_bytes(program.buffer)
    for summary in partitioner.summaries:
        print(*summary.lines(), sep="\n")

    simulated = simulate(program)
    expected = torch.cat([quantised(image) for image in images])
    found = torch.cat([simulated(image) for image in images])
    error = float((found - expected).abs().max() / expected.abs().max())
    print(f"Wrote {options.output}. It is within {error:.1%} of the quantised module on {len(images)} images.")
    return int(error > TOLERANCE)


if __name__ == "__main__":
    raise SystemExit(main())
