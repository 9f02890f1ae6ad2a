"""A compiled model as a C source file and its header, for TFLite Micro firmware."""

import math
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ..dialects.ethosu.memory import MemoryNeeds, programs_of
from ..dialects.ethosu.ops import arena_offset
from ..dialects.functions import functions_of, main_function, return_of
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, dtype_of, element_type_of, shape_of
from ..dialects.tfl.model import label_of
from ..hardware.payload import Framing
from ..hardware.systems import System
from .micro_runtime import (
    arena_parts,
    cpu_operators,
    extra_arena_bytes,
    keeps_state_in_plan,
    missing_kernels,
    planned_arena_bytes,
    resolver_methods,
    resource_variable_count,
)
from .programs import driver_payload
from .tflite import BUFFER_ALIGNMENT

BANNER = "/* Written by npu-compile. Compile the model again rather than edit this file. */"
_INCLUDES = "#include <stddef.h>\n#include <stdint.h>"
_BYTES_IN_A_ROW = 24
_BYTE_TEXTS = [f"{byte}," for byte in range(256)]
_C_TYPES = {"float32": "float", "float64": "double", "float16": "uint16_t", "bool": "uint8_t"}
SELF_TEST_INFERENCES = 3


class Inference(NamedTuple):
    """The bytes of each input and output. An output whose end is undefined holds only its start."""

    inputs: Sequence[bytes]
    outputs: Sequence[bytes]


SelfTest = Sequence[Inference]
"""The first `SELF_TEST_INFERENCES` inferences after a reset."""


def shipped_file(name: str) -> str:
    return (Path(__file__).parent / "c_files" / name).read_text("ascii")


def identifier(stem: str) -> str:
    """A prefix for C names. Letters with no ASCII form are spelt by number, so that such names stay apart."""
    letters = (letter for letter in unicodedata.normalize("NFKD", stem.lower()) if not unicodedata.combining(letter))
    spelt = "".join(letter if letter.isascii() else f"u{ord(letter):04x}" for letter in letters)
    name = "_".join(re.findall("[a-z0-9]+", spelt.lower()))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def string_literal(text: str) -> str:
    """Octal escapes end after three digits. `?` could start a trigraph, and `*` could look like a comment."""
    data = text.encode(errors="replace")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data) + '"'


def _float(number: float) -> str:
    """Nine digits give back the same float32."""
    if math.isfinite(number):
        return f"{number:.8e}f"
    return f"({0.0 if math.isnan(number) else math.copysign(1, number)}f / 0.0f)"


