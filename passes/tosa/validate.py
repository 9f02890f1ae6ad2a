"""Checking a TOSA graph against a level, profiles and extensions."""

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.constraints import place_of, violations
from ...dialects.tosa.ops import TosaOp
from ...dialects.tosa.rules.conformance import EXTENSIONS, LEVELS, PROFILES, Target, conformance_rules
from ...hardware.errors import NpuError
from .fold import FoldPass
from .infer_shapes import infer_shapes
from .requirements import broken_requirements, remark_on_biases


def _check_known(what: str, chosen: Iterable[str], known: Iterable[str]) -> None:
    for name in chosen:
        if name not in known:
            raise NpuError(f"tosa-validate: unknown {what} {name!r}; TOSA 1.0 has {', '.join(known)}")


def _undefined_results(module: ModuleOp) -> list[str]:
    return [
        f"{place_of(op)}: {violation}"
        for op in module.walk()
        if isinstance(op, TosaOp)
        for violation in broken_requirements(op)
    ]


@dataclass(frozen=True)
class ValidatePass(ModulePass):
    """List the operators that exceed the level, need a profile or extension that is not allowed, or break a REQUIRE.

    For example `tosa-validate{level=8k profiles=pro_int extensions=int16,doubleround}`, or `extensions=none`.
    """

    name = "tosa-validate"

    level: str = "8k"
    profiles: tuple[str, ...] = PROFILES
    extensions: tuple[str, ...] = EXTENSIONS

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _check_known("level", [self.level.lower()], LEVELS)
        _check_known("profile", self.profiles, PROFILES)
        _check_known("extension", self.extensions, (*EXTENSIONS, "none"))
        infer_shapes(op)
        rules = conformance_rules(Target(LEVELS[self.level.lower()], self.profiles, self.extensions))
        faults = [
            f"{place_of(inner)}: {violation}"
            for inner in op.walk()
            if isinstance(inner, TosaOp)
            for violation in violations(inner, rules)
        ]
        if faults:
            raise NpuError("\n  ".join(["the graph does not conform to the TOSA target:", *faults]))
        # Folding shows the operands that are computed from constants, but it also drops what is never used.
        folded = op.clone()
        FoldPass().apply(ctx, folded)
        if undefined := dict.fromkeys([*_undefined_results(op), *_undefined_results(folded)]):
            raise NpuError("\n  ".join(["TOSA defines no result for the graph:", *undefined]))
        remark_on_biases(op)
