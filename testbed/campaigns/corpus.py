"""The benchmark corpus, with random passes and techniques switched off. Each workload must print what GCC's build does.

A case's name is its seed, which chooses the program and what is off. The seeds take the levels in turn.
"""

import argparse
import functools
import random
import re
from pathlib import Path

from bench.builds import Build, Settings
from bench.corpus import STUDIED, Program, programs
from testbed.cache import cached_file
from testbed.campaigns import campaign
from testbed.paths import THIMBLE
from testbed.process import Failure, run
from testbed.targets import Target


def _complaint(target: Target, option: str) -> str:
    try:
        run([THIMBLE, f"--target={target.triple}", option, "-", "-o", "/dev/null"])
    except Failure as failure:
        return failure.details
    return ""


@functools.cache
def switches(target: Target) -> list[str]:
    """All that --disable takes. Thimble lists the candidates when it is given a name that it does not know."""
    lists = _complaint(target, "--print-after=?") + _complaint(target, "--disable=?")
    names = {name for line in re.findall(r"(?:passes are|one of) (.*)", lists) for name in line.split()}
    return [name for name in sorted(names) if not _complaint(target, f"--disable={name}")]


class CorpusCase(campaign.Case):
    def program(self) -> Program:
        studied = [program for program in programs(self.target, must_align=True) if program.group == STUDIED]
        if not self.target.is_bare_metal:  # linked whole, the parts of newlib need the rest of it
            studied = [program for program in studied if program.name not in ("math", "string")]
        return random.Random(f"program {self.name}").choice(studied)

    def reference(self) -> Build:
        return Build(self.program(), "gcc", Settings(self.target, "O2"))

    def flags(self) -> list[str]:
        chance, names = random.Random(f"switches {self.name}"), switches(self.target)
        return ["--disable=" + ",".join(chance.sample(names, chance.choice([1, 2, 4, 8, len(names) // 2])))]

    def bitcode(self) -> Path:
        program = self.program()
        parts = [source.bitcode(self.target, self.level) for source in program.sources]
        name = f"bitcode/{self.target.name}-{self.level}/linked/{program.name}.bc"
        return cached_file(name, parts, lambda path: run(["llvm-link-22", *parts, "-o", path]))

    def companions(self) -> list[Path]:
        return [self.program().workload.peer_object("gcc", self.target, "O2"), self.reference().input_object()]

    def expected_output(self) -> str:
        return self.reference().output

    def counts(self, failure: Failure) -> bool:
        return True


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz", 20)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("corpus", options).run(campaign.seeded_cases(CorpusCase, options))
