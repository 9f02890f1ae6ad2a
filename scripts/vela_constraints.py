"""What became of each rule that Vela had for TFLite operators in 2021, by the name of its function or its test.

Each has cases in test/dialects/tfl/vela_limits*.mlir.
"""

from typing import NamedTuple


class Account(NamedTuple):
    demand: str
    """What Vela asks for."""
    enforced: tuple[str, ...] = ()
    """Our constraints, each after the builtin or the dialect that it is tested on."""
    lifted: str | None = None
    """How we lower, exactly, what Vela refuses. Any constraints then mark our own limit, or the hardware's."""


SUPPORT = {
    "constraint_tens_dtype": Account("Tensors hold integers of 8, 16 or 32 bits.", enforced=("ADD.TensorType",)),
    "constraint_tens_int32_ops": Account(
        "Only sums, products and shifts take int32.",
        enforced=("MAX_POOL_2D.TensorType",),
        lifted="Operators that only move data take int32 too.",
    ),
    "constraint_tens_dimension": Account(
        "Each extent is 1 to 65535.",
        enforced=("QUANTIZE.NotEmpty", "ethosu.RegisterRange"),
        lifted="A longer axis is reshaped or split into several kernels.",
    ),
    "constraint_tens_quant_per_axis": Account(
        "Only convolutions have a scale for each channel.",
        enforced=("ADD.Quantisation",),
        lifted="FULLY_CONNECTED weights may have them too, as it becomes a convolution.",
    ),
    "constraint_faf": Account(
        "A fused activation is a clamp, a tanh, a sigmoid or a table.", enforced=("ADD.FusedActivation",)
    ),
    "constraint_faf_type": Account(
        "A fused activation needs a result of 8 or 16 bits.", enforced=("CONV_2D.TensorType",)
    ),
    "constraint_stride_range": Account(
        "Strides are 1 to 3.",
        enforced=("ethosu.RegisterRange",),
        lifted="Strided views of the input line up each result's taps.",
    ),
    "constraint_dilation_range": Account(
        "Dilations are 1 or 2.",
        enforced=("ethosu.RegisterRange",),
        lifted="A larger dilation is a small one on interleaved views of the input.",
    ),
    "constraint_dilated_height_range": Account(
        "A dilated kernel has at most 64 rows.", lifted="A view lines the taps of a taller one up along one axis."
    ),
    "constraint_dilated_product_range": Account(
        "A dilated kernel covers at most 4096 pixels.",
        enforced=("CONV_2D.WindowSize",),
        lifted="The hardware takes more, and the accumulators are checked on their own.",
    ),
    "constraint_weights_type": Account(
        "Weights have 8 bits.", enforced=("CONV_2D.WeightType",), lifted="Weights of 4 bits are unpacked."
    ),
    "constraint_weights_const": Account(
        "Weights are constant.",
        enforced=("CONV_2D.ConstantWeights",),
        lifted="Computed weights become products and their sums: in convolutions only on the Ethos-U85.",
    ),
    "constraint_weights_limit": Account(
        "The magnitudes of a channel's weights add up to at most 127 x 65536.",
        enforced=("FULLY_CONNECTED.AccumulatorRange",),
        lifted="A longer sum is put together from parts, and wraps as the reference's does.",
    ),
    "constraint_bias_type": Account("A bias is int32 or int64.", enforced=("CONV_2D.BiasType",)),
    "constraint_bias_40bit": Account("A bias fits 40 bits.", enforced=("CONV_2D.BiasType",)),
    "constraint_batch_size": Account(
        "Convolutions and pools have a batch of 1.", lifted="A batch is stacked into rows, or run one image at a time."
    ),
    "constraint_depth_multiplier": Account(
        "A depth multiplier needs an input of one channel.",
        lifted="It becomes convolutions with block-diagonal weights.",
    ),
    "constraint_tconv_stride": Account(
        "TRANSPOSE_CONV has the stride 2.",
        lifted="Each phase of the result is a convolution of its own, at any stride.",
    ),
    "constraint_tconv_same": Account(
        "With SAME padding, TRANSPOSE_CONV multiplies each extent by the stride.",
        lifted="The padding is worked out from the size of the result, as the reference does.",
    ),
    "constraint_tconv_valid": Account(
        "With VALID padding, TRANSPOSE_CONV gives exactly what its windows cover.",
        lifted="Rows and columns that no window reaches hold the bias alone.",
    ),
    "constraint_filter_range": Account(
        "A SAME average has a window of at most 8x8.",
        enforced=("AVERAGE_POOL_2D.AverageSize", "ethosu.PaddedAverage"),
        lifted="A larger window is summed, and each sum is divided by its own count of taps.",
    ),
    "constraint_filter_height_range": Account(
        "A maximum has a window of at most 256 rows.", lifted="A view lines the taps of a taller one up along one axis."
    ),
    "constraint_filter_product_range": Account(
        "A maximum has at most 65536 taps.", enforced=("MAX_POOL_2D.WindowSize",)
    ),
    "constraint_filter_height_range_valid_pad": Account(
        "A VALID average has a window of at most 256 rows.",
        lifted="A view lines the taps of a taller one up along one axis.",
    ),
    "constraint_filter_product_range_valid_pad": Account(
        "A VALID average has at most 65536 taps.", enforced=("AVERAGE_POOL_2D.AverageSize",)
    ),
    "constraint_resize": Account(
        "RESIZE_BILINEAR keeps the size, spreads one pixel, or doubles some number of times.",
        lifted="Any factor is a weighted sum of neighbours, with the reference's own weights.",
    ),
    "constraint_pad_shape": Account(
        "PAD has rank 3 or 4.", lifted="A tensor of any rank is assembled with its border."
    ),
    "constraint_pad_type": Account("Paddings are int32 or int64.", enforced=("PAD.PadShapes",)),
    "constraint_padding_dimensions": Account(
        "PAD leaves the batch and the channels alone.", lifted="A border is written on any axis."
    ),
    "constraint_stridedslice_stride_values": Account(
        "STRIDED_SLICE has steps of 1.",
        enforced=("STRIDED_SLICE.StridedSliceShapes",),
        lifted="Any step, forwards or backwards, is a strided view.",
    ),
    "constraint_inputs_int32": Account("A shift takes int32.", enforced=("ethosu.ElementTypes",)),
    "constraint_output_int32": Account(
        "A left shift and a count of leading zeros give int32.", enforced=("npu.ElementwiseScaling",)
    ),
    "constraint_matching_quantization_parameters": Account(
        "MINIMUM and MAXIMUM have one quantisation throughout.",
        lifted="The reference compares stored values whatever their quantisation, and so do we.",
    ),
    "constraint_elemwise_batch_size": Account(
        "Elementwise operators of rank 3 or more have a batch of 1.", lifted="Axes are merged until they fit a kernel."
    ),
    "constraint_broadcast_shapes": Account(
        "Only an extent of 1 is broadcast.", enforced=("ADD.Broadcast", "ethosu.InputExtent")
    ),
    "constraint_mean_height_width_product_avgpool": Account(
        "MEAN is over at most 65536 values.",
        enforced=("MEAN.MeanRange",),
        lifted="Up to 2^23 8-bit values are summed in 32 bits, and scaled once.",
    ),
    "constraint_mean_height_width_product": Account(
        "MEAN is over at most 4096 values if it rescales or keeps its axes.",
        lifted="The sum is scaled once, by the reference's multiplier.",
    ),
    "constraint_mean_height_width_product_int8": Account(
        "An int8 MEAN that keeps its axes is over at most 256 values.", lifted="The same lowering serves every type."
    ),
}

