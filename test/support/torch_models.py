"""Small PyTorch models, and their way through quantisation and lowering."""

import math

import torch
from executorch.backends.arm.quantizer import (
    EthosUQuantizer,
    get_symmetric_a16w8_quantization_config,
    get_symmetric_quantization_config,
)
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.lowered_backend_module import get_lowered_submodules
from torch import nn
from torch.nn import functional
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from xdsl_npu.executorch import EthosUPartitioner


@torch.no_grad()
def quantised(model, inputs, spec, calibration=(), wide=False):
    quantiser = EthosUQuantizer(spec)
    quantiser.set_global(get_symmetric_a16w8_quantization_config() if wide else get_symmetric_quantization_config())
    prepared = prepare_pt2e(torch.export.export(model.eval(), inputs).module(check_guards=False), quantiser)
    for sample in calibration or [inputs]:
        prepared(*sample)
    return convert_pt2e(prepared)


def lowered(module, inputs, spec, partitioner=None):
    partitioner = partitioner or EthosUPartitioner(spec)
    config = EdgeCompileConfig(_check_ir_validity=False)
    program = torch.export.export(module, inputs)
    return to_edge_transform_and_lower(program, partitioner=[partitioner], compile_config=config), partitioner


def delegates_of(manager):
    return [module for _, module, _ in get_lowered_submodules(manager.exported_program().graph_module)]


class Lambda(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


class VisionTransformer(nn.Module):
    def __init__(self, side=32, patch=8, width=32, heads=2, depth=1):
        super().__init__()
        self.patches = nn.Conv2d(3, width, patch, patch)
        self.token = nn.Parameter(torch.randn(1, 1, width))
        self.positions = nn.Parameter(torch.randn(1, (side // patch) ** 2 + 1, width) / 10)
        layer = nn.TransformerEncoderLayer(width, heads, 2 * width, 0, "gelu", batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, depth, nn.LayerNorm(width), enable_nested_tensor=False)
        self.head = nn.Linear(width, 10)

    def forward(self, image):
        tokens = torch.cat([self.token, self.patches(image).flatten(2).transpose(1, 2)], 1)
        return self.head(self.encoder(tokens + self.positions)[:, 0])


class Conformer(nn.Module):
    """One block, whose attention ignores the frames past a length that is an input."""

    def __init__(self, width=32, heads=2, kernel=7):
        super().__init__()
        self.before, self.after = (
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.SiLU(), nn.Linear(2 * width, width))
            for _ in range(2)
        )
        self.attention_norm, self.convolution_norm, self.norm = (nn.LayerNorm(width) for _ in range(3))
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.convolution = nn.Sequential(
            nn.Conv1d(width, 2 * width, 1),
            nn.GLU(1),
            nn.Conv1d(width, width, kernel, padding=kernel // 2, groups=width),
            nn.BatchNorm1d(width),
            nn.SiLU(),
            nn.Conv1d(width, width, 1),
        )

    def forward(self, frames, length):
        padding = torch.arange(frames.shape[1], dtype=torch.int32)[None] >= length[:, None]
        frames = frames + self.before(frames) * 0.5
        normal = self.attention_norm(frames)
        frames = frames + self.attention(normal, normal, normal, key_padding_mask=padding, need_weights=False)[0]
        frames = frames + self.convolution(self.convolution_norm(frames).transpose(1, 2)).transpose(1, 2)
        return self.norm(frames + self.after(frames) * 0.5)


class DecoderStep(nn.Module):
    """One token at a position. It takes the keys and values so far, and gives them back with its own."""

    def __init__(self, width=32, heads=2):
        super().__init__()
        self.heads = heads
        self.attention_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def forward(self, token, position, keys, values):
        normal = self.attention_norm(token)
        query, key, value = (
            each(normal).view(1, 1, self.heads, -1).transpose(1, 2) for each in (self.query, self.key, self.value)
        )
        keys = torch.ops.aten.index_put(keys, [None, None, position], key)
        values = torch.ops.aten.index_put(values, [None, None, position], value)
        scores = query @ keys.transpose(2, 3) / math.sqrt(query.shape[-1])
        is_future = torch.arange(scores.shape[-1], dtype=torch.int32) > position
        weights = functional.softmax(scores.masked_fill(is_future, -8.0), -1)
        token = token + self.out((weights @ values).transpose(1, 2).flatten(2))
        return token + self.feed(self.norm(token)), keys, values


class Echo(nn.Module):
    """Adds the frame of four steps ago, which it keeps as integers in a buffer."""

    SCALE = 1 / 32

    def __init__(self, dtype=torch.int8):
        super().__init__()
        self.register_buffer("history", torch.arange(32, dtype=dtype).view(4, 8) - 9)

    def forward(self, frame):
        limits = torch.iinfo(self.history.dtype)
        scaling = self.SCALE, 0, limits.min, limits.max, self.history.dtype
        integers = torch.ops.quantized_decomposed
        frames = torch.cat([self.history, integers.quantize_per_tensor(frame, *scaling)])
        self.history.copy_(frames[1:])
        return integers.dequantize_per_tensor(frames[:1], *scaling) + frame
