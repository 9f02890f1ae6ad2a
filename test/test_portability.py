"""Nothing in the product needs POSIX."""

import ast
import shutil
from pathlib import Path

import pytest

from support.firmware import STRICT, run

ROOT = Path(__file__).parents[1]
MINGW = "x86_64-w64-mingw32-gcc"
LAYERS = ("hardware", "dialects", "frontends", "backends", "interpreters", "passes", "driver", "tools", "pytorch")
POSIX_MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "termios", "tty"}
POSIX_NAMES = {"chown", "fork", "geteuid", "getuid", "killpg", "mkfifo", "register_at_fork", "setsid", "uname", "wait4"}
POSIX_NAMES |= {"alarm", "SIGALRM", "SIGHUP", "SIGKILL", "SIGPIPE", "st_rdev", "O_CLOEXEC", "O_NONBLOCK"}
needs_mingw = pytest.mark.skipif(not shutil.which(MINGW), reason="needs MinGW")


def unguarded(node):
    """The POSIX names under a node, but for those in a function or an `if` that asks for the platform."""
    asks = isinstance(node, ast.If | ast.FunctionDef) and "sys.platform" in ast.unparse(node)
    if asks:
        return
    if isinstance(node, ast.Import):
        yield from POSIX_MODULES.intersection(alias.name for alias in node.names)
    if isinstance(node, ast.ImportFrom) and node.module in POSIX_MODULES:
        yield node.module
    if isinstance(node, ast.Attribute) and node.attr in POSIX_NAMES:
        yield node.attr
    for child in ast.iter_child_nodes(node):
        yield from unguarded(child)


def test_posix_is_used_only_after_asking_for_the_platform():
    files = [file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")]
    suspects = [file for file in files if any(name in file.read_text("utf-8") for name in POSIX_MODULES | POSIX_NAMES)]
    assert [(file.name, name) for file in suspects for name in unguarded(ast.parse(file.read_bytes()))] == []
    assert list(unguarded(ast.parse("import fcntl\nos.fork()"))) == ["fcntl", "fork"]


@needs_mingw
def test_the_codec_builds_for_windows(tmp_path):
    """Microsoft's compiler has no arrays of variable length."""
    sources = [ROOT / "hardware/mlw" / name for name in ("encode.c", "decode.c")]
    run(tmp_path, MINGW, "-std=c99", "-pedantic", "-Wall", "-Wvla", "-Werror", "-shared", *sources, "-o", "mlw.dll")
    assert (tmp_path / "mlw.dll").read_bytes().startswith(b"MZ")


@needs_mingw
def test_the_stand_in_driver_builds_for_windows(tmp_path):
    run(
        tmp_path,
        MINGW,
        "-std=c99",
        *STRICT,
        "-shared",
        ROOT / "backends/c_files/ethosu_host_driver.c",
        "-o",
        "driver.dll",
    )
    assert (tmp_path / "driver.dll").read_bytes().startswith(b"MZ")
