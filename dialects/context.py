"""A context that knows our dialects. Each is imported when it is first met."""

from collections.abc import Callable
from importlib import import_module

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect

_OURS = {
    "quant": "Quant",
    "tfl": "TFL",
    "npu": "NPU",
    "tile": "Tile",
    "ethosu": "EthosU",
    "ethosu85": "EthosU85",
    "tosa": "TOSA",
}


def _loader(name: str) -> Callable[[], Dialect]:
    return lambda: getattr(import_module(f"..{name}", __name__), _OURS[name])


DIALECTS = {name: _loader(name) for name in _OURS}


def create_context(allow_unregistered: bool = False) -> Context:
    context = Context(allow_unregistered=allow_unregistered)
    for name, load in (get_all_dialects() | DIALECTS).items():
        context.register_dialect(name, load)
    return context
