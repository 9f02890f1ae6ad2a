"""FFT2D and RFFT2D."""

from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import BOOL
from ..definition import DialectOp
from ..rules.arguments import differs, first, rule, shape
from ..rules.signatures import batch_mismatch, ranks
from ..type_tables import Rows

_RANK = 3


class FourierOp(DialectOp):
    input_real = Operand()
    RESULTS = ("output_real", "output_imag")
    TYPES = (Rows(["f32"], needs="fft"),)


@rule("The height and the width are powers of two.")
def kernel_not_power_of_two(op: FourierOp) -> str | None:
    sizes = shape(op.input_real, _RANK)[1:]
    return first(f"expected a power of two, got {size}" for size in sizes if size.bit_count() != 1)


@rule("The real and the imaginary input have one shape.", "FFTInputShapeMismatch")
def fft_inputs(op: "FFT2dOp") -> str | None:
    return differs("input_imag of shape", shape(op.input_real), shape(op.input_imag))


@rule("Both results are [N, H, W], or [N, H, W / 2 + 1] for a real input.", "FFTOutputShapeMismatch")
def fft_outputs(op: FourierOp) -> str | None:
    expected = op.derive_shape()[1:]
    return first(differs(f"{name} of size", expected, shape(op.argument(name))[1:]) for name in op.RESULTS)


_SPECTRUM_RULES = (batch_mismatch, kernel_not_power_of_two, fft_outputs)


class FFT2dOp(FourierOp):
    """The Fourier transform of each complex image in a batch, or its inverse. Neither is scaled."""

    name = "tosa.fft2d"
    input_imag = Operand()
    inverse = Field(BOOL)
    local_bound = Field(BOOL, False)
    CONSTRAINTS = (
        ranks(input_real=_RANK, input_imag=_RANK, output_real=_RANK, output_imag=_RANK),
        fft_inputs,
        *_SPECTRUM_RULES,
    )

    def derive_shape(self) -> Dims:
        return shape(self.input_real, _RANK)


class RFFT2dOp(FourierOp):
    """The Fourier transform of each real image in a batch, without the columns that mirror others."""

    name = "tosa.rfft2d"
    local_bound = Field(BOOL, False)
    CONSTRAINTS = (ranks(input_real=_RANK, output_real=_RANK, output_imag=_RANK), *_SPECTRUM_RULES)

    def derive_shape(self) -> Dims:
        batch, height, width = shape(self.input_real, _RANK)
        return batch, height, width // 2 + 1
