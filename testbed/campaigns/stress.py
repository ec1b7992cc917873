"""llvm-stress's random functions. They have no defined result, so they are only compiled, and may be refused.

A case's name is its seed, and the seeds take the levels in turn.
"""

import argparse
from pathlib import Path

from testbed.cache import cached_file, tool_identity
from testbed.campaigns import campaign
from testbed.process import Failure, run
from testbed.toolchain import module_frame


class StressCase(campaign.Case):
    is_program = False

    def bitcode(self) -> Path:
        frame = module_frame(self.target, self.level)

        def generate(path: Path) -> None:
            text = run(["llvm-stress-22", f"-seed={self.name}", "-size=150"])
            path.write_text(frame + text[text.index("define") :].replace(") {", ") #0 {", 1))

        name = f"bitcode/{self.target.name}-{self.level}/stress/{self.name}.ll"
        return cached_file(name, [tool_identity("llvm-stress-22"), frame], generate)

    def counts(self, failure: Failure) -> bool:
        return "internal error" in failure.summary or "error" not in failure.summary


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz,O0", 100)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("stress", options).run(campaign.seeded_cases(StressCase, options))
