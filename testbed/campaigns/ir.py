"""Random IR programs of our own. Each prints a checksum, which must equal that of LLVM's unoptimized x86-64 build.

A case's name is its seed, and the seeds take the levels in turn. Half the programs arrive in SSA form.
"""

import argparse
import tempfile
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from testbed.cache import cached_file, cached_text
from testbed.campaigns import campaign, ir_expressions, ir_programs
from testbed.process import Failure, run
from testbed.targets import TARGETS, Target
from testbed.toolchain import execute, link, module_frame


class IrCase(campaign.Case):
    folder: ClassVar[str] = "ir"
    generator: ClassVar[tuple[ModuleType, ...]] = (ir_programs, ir_expressions)  # the first has `program`

    def text(self) -> Path:
        def write(path: Path) -> None:
            path.write_text(self.generator[0].program(int(self.name)))

        inputs = [Path(str(module.__file__)) for module in self.generator]
        return cached_file(f"sources/{self.folder}/{self.name}.ll", inputs, write)

    def passes(self, target: Target) -> list[str]:
        """With none, the program stays text."""
        return ["-passes=mem2reg"] if target.is_arm and int(self.name) // 7 % 2 else []

    def module(self, target: Target, level: str) -> Path:
        frame, text = module_frame(target, level), self.text()

        passes = self.passes(target)

        def assemble(path: Path) -> None:
            path.write_text(frame + text.read_text())
            if passes:
                run(["opt-22", *passes, path, "-o", path])

        name = f"bitcode/{target.name}-{level}/{self.folder}/{self.name}{'.bc' if passes else '.ll'}"
        return cached_file(name, [frame, text], assemble)

    def bitcode(self) -> Path:
        return self.module(self.target, self.level)

    def expected_output(self) -> str:
        def run_reference() -> str:
            host = TARGETS["x86"]
            with tempfile.TemporaryDirectory() as folder:
                compiled, program = Path(folder, "program.o"), Path(folder, "program")
                try:
                    run(
                        [
                            "llc-22",
                            "-O0",
                            "-relocation-model=pic",
                            "-filetype=obj",
                            self.module(host, "O0"),
                            "-o",
                            compiled,
                        ]
                    )
                    link(host, [compiled], program)
                    return execute(host, program, timeout=1)
                except Failure:
                    return ""

        if checksum := cached_text(f"checksums/{self.folder}/{self.name}", [self.text()], run_reference):
            return checksum
        raise campaign.DoesNotCount

    def counts(self, failure: Failure) -> bool:
        """LLVM's x86-64 code is itself wrong now and then. It is overruled if LLVM's ARM code prints what ours does.

        That is tried with LLVM's optimizer too, which folds some constants that all its back ends get wrong.
        """
        if failure.summary != "wrong output":
            return True
        unoptimized = ["-Xclang", "-disable-llvm-passes"]
        return not (self._llvm_fails_alike(failure, unoptimized) or self._llvm_fails_alike(failure, []))

    def _llvm_fails_alike(self, failure: Failure, flags: list[str]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            compiled = Path(folder, "program.o")
            try:
                run([*self.target.clang, "-O2", *flags, "-c", self.module(self.target, "O2"), "-o", compiled])
                self.link_and_check(compiled, Path(folder, "program"))
            except Failure as own_failure:
                return own_failure.details == failure.details
        return False


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz,O0", 100)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("ir", options).run(campaign.seeded_cases(IrCase, options))
