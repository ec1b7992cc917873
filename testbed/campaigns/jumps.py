"""Random programs with exceptions, `setjmp`, `asm goto` and computed `goto`. Each must print what clang's
unoptimized build does.

A case's name is its seed, and the seeds take the levels in turn.
"""

import argparse
from pathlib import Path

from testbed.cache import cached_file
from testbed.campaigns import campaign, jump_programs
from testbed.process import Failure
from testbed.targets import TARGETS, Target
from testbed.toolchain import RUNTIME, Source, gcc_library


def cxx_source(name: str, path: Path) -> Source:
    """Labels keep their names, or LLVM could not read a table of them back from the reducer's text."""
    flags = ("-w", "-std=c++20", "-fexceptions", "-fno-discard-value-names", f"-I{RUNTIME}")
    return Source(name, path, flags, (RUNTIME / "jumps.h",))


class JumpCase(campaign.ComparedCase):
    def source(self) -> Source:
        def generate(path: Path) -> None:
            path.write_text(jump_programs.program(int(self.name)))

        name = f"jumps/{self.name}"
        return cxx_source(name, cached_file(f"sources/{name}.cpp", [Path(jump_programs.__file__)], generate))

    def runtime(self, name: str) -> Path:
        return cxx_source(f"runtime/{name}", RUNTIME / f"{name}.cpp").peer_object("clang", self.target, "O2")

    def companions(self) -> list[Path]:
        if self.target.is_bare_metal:
            return [self.runtime(name) for name in ("jumps", "bare_exceptions", "bare_setjmp")]
        return [self.runtime("jumps"), Path(gcc_library(self.target, "libsupc++.a"))]

    def reference_target(self) -> Target:
        """The results differ only by which handlers there are."""
        return TARGETS["m4" if self.target.is_bare_metal else "a9"]

    def counts(self, failure: Failure) -> bool:
        """Clang's optimized build is no judge: LLVM's back end gets a few in a hundred of these programs wrong."""
        return True


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz", 100)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("jumps", options).run(campaign.seeded_cases(JumpCase, options))
