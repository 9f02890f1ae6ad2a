"""FFT2D and RFFT2D."""

import numpy as np

from ...dialects.tosa import ops as tosa
from .numerics import Array, Kernels, widen


def _fft(op: tosa.FFT2dOp, real: Array, imaginary: Array) -> tuple[Array, Array]:
    signal = real.astype(np.complex128)
    signal.imag = imaginary
    # TOSA scales neither direction.
    spectrum = np.fft.ifft2(signal, norm="forward") if op.inverse else np.fft.fft2(signal)
    return spectrum.real, spectrum.imag


def _rfft(_: tosa.TosaOp, real: Array) -> tuple[Array, Array]:
    spectrum = np.fft.rfft2(widen(real))
    return spectrum.real, spectrum.imag


KERNELS: Kernels = {tosa.FFT2dOp: _fft, tosa.RFFT2dOp: _rfft}
