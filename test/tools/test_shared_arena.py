"""npu-compile --shared-arena, and the macros that it adds up."""

import re
from pathlib import Path

import pytest

from support.lstm import lstm_model
from support.models import chain, small_network
from support.runtime_cases import crop_after_cpu
from xdsl_npu.tools import npu_compile

U65 = ("--accelerator-config", "ethos-u65-256")


def macros(name):
    text = Path(f"{name}.h").read_text()
    return {key: int(value) for key, value in re.findall(rf"#define {name.upper()}_(\w+) (\d+)$", text, re.MULTILINE)}


@pytest.fixture
def build(call, model):
    def build(name, data, flags=U65):
        model.write_bytes(data)
        for suffix in ("c", "tflite"):
            assert call(npu_compile, model, *flags, "-o", f"{name}.{suffix}").status == 0
        return macros(name)

    return build


@pytest.mark.parametrize("suffix", ["h", "tflite"])
def test_tensors_take_turns_and_records_add_up(call, build, suffix):
    models = [build("a", small_network()), build("b", chain([8, 16, 8])), build("c", crop_after_cpu())]
    Path("b.h").write_bytes(b"\xef\xbb\xbf" + Path("b.h").read_bytes().replace(b"\n", b"\r\n"))
    assert call(npu_compile, "--shared-arena", *(f"{name}.{suffix}" for name in "abc"), "-o", "all.h").status == 0
    shared = macros("all")
    own = sum(each["OWN_ARENA_BYTES"] for each in models)
    assert shared["ARENA_BYTES"] == max(each["SHAREABLE_ARENA_BYTES"] for each in models) + own
    totals = [each["PLANNED_ARENA_BYTES"] + each["EXTRA_ARENA_BYTES"] for each in models]
    assert max(totals) < shared["ARENA_BYTES"] < sum(totals)
    for key in ("PLANNED_ARENA_BYTES", "FAST_SCRATCH_BYTES"):
        assert shared[key] == max(each[key] for each in models) > 0
    assert [each["IS_ONE_JOB"] for each in models] == [1, 1, 0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.h", "state.h"], "state.h keeps state in its arena"),
        (["a.h", "state.tflite"], "state.tflite keeps state in its arena"),
        (["a.h", "u55.h"], "got a.h for ethos-u65-256, and u55.h for ethos-u55-128"),
        (["a.h", "other.h"], "other.h: this is not a model's header"),
        (["a.h", "mon modèle.tflite"], "give the compiled model, or its header"),
    ],
)
def test_what_cannot_share_is_named(call, build, files, message):
    build("a", chain([8, 8], size=4))
    build("u55", chain([8, 8], size=4), ("--accelerator-config", "ethos-u55-128"))
    assert build("state", lstm_model(batch=1, steps=1))["IS_ONE_JOB"] == 0
    Path("other.h").write_text("#define OTHER_HAS_STATE 0\n")
    outcome = call(npu_compile, "--shared-arena", *files)
    assert (outcome.status, message in outcome.err, Path("output").exists()) == (1, True, False)


def test_a_model_s_header_is_not_replaced(call, build):
    build("a", chain([8, 8], size=4))
    assert call(npu_compile, "--shared-arena", "a.h", "-o", "a.h").status == 1
    assert "OWN_ARENA_BYTES" in macros("a")
