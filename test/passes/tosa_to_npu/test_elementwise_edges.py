"""Elementwise operators and reductions on the values where they overflow, round or wrap."""

import numpy as np
import pytest

from support.compiling import compiled_module, load
from xdsl_npu.interpreters.runner import Runner

LOWEST, HIGHEST = -(2**31), 2**31 - 1
WIDTHS = (8, 16, 32)
BOOLEANS = np.array([False, True])


class Fixed:
    """An operand that is a constant of the graph."""

    def __init__(self, values, dtype=None):
        self.array = np.asarray(values, dtype)


def edges(bits):
    near = [sign * (1 << power) + step for power in range(bits) for sign in (1, -1) for step in (-1, 0, 1)]
    low, high = -(1 << bits - 1), (1 << bits - 1) - 1
    drawn = np.random.default_rng(bits).integers(low, high, 40) >> np.arange(40) % bits
    mixed = [0x7FFF8000, 0x7FFF7FFF, -0x7FFF8000, -0x7FFF8001, 0x55555555]
    return np.unique(np.clip([*near, *drawn, *mixed], low, high)).astype(f"i{bits // 8}")


def pairs(first, second, is_valid=lambda a, b: a == a):
    first, second = (array.ravel() for array in np.meshgrid(first, second))
    keep = is_valid(first.astype(np.int64), second.astype(np.int64))
    return first[keep], second[keep]


def fits(values):
    return (values >= LOWEST) & (values <= HIGHEST)


def type_of(shape, dtype):
    element = "i1" if dtype == np.bool_ else f"i{8 * np.dtype(dtype).itemsize}"
    return f"tensor<{''.join(f'{extent}x' for extent in shape)}{element}>"


def check(name, *operands, result=None, shape=None, attributes="", widen=False):
    """With `widen`, the inputs pass through a cast to i32, so that the lowering knows their range."""
    lines, arguments, inputs, types, shapes = [], [], [], [], []
    for index, operand in enumerate(operands):
        array = operand.array if isinstance(operand, Fixed) else operand
        type = type_of(array.shape, array.dtype)
        if isinstance(operand, Fixed):
            lines.append(f'%v{index} = "tosa.const"() <{{values = dense<{array.tolist()}> : {type}}}> : () -> {type}')
        else:
            arguments.append(f"%{'narrow' if widen else 'v'}{index}: {type}")
            inputs.append(array)
            if widen:
                narrow, type = type, type_of(array.shape, np.int32)
                lines.append(f'%v{index} = "tosa.cast"(%narrow{index}) : ({narrow}) -> {type}')
        types.append(type)
        shapes.append(array.shape)
    out = type_of(np.broadcast_shapes(*shapes) if shape is None else shape, result or inputs[0].dtype)
    values = ", ".join(f"%v{index}" for index in range(len(operands)))
    lines.append(f'%out = "tosa.{name}"({values}) <{{{attributes}}}> : ({", ".join(types)}) -> {out}')
    text = "\n".join([f"func.func @main({', '.join(arguments)}) -> {out} {{", *lines, f"return %out : {out}", "}"])

    [expected] = Runner(load(text)).run(inputs)
    simulated = Runner(compiled_module(text))
    np.testing.assert_array_equal(simulated.run(inputs)[0], expected)
    assert not simulated.notes


@pytest.mark.parametrize(("name", "function"), [("add", np.add), ("sub", np.subtract)])
def test_sums(name, function):
    check(name, *pairs(edges(32), edges(32), lambda a, b: fits(function(a, b))))


@pytest.mark.parametrize("name", ["maximum", "minimum"])
def test_extremes(name):
    check(name, edges(32)[:, None], edges(32)[None])


@pytest.mark.parametrize("name", ["abs", "clz"])
def test_unary(name):
    check(name, edges(32)[name == "abs" :])


@pytest.mark.parametrize("bits", WIDTHS)
def test_product_wraps(bits):
    check("mul", edges(bits)[:, None], edges(bits)[None], Fixed([0], np.int8), result=np.int32)


@pytest.mark.parametrize("factor", [1, -1, 3, 1 << 30, LOWEST])
def test_product_with_constant_wraps(factor):
    check("mul", Fixed([factor], np.int32), edges(32), Fixed([0], np.int8))


@pytest.mark.parametrize("factor", [65536, -65536, 65537])
def test_product_at_the_limit_of_a_known_range(factor):
    check("mul", edges(16), Fixed([factor], np.int32), Fixed([0], np.int8), result=np.int32, widen=True)


@pytest.mark.parametrize("shift", [1, 31, 32, 63])
def test_shifted_product(shift):
    operands = pairs(edges(32), edges(32), lambda a, b: fits((a * b >> shift - 1) + 1 >> 1))
    check("mul", *operands, Fixed([shift], np.int8))


@pytest.mark.parametrize("wrap", [Fixed, np.array])
@pytest.mark.parametrize(("before", "after"), [(0, 0), (127, 127), (-128, 127), (-128, -128)])
def test_negate_with_zero_points(wrap, before, after):
    check("negate", edges(8), wrap([before], np.int8), wrap([after], np.int8))


