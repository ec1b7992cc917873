"""Csmith's random programs. Each prints a checksum, which must equal that of clang's build.

A case's name is its seed, and the seeds take the levels in turn. Programs that run too long do not count.
"""

import argparse
import random
from pathlib import Path
from typing import ClassVar

from testbed.cache import cached_file
from testbed.campaigns import campaign
from testbed.process import run
from testbed.targets import TARGETS, Target
from testbed.toolchain import Source

# Csmith takes the addresses of packed members, and an access through such a pointer is undefined.
GENERATOR = ["csmith", "--no-packed-struct"]
FEATURES = (
    "arrays bitfields comma-operators consts divs jumps longlong math64 pointers structs unions volatiles".split()
)
LIMITS = {
    "funcs": [2, 3, 4, 6, 10],
    "block-depth": [2, 3, 3, 4, 5],
    "block-size": [3, 4, 4, 6],
    "expr-complexity": [3, 5, 10],
    "array-dim": [1, 2, 3],
    "pointer-depth": [1, 2],
}


class CsmithCase(campaign.ComparedCase):
    folder: ClassVar[str] = "csmith"

    def generator_options(self) -> list[str]:
        return []

    def source(self) -> Source:
        command = [*GENERATOR, *self.generator_options(), "--seed", self.name]

        def generate(path: Path) -> None:
            path.write_text(run(command, cwd=path.parent))

        path = cached_file(f"sources/{self.folder}/{self.name}.c", command, generate)
        return Source(f"{self.folder}/{self.name}", path, ("-w", "-Wno-everything", "-I/usr/include/csmith"))

    def reference_target(self) -> Target:
        """All the ARM targets have the same integer types, so one checksum serves them all."""
        return TARGETS["m4"] if self.target.is_arm else self.target


class VariedCsmithCase(CsmithCase):
    """The seed also chooses Csmith's options. Leaving features out makes the others denser, and most programs are
    smaller than by default, which makes them cheaper."""

    folder = "varied-csmith"
    patience = 0.5

    def reference_target(self) -> Target:
        return self.target

    def reference_object(self, folder: str) -> Path:
        """The program runs on one target, so the front end need run only once."""
        compiled = Path(folder, "program.o")
        model = "static" if self.target.is_bare_metal else "pic"
        run(["llc-22", "-O0", f"-relocation-model={model}", "-filetype=obj", self.bitcode(), "-o", compiled])
        return compiled

    def generator_options(self) -> list[str]:
        chance = random.Random(int(self.name))
        options = [f"--no-{feature}" for feature in FEATURES if chance.random() < 0.25]
        for name, choices in LIMITS.items():
            options += [f"--max-{name}", str(chance.choice(choices))]
        return [*options, "--concise"] + ["--inline-function"] * chance.randrange(2)


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz", 100)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("csmith", options).run(campaign.seeded_cases(CsmithCase, options))
