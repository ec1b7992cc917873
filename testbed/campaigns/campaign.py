"""Runs a campaign's cases and reports the failures, grouped by message.

An object whose bytes have passed before is not linked or run again. Whether a case counts, that is whether clang's
own build of it passes, is asked only when Thimble's build fails.
"""

import argparse
import random
import shlex
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from testbed.cache import cached_file, cached_text, digest, tool_identity
from testbed.paths import BUILD
from testbed.process import Failure, differences, in_parallel, run
from testbed.reduce import first_bad_step, reduce_crash, reduce_wrong_code
from testbed.targets import LEVELS, TARGETS, Target
from testbed.toolchain import FRONT_END, PIPELINES, Source, compile_bitcode, execute, interrupted, link


class DoesNotCount(Exception):
    """The case has no known right result."""


@dataclass
class Case:
    """A program that must exit with status 0. Campaigns override what they know better."""

    name: str
    target: Target
    level: str
    front_end: str = FRONT_END
    interrupts: int = 0
    is_program: ClassVar[bool] = True

    @property
    def label(self) -> str:
        return f"{self.target.name}-{self.level}/{self.name}"

    def source(self) -> Source:
        raise NotImplementedError

    def bitcode(self) -> Path:
        return self.source().bitcode(self.target, self.level, self.front_end)

    def flags(self) -> list[str]:
        """For Thimble."""
        return []

    def companions(self) -> list[Path]:
        """Objects from other compilers to link with."""
        return []

    def expected_output(self) -> str | None:
        return None

    def link_and_check(self, compiled: Path, program: Path) -> None:
        handler, emulator = interrupted(self.target, self.interrupts)
        link(self.target, [compiled, *self.companions(), *handler], program)
        output, expected = run([*emulator, program], timeout=120 if handler else 20), self.expected_output()
        if expected is not None and output != expected:
            raise Failure("wrong output", [*emulator, program], differences(expected, output))

    def counts(self, failure: Failure) -> bool:
        source = self.source()

        def try_clang() -> str:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    self.link_and_check(source.peer_object("clang", self.target, self.level), Path(folder, "program"))
                except Failure as own_failure:
                    return own_failure.summary
            return "passes"

        inputs: list[str | Path] = [tool_identity("clang-22"), source.path, *source.flags]
        return cached_text(f"verdicts/{self.target.name}-{self.level}/{source.name}", inputs, try_clang) == "passes"


class ComparedCase(Case):
    """Must print what clang's unoptimized build does. It does not count if that fails or runs too long."""

    patience: ClassVar[float] = 2  # seconds for the reference to run

    def reference_target(self) -> Target:
        raise NotImplementedError

    def reference_object(self, folder: str) -> Path:
        return self.source().peer_object("clang", self.reference_target(), "O0")

    def expected_output(self) -> str:
        reference, source = self.reference_target(), self.source()
        companions = replace(self, target=reference).companions()

        def run_reference() -> str:
            with tempfile.TemporaryDirectory() as folder:
                program = Path(folder, "program")
                link(reference, [self.reference_object(folder), *companions], program)
                try:
                    return execute(reference, program, timeout=self.patience)
                except Failure:
                    return ""

        name = f"checksums/{reference.name}/{source.name.replace('/', '-')}"
        inputs: list[str | Path] = [tool_identity("clang-22"), source.path, *source.headers, *companions]
        if checksum := cached_text(name, inputs, run_reference):
            return checksum
        raise DoesNotCount


def add_options(parser: argparse.ArgumentParser, default_levels: str) -> None:
    def some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
        def parse(text: str) -> list[str]:
            names = [name if name in choices else f"O{name}" for name in text.split(",")]
            if not set(names) <= set(choices):
                raise argparse.ArgumentTypeError(f"choose from {', '.join(choices)}")
            return names

        return parse

    pipelines = "; ".join(f"{name}: {meaning}" for name, meaning in PIPELINES.items())
    parser.add_argument("names", nargs="*", help="run only these cases")
    parser.add_argument("-t", dest="targets", type=some_of(list(TARGETS)), default="m4", help=",".join(TARGETS))
    parser.add_argument("-O", dest="levels", type=some_of(LEVELS), default=default_levels, help="levels, as in -O0,2,z")
    parser.add_argument("-j", dest="jobs", type=int, help="cases at a time")
    parser.add_argument("--sample", type=int, metavar="N", help="run N cases, the same ones every time")
    parser.add_argument("--failed", action="store_true", help="run only the cases that failed when last run")
    parser.add_argument("--stop", type=int, metavar="N", help="stop after N failures")
    parser.add_argument("--pipeline", choices=PIPELINES, default="thimble", help=pipelines)
    parser.add_argument("--flags", default="--verify", help="for Thimble, as in --flags='--verify --bisect=9'")
    parser.add_argument("--front-end", default=FRONT_END, help="for C, as in --front-end='clang-14 -g'")
    parser.add_argument("--interrupts", type=int, default=0, metavar="N", help="after each instruction, up to N times")
    parser.add_argument("--reduce", action="store_true", help="shrink one failure of each kind")
    parser.add_argument("--reduce-seconds", type=float, default=600, metavar="N", help="for each case of wrong code")
    parser.add_argument("--prepare", action="store_true", help="only fill the cache")


def add_seed_options(parser: argparse.ArgumentParser, default_levels: str, default_count: int) -> None:
    add_options(parser, default_levels)
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="the first seed")
    parser.add_argument("--count", type=int, default=default_count, help="how many seeds")


