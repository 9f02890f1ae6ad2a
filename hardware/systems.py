"""The memories around an accelerator, and how a model's data is spread over them."""

import configparser
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .accelerators import Accelerator, accelerator_named
from .errors import NpuError

CONSTANTS_REGION = 0
ARENA_REGION = 1
CACHE_REGION = 2
BURST_BYTES = 64
BUILT_IN_CONFIG = "Arm/vela.ini"
SRAM = "Sram"
_PORTS = ("Axi0", "Axi1")
_MEMORY_KINDS = ("Sram", "Dram", "OnChipFlash", "OffChipFlash")
_DEFAULT_NAME = "internal-default"
_ARM_SYSTEMS = ("System_Config.Ethos_U55_", "System_Config.Ethos_U65_")
_DEFAULTS = {
    "u55": ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "u65": ("Ethos_U65_Client_Server", "Dedicated_Sram_384KB"),
    "u85": ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB"),
}
"""The system and the memory mode that Vela takes for each product."""
_MEMORY_KEYS = ("clock_scale", "read_latency", "write_latency", "max_reads", "max_writes", "burst_length", "ports_used")
_KEYS = {
    "System_Config": (
        "inherit", "core_clock", "axi0_port", "axi1_port",
        *(f"{kind}_{key}" for kind in _MEMORY_KINDS for key in _MEMORY_KEYS),
    ),
    "Memory_Mode": ("inherit", "const_mem_area", "arena_mem_area", "cache_mem_area", "arena_cache_size"),
}  # fmt: skip
_OTHER_VELA_PARTS = ("architecture", "vela", "memory")


class Memory(NamedTuple):
    kind: str
    clock_scale: float = 1.0
    """Bus beats for each NPU cycle."""
    read_latency: int = 0
    write_latency: int = 0
    max_reads: int = 0
    """Bursts that may be pending at once; 0 means no limit."""
    max_writes: int = 0
    ports_used: int = 0
    """How many of an Ethos-U85's ports reach it; 0 means one, as in Vela."""
    burst_length: int = 0
    """The most bytes in one burst; 0 means the usual for the accelerator and the kind of memory."""


class System(NamedTuple):
    """An accelerator, its two bus ports, and the port that serves each kind of data."""

    accelerator_name: str
    system_config: str
    memory_mode: str
    clock: float
    ports: tuple[Memory, Memory]
    constants_port: int
    arena_port: int
    cache_port: int
    arena_cache_size: int | None = None
    replaced_cache_size: int | None = None
    """If the user has given the size: the memory mode's own, or 0 if it has none."""

    def with_cache_size(self, size: int | None) -> "System":
        if size is None:
            return self
        return self._replace(arena_cache_size=size, replaced_cache_size=self.usual_cache_size or 0)

    @property
    def usual_cache_size(self) -> int | None:
        """The memory mode's."""
        return self.arena_cache_size if self.replaced_cache_size is None else self.replaced_cache_size or None

    @property
    def accelerator(self) -> Accelerator:
        return accelerator_named(self.accelerator_name)

    @property
    def has_dedicated_cache(self) -> bool:
        return self.cache_port != self.arena_port

    @property
    def stages_constants(self) -> bool:
        """Whether weights gain from being fetched to the cache's port first."""
        return self.constants_port != self.cache_port

    @property
    def stores_in_sram(self) -> bool:
        return self.ports[self.constants_port].kind == SRAM

    def bytes_by_memory(self, arena: int, cache: int, stored: int) -> Counter[str]:
        """What each kind of memory holds. `stored` is the model itself: its commands, its constants and their file."""
        held = Counter[str]()
        for port, size in ((self.arena_port, arena), (self.cache_port, cache), (self.constants_port, stored)):
            held[self.ports[port].kind] += size
        return held

    def port_of(self, region: int) -> int:
        if region == CONSTANTS_REGION:
            return self.constants_port
        return self.cache_port if region == CACHE_REGION else self.arena_port


