"""Operators that LiteRT refuses, or computes otherwise than we are asked to, in a form that gives the reference."""

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ..dialects import tfl
from ..dialects.npu.target import ScaleProduct
from ..dialects.quant import Quantisation, UniformType, optional_quantisation_of, quantisation_of
from ..dialects.scale_product import scale_product_of
from ..dialects.tensors import dtype_of, scalar_type, shape_of, tensor_type
from ..dialects.tfl.base import Constant, Operator, constant_value
from ..dialects.tfl.elementwise import SquaredDifferenceOp, SumOp
from ..dialects.tfl.matmul import BatchMatMulOp
from ..dialects.tfl.resampling import TransposeConvOp
from ..dialects.tfl.tables import schema
from ..dialects.tfl.weights import is_int4, weight_values
from ..dialects.tfl.windows import Conv2DOp, DepthwiseConv2DOp, FullyConnectedOp, WeightedOp
from ..hardware.arithmetic import Array
from ..hardware.packed import Packed
from . import tflite_micro

_VANISHING_SCALE = 3 * 2.0**-149
"""A float32 that is next to 0, and no power of two."""


def _constant(array: Array, quantisation: Quantisation | None) -> SSAValue:
    element = scalar_type(array.dtype)
    if quantisation:
        element = UniformType(quantisation._replace(storage=element, storage_range=None))
    return tfl.ConstantOp.build(Constant(Packed.of(array)), (), [tensor_type(array.shape, element)]).result


def _zero_bias(op: Conv2DOp) -> SSAValue:
    """LiteRT needs a bias, which TFLite Micro does not."""
    source, weights = map(optional_quantisation_of, (op.input, op.weights))
    is_wide = dtype_of(op.input) == np.int16 and op.quantized_bias_type != schema.TensorType.INT32
    zeros = np.zeros(op.channels, np.float32 if source is None else np.int64 if is_wide else np.int32)
    if source is None or weights is None:
        return _constant(zeros, None)
    scales = weights.scales * np.float32(source.scale)
    return _constant(zeros, Quantisation.of(weights.storage, scales, np.zeros(len(scales)), weights.axis))


def _needs_float32_product(op: WeightedOp | BatchMatMulOp) -> bool:
    """Of the kernels that we leave to LiteRT, TFLite Micro rounded it in BATCH_MATMUL and the ui8 convolutions."""
    if scale_product_of(op) is not ScaleProduct.FLOAT32 or isinstance(op, FullyConnectedOp):
        return False
    for value in (op.input, op.weights):
        quantisation = optional_quantisation_of(value)
        has_no_array = isinstance(value.owner, tfl.ConstantOp | tfl.PlaceholderOp) and constant_value(value) is None
        if quantisation is None or len(quantisation.scales) != 1 or has_no_array:
            return False
    return isinstance(op, BatchMatMulOp) or dtype_of(op.input) == np.uint8


def _argument_with_scale(value: SSAValue, scale: float) -> SSAValue:
    quantisation = quantisation_of(value)
    element = UniformType(Quantisation.of(quantisation.storage, scale, quantisation.zero_points))
    return FuncOp("holder", ([tensor_type(shape_of(value), element)], ())).args[0]


def _without_zero_scale(value: SSAValue) -> SSAValue:
    """A sum's kernel aborts on an operand with the scale 0, and gives the next scale up the multiplier 0."""
    quantisation = optional_quantisation_of(value)
    is_zero = quantisation is not None and quantisation.scales.tolist() == [0]
    return _argument_with_scale(value, _VANISHING_SCALE) if is_zero else value


def _layer_operands(op: WeightedOp) -> list[SSAValue]:
    operands = list(op.operands)
    if isinstance(op, Conv2DOp) and op.bias is None:
        operands[2:] = [_zero_bias(op)]
    is_wide_depthwise = isinstance(op, DepthwiseConv2DOp) and dtype_of(op.input) == np.int16
    # These kernels refuse i4 weights, or read them as bytes.
    lacks_int4 = is_wide_depthwise or isinstance(op, TransposeConvOp)
    if lacks_int4 and is_int4(op.weights) and (weights := weight_values(op.weights)) is not None:
        operands[1] = _constant(weights, optional_quantisation_of(op.weights))
    if is_wide_depthwise and (bias := constant_value(op.bias)) is not None and bias.dtype == np.int32:
        operands[2] = _constant(bias.astype(np.int64), optional_quantisation_of(operands[2]))
    return operands


def _parameters(op: tfl.OperatorOp) -> Operator:
    """TFLite Micro goes by the type of a convolution's bias, where LiteRT refuses an option that contradicts it."""
    options = op.parameters.options
    if isinstance(op, Conv2DOp) and op.bias is not None and options and op.quantized_bias_type:
        return op.parameters._replace(options=options.with_fields(quantized_bias_type=0))
    return op.parameters


def as_litert_needs_it(op: tfl.OperatorOp) -> tfl.OperatorOp:
    """The operator, or a detached stand-in with its operands in the same positions."""
    operands = _layer_operands(op) if isinstance(op, WeightedOp) else list(op.operands)
    if isinstance(op, SumOp | SquaredDifferenceOp):
        operands = list(map(_without_zero_scale, operands))
    if isinstance(op, WeightedOp | BatchMatMulOp) and _needs_float32_product(op):
        # LiteRT multiplies in double precision, so it is given the rounded product and 1.
        product = tflite_micro.product_of_scales(op, op.input, op.weights)
        operands[operands.index(op.input)] = _argument_with_scale(op.input, product)
        operands[operands.index(op.weights)] = _argument_with_scale(op.weights, 1.0)
    parameters = _parameters(op)
    if operands == list(op.operands) and parameters == op.parameters:
        return op
    return type(op).build(parameters, operands, op.result_types)
