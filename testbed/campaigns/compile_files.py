"""Compiles each .ll file of a folder for a Cortex-A9, with --verify.

A file that Thimble turns down counts only if llc compiles it. A crash always counts.
"""

import argparse
import os
import shlex
from functools import partial
from pathlib import Path

from testbed.cache import cached_text, digest, tool_identity
from testbed.campaigns import files
from testbed.campaigns.campaign import DoesNotCount
from testbed.paths import THIMBLE
from testbed.process import Command, Failure, run

_TRIPLE, _CPU = "thumbv7a-linux-gnueabihf", "-mcpu=cortex-a9"


def _counts(path: Path) -> bool:
    def try_llc() -> str:
        try:
            run(["llc-22", f"-mtriple={_TRIPLE}", _CPU, "-filetype=obj", path, "-o", os.devnull], timeout=20)
        except Failure as failure:
            return failure.summary
        return "passes"

    return cached_text(f"verdicts/llc/{digest([path])}", [tool_identity("llc-22")], try_llc) == "passes"


def _check(command: Command, path: Path) -> None:
    try:
        run([*command, path, "-o", os.devnull], timeout=60)
    except Failure as failure:
        if ": error: " in failure.summary and "internal error" not in failure.summary and not _counts(path):
            raise DoesNotCount from None
        raise


def add_options(parser: argparse.ArgumentParser) -> None:
    files.add_folder_options(parser)
    parser.add_argument("--flags", default="", help="for Thimble, as in --flags=-Oz")


def main(options: argparse.Namespace) -> int:
    command: Command = [THIMBLE, "-j1", "--verify", f"--target={_TRIPLE}", _CPU, *shlex.split(options.flags)]
    paths = files.chosen(options, map(str, options.folder.rglob("*.ll")))
    return files.run_checks("compile", {path: partial(_check, command, Path(path)) for path in paths}, options.jobs)