def seeded_cases(kind: type[Case], options: argparse.Namespace) -> list[Case]:
    """One case for each seed and target. The seeds take the levels in turn."""
    seeds = [int(name) for name in options.names] or range(options.first, options.first + options.count)
    return [
        kind(str(seed), TARGETS[target], options.levels[seed % len(options.levels)])
        for target in options.targets
        for seed in seeds
    ]


class Campaign:
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name = name
        self.options = options
        self.folder = BUILD / "campaigns" / name
        self.failed_list = self.folder / "failed.txt"
        self.failed_labels = set(self.failed_list.read_text().split() if self.failed_list.exists() else [])

    def select(self, cases: list[Case]) -> list[Case]:
        if self.options.names:
            cases = [case for case in cases if case.name in self.options.names]
            if unknown := set(self.options.names) - {case.name for case in cases}:
                raise SystemExit(f"no such case: {', '.join(sorted(unknown))}")
        if self.options.failed:
            cases = [case for case in cases if case.label in self.failed_labels]
        if self.options.sample is not None:
            cases = random.Random(0).sample(cases, len(cases))[: self.options.sample]
        return cases

    def object_of(self, case: Case) -> Path:
        return self.folder / f"{case.label}.o"

    def flags_of(self, case: Case) -> list[str]:
        return [*shlex.split(self.options.flags), *case.flags()]

    def check(self, case: Case, *more_flags: str) -> None:
        expected = case.expected_output()
        compiled = self.object_of(case)
        compiled.parent.mkdir(parents=True, exist_ok=True)
        flags = [*self.flags_of(case), *more_flags]
        compile_bitcode(self.options.pipeline, case.bitcode(), compiled, case.target, case.level, flags)
        if not case.is_program:
            return

        def run_program(marker: Path) -> None:
            program = compiled.with_suffix(".elf")
            case.link_and_check(compiled, program)
            program.unlink()
            marker.touch()

        key = digest([case.target.name, compiled, *case.companions(), expected or "", str(case.interrupts)])
        cached_file(f"passed/{Path(case.name).name}-{key}", [], run_program)

    def outcome(self, case: Case) -> Failure | DoesNotCount | None:
        try:
            self.check(case)
        except Failure as failure:
            return failure if case.counts(failure) else DoesNotCount()
        except DoesNotCount as reason:
            return reason
        return None

    def explain(self, case: Case, failure: Failure) -> Iterator[str]:
        reduced = self.folder / f"{case.label}.reduced.ll"
        if failure.summary.startswith("thimble: "):
            yield f"reduced to {reduce_crash(failure, case.bitcode(), reduced)}"
            return
        step = first_bad_step(lambda limit: self.check(case, f"--bisect={limit}"))
        yield f"first fails with --bisect={step}"
        options = [f"-t{case.target.name}", f"-{case.level}", f"--flags={shlex.join(self.flags_of(case))}"]
        options += [f"--pipeline={self.options.pipeline}", f"--interrupts={case.interrupts}"]
        options += [f"--link={path}" for path in case.companions()]
        command = reduce_wrong_code(case.bitcode(), options, reduced, self.options.reduce_seconds)
        yield f"reduced to {reduced}\n       $ {command}"

    def report(self, group: list[tuple[Case, Failure]], in_full: bool) -> None:
        case, failure = min(group, key=lambda member: member[0].bitcode().stat().st_size)
        labels = " ".join(member.label for member, _ in group[:8]) + " ..." * (len(group) > 8)
        print(f"{len(group):4} x {failure.summary[:300]}\n       {labels}\n       $ {failure.command}", flush=True)
        if in_full:
            print(failure.details)
        if self.options.reduce:
            try:
                for finding in self.explain(case, failure):
                    print(f"       {case.label} {finding}", flush=True)
            except Failure as obstacle:
                print(f"       {case.label} could not be narrowed down: {obstacle.summary}")

    def run(self, cases: list[Case]) -> int:
        settings = {"front_end": self.options.front_end, "interrupts": self.options.interrupts}
        cases = [replace(case, **settings) for case in self.select(cases)]
        if self.options.prepare:
            list(in_parallel(_prepare, cases, self.options.jobs))
            return 0
        failures: dict[str, list[tuple[Case, Failure]]] = defaultdict(list)
        passed = failed = uncounted = 0
        for case, outcome in zip(cases, in_parallel(self.outcome, cases, self.options.jobs)):
            self.failed_labels.discard(case.label)
            if isinstance(outcome, Failure):
                failures[outcome.kind].append((case, outcome))
                self.failed_labels.add(case.label)
                failed += 1
            passed += outcome is None
            uncounted += isinstance(outcome, DoesNotCount)
            if sys.stderr.isatty():
                print(f"{passed + uncounted + failed} of {len(cases)}", end="\r", file=sys.stderr)
            if failed == self.options.stop:
                break
        self.folder.mkdir(parents=True, exist_ok=True)
        self.failed_list.write_text("\n".join(sorted(self.failed_labels)))
        for group in sorted(failures.values(), key=len, reverse=True):
            self.report(group, in_full=failed == 1)
        print(f"{self.name}: {passed} passed, {failed} failed, {uncounted} do not count")
        return 1 if failures else 0


def _prepare(case: Case) -> None:
    with suppress(Failure, DoesNotCount):
        case.expected_output()
        case.companions()
        case.bitcode()
