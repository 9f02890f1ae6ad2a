"""Write a small int8 image classifier with random weights: python make_model.py OUT.tflite"""

import argparse
from pathlib import Path

import numpy as np

from xdsl_npu.backends.files import replace_file, write_module
from xdsl_npu.driver.compiler import load_model

random = np.random.default_rng(0)


def tensor(shape: str, scale: float, zero_point: int = 0, storage: str = "i8") -> str:
    return f"tensor<{shape}x!quant.uniform<{storage}:f32, {scale}:{zero_point}>>"


def weights_and_bias(name: str, shape: str, depth: int, scale: float, input_scale: float) -> tuple[str, str]:
    """The text of two constants, and their types."""
    weights = random.normal(0, 30, [int(extent) for extent in shape.split("x")]).clip(-127, 127).astype(int)
    bias = random.integers(-2000, 2000, depth)
    weight_type, bias_type = tensor(shape, scale), tensor(str(depth), scale * input_scale, storage="i32")
    text = f"""
  %{name}_w = tfl.constant <value = dense<{weights.tolist()}> : tensor<{shape}xi8>> : {weight_type}
  %{name}_b = tfl.constant <value = dense<{bias.tolist()}> : tensor<{depth}xi32>> : {bias_type}"""
    return text, f"{weight_type}, {bias_type}"


def model_text(size: int = 32) -> str:
    half, side = size // 2, size // 8
    image, features = tensor(f"1x{size}x{size}x3", 0.02), tensor(f"1x{half}x{half}x16", 0.025, -128)
    pooled, logits = tensor("1x4x4x16", 0.025, -128), tensor("1x10", 0.05)
    scores = tensor("1x10", 1 / 256, -128)
    conv, conv_types = weights_and_bias("conv", "16x3x3x3", 16, 0.006, 0.02)
    depthwise, depthwise_types = weights_and_bias("depthwise", "1x3x3x16", 16, 0.01, 0.025)
    dense, dense_types = weights_and_bias("dense", "10x256", 10, 0.003, 0.025)
    return f"""
func.func @main(%image: {image} loc("image")) -> {scores} {{{conv}{depthwise}{dense}
  %0 = tfl.conv_2d(%image, %conv_w, %conv_b)
    <options = Conv2DOptions<stride_w = 2, stride_h = 2, fused_activation_function = RELU>>
    : ({image}, {conv_types}) -> {features} loc("conv")
  %1 = tfl.depthwise_conv_2d(%0, %depthwise_w, %depthwise_b)
    <options = DepthwiseConv2DOptions<stride_w = 1, stride_h = 1, depth_multiplier = 1>>
    : ({features}, {depthwise_types}) -> {features} loc("depthwise")
  %2 = tfl.average_pool_2d(%1)
    <options = Pool2DOptions<stride_w = {side}, stride_h = {side}, filter_width = {side}, filter_height = {side}>>
    : ({features}) -> {pooled} loc("pool")
  %3 = tfl.fully_connected(%2, %dense_w, %dense_b) <options = FullyConnectedOptions<>>
    : ({pooled}, {dense_types}) -> {logits} loc("logits")
  %4 = tfl.softmax(%3) <options = SoftmaxOptions<beta = 1.0>> : ({logits}) -> {scores} loc("scores")
  func.return %4 : {scores}
}}
"""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--size", type=int, choices=(32, 64, 96), default=32, help="of the image (default: 32)")
    options = parser.parse_args()
    replace_file(options.output, write_module(load_model(model_text(options.size).encode()), "tflite"))