@pytest.mark.parametrize("bits", [16, 32])
def test_negate(bits):
    zero = Fixed([0], f"i{bits // 8}")
    check("negate", edges(bits)[bits == 32 :], zero, zero)


def around_multiples(divisors, generator):
    multiples = generator.integers(LOWEST, HIGHEST, len(divisors)) // divisors * divisors
    return np.clip(multiples + generator.integers(-1, 2, len(divisors)), LOWEST + 1, HIGHEST).astype(np.int32)


def test_division():
    check("intdiv", *pairs(edges(32), edges(32), lambda a, b: (b != 0) & ((a != LOWEST) | (b != -1))))
    generator = np.random.default_rng(0)
    divisors = generator.integers(LOWEST, HIGHEST, 20_000) >> generator.integers(0, 31, 20_000)
    divisors = divisors[divisors != 0]
    check("intdiv", around_multiples(divisors, generator), divisors.astype(np.int32))


@pytest.mark.parametrize("divisor", [1, -1, 2, 3, -5, 7, 641, 2**30 + 1, HIGHEST, LOWEST])
def test_division_by_constant(divisor):
    multiples = around_multiples(np.full(2000, divisor), np.random.default_rng(0))
    check("intdiv", np.append(edges(32)[divisor == -1 :], multiples), Fixed([divisor], np.int32))


@pytest.mark.parametrize("bits", WIDTHS)
@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("arithmetic_right_shift", "round = true"),
        ("arithmetic_right_shift", "round = false"),
        ("logical_left_shift", ""),
        ("logical_right_shift", ""),
    ],
)
def test_shifts(name, attributes, bits):
    values = edges(bits)[:, None]
    amounts = np.arange(bits, dtype=values.dtype)[None]
    for operand in (amounts, Fixed(amounts), *(Fixed([[n, n]], values.dtype) for n in (0, 1, bits - 1))):
        check(name, values, operand, attributes=attributes)


@pytest.mark.parametrize("bits", WIDTHS)
@pytest.mark.parametrize("name", ["bitwise_and", "bitwise_or", "bitwise_xor"])
def test_bitwise(name, bits):
    values = np.arange(-128, 128, dtype=np.int8) if bits == 8 else edges(bits)
    check(name, values[:, None], values[None])
    for constant in (-1, -86):
        check(name, Fixed([constant], values.dtype), values)


@pytest.mark.parametrize("bits", WIDTHS)
def test_bitwise_not(bits):
    check("bitwise_not", edges(bits))


def test_logical():
    check("logical_not", BOOLEANS)
    for name in ("logical_and", "logical_or", "logical_xor"):
        check(name, *pairs(BOOLEANS, BOOLEANS))


@pytest.mark.parametrize("name", ["equal", "greater", "greater_equal"])
def test_comparisons(name):
    check(name, edges(32)[:, None], edges(32)[None], result=np.bool_)
    check(name, *pairs(edges(16), edges(16)), result=np.bool_, widen=True)
    for constant in (LOWEST, -1, 0, HIGHEST):
        check(name, edges(32), Fixed([constant], np.int32), result=np.bool_)
        check(name, Fixed([constant], np.int32), edges(32), result=np.bool_)


@pytest.mark.parametrize("values", [BOOLEANS, *map(edges, WIDTHS)], ids=lambda values: str(values.dtype))
def test_select(values):
    first, second = pairs(values, values[[0, -1]])
    check("select", BOOLEANS[:, None], first[None], second[None], result=values.dtype)


@pytest.mark.parametrize("values", [BOOLEANS, *map(edges, WIDTHS)], ids=lambda values: str(values.dtype))
def test_casts(values):
    for result in (np.bool_, np.int8, np.int16, np.int32):
        if values.dtype != result:
            check("cast", np.stack([values, values[::-1]]), result=result)


def check_reduction(name, values, axis, **options):
    shape = [1 if index == axis else extent for index, extent in enumerate(values.shape)]
    check(name, values, shape=shape, attributes=f"axis = {axis} : i32", **options)


@pytest.mark.parametrize("axis", range(4))
def test_reductions(axis):
    generator, shape = np.random.default_rng(axis), (3, 11, 1, 6)
    for bits in WIDTHS:
        for name in ("reduce_max", "reduce_min"):
            check_reduction(name, generator.choice(edges(bits), shape), axis)
    check_reduction("reduce_all", generator.random(shape) < 0.9, axis)
    check_reduction("reduce_any", generator.random(shape) < 0.1, axis)
    check_reduction("reduce_sum", generator.choice(edges(16), shape), axis, result=np.int32, widen=True)


@pytest.mark.parametrize("axis", [0, 1])
def test_sum_that_fits_only_in_order(axis):
    terms = np.array([[HIGHEST, -HIGHEST] * 4, [LOWEST, HIGHEST, 1, 0] * 2], np.int32)
    check_reduction("reduce_sum", terms if axis else terms.T.copy(), axis)
