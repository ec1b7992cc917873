"""Every vector operation on many types and lane counts. The reference is the same IR, made scalar and built for x86-64.

A case's name is its seed, and the seeds take the levels in turn. Each has about a hundred functions.
"""

import argparse

from testbed.campaigns import campaign, vector_programs
from testbed.campaigns.ir import IrCase
from testbed.targets import Target


class VectorCase(IrCase):
    folder = "vectors"
    generator = (vector_programs,)

    def passes(self, target: Target) -> list[str]:
        return [] if target.is_arm else ["-passes=scalarizer<load-store>"]


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,O0,Oz", 30)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("vectors", options).run(campaign.seeded_cases(VectorCase, options))
