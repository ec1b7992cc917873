"""Debug information: how much of their scopes the variables' locations cover, and what it costs to write."""

import json
from dataclasses import replace
from pathlib import Path

from bench.builds import Build, Settings
from bench.corpus import Program
from bench.tables import print_heading, print_row
from testbed.process import Failure, run

DWARFDUMP = "llvm-dwarfdump-22"
SCOPE_BYTES = "sum_all_variables(#bytes in parent scope)"
COVERED_BYTES = "sum_all_variables(#bytes in parent scope covered by DW_AT_location)"


def with_debug_information(program: Program) -> Program:
    return replace(program, flags=(*program.flags, "-g"), variant=f"{program.variant}-g")


def _coverage(objects: list[Path]) -> float:
    statistics: list[dict[str, int]] = [json.loads(run([DWARFDUMP, "--statistics", path])) for path in objects]
    return sum(item[COVERED_BYTES] for item in statistics) / sum(item[SCOPE_BYTES] for item in statistics)


def _loaded_bytes(build: Build, path: Path) -> str:
    stripped = build.folder / "stripped.o"
    run([build.target.gnu_tool("objcopy"), "--strip-debug", path, stripped])
    return run([build.target.gnu_tool("objdump"), "--full-contents", stripped])


def _check(build: Build, plain: Build) -> None:
    run([DWARFDUMP, "--verify", *build.objects])
    for path, plain_path in zip(build.objects, plain.objects):
        if _loaded_bytes(build, path) != _loaded_bytes(build, plain_path):
            raise Failure(f"-g changes the code or data of {path.name}")


def print_coverage(programs: list[Program], settings: Settings) -> bool:
    """Returns whether all the DWARF verifies, and leaves the code and data as they are without it."""
    title = f"Scope bytes in which a variable has a location, {settings.target.name} -{settings.level}"
    print_heading(title, "Program", [settings.pipeline, "clang", "ratio"])
    is_sound = True
    for program in programs:
        build, peer = (Build(with_debug_information(program), name, settings) for name in (settings.pipeline, "clang"))
        try:
            ours, theirs = _coverage(build.objects), _coverage(peer.objects)
            print_row(program.name, [f"{ours:.1%}", f"{theirs:.1%}", f"{ours / theirs:.3f}"])
            _check(build, Build(program, settings.pipeline, settings))
        except Failure as failure:
            print(f"FAILED {program.name}: {failure.summary}")
            is_sound = False
    return is_sound
