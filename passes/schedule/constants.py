"""The constants region."""

from ...dialects.tile.storage import ALIGNMENT
from ...hardware.geometry import round_up


class ConstantPool:
    """Equal data is stored once."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._offsets: dict[bytes, int] = {}

    def copy(self) -> "ConstantPool":
        pool = ConstantPool()
        pool._data = bytearray(self._data)
        pool._offsets = dict(self._offsets)
        return pool

    def offset_of(self, data: bytes, alignment: int = ALIGNMENT) -> int:
        if data not in self._offsets or self._offsets[data] % alignment:
            self._data += bytes(-len(self._data) % alignment)
            self._offsets[data] = len(self._data)
            self._data += data
        return self._offsets[data]

    @property
    def size(self) -> int:
        """A region is never empty, since a runtime gives an empty tensor no address."""
        return round_up(max(len(self._data), 1), ALIGNMENT)

    def finish(self) -> bytes:
        return bytes(self._data).ljust(self.size, b"\0")