SEMANTICS = {
    "test_constraint_tens_no_dynamic": Account(
        "A tensor that is not constant has a shape.",
        enforced=("QUANTIZE.SameShape",),
        lifted="A tensor of rank 0 is one value.",
    ),
    "test_constraint_tens_defined_shape": Account("Every extent is known.", enforced=("QUANTIZE.RequiredTensors",)),
    "test_constraint_tens_output_scalar": Account(
        "No result is a scalar.", enforced=("MUL.Broadcast",), lifted="A scalar result is a feature map of one value."
    ),
    "test_constraint_tens_input_scalar": Account(
        "Only binary operators take a scalar.", enforced=("RELU.SameShape",), lifted="Any pointwise operator takes one."
    ),
    "test_constraint_tens_shape_size": Account(
        "The rank is at most 4.", lifted="Axes are merged until they fit a kernel."
    ),
    "test_constraint_tens_quant_none_check": Account("Tensors are quantised.", enforced=("ADD.Quantisation",)),
    "test_constraint_tens_quant_scale": Account("Scales are finite.", enforced=("ADD.Quantisation",)),
    "test_constraint_fc_output_2d_not_supp": Account(
        "FULLY_CONNECTED is refused if its tensors do not form matrices.",
        enforced=("FULLY_CONNECTED.FullyConnectedShapes",),
    ),
    "test_constraint_fc_output_2d_is_supp": Account(
        "FULLY_CONNECTED takes any rank that forms matrices.", enforced=("FULLY_CONNECTED.FullyConnectedShapes",)
    ),
    "test_constraint_conv_pass": Account("The smallest convolution is valid.", enforced=("CONV_2D.WindowRank",)),
    "test_constraint_stride_type": Account(
        "Strides are integers. The schema can hold nothing else.", enforced=("CONV_2D.PositiveWindow",)
    ),
    "test_constraint_dilation_type": Account(
        "Dilations are integers. The schema can hold nothing else.", enforced=("CONV_2D.PositiveWindow",)
    ),
    "test_constraint_quant_scale_inf": Account(
        "The input's scale over the result's is finite.", enforced=("RELU.RequantiseRange",)
    ),
    "test_constraint_ofm_scale_too_small": Account(
        "The result's scale is a normal float32.",
        enforced=("MUL.ProductScaleRange",),
        lifted="Only the ratio of the scales counts.",
    ),
    "test_constraint_matching_in_out_types": Account("A pool keeps its type.", enforced=("AVERAGE_POOL_2D.SameType",)),
    "test_constraint_filter_type": Account(
        "Window sizes are integers. The schema can hold nothing else.", enforced=("AVERAGE_POOL_2D.PositiveWindow",)
    ),
    "test_constraint_matching_shapes": Account("SOFTMAX keeps its shape.", enforced=("SOFTMAX.SameShape",)),
    "test_constraint_beta_value_range": Account(
        "SOFTMAX's beta is not negative.", enforced=("SOFTMAX.SoftmaxQuantisation", "SOFTMAX.SoftmaxBeta")
    ),
    "test_constraint_splitv_inferred": Account("SPLIT_V infers at most one size.", enforced=("SPLIT_V.SplitSizes",)),
    "test_constraint_concat_pass": Account(
        "Parts that add up to the result are a valid CONCATENATION.", enforced=("CONCATENATION.ConcatenationShapes",)
    ),
    "test_constraint_axis_exists": Account(
        "CONCATENATION names its axis.", lifted="A missing axis is the schema's default, 0."
    ),
    "test_constraint_axis_valid": Account(
        "CONCATENATION's axis lies within the rank.", enforced=("CONCATENATION.ConcatenationShapes",)
    ),
    "test_constraint_matching_dimensionality": Account(
        "CONCATENATION's parts have one rank.", enforced=("CONCATENATION.ConcatenationShapes",)
    ),
    "test_constraint_valid_dimensions": Account(
        "CONCATENATION's parts agree on the other axes.", enforced=("CONCATENATION.ConcatenationShapes",)
    ),
    "test_constraint_pad_input_count": Account(
        "PAD has two operands.",
        enforced=("PAD.Signature",),
        lifted="A constant third one is the value to pad with, as in the reference.",
    ),
    "test_constraint_stridedslice_input_count": Account(
        "STRIDED_SLICE has four operands.", enforced=("STRIDED_SLICE.Signature",)
    ),
    "test_constraint_stridedslice_inputs_const": Account(
        "STRIDED_SLICE's bounds and steps are constant.", enforced=("STRIDED_SLICE.StaticShapes",)
    ),
    "test_constraint_ellipsis_mask": Account(
        "STRIDED_SLICE has no ellipsis.", lifted="An ellipsis stands for whole axes of the view."
    ),
    "test_constraint_axis_masks": Account(
        "STRIDED_SLICE does not both add and drop axes.", lifted="Both only change the shape of the view."
    ),
    "test_constraint_slice_ranges": Account(
        "STRIDED_SLICE ends after it begins.", enforced=("STRIDED_SLICE.HasElements",)
    ),
    "test_constraint_matching_inputs_types": Account(
        "Both operands of an arithmetic operator have one type.", enforced=("MUL.TensorType",)
    ),
    "test_constraint_matching_signed": Account("Signed operands give a signed result.", enforced=("MUL.TensorType",)),
    "test_constraint_unsigned_valid": Account(
        "Unsigned operands give their own type or int32.", enforced=("MUL.TensorType",)
    ),
    "test_constraint_matching_either_shapes": Account(
        "One operand has the result's shape.",
        enforced=("ADD.Broadcast",),
        lifted="If both are broadcast, one is first copied out to the full shape.",
    ),
    "test_constraint_alpha_valid": Account(
        "An int16 LEAKY_RELU's alpha is not negative.", lifted="Each side of zero is scaled on its own, for any alpha."
    ),
    "test_constraint_hardswish_dtype": Account("HARD_SWISH keeps one 8-bit type.", enforced=("HARD_SWISH.TensorType",)),
    "test_constraint_keep_dims_ifm_ofm": Account(
        "FULLY_CONNECTED with keep_num_dims keeps the rank.", lifted="The same values fill any shape of the right size."
    ),
    "test_mean_dtype": Account("MEAN has 8 bits.", lifted="int16 is summed and scaled in the same way."),
    "test_mean_axis": Account(
        "MEAN is over height, width or both.",
        enforced=("MEAN.ReductionAxes",),
        lifted="Other axes are brought into a window by a strided view.",
    ),
    "test_matching_in_out_quant": Account(
        "RESHAPE, SQUEEZE and EXPAND_DIMS keep their quantisation.",
        lifted="Stored values are copied whatever their quantisation, as in TFLite Micro.",
    ),
}
