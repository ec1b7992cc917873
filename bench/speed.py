"""Compile time and peak memory, from unoptimized bitcode to an object, as whole processes on one thread."""

import os
import resource
import tempfile
from pathlib import Path

from bench.builds import Settings
from bench.corpus import Program
from bench.tables import print_heading, print_row
from testbed.cache import cached_text, tool_identity
from testbed.paths import THIMBLE
from testbed.process import run

# Thimble's runs are short enough for noise to matter, so the fastest of several counts.
THIMBLE_RUNS = 3


def _cpu_seconds(commands: list[list[str]]) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    for command in commands:
        run(command)
    return used() - before


def _peak_mebibytes(command: list[str]) -> float:
    # A child of this script would inherit the script's own peak.
    with tempfile.NamedTemporaryFile("r") as file:
        run(["time", "--format=%M", f"--output={file.name}", *command])
        return int(file.read()) / 1024


def _commands(bitcode: Path, settings: Settings) -> tuple[list[str], list[str]]:
    rest = [f"-{settings.level}", str(bitcode), "-o", os.devnull]
    llvm = ["clang-22", "-cc1", "-triple", settings.target.triple, "-mrelocation-model", "static"]
    llvm += ["-disable-llvm-verifier", "-emit-obj", "-w"]
    if settings.level in ("O2", "O3"):
        llvm += ["-vectorize-loops", "-vectorize-slp"]
    return [str(THIMBLE), "-j1", "-c", *settings.thimble_flags, *rest], llvm + rest


def print_speed(programs: list[Program], settings: Settings, reuses_llvm_times: bool) -> None:
    name = f"{settings.target.name} -{settings.level}"
    print_heading(f"Compile time in CPU seconds, {name}", "Program", ["thimble", "LLVM", "times"])

    def print_times(label: str, thimble: float, llvm: float) -> None:
        print_row(label, [f"{thimble:.3f}", f"{llvm:.3f}", f"{llvm / thimble:.1f}"])

    thimble_total = llvm_total = 0.0
    for program in programs:
        bitcode = [source.bitcode(settings.target, settings.level) for source in program.sources]
        thimble_commands, llvm_commands = ([_commands(path, settings)[side] for path in bitcode] for side in (0, 1))
        thimble = min(_cpu_seconds(thimble_commands) for _ in range(THIMBLE_RUNS))
        if reuses_llvm_times:
            key = f"times/{name.replace(' ', '')}/{program.name}"
            llvm = float(
                cached_text(key, [tool_identity("clang-22"), *bitcode], lambda: str(_cpu_seconds(llvm_commands)))
            )
        else:
            llvm = _cpu_seconds(llvm_commands)
        print_times(program.name, thimble, llvm)
        thimble_total += thimble
        llvm_total += llvm
    print_times("All", thimble_total, llvm_total)


def print_memory(program: Program, settings: Settings) -> None:
    thimble_command, llvm_command = _commands(program.sources[0].bitcode(settings.target, settings.level), settings)
    name = f"{settings.target.name}-{settings.level}"
    key = [tool_identity("clang-22"), *llvm_command]
    llvm = float(cached_text(f"memory/{name}/{program.name}", key, lambda: str(_peak_mebibytes(llvm_command))))
    thimble = _peak_mebibytes(thimble_command)
    print_heading(f"Peak memory in MiB, {name}", "Program", ["thimble", "LLVM", "ratio"])
    print_row(program.name, [f"{thimble:.0f}", f"{llvm:.0f}", f"{thimble / llvm:.2f}"])
