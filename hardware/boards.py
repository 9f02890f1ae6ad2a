"""Presets for real boards. Their systems are sections of systems.ini."""

from typing import NamedTuple

from .errors import NpuError
from .systems import System, suggestion

_KIB = 1024


class Board(NamedTuple):
    name: str
    description: str
    accelerator_name: str
    system_config: str
    memory_mode: str
    sram_limit: int
    """The largest block of SRAM that the NPU can use."""
    sources: tuple[str, ...]
    keeps_state: bool = True
    """Whether its runtime lets an NPU operator keep state from one inference to the next."""
    has_one_memory_mode: bool = False
    """Whether its runtime, and not the firmware's author, decides where the model and the arena lie."""

    def limit_on(self, system: System) -> int | None:
        """None if the user's own arena cache size takes its place."""
        size = system.arena_cache_size
        return None if size is not None and (system.has_dedicated_cache or size < self.sram_limit) else self.sram_limit


_KIT_ROOT = "https://github.com/alifsemi/alif_ml-embedded-evaluation-kit/blob/b1b93fc"
_EVALUATION_KIT = f"{_KIT_ROOT}/scripts"
_ALIF_SYSTEMS = f"{_EVALUATION_KIT}/vela/ensemble_vela.ini"
_ALIF_LINKER_SCRIPTS = f"{_EVALUATION_KIT}/cmake/platforms/alif/AE722F80F55D5"
_CORSTONE_SOURCES = (f"{_EVALUATION_KIT}/vela/default_vela.ini", f"{_EVALUATION_KIT}/py/vela_configs.py")
_WISEEYE2 = Board(
    "himax-wiseeye2", "Himax WiseEye2 (HX6538)",
    "ethos-u55-64", "Himax_WiseEye2", "Shared_Sram", 2048 * _KIB - 0x1F000,
    (
        "https://github.com/HimaxWiseEyePlus/YOLOv8_on_WE2/blob/2483a5e/vela/himax_vela.ini",
        "https://github.com/HimaxWiseEyePlus/Seeed_Grove_Vision_AI_Module_V2/blob/04aab3e/"
        "EPII_CM55M_APP_S/app/scenario_app/tflm_yolov8_od/TFLM_yolov8_od_S_only.ld",
    ),
)  # fmt: skip

BOARDS = {
    board.name: board
    for board in (
        Board(
            "corstone-300", "Arm Corstone-300 (MPS3 or FVP)",
            "ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram", 2048 * _KIB,
            (*_CORSTONE_SOURCES, "https://arm-software.github.io/CMSIS-Ethos-U/main/integration/fvp-ethos-setup.html"),
        ),
        Board(
            "corstone-320", "Arm Corstone-320 (MPS4 or FVP)",
            "ethos-u85-256", "Ethos_U85_SYS_DRAM_Low", "Dedicated_Sram_384KB", 4096 * _KIB,
            (
                f"{_EVALUATION_KIT}/vela/default_vela.ini",
                f"{_EVALUATION_KIT}/cmake/configuration_options/npu_opts.cmake",
                f"{_EVALUATION_KIT}/cmake/platforms/mps4/sse-320/mps4-sse-320.ld",
            ),
        ),
        Board(
            "alif-ensemble-hp", "Alif Ensemble E7, high-performance core",
            "ethos-u55-256", "Alif_Ensemble_HP", "Shared_Sram", 4096 * _KIB,
            (_ALIF_SYSTEMS, f"{_ALIF_LINKER_SCRIPTS}/rtss_hp/RTSS-HP.ld"),
        ),
        Board(
            "alif-ensemble-he", "Alif Ensemble E7, high-efficiency core",
            "ethos-u55-128", "Alif_Ensemble_HE", "Shared_Sram", 4096 * _KIB,
            (_ALIF_SYSTEMS, f"{_ALIF_LINKER_SCRIPTS}/rtss_he/RTSS-HE.ld"),
        ),
        Board(
            "alif-ensemble-e8", "Alif Ensemble E8, its Ethos-U85",
            "ethos-u85-256", "Alif_Ensemble_E8", "Shared_Sram", 7168 * _KIB,
            (_ALIF_SYSTEMS, f"{_KIT_ROOT}/source/hal/source/platform/alif/cmsis-pack/AE822FA0E5597/alif_mem_config.h"),
        ),
        _WISEEYE2,
        _WISEEYE2._replace(name="grove-vision-ai-v2", description="Seeed Grove Vision AI V2 (a WiseEye2)"),
        Board(
            "renesas-ra8p1", "Renesas RA8P1",
            "ethos-u55-256", "Renesas_RA8P1", "Shared_Sram", 1664 * _KIB,
            (
                "https://github.com/renesas/ruhmi-mcu-tflm/blob/542fb58/scripts/mcu_compile_tflm.py",
                "https://github.com/zephyrproject-rtos/zephyr/blob/06a6ef3/boards/renesas/ek_ra8p1/doc/index.rst",
            ),
        ),
        Board(
            "nuvoton-m55m1", "Nuvoton NuMaker M55M1",
            "ethos-u55-256", "Nuvoton_M55M1", "Shared_Sram", 1344 * _KIB,
            (
                "https://github.com/OpenNuvoton/ML_YOLO/tree/9163ebf/yolo_fastest_v1.1/vela",
                "https://docs.zephyrproject.org/4.2.0/boards/nuvoton/numaker_m55m1/doc/index.html",
            ),
        ),
        Board(
            "nxp-imx93", "NXP i.MX 93",
            "ethos-u65-256", "NXP_iMX93", "Dedicated_Sram", 384 * _KIB,
            ("https://github.com/nxp-imx/ethos-u-vela/blob/a6f6566/ethosu/vela/vela.py",),
            keeps_state=False, has_one_memory_mode=True,
        ),
    )
}  # fmt: skip


def board_named(name: str) -> Board:
    if name not in BOARDS:
        raise NpuError(f"there is no board '{name}'{suggestion(name, BOARDS) or '; choose from ' + ', '.join(BOARDS)}")
    return BOARDS[name]