def load_system(
    accelerator_name: str,
    system_config: str | None = None,
    memory_mode: str | None = None,
    config_files: Sequence[str | Path] = (),
    arena_cache_size: int | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> System:
    """Look a system up in Vela-style configuration files, with Vela's defaults."""
    accelerator = accelerator_named(accelerator_name)
    default_system, default_mode = _DEFAULTS[accelerator.name.split("-")[1]]
    if not memory_mode or memory_mode == _DEFAULT_NAME:
        memory_mode = default_mode
    sections = _read_sections(config_files or [BUILT_IN_CONFIG])
    if not system_config or system_config == _DEFAULT_NAME:
        # The Ethos-U55's usual system has no DRAM to hold the arena beside a dedicated cache.
        lacks_dram = default_mode == "Shared_Sram" and memory_mode.startswith("Dedicated_Sram")
        system_config = "Ethos_U65_Mid_End" if lacks_dram else default_system
    system = _Section(sections, f"System_Config.{system_config}")
    mode = _Section(sections, f"Memory_Mode.{memory_mode}")
    for message in (*_unknown_sections(sections), *system.unknown_keys(), *mode.unknown_keys()):
        warn(message)
    first, second = (_memory(system, system.choice(f"axi{port}_port", _MEMORY_KINDS), accelerator) for port in (0, 1))
    constants, arena, cache = (
        _PORTS.index(mode.choice(f"{area}_mem_area", _PORTS)) for area in ("const", "arena", "cache")
    )
    for area, port, kinds in (("arena", arena, ("Sram", "Dram")), ("cache", cache, ("Sram",))):
        if (kind := (first, second)[port].kind) not in kinds:
            raise NpuError(
                f"[{mode.name}] puts the {area} on {_PORTS[port]}, which is {kind} in [{system.name}]; "
                f"it must be {' or '.join(kinds)}"
            )
    usual_size = int(mode.number("arena_cache_size", 0)) if "arena_cache_size" in mode.values else None
    clock = system.number("core_clock", 1.0)
    if not clock:
        raise NpuError(f"[{system.name}] core_clock must be above 0")
    usual = System(
        accelerator_name, system_config, memory_mode, clock, (first, second), constants, arena, cache, usual_size
    )
    return usual.with_cache_size(arena_cache_size)


def _new_sections() -> configparser.ConfigParser:
    return configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))


@lru_cache(1)
def _built_in_sections() -> dict[str, dict[str, str]]:
    """Without `inherit`, so that a user's change to one section leaves the others alone."""
    sections = _new_sections()
    sections.read_string(Path(__file__).with_name("systems.ini").read_text(encoding="utf-8"))
    return {name: _Section(sections, name).values for name in sections.sections()}


@lru_cache(1)
def _built_in_alone() -> configparser.ConfigParser:
    sections = _new_sections()
    sections.read_dict(_built_in_sections())
    return sections


def _read_sections(config_files: Sequence[str | Path]) -> configparser.ConfigParser:
    """The result may be shared, so it is only for reading."""
    if list(config_files) == [BUILT_IN_CONFIG]:
        return _built_in_alone()
    sections = _new_sections()
    for name in config_files:
        if str(name).replace("\\", "/") == BUILT_IN_CONFIG:
            sections.read_dict(_built_in_sections())
            continue
        try:
            sections.read_string(Path(name).read_text(encoding="utf-8-sig"), str(name))
        except (configparser.Error, UnicodeDecodeError) as error:
            raise NpuError(f"{name}: not a configuration file: {' '.join(str(error).split())[:300]}") from error
    return sections


def section_names(config_file: str | Path) -> list[str]:
    return _read_sections([config_file]).sections()


