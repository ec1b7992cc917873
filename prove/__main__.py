"""Proves the rules that the record lacks, and reports each that is wrong, never applies, or times out."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .encoder import Json
from .firing import unfired_rules
from .record import key_of, read_record, write_record
from .selection import is_on_integers
from .solver import Solver
from .verdicts import Judge, Verdict, is_open_at_word

ROOT = Path(__file__).resolve().parent.parent
WIDTHS = "1,2,3,5,8,16,32,64,65"
MOST_OPEN = 0.02  # the share of all rules that may time out at 32 bits


def parse_arguments() -> argparse.Namespace:
    build = Path(os.environ.get("THIMBLE_BUILD", ROOT / "build"))
    parser = argparse.ArgumentParser(prog="python3 -m prove", description=__doc__)
    parser.add_argument("names", nargs="*", help="patterns for the names of rules or of their files (default: all)")
    parser.add_argument("--folder", type=Path, action="append", help="a folder of rule files (default: all in src)")
    parser.add_argument("--widths", default=WIDTHS, help=f"default: {WIDTHS}")
    parser.add_argument("--effort", type=float, default=12, help="millions of Z3's steps for a question (default: 12)")
    parser.add_argument("--record", type=Path, default=ROOT / "prove" / "proved.txt", help="the file of proved rules")
    parser.add_argument("--again", action="store_true", help="also prove the rules that are in the record")
    parser.add_argument("--update", action="store_true", help="add what is proved to the record")
    parser.add_argument("--generator", type=Path, default=build / "generate_rules")
    parser.add_argument("--fire", type=Path, help="the fire_rules program, to try each rule on an example too")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if arguments.update and arguments.widths != WIDTHS:
        parser.error("the record holds only proofs at all the default widths")
    return arguments


def load_rules(generator: Path, folder: Path) -> list[Json]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "rules.json")
        if subprocess.run([generator, output, *sorted(folder.glob("*.rules"))]).returncode:
            sys.exit(1)
        return [json.loads(line) for line in output.read_text().splitlines()]


def is_chosen(rule: Json, patterns: list[str]) -> bool:
    names = (rule["name"], rule["name"].split(".")[0], rule["file"])
    is_provable = rule["kind"] != "select" or is_on_integers(rule)
    return is_provable and any(fnmatch.filter(names, pattern) for pattern in patterns or ["*"])


def report(verdict: Verdict) -> None:
    place = f"{verdict.rule['file']}:{verdict.rule['line']}: {verdict.rule['name']}"
    if verdict.fault:
        print(place, verdict.fault, flush=True)
    elif verdict.too_hard:
        print(place, "times out at widths", " ".join(verdict.too_hard), flush=True)


def judge_all(rules: list[Json], arguments: argparse.Namespace, is_everything: bool) -> list[Verdict]:
    """The record is written after each proof, so an interrupted run loses little."""
    record, solver = read_record(arguments.record), Solver()
    keyed = {key_of(rule): rule for rule in rules}
    if is_everything:
        record = {key: record[key] for key in keyed if key in record}
    waiting = {key: rule for key, rule in keyed.items() if arguments.again or key not in record}
    verdicts = [Verdict(rule, "", record[key]) for key, rule in keyed.items() if key not in waiting]
    print(f"{len(verdicts)} rules are in the record, and {len(waiting)} are to be proved", flush=True)
    widths = sorted(int(width) for width in arguments.widths.split(","))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        judged = pool.map(lambda rule: Judge(rule, solver, arguments.effort).judge(widths), waiting.values())
        for key, verdict in zip(waiting, judged):
            report(verdict)
            verdicts.append(verdict)
            if arguments.update and not verdict.fault:
                record[key] = verdict.too_hard
                write_record(arguments.record, record)
    if arguments.update:
        write_record(arguments.record, record)
    return verdicts


def main() -> int:
    arguments = parse_arguments()
    folders = arguments.folder or sorted({path.parent for path in ROOT.glob("src/**/*.rules")})
    rules = [rule for folder in folders for rule in load_rules(arguments.generator, folder)]
    rules = [rule for rule in rules if is_chosen(rule, arguments.names)]
    if not rules:
        sys.exit("no rule has such a name")
    is_everything = not arguments.names and not arguments.folder
    verdicts = judge_all(rules, arguments, is_everything)
    for rule in unfired_rules(rules, arguments.fire, arguments.jobs) if arguments.fire else []:
        verdicts.append(Verdict(rule, "does not fire in the compiler"))
        report(verdicts[-1])
    faulty = sum(bool(verdict.fault) for verdict in verdicts)
    hard = sum(bool(verdict.too_hard) for verdict in verdicts)
    hard_at_word = sum(is_open_at_word(verdict.rule, verdict.too_hard) for verdict in verdicts)
    print(f"{len(rules)} rules: {faulty} faulty; {hard} time out at some width, {hard_at_word} of them at 32 bits")
    if is_everything and hard_at_word > MOST_OPEN * len(rules):
        sys.exit(f"more than {MOST_OPEN:.0%} of the rules time out at 32 bits")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
