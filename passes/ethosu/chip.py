"""What every family answers alike, as all keep their commands in an ethosu.program."""

from xdsl.dialects.builtin import ModuleOp

from ..chip import Chip


class EthosU(Chip):
    emission = ("tile-to-ethosu",)

    def compiled_for(self, module: ModuleOp) -> str | None:
        from ...dialects.ethosu.memory import programs_of

        return next((program.parameters.accelerator for program in programs_of(module)), None)

    def container_bytes(self, module: ModuleOp) -> int:
        from .tile_to_ethosu import blank_container_bytes

        return blank_container_bytes(module)
