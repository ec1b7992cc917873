"""One program built by one compiler: its objects, and a profile of its workload."""

import functools
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import Program
from testbed.cache import cached_file, cached_text, digest
from testbed.paths import BUILD, ROOT
from testbed.process import in_parallel, run
from testbed.targets import Target
from testbed.toolchain import Source, compile_bitcode, execute, link, qemu_plugin

PEERS = ["clang", "gcc"]


@dataclass(frozen=True)
class Settings:
    target: Target
    level: str
    pipeline: str = "thimble"
    thimble_flags: tuple[str, ...] = ()
    # Given to all three compilers.
    section_flags: tuple[str, ...] = ()

    @property
    def compilers(self) -> list[str]:
        """The measured one comes first. A crossing is compared with LLVM's own tools, and the rest with the peers."""
        return [self.pipeline, *(["llvm"] if self.pipeline in ("optimizer", "backend") else PEERS)]

    @property
    def cost_name(self) -> str:
        return "model cycles" if self.target.name == "m4" else "executed instructions"


@dataclass(frozen=True)
class Profile:
    output: str
    executions: Counter[int]
    costs: Counter[int]


def plugin(name: str) -> Path:
    return qemu_plugin(ROOT / f"bench/{name}.c")


def run_with_plugin(name: str, target: Target, program: Path) -> tuple[str, str]:
    """Returns the plugin's lines and the program's output."""
    with tempfile.NamedTemporaryFile("r") as file:
        output = run([*target.emulator, "-plugin", f"{plugin(name)},output={file.name}", program], timeout=120)
        return file.read(), output


class Build:
    def __init__(self, program: Program, compiler: str, settings: Settings) -> None:
        self.program = program
        self.compiler = compiler
        self.settings = settings
        self.target = settings.target
        self.name = f"{self.target.name}-{settings.level}/{compiler}/{program.name}"
        self.folder = BUILD / "bench" / self.name
        self.folder.mkdir(parents=True, exist_ok=True)

    def _compile(self, source: Source) -> Path:
        settings = self.settings
        if self.compiler in PEERS:
            return source.peer_object(self.compiler, self.target, settings.level, *settings.section_flags)
        output = self.folder / f"{source.path.stem}.o"
        flags = settings.thimble_flags + settings.section_flags
        bitcode = source.bitcode(self.target, settings.level)
        compile_bitcode(self.compiler, bitcode, output, self.target, settings.level, flags)
        return output

    @functools.cached_property
    def objects(self) -> list[Path]:
        return list(in_parallel(self._compile, self.program.sources))

    def input_object(self) -> Path:
        inputs = self.program.inputs()
        text = ".section .rodata\n" + "".join(
            f'.balign 4\n.globl {symbol}\n{symbol}: .word {path.stat().st_size}\n.incbin "{path}"\n'
            for symbol, path in inputs.items()
        )

        def assemble(path: Path) -> None:
            path.with_suffix(".s").write_text(text)
            run([*self.target.gcc, "-c", path.with_suffix(".s"), "-o", path])

        return cached_file(f"inputs/{self.target.name}/{self.program.name}.o", [text, *inputs.values()], assemble)

    @functools.cached_property
    def archive(self) -> Path:
        """The program as an archive, so that only what a workload reaches is linked."""
        archive = self.folder / "program.a"
        archive.unlink(missing_ok=True)
        run([self.target.gnu_tool("ar"), "rcsD", archive, *self.objects])
        return archive

    @functools.cached_property
    def executable(self) -> Path:
        """The workload is always GCC's build."""
        executable = self.folder / "program.elf"
        workload = self.program.workload.peer_object("gcc", self.target, "O2")
        flags = ["--gc-sections"] if self.settings.section_flags else []
        link(
            self.target,
            [workload, self.input_object(), self.archive],
            executable,
            *flags,
            is_position_independent=False,
        )
        return executable

    @functools.cached_property
    def output(self) -> str:
        return cached_text(f"outputs/{self.name}", [self.executable], lambda: execute(self.target, self.executable))

    @functools.cached_property
    def profile(self) -> Profile:
        # A peer's profile is shared; one of Thimble's is kept apart for each build folder.
        owner = "" if self.compiler in PEERS else "-" + digest([str(BUILD)])[:8]
        path = cached_file(
            f"profiles/{self.name}{owner}",
            [self.executable, plugin("cycle_model")],
            lambda path: path.write_text("\n".join(run_with_plugin("cycle_model", self.target, self.executable))),
        )
        lines, output = path.read_text().split("\n\n", 1)
        profile = Profile(output, Counter(), Counter())
        for line in lines.splitlines():
            address, executions, cycles = map(int, line.split())
            profile.executions[address] += executions
            profile.costs[address] += cycles if self.target.name == "m4" else executions
        return profile


def builds_of(program: Program, settings: Settings) -> list[Build]:
    return [Build(program, compiler, settings) for compiler in settings.compilers]
