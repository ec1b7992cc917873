"""Compile time and peak memory, from unoptimized bitcode to an object, as whole processes."""

import os
import resource
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from bench import shapes
from bench.builds import Settings
from bench.corpus import Program
from bench.tables import print_heading, print_row
from testbed.cache import cached_file, cached_text, digest, tool_identity
from testbed.paths import BUILD, CACHE, THIMBLE
from testbed.process import Command, Failure, run
from testbed.targets import Target
from testbed.toolchain import module_frame

# Noise only ever adds time, so the fastest of several runs counts, for Thimble and for LLVM alike.
RUNS = 3
THREAD_SAMPLES = 25  # both cores are seldom quiet at once
SHAPE_SAMPLE_PAIRS = 4
SECONDS_FOR_A_SHAPE = 30


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(commands: Sequence[Command], folder: Path | None = None) -> float:
    before = _children_seconds()
    for command in commands:
        run(command, folder)
    return _children_seconds() - before


def least_seconds(commands: Sequence[Command]) -> float:
    return min(cpu_seconds(commands) for _ in range(RUNS))


def cached_seconds(commands: Sequence[Command]) -> float:
    """The time of LLVM's tools is remembered for each content of the paths that they are given."""
    key = digest(word for tool, *rest in commands for word in (tool_identity(str(tool)), *rest))
    return float(cached_text(f"times/{key}", [], lambda: str(least_seconds(commands))))


def as_text(bitcode: Path) -> Path:
    name = str(bitcode.relative_to(CACHE).with_suffix(".ll"))
    return cached_file(name, [bitcode], lambda path: run(["llvm-dis-22", bitcode, "-o", path]))


def _peak_mebibytes(command: Command) -> float:
    # A child of this script would inherit the script's own peak.
    with tempfile.NamedTemporaryFile("r") as file:
        run(["time", "--format=%M", f"--output={file.name}", *command])
        return int(file.read()) / 1024


def compile_commands(module: Path, target: Target, level: str, output_flag: str = "-c") -> tuple[Command, Command]:
    """Thimble's, and LLVM's."""
    rest: Command = [f"-{level}", module, "-o", os.devnull]
    llvm = ["clang-22", "-cc1", "-triple", target.triple, "-mrelocation-model", "static"]
    llvm += ["-disable-llvm-verifier", "-emit-obj" if output_flag == "-c" else output_flag, "-w"]
    if level in ("O2", "O3"):
        llvm += ["-vectorize-loops", "-vectorize-slp"]
    return [THIMBLE, "-j1", output_flag, *rest], [*llvm, *rest]


def _commands(module: Path, settings: Settings) -> tuple[Command, Command]:
    thimble, llvm = compile_commands(module, settings.target, settings.level)
    return [*thimble, *settings.thimble_flags], llvm


def print_speed(programs: list[Program], settings: Settings, reuses_llvm_times: bool) -> None:
    name = f"{settings.target.name} -{settings.level}"
    print_heading(f"Compile time in CPU seconds, {name}", "Program", ["thimble", "LLVM", "times", "from text"])

    def print_times(label: str, thimble: float, llvm: float, text: float) -> None:
        print_row(label, [f"{thimble:.3f}", f"{llvm:.3f}", f"{llvm / thimble:.1f}", f"x{text / thimble:.2f}"])

    rows = []
    for program in programs:
        bitcode = [source.bitcode(settings.target, settings.level) for source in program.sources]
        thimble_commands, llvm_commands = ([_commands(path, settings)[side] for path in bitcode] for side in (0, 1))
        text_commands = [_commands(as_text(path), settings)[0] for path in bitcode]
        if reuses_llvm_times:
            key = f"times/{name.replace(' ', '')}/{program.name}{program.variant}"
            llvm = float(
                cached_text(key, [tool_identity("clang-22"), *bitcode], lambda: str(least_seconds(llvm_commands)))
            )
        else:
            llvm = least_seconds(llvm_commands)
        rows.append((least_seconds(thimble_commands), llvm, least_seconds(text_commands)))
        print_times(program.name, *rows[-1])
    print_times("All", *map(sum, zip(*rows)))


def print_memory(program: Program, settings: Settings) -> None:
    thimble_command, llvm_command = _commands(program.sources[0].bitcode(settings.target, settings.level), settings)
    name = f"{settings.target.name}-{settings.level}"
    key = [tool_identity("clang-22"), *map(str, llvm_command)]
    llvm = float(
        cached_text(f"memory/{name}/{program.name}{program.variant}", key, lambda: str(_peak_mebibytes(llvm_command)))
    )
    thimble = _peak_mebibytes(thimble_command)
    print_heading(f"Peak memory in MiB, {name}", "Program", ["thimble", "LLVM", "ratio"])
    print_row(program.name, [f"{thimble:.0f}", f"{llvm:.0f}", f"{thimble / llvm:.2f}"])


def print_threads(program: Program, settings: Settings) -> None:
    command = _commands(program.sources[0].bitcode(settings.target, settings.level), settings)[0]

    def wall_seconds(threads: int) -> float:
        start = time.perf_counter()
        run([*command, f"-j{threads}"])
        return time.perf_counter() - start

    samples = [(wall_seconds(1), wall_seconds(2)) for _ in range(THREAD_SAMPLES)]
    one, two = (min(sample[side] for sample in samples) for side in (0, 1))
    print_heading(
        f"Wall seconds, {settings.target.name} -{settings.level}", "Program", ["1 thread", "2 threads", "times"]
    )
    print_row(program.name, [f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}"])


def _shape_command(shape: str, size: int, settings: Settings) -> Command:
    path = BUILD / f"bench/{shape}-{size}.ll"
    path.parent.mkdir(exist_ok=True)
    path.write_text(module_frame(settings.target, settings.level) + shapes.module_text(shape, size))
    return _commands(path, settings)[0]


def _costs_of_shape(shape: str, size: int, settings: Settings) -> list[tuple[float, float]]:
    """Seconds and MiB, for a tenth of the size and for all of it.

    A short run fits into a machine's quiet moments, and a long one does not. So a sample of the small input is ten runs
    in a row, and the samples of the two take turns. They come in pairs, since the host of a virtual machine may take
    back the pages that lie idle between two large runs.
    """
    small, large = (_shape_command(shape, count, settings) for count in (size // 10, size))
    memory = [_peak_mebibytes(["timeout", str(SECONDS_FOR_A_SHAPE), *command]) for command in (small, large)]
    samples = [
        (min(cpu_seconds([small] * 10) for _ in range(2)) / 10, min(cpu_seconds([large]) for _ in range(2)))
        for _ in range(SHAPE_SAMPLE_PAIRS)
    ]
    return list(zip(map(min, zip(*samples)), memory))


def print_scaling(names: list[str], size: int, settings: Settings) -> bool:
    """Returns whether ten times the size took at most fifteen times the time and memory, for every shape."""
    title = f"{size:,} instructions against a tenth of them, {settings.target.name} -{settings.level}"
    print_heading(title, "Shape", ["seconds", "growth", "MiB", "growth"])
    is_linear = True
    for shape in names or shapes.SHAPES:
        try:
            small, large = _costs_of_shape(shape, size, settings)
        except Failure as failure:
            print(f"FAILED {shape}: {failure.summary}\n  $ {failure.command}")
            is_linear = False
            continue
        seconds, memory = large[0] / small[0], large[1] / small[1]
        print_row(shape, [f"{large[0]:.2f}", f"{seconds:.1f}", f"{large[1]:.0f}", f"{memory:.1f}"])
        is_linear &= max(seconds, memory) <= 15
    return is_linear
