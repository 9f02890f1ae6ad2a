"""A source folder imports only from the folders before it, never in a circle, and never a judge."""

import ast
import re
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ("hardware", "dialects", "frontends", "backends", "interpreters", "passes", "driver", "tools", "pytorch")
JUDGES = {"ethosu", "tflite_micro", "tosa_serializer", "tosa_reference_model"}


@cache
def imports_in(path, source):
    """Lines and full names. `path` is relative to the root. Imports in functions and for type checkers count too."""
    package = ".".join(("xdsl_npu", *path.parent.parts))
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_from = isinstance(node, ast.ImportFrom)
            prefix = resolve_name("." * node.level + (node.module or ""), package) + "." if is_from else ""
            found += [(node.lineno, prefix + alias.name) for alias in node.names]
    return found


def forbidden_imports(path, source):
    allowed = LAYERS[: LAYERS.index(path.parts[0]) + 1]
    for line, name in imports_in(path, source):
        top, layer, *_ = [*name.split("."), ""]
        # ExecuTorch writes TOSA with Arm's serialiser, so that layer checks that it is installed.
        is_judge = top in JUDGES and (path.parts[0], top) != ("pytorch", "tosa_serializer")
        if is_judge or (top == "xdsl_npu" and layer not in allowed):
            yield f"{path}:{line} imports {name}"


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_imports_only_from_those_before_it(layer):
    files = list((ROOT / layer).rglob("*.py"))
    assert files
    assert [fault for file in files for fault in forbidden_imports(file.relative_to(ROOT), file.read_bytes())] == []


@pytest.mark.parametrize(
    "source",
    ["from ...driver import api", "from ... import tools", "def f():\n  import xdsl_npu.passes", "import ethosu.vela"],
)
def test_a_wrong_import_is_found(source):
    assert len(list(forbidden_imports(Path("dialects/npu/ops.py"), source))) == 1


def module_name(path):
    return ".".join(("xdsl_npu", *path.with_suffix("").parts)).removesuffix(".__init__")


def import_circle(sources):
    """The modules of one circle, or none. `from package import file` imports that file, and not the package."""
    graph = {module_name(path): set() for path in sources}
    for path, source in sources.items():
        for _, name in imports_in(path, source):
            graph[module_name(path)].add(name if name in graph else name.rpartition(".")[0])
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_files_import_each_other_in_a_circle():
    files = [file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")]
    sources = {file.relative_to(ROOT): file.read_bytes() for file in files}
    assert import_circle(sources) == []


@pytest.mark.parametrize(
    "closing",
    [
        "from . import NPU",
        "from .rules import check",
        "def f():\n  from . import rules",
        "if TYPE_CHECKING:\n  import xdsl_npu.dialects.npu.rules",
    ],
)
def test_a_circle_is_found(closing):
    folder = Path("dialects/npu")
    sources = {
        folder / "__init__.py": "from . import rules",
        folder / "rules.py": "from .ops import Op",
        folder / "ops.py": "import numpy",
    }
    assert import_circle(sources) == []
    assert "xdsl_npu.dialects.npu.ops" in import_circle(sources | {folder / "ops.py": closing})


COMPILERS_OWN = {"footprints", "hazards", "shram", "weights", "buffers", "kernels", "blocks", "encoding"}
COMPILERS_OWN |= {"chains", "placements", "resizing", "curves"}
INTERPRETERS = ROOT / "interpreters"
CHECKER = [
    *INTERPRETERS.glob("**/checker/*.py"),
    *(file for file in INTERPRETERS.glob("u*/*.py") if file.stem != "timing"),
    *(INTERPRETERS / f"{name}.py" for name in ("arena", "memory", "runner", "simulation", "simulators")),
]


@pytest.mark.parametrize("file", CHECKER, ids=lambda file: str(file.relative_to(INTERPRETERS)))
def test_the_checker_shares_no_hazard_footprint_buffer_or_weight_order_code_with_the_compiler(file):
    imports = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)]
    names = {f"{node.module}.{alias.name}" for node in imports for alias in node.names}
    assert [name for name in names if name.startswith("hardware.") and COMPILERS_OWN & set(name.split("."))] == []


@pytest.mark.parametrize("folder", ["dialects/npu", "passes/legalize", "passes/composites", "passes/decompose"])
def test_the_middle_names_no_frontend_dialect(folder):
    named = [file.name for file in (ROOT / folder).glob("*.py") if re.search(r"\b(tfl|tosa)\b", file.read_text())]
    assert named == []
