"""Plot SRAM against cycles for MobileNetV2 beside Vela's points, as docs/tradeoff.svg, and print the points."""

import json
import math
import os
import tempfile
from argparse import Namespace
from pathlib import Path

from compare_with_vela import run, summary_of, system_names

ACCELERATOR = "ethos-u55-128"
PLOT = Path(__file__).parents[1] / "docs" / "tradeoff.svg"
VELA_RUNS = {
    "Size": ("--optimise", "Size"),
    **{f"{size} KiB": ("--arena-cache-size", str(size * 1024)) for size in (512, 768, 1024)},
    "default": (),
}
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 420, 60, 690, 50, 365
OURS, VELA = "#0b62a4", "#c2500a"

Point = tuple[int, int]
"""Bytes of SRAM, and cycles."""


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def plot(ours: list[Point], vela: dict[str, Point]) -> str:
    sizes, cycles = zip(*ours, *vela.values(), strict=True)
    low, high = math.floor(math.log2(min(sizes))), math.ceil(math.log2(max(sizes)))
    most = math.ceil(max(cycles) / 2e6 + 0.25) * 2

    def x_of(size: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (math.log2(size) - low) / (high - low), 1)

    def y_of(count: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / 1e6 / most, 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(LEFT, 28, "MobileNetV2 on Ethos-U55-128: millions of cycles (estimated)", "start"),
        text((LEFT + RIGHT) / 2, HEIGHT - 14, "SRAM in KiB, on a logarithmic scale"),
    ]
    for size in (1 << power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x_of(size)} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(text(x_of(size), BOTTOM + 18, str(size // 1024)))
    for millions in range(0, most + 1, 2):
        parts.append(f'<path d="M{LEFT} {y_of(millions * 1e6)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y_of(millions * 1e6) + 4, str(millions), "end"))
    steps = "".join(f"H{x_of(size)}V{y_of(count)}" for size, count in ours[1:])
    start = f"M{x_of(ours[0][0])} {y_of(ours[0][1])}"
    parts.append(f'<path d="{start}{steps}H{RIGHT}" fill="none" stroke="{OURS}" stroke-width="2"/>')
    parts += [f'<circle cx="{x_of(size)}" cy="{y_of(count)}" r="3" fill="{OURS}"/>' for size, count in ours]
    for index, (label, (size, count)) in enumerate(vela.items()):
        parts.append(f'<rect x="{x_of(size) - 4:.1f}" y="{y_of(count) - 4:.1f}" width="8" height="8" fill="{VELA}"/>')
        parts.append(text(x_of(size), y_of(count) - 10 - 14 * (index % 2), label, colour=VELA))
    parts.append(text(LEFT + 12, BOTTOM - 32, "Squares: Vela, by --optimise or --arena-cache-size", "start", VELA))
    parts.append(text(LEFT + 12, BOTTOM - 12, "Line: xdsl-npu, by --sram-limit", "start", OURS))
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    model = Path(os.environ["NPU_TEST_DATA"], "models", "mobilenet_v2.tflite")
    options = Namespace(accelerator_config=ACCELERATOR, memory_mode=None)
    system_config, memory_mode = system_names(options)
    flags = ["--accelerator-config", ACCELERATOR, "--config", "Arm/vela.ini"]
    flags += ["--system-config", system_config, "--memory-mode", memory_mode]
    curve = json.loads(run("npu-compile", model, *flags, "--tradeoff", "--json")[0])["tradeoff"]
    ours = [(point["sram_limit"], point["cycles"]) for point in curve]
    vela: dict[str, Point] = {}
    with tempfile.TemporaryDirectory() as folder:
        for label, choice in VELA_RUNS.items():
            run("vela", model, *flags, *choice, "--output-dir", folder)
            summary = summary_of(Path(folder, f"{model.stem}_vela.tflite"), options)
            vela[label] = summary.arena_bytes, summary.cycles
    PLOT.write_text(plot(ours, vela))
    for label, (size, cycles) in (*(("ours", point) for point in ours), *vela.items()):
        print(f"{label:<10} {size:>10,} bytes {cycles:>12,} cycles")


if __name__ == "__main__":
    main()
