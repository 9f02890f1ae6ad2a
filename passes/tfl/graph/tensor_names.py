"""Finding tensors by the names that users type."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....dialects.tensors import is_tensor
from ....dialects.tfl.model import TensorLabel, holder_of, label_of, set_labels
from ....hardware.errors import NpuError


def tensors_in(function: FuncOp) -> list[SSAValue]:
    return [*function.args, *(result for op in function.body.ops for result in op.results if is_tensor(result))]


def tensors_by_name(function: FuncOp) -> dict[str, list[SSAValue]]:
    tensors: dict[str, list[SSAValue]] = {}
    for value in tensors_in(function):
        if name := label_of(value).name:
            tensors.setdefault(name, []).append(value)
    return tensors


def relabel(labels: dict[SSAValue, TensorLabel]) -> None:
    """Change some tensors' labels, and keep those of their siblings."""
    for holder in dict.fromkeys(holder_of(value)[0] for value in labels):
        siblings = holder.args if isinstance(holder, FuncOp) else holder.results
        set_labels(siblings, [labels.get(value) or label_of(value) for value in siblings])


def printable_fault(name: str) -> str | None:
    odd = next((character for character in name if not " " <= character <= "~"), None)
    if odd is None:
        return None
    return f"the name {name!r} holds U+{ord(odd):04X}, which is not printable ASCII; --allow-nonascii-arrays accepts it"


def nearest_names(name: str, real: Iterable[str]) -> str:
    """A list for a message. Converters join many names into one, so a name that holds the text counts as near."""
    names = list(real)
    holding = sorted((other for other in names if name and name.lower() in other.lower()), key=len)
    near = dict.fromkeys([*get_close_matches(name, names, 3, 0.8), *holding[:3]])
    return ", ".join(map(repr, list(near)[:3] or get_close_matches(name, names, 3, 0))) or "none"


def _split(text: str, real: dict[str, list[SSAValue]]) -> Iterator[str]:
    """A comma separates names, unless it is part of a real one."""
    parts = text.split(",")
    start = 0
    most = 1 + max((name.count(",") for name in real), default=0)
    while start < len(parts):
        stops = range(min(start + most, len(parts)), start, -1)
        stop = next((stop for stop in stops if ",".join(parts[start:stop]) in real), start + 1)
        name = ",".join(parts[start:stop])
        yield name if name in real else name.strip()
        start = stop


def find_tensors(
    texts: Sequence[str], real: dict[str, list[SSAValue]], allow_nonexistent: bool, allow_nonascii: bool
) -> list[SSAValue]:
    found: list[SSAValue] = []
    for name in dict.fromkeys(name for text in texts for name in _split(text, real)):
        if not allow_nonascii and (fault := printable_fault(name)):
            raise NpuError(fault)
        values = real.get(name, [])
        if len(values) > 1:
            raise NpuError(f"{len(values)} tensors are named {name!r}; --repair-graph makes names unique")
        if not values and not allow_nonexistent:
            nearest = nearest_names(name, real)
            advice = f"the nearest names are {nearest}" if real else "--repair-graph names the model's tensors"
            raise NpuError(f"there is no tensor {name!r}; {advice}")
        found += values
    return found
