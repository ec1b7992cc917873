"""GCC's C torture tests, from Debian's gcc-12-source. Each checks itself."""

import argparse
from pathlib import Path

from testbed.cache import unpacked
from testbed.campaigns import campaign
from testbed.targets import TARGETS
from testbed.toolchain import Source

_OLD_C = ["implicit-function-declaration", "implicit-int", "int-conversion", "incompatible-pointer-types"]
_OLD_C += ["incompatible-function-pointer-types", "return-mismatch"]
FLAGS = ("-std=gnu11", "-fwrapv", "-fno-strict-aliasing", "-w", *(f"-Wno-error={warning}" for warning in _OLD_C))


def _folder() -> Path:
    return unpacked("torture", "gcc-12/gcc-12*.tar.xz", ["*/gcc/testsuite/gcc.c-torture/execute"], 4) / "execute"


class TortureCase(campaign.Case):
    def source(self) -> Source:
        return Source(f"torture/{self.name}", _folder() / f"{self.name}.c", FLAGS)


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_options(parser, "O2")


def main(options: argparse.Namespace) -> int:
    names = sorted(path.stem for path in _folder().glob("*.c"))
    return campaign.Campaign("torture", options).run(
        [
            TortureCase(name, TARGETS[target], level)
            for target in options.targets
            for level in options.levels
            for name in names
        ]
    )
