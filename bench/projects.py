"""Whole builds of real projects by their own build systems, with only the compiler changed.

The time is that of all processes, configuration included, so it hardly depends on the machine's load.
"""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import BINUTILS
from bench.speed import cpu_seconds
from bench.tables import print_heading, print_row
from testbed.boards import board_command
from testbed.cache import unpacked
from testbed.paths import BUILD, ROOT
from testbed.process import Command, run
from testbed.targets import TARGETS
from testbed.toolchain import gcc_library

LINUX = TARGETS["a9t"]


@dataclass(frozen=True)
class Compiler:
    name: str
    # The program with its first options, for Linux in C and C++, and for firmware.
    linux_c: str
    linux_cxx: str
    firmware: str


def _linux(program: str | Path) -> str:
    return f"{program} --target={LINUX.triple}"


# clang knows neither where newlib is nor what `--specs` means.
_BARE_CLANG = (
    "clang-22 --target=arm-none-eabi -fshort-enums -isystem /usr/lib/arm-none-eabi/include -fuse-ld=lld -nostdlib"
)
COMPILERS = [
    Compiler("thimble", _linux(BUILD / "thimble-cc"), _linux(BUILD / "thimble-c++"), str(BUILD / "thimble-cc")),
    Compiler("clang", _linux("clang-22"), _linux("clang++-22"), _BARE_CLANG),
    Compiler("gcc", LINUX.gnu_tool("gcc"), LINUX.gnu_tool("g++"), "arm-none-eabi-gcc"),
]


def _cmake(source: Path, folder: Path, **variables: str) -> Command:
    return ["cmake", "-S", source, "-B", folder, "-GNinja", *(f"-D{name}={value}" for name, value in variables.items())]


def _as_list(command: str) -> str:
    return command.replace(" ", ";")


def zlib(compiler: Compiler, folder: Path) -> tuple[list[Command], Command]:
    helpers = ["config.*", "install-sh", "ltmain.sh", "missing", "compile", "depcomp", "config-ml.in"]
    source = unpacked("zlib-project", BINUTILS, ["*/zlib", "*/config", *(f"binutils-*/{name}" for name in helpers)], 1)
    source /= "zlib"
    command = f"{compiler.linux_c} {LINUX.machine_flags}"
    configure: Command = [
        source / "configure",
        "--host=arm-linux-gnueabihf",
        "--disable-multilib",
        f"CC={command}",
        "CFLAGS=-O2",
    ]
    example: Command = [*command.split(), "-O2", f"-I{source}", source / "test/example.c", "libz.a", "-o", "example"]
    return [configure, ["make"], example], [*LINUX.emulator, "example"]


def googletest(compiler: Compiler, folder: Path) -> tuple[list[Command], Command]:
    configure = _cmake(
        Path("/usr/src/googletest"),
        folder,
        CMAKE_SYSTEM_NAME="Linux",
        CMAKE_C_COMPILER=_as_list(compiler.linux_c),
        CMAKE_CXX_COMPILER=_as_list(compiler.linux_cxx),
        CMAKE_CXX_FLAGS=f"-O2 {LINUX.machine_flags}",
        BUILD_GMOCK="OFF",
        gtest_build_samples="ON",
    )
    return [configure, ["ninja", "-j1", "sample6_unittest"]], [*LINUX.emulator, "googletest/sample6_unittest"]


def firmware(compiler: Compiler, folder: Path) -> tuple[list[Command], Command]:
    libraries = [gcc_library(TARGETS["m4"], name) for name in ("libc_nano.a", "libgcc.a")]
    configure = _cmake(
        ROOT / "examples/firmware",
        folder,
        CMAKE_SYSTEM_NAME="Generic",
        CMAKE_TRY_COMPILE_TARGET_TYPE="STATIC_LIBRARY",
        CMAKE_C_COMPILER=_as_list(compiler.firmware),
        CMAKE_C_STANDARD_LIBRARIES=" ".join(libraries) if compiler.name == "clang" else "",
        CMAKE_BUILD_TYPE="MinSizeRel",
    )
    return [configure, ["ninja", "-j1"]], board_command("m4", folder / "firmware.elf")


# Each gives the commands that build in a folder, and one that checks the result.
PROJECTS: dict[str, Callable[[Compiler, Path], tuple[list[Command], Command]]] = {
    "zlib": zlib,
    "googletest": googletest,
    "firmware": firmware,
}


def _build_seconds(project: str, compiler: Compiler) -> float:
    folder = BUILD / "bench/projects" / project / compiler.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    steps, check = PROJECTS[project](compiler, folder)
    seconds = cpu_seconds(steps, folder)
    run(check, folder)
    return seconds


def print_build_times(names: list[str]) -> None:
    if not set(names) <= set(PROJECTS):
        raise SystemExit(f"choose from {', '.join(PROJECTS)}")
    os.environ["CCACHE_DISABLE"] = "1"
    print_heading("Whole builds in CPU seconds", "Project", [compiler.name for compiler in COMPILERS])
    for project in names or PROJECTS:
        print_row(project, [f"{_build_seconds(project, compiler):.2f}" for compiler in COMPILERS])
