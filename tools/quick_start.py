"""What the console scripts change in how Python and the libraries start, to save time and nothing else."""

import dataclasses
import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

_Method = Callable[..., object]
_COMPILES_EACH_METHOD_APART = sys.version_info < (3, 13)
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_LARGE_BLOCK = 4 << 20


def _deferred(create: Callable[..., _Method], name: str, *arguments: object, **options: object) -> _Method:
    """A dataclass's method, which is compiled when it is first called. `__init__` shows its signature, so it is not."""
    build = partial(create, name, *arguments, **options)
    if name == "__init__":
        return build()
    built: _Method | None = None

    def method(*operands: object, **named: object) -> object:
        nonlocal built
        built = built or build()
        return built(*operands, **named)

    method.__name__ = name
    return method


def defer_dataclass_methods() -> None:
    """xDSL has some 250 dataclasses, with up to six generated methods each. Few of those are ever called."""
    if _COMPILES_EACH_METHOD_APART:
        namespace = dataclasses.__dict__
        namespace["_create_fn"] = partial(_deferred, namespace["_create_fn"])


def start_quickly() -> None:
    """Call this before xDSL or NumPy is imported."""
    # The cycle collector finds little to free in a compile, and a pool of BLAS threads would stay idle.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once glibc has had so large a block back, it keeps freed memory, and arrays no longer fault their pages in anew.
    bytes(_LARGE_BLOCK)
    defer_dataclass_methods()
    # NumPy builds many generic types, which is slower once xDSL has had `typing_extensions` patch `typing`.
    import_module("numpy")
