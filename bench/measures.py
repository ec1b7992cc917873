"""The measures of generated code. Each gives one figure for each compiler, with the measured compiler's first."""

from collections.abc import Callable
from pathlib import Path

from bench.builds import PEERS, Build
from bench.elf import Elf
from testbed.cache import cached_file
from testbed.paths import THIMBLE
from testbed.process import Command, Failure, run
from testbed.toolchain import execute, link, peer_compiler

Measure = Callable[[list[Build]], list[int]]


def _less_data(files: list[list[Path]]) -> list[int]:
    """Leaves out the smaller peer's data, which stands for the tables that no compiler can shrink."""
    parsed = [[Elf(path) for path in paths] for paths in files]
    data = min(sum(elf.data_bytes() for elf in elves) for elves in parsed[1:])
    return [sum(elf.total_bytes() for elf in elves) - data for elves in parsed]


def _check_output(build: Build, output: str, expected: str) -> None:
    if output != expected:
        raise Failure(f"{build.name} printed {output!r}, not {expected!r}")


def code_bytes(builds: list[Build]) -> list[int]:
    return _less_data([build.objects for build in builds])


def image_bytes(builds: list[Build]) -> list[int]:
    return _less_data([[build.executable] for build in builds])


def cycles(builds: list[Build]) -> list[int]:
    for build in builds:
        _check_output(build, build.profile.output, builds[-1].profile.output)
    return [build.profile.costs.total() for build in builds]


# Links a program without its libraries, at an address that is within reach of the calls to them.
_ALONE = ["--entry=main", "--unresolved-symbols=ignore-all", "-Ttext=0x20000"]


def _link_time_optimized(build: Build) -> Path:
    level = build.settings.level
    sources = [*build.program.sources, build.program.workload]
    objects = [source.peer_object(build.compiler, build.target, level, "-flto") for source in sources]
    linker: Command = ["ld.lld-22", *_ALONE]
    if build.compiler == "gcc":
        linker = [*peer_compiler("gcc", build.target, level), "-flto", "-nostdlib", "-Wl," + ",".join(_ALONE)]
    return cached_file(f"whole/{build.name}", objects, lambda path: run([*linker, *objects, "-o", path]))


def _whole_program(build: Build, expected_output: str) -> Path:
    level, target = build.settings.level, build.target
    inputs = [source.bitcode(target, level) for source in [*build.program.sources, build.program.workload]]
    compiled, runnable, alone = (build.folder / name for name in ("whole.o", "whole.elf", "alone.elf"))
    run(
        [THIMBLE, f"-{level}", "--whole-program", "--keep=main", *build.settings.thimble_flags, *inputs, "-o", compiled]
    )
    link(target, [compiled, build.input_object()], runnable)
    _check_output(build, execute(target, runnable), expected_output)
    run([target.gnu_tool("ld"), *_ALONE, compiled, "-o", alone])
    return alone


def whole_program_bytes(builds: list[Build]) -> list[int]:
    peers = [[_link_time_optimized(build)] for build in builds if build.compiler in PEERS]
    return _less_data([[_whole_program(builds[0], builds[-1].profile.output)], *peers])
