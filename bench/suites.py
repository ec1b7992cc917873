"""Thimble's optimizer beside opt, on a folder of LLVM's own test files. Files that either refuses are left out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.tables import print_heading, print_row
from testbed.cache import cached_file
from testbed.paths import THIMBLE
from testbed.process import Failure, in_parallel, run

INSTRUCTION = re.compile(r"(?m)^  (?![ \]#;]|to label)\S")
EXACT_COUNT = re.compile(r"(?m)^Loop %\S+: (<multiple exits> )?backedge-taken count is")


@dataclass(frozen=True)
class Suite:
    title: str
    flags: tuple[str, ...]
    count: Callable[[str], int]
    opt_flags: tuple[str, ...] = ()


SUITES = {
    "instructions": Suite("Instructions left by -O2", ("-O2", "-S"), lambda text: len(INSTRUCTION.findall(text))),
    "counts": Suite(
        "Loops with an exact count",
        ("-passes=print<scalar-evolution>", "-disable-output"),
        lambda text: len(EXACT_COUNT.findall(text)),
        ("-scalar-evolution-classify-expressions=0",),  # some files' expressions take opt for ever to print
    ),
}


def output_of(tool: list[str], suite: Suite, path: Path) -> str:
    """Both streams, as analyses print to the second."""
    return run(["sh", "-c", 'exec "$@" 2>&1', "sh", *tool, *suite.flags, path], timeout=30)


def measure_file(name: str, path: Path) -> tuple[int, int] | None:
    suite = SUITES[name]

    def ask_opt(output: Path) -> None:
        output.write_text(output_of(["opt-22", *suite.opt_flags], suite, path))

    try:
        theirs = cached_file(f"suites/{name}/{path.parent.name}-{path.name}", [path], ask_opt).read_text()
        return suite.count(output_of([str(THIMBLE), "opt"], suite, path)), suite.count(theirs)
    except Failure as failure:
        print(f"left out {path.name}: {failure.summary}")
        return None


def print_suite(name: str, folders: list[str]) -> bool:
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.ll"))
    if not paths:
        raise SystemExit(f"{name} takes a folder of .ll files")
    results = [result for result in in_parallel(lambda path: measure_file(name, path), paths) if result]
    ours, theirs = (sum(result[side] for result in results) for side in (0, 1))
    print_heading(SUITES[name].title, "Files", ["thimble", "opt", "ratio"])
    print_row(f"{len(results)} of {len(paths)}", [f"{ours:,}", f"{theirs:,}", f"{ours / max(theirs, 1):.3f}"])
    return bool(results)
