"""Switch off one technique at a time, and print a Markdown table of what that costs on an Ethos-U55-128."""

import argparse
import gc
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from compare_with_vela import corpus

from xdsl_npu.dialects.context import create_context
from xdsl_npu.dialects.npu.target import Goal, Target, set_target
from xdsl_npu.driver.compiler import load_model
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.passes.pipelines import PIPELINES
from xdsl_npu.passes.plugins import find_pass


class Switch(NamedTuple):
    """A pass, and its option to set to false. Without an option, the whole pass is left out."""

    pass_name: str
    option: str | None = None


TECHNIQUES: dict[Goal, dict[str, Switch]] = {
    Goal.PERFORMANCE: {
        "Prefetch from more than one kernel ahead": Switch("npu-schedule", "early_prefetch"),
        "Channel pruning": Switch("npu-prune-channels"),
        "Reshaping shallow layers": Switch("npu-fill-lanes", "reshape_shallow"),
        "Swapping height and width": Switch("npu-fill-lanes", "swap_axes"),
        "ADD with plain factors": Switch("npu-fill-lanes", "plain_factors"),
        "PRELU as a depthwise convolution": Switch("npu-fill-lanes", "depthwise_rectifiers"),
        "Elementwise ops that skip padded channels": Switch("npu-fill-lanes", "skip_padding"),
        "Pointwise chains as one table": Switch("npu-optimize", "chain_tables"),
        "Layout for each tensor, against all NHWC": Switch("npu-schedule", "bricks"),
        "Operator order": Switch("npu-order"),
    },
    Goal.SIZE: {
        "Stripe fusion": Switch("npu-schedule", "stripes"),
        "Outputs that take over input rows": Switch("npu-schedule", "overlap_rows"),
        "Channel slices": Switch("npu-schedule", "channel_slices"),
        "Running sums in bands, and recomputation": Switch("npu-band"),
        "Stripes of columns": Switch("npu-turn"),
    },
}


def cycles_and_arena(model: Path, goal: Goal, switch: Switch | None = None) -> tuple[int, int]:
    module = load_model(model.read_bytes())
    system = load_system("ethos-u55-128")
    set_target(module, Target(system, goal))
    context = create_context()
    for name in PIPELINES["compile"](module):
        if switch is None or name != switch.pass_name:
            find_pass(name)().apply(context, module)
        elif switch.option is not None:
            find_pass(name)(**{switch.option: False}).apply(context, module)
    module.verify()
    summary = summarise(module, system)
    return summary.cycles, summary.arena_bytes


def cell(ratios: dict[str, float]) -> str:
    worst = max(ratios, key=ratios.__getitem__)
    return f"{geometric_mean(ratios.values()):.3f}" + f" ({worst} {ratios[worst]:.2f})" * (ratios[worst] >= 1.005)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="names in $NPU_TEST_DATA/models (default: every quantised one)")
    names = parser.parse_args().models
    available = {model.stem: model for model in corpus()}
    if unknown := set(names) - set(available):
        parser.error(f"no such model: {', '.join(sorted(unknown))}")
    models = {name: available[name] for name in names or available}
    gc.set_threshold(1_000_000)
    print("| Switched off | `--optimise` | Cycles | Arena |\n|---|---|---|---|")
    for goal, techniques in TECHNIQUES.items():
        full = {name: cycles_and_arena(model, goal) for name, model in models.items()}
        for technique, switch in techniques.items():
            reduced = {name: cycles_and_arena(model, goal, switch) for name, model in models.items()}
            cells = (cell({name: reduced[name][field] / full[name][field] for name in models}) for field in (0, 1))
            print(f"| {technique} | {goal.title()} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
