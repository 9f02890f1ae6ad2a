"""Every ERROR_IF has a constraint, and every constraint a lit case."""

import re
from pathlib import Path

from support.data import DATA, needs_data
from xdsl_npu.dialects.tosa.definition import constraints_for
from xdsl_npu.dialects.tosa.ops import OPS
from xdsl_npu.dialects.tosa.rules.conformance import LEVELS, Target, conformance_rules

HERE = Path(__file__).parent
LISTED_IN_2022 = """
MaxDimExceeded ScaleSmallerEqualZero ScaleNLargerMax ScaleDLargerMax OffsetSmallerMin OffsetLargerEqualMax
BorderSmallerMin BorderLargerEqualMax ResizeOutputShapeMismatch ResizeOutputShapeNonInteger WrongInputType
WrongOutputType WrongInputList WrongOutputList WrongRank BatchMismatch ChannelMismatch RankMismatch DimensionMismatch
InputZeroPointNotZero WeightZeroPointNotZero OutputZeroPointNotZero AxisSmallerZero AxisLargerRank
ArgmaxOutputShapeMismatch ArgmaxOutputRankMismatch ShapeOfAxisNotOne KernelSmallerOne StrideSmallerOne
DilationSmallerOne PadSmallerZero PadLargerEqualKernel PadOutputShapeMismatch PoolingOutputShapeMismatch
PoolingOutputShapeNonInteger ConvOutputShapeMismatch ConvOutputShapeNonInteger ScaleNotTrue ScaleTrue
TensorSizeInputOutputMismatch StartSmallerZero SizeSmallerEqualZero StartSizeOutsideBounds SizeOutputShapeMismatch
InputSizeStartLengthMismatch IndexOutsideBounds IndexUsedTwice MaxSmallerMin ConcatInputRankMismatch
ConcatInputDimMismatch ConcatShapeSumMismatch CondIfInputListThenGraphMismatch CondIfInputListElseGraphMismatch
CondIfOutputListThenGraphMismatch CondIfOutputListElseGraphMismatch InputListOutputListMismatch
InputListCondGraphMismatch InputListBodyGraphInputMismatch InputListBodyGraphOutputMismatch
CondGraphOutputNotMatchingBool U16InputZeroPointNotValid U16OutputZeroPointNotValid
"""
NAMES_OF_2022 = set(LISTED_IN_2022.split())
VERIFIED = {rule.name for op in OPS.values() for rule in constraints_for(op)}


def names_checked_in(files):
    return {name for file in files for name in re.findall(r"// CHECK: (\w+): ", file.read_text())}


@needs_data
def test_the_list_is_that_of_2022():
    text = (DATA / "constraints" / "tosa_2022_error_if.py.txt").read_text()
    assert set(re.findall(r'^    (\w+) = "\1"', text, re.MULTILINE)) == NAMES_OF_2022


def test_each_name_of_2022_has_a_constraint():
    assert len(NAMES_OF_2022) == 62
    assert not NAMES_OF_2022 - VERIFIED


def test_each_constraint_has_a_lit_case():
    assert names_checked_in(HERE.glob("*.mlir")) == VERIFIED


def test_each_conformance_rule_has_a_lit_case():
    names = {rule.name for rule in conformance_rules(Target(LEVELS["8k"], (), ()))}
    assert names_checked_in([HERE.parents[2] / "passes" / "tosa" / "validate.mlir"]) == names
