"""Runs the random campaigns on fresh seeds, over all targets and levels, and narrows down what fails.

A seed chooses its campaign, target and level, so naming it runs that case again. Nothing is kept of a case that passes.
"""

import argparse
import itertools
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait

from testbed import cache
from testbed.campaigns import abi, campaign, corpus, csmith, ir, jumps, loops, stress, vectors
from testbed.process import Failure
from testbed.targets import LEVELS, TARGETS

# Each campaign's cases, and their share of the seeds.
CAMPAIGNS: dict[str, tuple[type[campaign.Case], int]] = {
    "ir": (ir.IrCase, 160),
    "csmith": (csmith.VariedCsmithCase, 120),
    "stress": (stress.StressCase, 80),
    "loops": (loops.LoopCase, 30),
    "jumps": (jumps.JumpCase, 30),
    "abi": (abi.AbiCase, 4),
    "vectors": (vectors.VectorCase, 4),
    "corpus": (corpus.CorpusCase, 2),
}
# The corpus is built once for each target and level, which pays only if they come up again.
CORPUS_TARGETS, CORPUS_LEVELS = ["m0", "m4", "a9"], ["O2", "Oz"]
INTERRUPTED_SHARE = 1 / 20
DEBUG_INFORMATION_SHARE = 1 / 4
PROGRESS_SECONDS = 15


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_options(parser, ",".join(LEVELS))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--count", type=int, metavar="N", help="stop after N programs that count, whatever the time")
    parser.add_argument(
        "--first", type=int, default=random.randrange(1 << 30), metavar="SEED", help="random by default"
    )
    parser.set_defaults(targets=[name for name, target in TARGETS.items() if target.is_arm], reduce=True)


def choose_case(seed: int, options: argparse.Namespace) -> tuple[str, campaign.Case]:
    chance = random.Random(f"soak {seed}")
    (name,) = chance.choices(list(CAMPAIGNS), [share for _, share in CAMPAIGNS.values()])
    targets, levels = options.targets, options.levels
    if name == "corpus":
        targets = [target for target in targets if target in CORPUS_TARGETS] or targets
        levels = [level for level in levels if level in CORPUS_LEVELS] or levels
    target, level = TARGETS[chance.choice(targets)], chance.choice(levels)
    interrupts = options.interrupts or (target.is_arm and name != "corpus" and chance.random() < INTERRUPTED_SHARE)
    front_end = options.front_end + (" -g" if name != "corpus" and chance.random() < DEBUG_INFORMATION_SHARE else "")
    return name, CAMPAIGNS[name][0](str(seed), target, level, front_end, int(interrupts))


def run_seed(seed: int, options: argparse.Namespace) -> tuple[str, str]:
    """Returns the campaign's name and the outcome. A failure is reported at once."""
    name, case = choose_case(seed, options)
    runner = campaign.Campaign(name, options)
    with cache.recording() as made:
        outcome = runner.outcome(case)
    if isinstance(outcome, Failure):
        print(f"Seed {seed} of {name} fails:", flush=True)
        runner.report([(case, outcome)], in_full=False)
        return name, "failed"
    cache.forget(path for path in made if case.name in path.name)
    runner.object_of(case).unlink(missing_ok=True)
    return name, "do not count" if outcome else "passed"


def outcomes(seeds: Iterator[int], options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    """The generators are Python, so the cases run in processes. Only a few are ever waiting."""
    jobs = options.jobs or os.cpu_count() or 1
    with ProcessPoolExecutor(jobs) as pool:
        running: set[Future[tuple[str, str]]] = set()
        while running := running | {
            pool.submit(run_seed, seed, options) for seed in itertools.islice(seeds, 2 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def main(options: argparse.Namespace) -> int:
    start = reported = time.monotonic()
    totals: Counter[str] = Counter()
    passes: Counter[str] = Counter()

    def goes_on(seed: int) -> bool:
        if totals["failed"] == options.stop:
            return False
        if options.count:
            return bool(totals["passed"] + totals["failed"] < options.count)
        return bool(time.monotonic() - start < 60 * options.minutes)

    def summary() -> str:
        tallies = ", ".join(f"{totals[outcome]} {outcome}" for outcome in ("passed", "failed", "do not count"))
        return f"{(time.monotonic() - start) / 60:.1f} minutes, {tallies}"

    seeds = map(int, options.names) if options.names else itertools.takewhile(goes_on, itertools.count(options.first))
    if not options.names:
        print(f"Starting at --first {options.first}", flush=True)
    for name, outcome in outcomes(seeds, options):
        totals[outcome] += 1
        passes[name] += outcome == "passed"
        if time.monotonic() - reported >= PROGRESS_SECONDS:
            reported = time.monotonic()
            print(summary(), flush=True)
    print(f"soak: {summary()} ({', '.join(f'{name} {count}' for name, count in passes.most_common())})")
    return 1 if totals["failed"] else 0
