"""Runs the random campaigns in turn, over all targets and levels, for a given time, and narrows down what fails."""

import argparse
import random
import time

from testbed.campaigns import abi, campaign, csmith, ir, stress
from testbed.targets import LEVELS, TARGETS

CAMPAIGNS = {"csmith": csmith.CsmithCase, "ir": ir.IrCase, "stress": stress.StressCase, "abi": abi.AbiCase}
SEEDS_IN_A_ROUND = {"csmith": 20, "ir": 40, "stress": 20, "abi": 2}


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_options(parser, ",".join(LEVELS))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument(
        "--first", type=int, default=random.randrange(1 << 30), metavar="SEED", help="random by default"
    )
    parser.set_defaults(targets=[name for name, target in TARGETS.items() if target.is_arm], reduce=True)


def main(options: argparse.Namespace) -> int:
    end, seed, programs, status = time.monotonic() + 60 * options.minutes, options.first, 0, 0

    def case(kind: type[campaign.Case], seed: int) -> campaign.Case:
        choose = random.Random(seed).choice
        return kind(str(seed), TARGETS[choose(options.targets)], choose(options.levels))

    while time.monotonic() < end:
        print(f"{programs} programs done, {(end - time.monotonic()) / 60:.0f} minutes left; next is --first {seed}")
        for name, count in SEEDS_IN_A_ROUND.items():
            status |= campaign.Campaign(name, options).run([case(CAMPAIGNS[name], seed + i) for i in range(count)])
            programs += count
        seed += max(SEEDS_IN_A_ROUND.values())
    return status
