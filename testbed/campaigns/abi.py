"""Functions built by Thimble (side A) and by GCC (side B) call each other, over 40 random signatures a program.

A case's name is its seed, and the seeds take the levels in turn.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from testbed.cache import cached_file
from testbed.campaigns import campaign, signatures
from testbed.toolchain import Source


class AbiCase(campaign.Case):
    def source(self) -> Source:
        has_vectors = "neon" in self.target.machine_flags
        name = f"abi/{self.name}{'-neon' * has_vectors}"
        path = cached_file(
            f"sources/{name}.c",
            [Path(signatures.__file__)],
            lambda path: path.write_text(signatures.program(int(self.name), has_vectors)),
        )
        return Source(name, path, ("-w", "-DSIDE_A"))

    def companions(self) -> list[Path]:
        return [replace(self.source(), flags=("-w", "-Wno-psabi")).peer_object("gcc", self.target, "O1")]


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O0,O2,Oz", 25)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("abi", options).run(campaign.seeded_cases(AbiCase, options))
