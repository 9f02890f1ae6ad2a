"""Each of Vela's rules is accounted for, and the lit cases bear the account out."""

import re
import runpy
from pathlib import Path

import pytest

from support.compiling import assert_exact
from support.data import DATA, needs_data
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.ethosu.rules import KERNEL_RULES
from xdsl_npu.dialects.npu.ops import ElementwiseOp
from xdsl_npu.dialects.records import signature
from xdsl_npu.dialects.tfl.base import required_tensors
from xdsl_npu.passes.u55.chip import U55

FOLDER = Path(__file__).parent
TABLE = runpy.run_path(str(FOLDER.parents[2] / "scripts" / "vela_constraints.py"))
ACCOUNTS = TABLE["SUPPORT"] | TABLE["SEMANTICS"]
CASES = [
    (*re.search(r"// VELA: (\w+)\n// CHECK: (?:func\.func @(\w+)|(\w+):)", part).groups(), part)
    for path in sorted(FOLDER.glob("vela_limits*.mlir"))
    for part in path.read_text().split("// -----")
]
"""Vela's rule, the function if it is accepted, our constraint if it is refused, and the text."""


def constraints_of(owner):
    if owner in ("ethosu", "npu"):
        return KERNEL_RULES if owner == "ethosu" else ElementwiseOp.CONSTRAINTS
    op = tfl.MODELLED_OPS[owner]
    return (signature, required_tensors, *op.CONSTRAINTS, *op.SUPPORT, *U55().operator_rules(op))


def test_every_rule_is_listed():
    assert (len(TABLE["SUPPORT"]), len(TABLE["SEMANTICS"])) == (38, 40)
    assert {rule for rule, *_ in CASES} == set(ACCOUNTS)


@needs_data
@pytest.mark.parametrize(
    ("table", "file", "prefix"),
    [("SUPPORT", "supported_operators", "constraint_"), ("SEMANTICS", "semantic_tests", "test_")],
)
def test_names_are_velas(table, file, prefix):
    source = (DATA / "constraints" / f"vela_2021_{file}.py.txt").read_text()
    assert set(re.findall(rf"def ({prefix}\w+)", source)) == set(TABLE[table])


@pytest.mark.parametrize("name", ACCOUNTS)
def test_account_has_constraints_and_cases(name):
    account = ACCOUNTS[name]
    assert account.enforced or account.lifted
    enforced = [each.split(".") for each in account.enforced]
    for owner, constraint in enforced:
        assert constraint in [each.name for each in constraints_of(owner)]
    cases = [(accepted, refused) for rule, accepted, refused, _ in CASES if rule == name]
    assert len(cases) >= 2
    assert any(accepted for accepted, _ in cases)
    assert {refused for _, refused in cases if refused} == {constraint for _, constraint in enforced}


@pytest.mark.parametrize(
    "text", [pytest.param(text, id=name) for _, name, _, text in CASES if name and "ethosu.program" not in text]
)
def test_accepted_case_is_exact_on_the_npu(text):
    assert not any(isinstance(op, tfl.OperatorOp) for op in assert_exact(text, inferences=1).walk())
