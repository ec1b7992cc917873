"""Runs one check on each of many files, and reports the refusals and the failures, grouped by message."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from testbed.campaigns.campaign import DoesNotCount
from testbed.process import Failure, in_parallel


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="try only the files whose paths hold one of these")
    parser.add_argument("--sample", type=int, metavar="N", help="try N files, the same ones every time")
    parser.add_argument("-j", dest="jobs", type=int, help="files at a time")


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="holds .ll files that llvm-as-22 accepts")
    add_options(parser)


def chosen(options: argparse.Namespace, paths: Iterable[str]) -> list[str]:
    named = [path for path in sorted(paths) if any(name in path for name in options.names or [""])]
    return random.Random(0).sample(named, len(named))[: options.sample]


def _outcome(check: Callable[[], object]) -> Failure | DoesNotCount | None:
    try:
        check()
    except (Failure, DoesNotCount) as outcome:
        return outcome
    return None


def _is_refusal(failure: Failure) -> bool:
    return failure.summary.startswith("thimble") and " not supported" in failure.summary


def run_checks(campaign: str, checks: Mapping[str, Callable[[], object]], jobs: int | None) -> int:
    """`checks` are by path, and raise Failure. A refusal by name is counted apart, and fails nothing."""
    groups: dict[str, list[tuple[str, Failure]]] = defaultdict(list)
    outcomes = list(in_parallel(_outcome, checks.values(), jobs))
    for path, outcome in zip(checks, outcomes):
        if isinstance(outcome, Failure):
            groups[outcome.kind].append((path, outcome))
    refused = failed = 0
    for kind, group in sorted(groups.items(), key=lambda item: not _is_refusal(item[1][0][1])):
        print(f"{len(group):4} x {kind}")
        if _is_refusal(group[0][1]):
            refused += len(group)
            continue
        failed += len(group)
        for path, failure in group[:40]:
            print(f"       {path}\n         {failure.details[:300].strip()}")
    passed = outcomes.count(None)
    uncounted = len(checks) - passed - failed - refused
    print(f"{campaign}: {passed} passed, {failed} failed, {refused} refused by name, {uncounted} do not count")
    return 1 if failed else 0
