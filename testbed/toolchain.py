"""From C to a running program: clang as the front end, the peers, the ways through Thimble, linking and QEMU."""

import functools
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from testbed.cache import cached_file, cached_text, digest, tool_identity
from testbed.paths import ROOT, THIMBLE
from testbed.process import Command, run
from testbed.targets import Target

RUNTIME = ROOT / "testbed/runtime"
FRONT_END = "clang-22"
COMMON_FLAGS = ["-fomit-frame-pointer", "-ffp-contract=off"]
UNOPTIMIZED_BITCODE = ["-Xclang", "-disable-llvm-passes", "-emit-llvm"]


@dataclass(frozen=True)
class Source:
    """A C file. Its products are cached under `name`, and are made again if it, its flags or `headers` change."""

    name: str
    path: Path
    flags: tuple[str, ...] = ()
    headers: tuple[Path, ...] = ()

    def compiled(self, compiler: list[str], folder: str, suffix: str) -> Path:
        command = [*compiler, *COMMON_FLAGS, *self.flags, "-c", self.path.name]
        inputs: list[str | Path] = [tool_identity(command[0]), *command, self.path, *self.headers]
        return cached_file(
            f"{folder}/{self.name}{suffix}", inputs, lambda output: run([*command, "-o", output], self.path.parent)
        )

    def bitcode(self, target: Target, level: str, front_end: str = FRONT_END) -> Path:
        """`front_end` is a clang, with any flags after it."""
        variant = "" if front_end == FRONT_END else "-" + digest([front_end])[:8]
        command = [*shlex.split(front_end), *target.clang_flags, f"-{level}", *UNOPTIMIZED_BITCODE]
        return self.compiled(command, f"bitcode/{target.name}-{level}{variant}", ".bc")

    def peer_object(self, peer: str, target: Target, level: str, *flags: str) -> Path:
        command = [*peer_compiler(peer, target, level), *flags]
        return self.compiled(command, f"{peer}/{target.name}-{level}{''.join(flags)}", ".o")


@functools.cache
def module_frame(target: Target, level: str) -> str:
    """What makes IR text a module for the target: its triple, layout and flags, and the attribute group #0."""
    command = [*target.clang, *COMMON_FLAGS, f"-{level}", *UNOPTIMIZED_BITCODE, "-S", "-o", "-"]

    def extract() -> str:
        text = run([*command, RUNTIME / "empty.c"])
        return "".join(line for line in text.splitlines(True) if line.startswith(("target", "attributes #0", "!")))

    return cached_text(f"frames/{target.name}-{level}.ll", [tool_identity("clang-22"), *command], extract)


def peer_compiler(peer: str, target: Target, level: str) -> list[str]:
    if peer == "clang":
        return [*target.clang, f"-{level}"]
    return [*target.gcc, "-Os" if level == "Oz" else f"-{level}"]


# The ways from unoptimized bitcode to an object. All but the first serve to tell which part of Thimble is at fault.
PIPELINES = {
    "thimble": "Thimble alone",
    "optimizer": "Thimble's optimizer, then llc",
    "backend": "opt, then Thimble's back end",
    "assembly": "Thimble's assembly text, then GNU as",
    "llvm": "opt, then llc",
}


def compile_bitcode(
    pipeline: str, bitcode: Path, output: Path, target: Target, level: str, thimble_flags: Sequence[str] = ()
) -> None:
    thimble: Command = [THIMBLE, f"-{level}", "-j1", *thimble_flags, bitcode]
    if pipeline == "thimble":
        run([*thimble, "-c", "-o", output], timeout=120)
        return
    if pipeline == "assembly":
        run([*thimble, "-S", "-o", output.with_suffix(".s")], timeout=120)
        run([target.gnu_tool("as"), output.with_suffix(".s"), "-o", output])
        return
    if pipeline == "optimizer":
        optimized = output.with_suffix(".ll")
        run([*thimble, "--emit-llvm", "-o", optimized], timeout=120)
    else:
        optimized = cached_file(
            f"opt/{target.name}-{level}/{bitcode.parent.name}/{bitcode.name}",
            [tool_identity("opt-22"), bitcode],
            lambda path: run(["opt-22", f"-{level}", bitcode, "-o", path]),
        )
    flags = ["-filetype=obj", "-O0" if level == "O0" or not target.is_arm else "-O2"]
    flags.append("-relocation-model=" + ("static" if target.is_bare_metal else "pic"))
    if pipeline == "backend":
        run([THIMBLE, "llc", *thimble_flags, *flags, optimized, "-o", output], timeout=120)
        return
    key = digest([tool_identity("llc-22"), *flags, optimized])
    compiled = cached_file(f"llc/{key}.o", [], lambda path: run(["llc-22", *flags, optimized, "-o", path]))
    shutil.copyfile(compiled, output)


@functools.cache
def runtime_object(target: Target, name: str) -> Path:
    source = Source(f"runtime/{name}", RUNTIME / f"{name}.c", headers=(RUNTIME / "linux_call.h",))
    return source.peer_object("gcc", target, "O2")


@functools.cache
def qemu_plugin(source: Path) -> Path:
    command: Command = ["cc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-I", RUNTIME, source, "-o"]
    return cached_file(
        f"plugins/{source.stem}.so", [source, RUNTIME / "qemu_plugin.h"], lambda path: run([*command, path])
    )


def interrupted(target: Target, times: int) -> tuple[list[Path], list[str]]:
    """The objects to link with and the emulator's command, for a run in which each instruction is followed, up to that
    many times, by an interrupt that overwrites the memory below sp."""
    if not times:
        return [], target.emulator
    plugin = f"{qemu_plugin(RUNTIME / 'interrupt_plugin.c')},times={times}"
    return [runtime_object(target, "interrupt_handler")], [*target.emulator, "-singlestep", "-plugin", plugin]


@functools.cache
def gcc_library(target: Target, name: str) -> str:
    command = [*target.gcc, f"-print-file-name={name}"]
    return cached_text(f"gcc/{target.name}/{name}.path", [tool_identity(command[0])], lambda: run(command).strip())


def link_libraries(target: Target) -> Command:
    """What a bare-metal link needs after the program's own objects."""
    archives = [gcc_library(target, name) for name in ("libm.a", "libc.a", "libgcc.a")]
    return [runtime_object(target, "newlib"), "--start-group", *archives, "--end-group"]


def link(
    target: Target,
    objects: Sequence[Path],
    output: Path,
    *flags: str,
    is_position_independent: bool = True,
    keeps_debug_information: bool = False,
) -> None:
    """Warnings are errors, because mismatched build attributes are reported as warnings."""
    flags = ("--fatal-warnings", *([] if keeps_debug_information else ["--strip-debug"]), "-znoexecstack", *flags)
    if target.is_bare_metal:
        run([target.gnu_tool("ld"), *flags, *objects, *link_libraries(target), "-o", output])
    else:
        run(
            [
                *target.gcc,
                "-pie" if is_position_independent else "-no-pie",
                "-Wl," + ",".join(flags),
                *objects,
                "-lm",
                "-o",
                output,
            ]
        )


def execute(target: Target, program: Path, timeout: float = 20) -> str:
    """Returns what the program prints. Any exit status but 0 is a Failure."""
    return run([*target.emulator, program], timeout=timeout)
