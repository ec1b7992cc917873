"""Runs the libFuzzer targets that `make fuzz` builds, with seeds made from the project's own tests."""

import argparse
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from testbed.paths import BUILD, ROOT, THIMBLE
from testbed.process import Command, Failure, run

_FOLDER = BUILD / "fuzz"
_TRIPLE = "thumbv7em-none-eabihf"

# For each run: its target, the tests that seed it, and the command that makes a seed from a test.
_RUNS: dict[str, tuple[str, str, Callable[[Path, Path], Command]]] = {
    "text": ("ir", "*.ll", lambda test, seed: ["cp", test, seed]),
    "bitcode": ("ir", "*.ll", lambda test, seed: ["llvm-as-22", test, "-o", seed]),
    "compile": ("compile", "*.ll", lambda test, seed: ["llvm-as-22", test, "-o", seed]),
    "assembly": ("assembly", "*.s", lambda test, seed: ["cp", test, seed]),
    "elf": ("elf", "*.ll", lambda test, seed: [THIMBLE, f"--target={_TRIPLE}", test, "-o", seed]),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(_RUNS)}")
    parser.add_argument("--minutes", type=float, default=30, help="for each")


def _fuzz(name: str, minutes: float) -> bool:
    target, pattern, make_seed = _RUNS[name]
    corpus, findings = _FOLDER / "corpus" / name, _FOLDER / "findings"
    for folder in corpus, findings:
        folder.mkdir(parents=True, exist_ok=True)
    for test in sorted((ROOT / "tests").rglob(pattern)):
        with suppress(Failure):
            run(make_seed(test, corpus / f"{test.parent.name}-{test.stem}"))
    limits = [f"-max_total_time={round(minutes * 60)}", "-max_len=8192", "-timeout=20"]
    command: Command = [_FOLDER / f"fuzz_{target}", corpus, *limits, f"-artifact_prefix={findings}/{name}-"]
    return subprocess.run(command).returncode == 0


def main(options: argparse.Namespace) -> int:
    failed = [name for name in options.names or _RUNS if not _fuzz(name, options.minutes)]
    print(f"fuzz: findings in {', '.join(failed)}" if failed else "fuzz: no findings")
    return 1 if failed else 0
