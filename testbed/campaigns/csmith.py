"""Csmith's random programs. Each prints a checksum, which must equal that of clang's build.

A case's name is its seed, and the seeds take the levels in turn. Programs that run too long do not count.
"""

import argparse
import tempfile
from pathlib import Path

from testbed.cache import cached_file, cached_text, tool_identity
from testbed.campaigns import campaign
from testbed.process import Failure, run
from testbed.targets import TARGETS
from testbed.toolchain import Source, execute, link

# Csmith takes the addresses of packed members, and an access through such a pointer is undefined.
GENERATOR = ["csmith", "--no-packed-struct"]


class CsmithCase(campaign.Case):
    def source(self) -> Source:
        command = [*GENERATOR, "--seed", self.name]

        def generate(path: Path) -> None:
            path.write_text(run(command, cwd=path.parent))

        path = cached_file(f"sources/csmith/{self.name}.c", command, generate)
        return Source(f"csmith/{self.name}", path, ("-w", "-Wno-everything", "-I/usr/include/csmith"))

    def expected_output(self) -> str:
        # All the ARM targets have the same integer types, so one checksum serves them all.
        reference = TARGETS["m4"] if self.target.is_arm else self.target
        source = self.source()

        def run_reference() -> str:
            with tempfile.TemporaryDirectory() as folder:
                program = Path(folder, "program")
                link(reference, [source.peer_object("clang", reference, "O0")], program)
                try:
                    return execute(reference, program, timeout=2)
                except Failure:
                    return ""

        name = f"checksums/{reference.name}/{self.name}"
        if checksum := cached_text(name, [tool_identity("clang-22"), source.path], run_reference):
            return checksum
        raise campaign.DoesNotCount


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz", 100)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("csmith", options).run(campaign.seeded_cases(CsmithCase, options))
