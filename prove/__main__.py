"""Proves rules, and reports each that is wrong, never applies, or is too hard at some width."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .claims import claims_of
from .encoder import Json
from .firing import unfired_rules
from .selection import is_on_integers
from .solver import Solver

ROOT = Path(__file__).resolve().parent.parent
WIDTHS = "1,2,3,5,8,16,32,33,64,65,128"


@dataclass
class Verdict:
    rule: Json
    fault: str = ""
    proved: list[str] = field(default_factory=list)
    too_hard: list[str] = field(default_factory=list)
    is_open_at_word: bool = False  # too hard at 32 bits, or at its own fixed width


def load_rules(generator: Path, folder: Path) -> list[Json]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "rules.json")
        if subprocess.run([generator, output, *sorted(folder.glob("*.rules"))]).returncode:
            sys.exit(1)
        return [json.loads(line) for line in output.read_text().splitlines()]


def judge(rule: Json, widths: list[int], solver: Solver) -> Verdict:
    verdict, applies = Verdict(rule), False
    at_word = {claim.label for claim in claims_of(rule, [32])} if 32 in widths else set()
    for claim in claims_of(rule, widths):
        # What is too hard at 32 bits is so above.
        answer = "unknown" if verdict.is_open_at_word else "unsat"
        for conclusion in claim.conclusions:
            refutation = f"{claim.premises}\n(assert (not {conclusion}))"
            answer = solver.check(refutation) if answer == "unsat" else answer
            if answer == "sat":
                verdict.fault = f"is wrong at widths {claim.label}: {solver.example(refutation)}"
                return verdict
        (verdict.proved if answer == "unsat" else verdict.too_hard).append(claim.label)
        verdict.is_open_at_word |= answer == "unknown" and claim.label in at_word
        applies = applies or solver.check(claim.matches) != "unsat"
    if not applies and 64 in widths:
        verdict.fault = "never applies"
    return verdict


def report(verdict: Verdict) -> None:
    place = f"{verdict.rule['file']}:{verdict.rule['line']}: {verdict.rule['name']}"
    if verdict.fault:
        print(place, verdict.fault, flush=True)
    elif verdict.too_hard:
        print(place, "times out at widths", " ".join(verdict.too_hard), flush=True)


def parse_arguments() -> argparse.Namespace:
    build = Path(os.environ.get("THIMBLE_BUILD", ROOT / "build"))
    parser = argparse.ArgumentParser(prog="python3 -m prove", description=__doc__)
    parser.add_argument("names", nargs="*", help="patterns for the names of rules or of their files (default: all)")
    parser.add_argument("--folder", type=Path, action="append", help="a folder of rule files (default: all in src)")
    parser.add_argument("--widths", default=WIDTHS, help=f"default: {WIDTHS}")
    parser.add_argument("--effort", type=int, default=4, help="millions of Z3's steps for one question (default: 4)")
    parser.add_argument("--cache", type=Path, default=build / "cache" / "proofs", help="the file of earlier answers")
    parser.add_argument("--generator", type=Path, default=build / "generate_rules")
    parser.add_argument("--fire", type=Path, help="the fire_rules program, to try each rule on an example too")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def is_chosen(rule: Json, patterns: list[str]) -> bool:
    names = (rule["name"], rule["name"].split(".")[0], rule["file"])
    is_provable = rule["kind"] != "select" or is_on_integers(rule)
    return is_provable and any(fnmatch.filter(names, pattern) for pattern in patterns or ["*"])


def main() -> int:
    arguments = parse_arguments()
    folders = arguments.folder or sorted({path.parent for path in ROOT.glob("src/**/*.rules")})
    rules = [rule for folder in folders for rule in load_rules(arguments.generator, folder)]
    rules = [rule for rule in rules if is_chosen(rule, arguments.names)]
    if not rules:
        sys.exit("no rule has such a name")
    widths = [int(width) for width in arguments.widths.split(",")]
    solver = Solver(arguments.cache, arguments.effort)
    verdicts = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for verdict in pool.map(lambda rule: judge(rule, widths, solver), rules):
            report(verdict)
            verdicts.append(verdict)
    silent = unfired_rules(rules, solver, arguments.fire) if arguments.fire else []
    for rule in silent:
        verdicts.append(Verdict(rule, "does not fire in the compiler"))
        report(verdicts[-1])
    faulty = sum(bool(verdict.fault) for verdict in verdicts)
    hard = sum(bool(verdict.too_hard) for verdict in verdicts)
    hard_at_word = sum(verdict.is_open_at_word for verdict in verdicts)
    print(f"{len(rules)} rules: {faulty} faulty; {hard} time out at some width, {hard_at_word} of them at 32 bits")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
