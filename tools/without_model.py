"""What npu-compile writes when it is given no source model: the probe, and the header of a shared arena."""

import argparse
import json
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ..backends.c_probe import write_probes
from ..backends.c_shared_arena import Tenant, shared_arena_bytes, write_shared_header
from ..backends.files import replace_files
from ..driver.compiler import errors_in, load_model
from ..driver.probe.programs import probes_for
from ..frontends.files import read_model_file
from ..hardware.errors import NpuError
from .destinations import refuse_overwriting
from .target_flags import target_from
from .vela_flags import with_vela_flags


def _refuse_a_model(arguments: argparse.Namespace, flag: str) -> None:
    given = (arguments.verify, arguments.self_test, arguments.report, arguments.tradeoff, arguments.advise)
    if arguments.model or any(given):
        raise NpuError(f"{flag} takes no model, and none of --verify, --self-test, --report, --tradeoff and --advise")


def write_probe(arguments: argparse.Namespace) -> None:
    _refuse_a_model(arguments, "--probe")
    output: Path = arguments.output or arguments.output_dir / "probe.c"
    if arguments.output_format not in (None, "c") or output.suffix.lower() not in ("", ".c", ".cc", ".cpp"):
        raise NpuError("--probe writes C source, so give -o a name such as probe.c, and no other --output-format")
    target = with_vela_flags(target_from(arguments, ModuleOp([])), arguments)
    probes = probes_for(target.system, target.framing)
    data = write_probes(probes, target.system).encode()
    replace_files({output: data})
    if arguments.json:
        cycles = [{"name": probe.name, "cycles": probe.estimated_cycles} for probe in probes]
        print(json.dumps({"output": str(output), "output_bytes": len(data), "probes": cycles}))
    else:
        print(f"{'Wrote':<14} {output} ({len(probes)} programs for {target.system.accelerator_name})")


def _tenant(path: Path) -> Tenant:
    data = read_model_file(path)
    with errors_in(path):
        if path.suffix.lower() == ".h":
            return Tenant.of_header(data.decode(errors="replace"))
        return Tenant.of_module(load_model(data, path.name))


def write_shared_arena(arguments: argparse.Namespace) -> None:
    _refuse_a_model(arguments, "--shared-arena")
    output: Path = arguments.output or arguments.output_dir / "shared.h"
    if output.suffix.lower() not in ("", ".h", ".hpp"):
        raise NpuError("--shared-arena writes a C header, so give -o a name such as shared.h")
    paths: list[Path] = arguments.shared_arena
    are_distinct = len({path.name for path in paths}) == len(paths)
    tenants = {path.name if are_distinct else str(path): _tenant(path) for path in paths}
    data = write_shared_header(tenants, output.stem).encode()
    for path in paths:
        refuse_overwriting(path, [output])
    replace_files({output: data})
    size = shared_arena_bytes(tenants)
    if arguments.json:
        print(json.dumps({"output": str(output), "output_bytes": len(data), "arena_bytes": size}))
    else:
        print(f"{'Wrote':<14} {output} (an arena of {size:,} bytes for {len(tenants)} models)")