def _list(items: Sequence[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def defines(prefix: str, **values: object) -> str:
    return "\n".join(f"#define {prefix}_{name} {value}" for name, value in values.items())


def _overridable(name: str, value: object) -> str:
    return f"#ifndef {name}\n" + f"#define {name} {value}".rstrip() + "\n#endif"


def _with_c_linkage(declarations: str) -> str:
    return f'#ifdef __cplusplus\nextern "C" {{\n#endif\n\n{declarations}\n\n#ifdef __cplusplus\n}}\n#endif'


def _tensor_defines(prefix: str, value: SSAValue) -> str:
    dtype, shape, quantisation = dtype_of(value), shape_of(value), optional_quantisation_of(value)
    scales = [_float(scale) for scale in quantisation.scales.tolist()] if quantisation else ["0.0f"]
    zero_points: list[int] = quantisation.zero_points.tolist() if quantisation else [0]
    scaling: dict[str, object] = (
        {"SCALE": scales[0], "ZERO_POINT": f"({zero_points[0]})"}
        if quantisation is None or len(scales) == 1
        else {"AXIS": quantisation.axis, "SCALES": _list(scales), "ZERO_POINTS": _list(zero_points)}
    )
    return defines(
        prefix,
        NAME=string_literal(label_of(value).name),
        TYPE="uint8_t" if dtype is None else _C_TYPES.get(dtype.name, f"{dtype.name}_t"),
        TYPE_NAME=string_literal(str(element_type_of(value)) if dtype is None else dtype.name),
        RANK=len(shape),
        SHAPE=_list(shape or [1]),
        BYTES=bytes_of(value),
        **scaling,
    )


def _operator_defines(macro: str, module: ModuleOp) -> Iterator[str]:
    methods, missing = resolver_methods(module), missing_kernels(module)
    calls = " && \\\n     ".join(f"(resolver).{method}() == kTfLiteOk" for method in methods) or "(void)(resolver), 1"
    yield (
        f"/* For a tflite::MicroMutableOpResolver<{macro}_OPERATOR_COUNT>. True if all were added. */\n"
        f"#define {macro}_OPERATOR_COUNT {max(len(methods) + len(missing), 1)}\n"
        f"#define {macro}_ADD_OPERATORS(resolver) \\\n    ({calls})"
    )
    warning = (
        "/* WARNING: TFLite Micro has no kernel for these operators. The model cannot run until you supply them.\n"
        "   The operator count leaves room for them. */\n"
    )
    yield (warning if missing else "") + defines(
        macro, MISSING_OPERATOR_COUNT=len(missing), MISSING_OPERATORS=string_literal(", ".join(missing))
    )


def _aligned_offset(model: bytes, part: bytes) -> int:
    offset = model.index(part)
    while offset % BUFFER_ALIGNMENT:
        offset = model.index(part, offset + 1)
    return offset


def _job_defines(macro: str, module: ModuleOp, model: bytes) -> str:
    """What firmware needs to give the model straight to the driver."""
    comment = (
        "/* If this is 1, the model is one job for the driver, and needs no runtime. Region 0 is the constants, 1 the\n"
        "   arena and 2 the fast scratch memory. Tensors lie in the arena; commands and constants in the data. */\n"
    )
    function = main_function(module)
    programs = programs_of(module)
    edges = {f"INPUT_{n}_OFFSET": arena_offset(value) for n, value in enumerate(function.args)}
    edges |= {f"OUTPUT_{n}_OFFSET": arena_offset(value) for n, value in enumerate(return_of(function).operands)}
    is_alone = len(programs) == len(functions_of(module)) == 1 and not cpu_operators(module)
    is_plain = is_alone and programs[0].parameters.framing is not Framing.SEPARATE_IO
    if not is_plain or keeps_state_in_plan(module) or None in edges.values():
        return comment + defines(macro, IS_ONE_JOB=0)
    payload = driver_payload(programs[0])
    constants = programs[0].constants_data
    return comment + defines(
        macro,
        IS_ONE_JOB=1,
        COMMANDS_OFFSET=_aligned_offset(model, payload),
        COMMANDS_BYTES=len(payload),
        CONSTANTS_OFFSET=_aligned_offset(model, constants),
        CONSTANTS_BYTES=len(constants),
        **edges,
    )


def _declarations(name: str, model: bytes, has_self_test: bool) -> str:
    text = f"/* The .tflite file, on a 16-byte boundary. */\nextern const uint8_t {name}_data[{len(model)}];"
    if has_self_test:
        text += f"""

/* After a reset, for each inference from 0 in turn: fill every input, run the model, and check every output. */
void {name}_self_test_fill_at(size_t inference, size_t input, void *data);
/* Returns how many bytes differ from the source model's output: 0 is a pass. */
size_t {name}_self_test_check_at(size_t inference, size_t output, const void *data);

/* The same for inference 0. */
void {name}_self_test_fill(size_t input, void *data);
size_t {name}_self_test_check(size_t output, const void *data);"""
    return _with_c_linkage(text)


def write_header(module: ModuleOp, model: bytes, stem: str, system: System, has_self_test: bool = False) -> str:
    name, function = identifier(stem), main_function(module)
    macro = name.upper()
    shareable, own = arena_parts(module)
    # With the checksum, two models of one name clash aloud, and neither hides the other.
    guard = f"{macro}_{zlib.crc32(model):08X}_H"
    parts = [
        f"{BANNER}\n#ifndef {guard}\n#define {guard}",
        _INCLUDES,
        "/* The driver refuses the model on any other accelerator. */\n"
        + defines(
            macro,
            ACCELERATOR=string_literal(system.accelerator_name),
            SYSTEM_CONFIG=string_literal(system.system_config),
            MEMORY_MODE=string_literal(system.memory_mode),
            DATA_BYTES=len(model),
            HAS_SELF_TEST=int(has_self_test),
            SELF_TEST_INFERENCES=SELF_TEST_INFERENCES if has_self_test else 0,
        ),
        "/* The tensor arena, on a 16-byte boundary. The planned part is exact. The extra part is an upper bound on\n"
        "   what TFLite Micro adds: MicroInterpreter::arena_used_bytes() gives the true total. */\n"
        f"#define {macro}_PLANNED_ARENA_BYTES {planned_arena_bytes(module)}\n"
        f"{_overridable(f'{macro}_EXTRA_ARENA_BYTES', extra_arena_bytes(module))}\n"
        f"#define {macro}_ARENA_BYTES ({macro}_PLANNED_ARENA_BYTES + {macro}_EXTRA_ARENA_BYTES)",
        "/* The same need, as the part that models can take turns in and the part that stays this one's. A model with\n"
        "   state in the first part cannot share it. npu-compile --shared-arena adds these up. */\n"
        + defines(
            macro, SHAREABLE_ARENA_BYTES=shareable, OWN_ARENA_BYTES=own, HAS_STATE=int(keeps_state_in_plan(module))
        ),
        "/* Unless this is 0, ethosu_init() must get this much SRAM outside the arena, or results are wrong. */\n"
        + defines(macro, FAST_SCRATCH_BYTES=MemoryNeeds.of(module).fast_scratch),
        "/* For tflite::MicroResourceVariables::Create(). Unless this is 0, the interpreter needs its result. */\n"
        + defines(macro, RESOURCE_VARIABLE_COUNT=resource_variable_count(module)),
        "/* real value = SCALE * (stored value - ZERO_POINT). A scale of 0 means not quantised. */\n"
        + defines(macro, INPUT_COUNT=len(function.args), OUTPUT_COUNT=len(return_of(function).operands)),
        *(_tensor_defines(f"{macro}_INPUT_{n}", value) for n, value in enumerate(function.args)),
        *(_tensor_defines(f"{macro}_OUTPUT_{n}", value) for n, value in enumerate(return_of(function).operands)),
        *_operator_defines(macro, module),
        _job_defines(macro, module, model),
        _declarations(name, model, has_self_test),
        "#endif\n",
    ]
    return "\n\n".join(parts)


def byte_array(declaration: str, attribute: str, data: bytes) -> str:
    data = data or b"\0"  # C has no empty arrays
    rows = (data[start : start + _BYTES_IN_A_ROW] for start in range(0, len(data), _BYTES_IN_A_ROW))
    body = "\n".join("".join(map(_BYTE_TEXTS.__getitem__, row)) for row in rows)
    return f"{declaration}[{len(data)}] {attribute} = {{\n{body}\n}};"


def _vectors(name: str, side: str, attribute: str, inferences: Sequence[Sequence[bytes]]) -> Iterator[str]:
    """The arrays, and a table of them by inference. Each row has a spare entry, as C has no empty arrays."""
    rows: list[str] = []
    for inference, vectors in enumerate(inferences):
        entries: list[str] = []
        for index, data in enumerate(vectors):
            array = f"{name}_{side}_{inference}_{index}"
            yield byte_array(f"static const uint8_t {array}", attribute, data)
            entries.append(_list([array, len(data)]))
        rows.append(_list([*entries, "{NULL, 0}"]))
    yield f"static const struct {name}_vector {name}_{side}s[][{len(inferences[0]) + 1}] = {_list(rows)};"


def _self_test(name: str, test: SelfTest) -> Iterator[str]:
    attribute = f"{name.upper()}_SELF_TEST_ATTRIBUTE"
    yield _overridable(attribute, "")
    yield f"struct {name}_vector {{\n    const uint8_t *data;\n    size_t size;\n}};"
    yield from _vectors(name, "input", attribute, [inference.inputs for inference in test])
    yield from _vectors(name, "output", attribute, [inference.outputs for inference in test])
    yield f"""\
void {name}_self_test_fill_at(size_t inference, size_t input, void *data)
{{
    if (inference >= {len(test)} || input > {len(test[0].inputs)}) return;
    const struct {name}_vector *vector = &{name}_inputs[inference][input];
    for (size_t i = 0; i < vector->size; i++) ((uint8_t *)data)[i] = vector->data[i];
}}

size_t {name}_self_test_check_at(size_t inference, size_t output, const void *data)
{{
    if (inference >= {len(test)} || output > {len(test[0].outputs)}) return SIZE_MAX;
    const struct {name}_vector *vector = &{name}_outputs[inference][output];
    if (!vector->data) return SIZE_MAX;
    size_t differing = 0;
    for (size_t i = 0; i < vector->size; i++)
        if (((const uint8_t *)data)[i] != vector->data[i]) differing++;
    return differing;
}}

void {name}_self_test_fill(size_t input, void *data)
{{
    {name}_self_test_fill_at(0, input, data);
}}

size_t {name}_self_test_check(size_t output, const void *data)
{{
    return {name}_self_test_check_at(0, output, data);
}}"""


def write_source(model: bytes, stem: str, test: SelfTest | None = None) -> str:
    """It does not include the header, as #include cannot spell every file name."""
    name = identifier(stem)
    macro = name.upper()
    parts = [
        BANNER,
        _INCLUDES,
        '/* Define this to place the model where the NPU can read it: __attribute__((section("..."))). */\n'
        + _overridable(f"{macro}_DATA_ATTRIBUTE", ""),
        _declarations(name, model, test is not None),
        "#if defined(__GNUC__)\n__attribute__((aligned(16)))\n#elif defined(__cplusplus)\nalignas(16)\n"
        "#else\n_Alignas(16)\n#endif\n" + byte_array(f"const uint8_t {name}_data", f"{macro}_DATA_ATTRIBUTE", model),
        *(_self_test(name, test) if test else ()),
    ]
    return "\n\n".join(parts) + "\n"