def _letters_and_digits(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest real ones, if any is near."""
    from difflib import get_close_matches

    spellings = {real.lower(): real for real in known}
    alike = [spelling for spelling in spellings if _letters_and_digits(spelling) == _letters_and_digits(name)]
    nearest = alike or get_close_matches(name.lower(), spellings)
    return f"; did you mean {' or '.join(spellings[near] for near in nearest)}?" if nearest else ""


def _unknown_sections(sections: configparser.ConfigParser) -> Iterator[str]:
    parents = {section.get("inherit") for section in sections.values()}
    for name in sections.sections():
        part = name.partition(".")[0]
        if part not in (*_KEYS, *_OTHER_VELA_PARTS) and name not in parents:
            yield f"the unknown section [{name}] is ignored{suggestion(part, _KEYS)}"


def _missing_section(sections: configparser.ConfigParser, name: str, heir: str | None) -> NpuError:
    part, _, title = name.partition(".")
    message = f"the configuration has no [{name}]" + (f", which [{heir}] inherits" if heir else "")
    if name in _built_in_sections():
        return NpuError(f"{message}; name one of its own sections, or add --config {BUILT_IN_CONFIG}")
    titles = [other.partition(".")[2] for other in sections.sections() if other.startswith(f"{part}.")]
    listed = f"; it has {', '.join(titles)}" if titles else ""
    return NpuError(message + (suggestion(title, titles) or listed or suggestion(name, sections.sections())))


class _Section:
    """One section's values, with those that it inherits."""

    def __init__(self, sections: configparser.ConfigParser, name: str) -> None:
        self.name = name
        self.values: dict[str, str] = {}
        self._origins: dict[str, str] = {}
        chain: list[str] = []
        current: str | None = name
        while current is not None:
            if current in chain:
                cycle = " -> ".join((*chain[chain.index(current) :], current))
                raise NpuError(f"[{current}] inherits from itself: {cycle}")
            if not sections.has_section(current):
                raise _missing_section(sections, current, chain[-1] if chain else None)
            chain.append(current)
            for key, value in sections[current].items():
                if key != "inherit":
                    self.values.setdefault(key, value)
                    self._origins.setdefault(key, sections.default_section if key in sections.defaults() else current)
            current = sections[current].get("inherit")

    def unknown_keys(self) -> Iterator[str]:
        """Vela passes over these, so they are no error."""
        every_key = [key for keys in _KEYS.values() for key in keys]
        for key, origin in self._origins.items():
            known = _KEYS.get(origin.partition(".")[0], every_key)
            if key not in map(str.lower, known):
                hint = suggestion(key, known)
                for part, keys in _KEYS.items():
                    if key in map(str.lower, keys):
                        hint = f"; it belongs in a {part} section"
                yield f"[{origin}] the unknown key '{key}' is ignored{hint}"

    def origin_of(self, key: str) -> str:
        """The section that gives a key its value: this one, or one that it inherits."""
        return self._origins.get(key.lower(), self.name)

    def choice(self, key: str, choices: Sequence[str]) -> str:
        value = self.values.get(key, choices[0])
        if value not in choices:
            raise NpuError(f"[{self.name}] {key} is '{value}'; expected one of {', '.join(choices)}")
        return value

    def number(self, key: str, default: float) -> float:
        text = self.values.get(key.lower(), default)
        try:
            if 0 <= float(text) < float("inf"):
                return float(text)
        except ValueError:
            pass
        raise NpuError(f"[{self.name}] {key} is '{text}'; expected a number of at least 0")


def _memory(system: _Section, kind: str, accelerator: Accelerator) -> Memory:
    clock_scale = system.number(f"{kind}_clock_scale", 1.0)
    if not clock_scale:
        raise NpuError(f"[{system.name}] {kind}_clock_scale must be above 0")
    timings = ("read_latency", "write_latency", "max_reads", "max_writes")
    memory = Memory(kind, clock_scale, *(int(system.number(f"{kind}_{key}", 0)) for key in timings))
    burst_key = f"{kind}_burst_length"
    burst_length = int(system.number(burst_key, 0))
    if accelerator.family != "u55":
        return memory._replace(ports_used=int(system.number(f"{kind}_ports_used", 0)), burst_length=burst_length)
    # Arm's own systems give 32 bytes for SRAM, but the counts that were measured on them show whole bursts.
    is_whole = burst_length >= BURST_BYTES or system.origin_of(burst_key).startswith(_ARM_SYSTEMS)
    return memory if is_whole else memory._replace(burst_length=burst_length)
