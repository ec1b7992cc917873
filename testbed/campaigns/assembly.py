"""Assembles the whole benchmark corpus, as clang writes it and as Thimble does.

From clang's text, `thimble as` must make the code that llvm-mc makes. From Thimble's own, it must make that of -c, and
GNU as must accept it. A file's path is TARGET/WRITER/corpus/PROGRAM/FILE.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from bench.corpus import programs
from testbed import same_code
from testbed.campaigns import files
from testbed.paths import THIMBLE
from testbed.process import run
from testbed.targets import TARGETS, Target
from testbed.toolchain import Source


def _check_clang(source: Source, target: Target, ours: Path, theirs: Path) -> None:
    command = [*target.clang, "-Oz", "-S", "-Wno-unused-command-line-argument"]
    text = source.compiled(command, f"assembly/{target.name}", ".s")
    run([THIMBLE, "as", f"--target={target.triple}", text, "-o", ours])
    run(["llvm-mc-22", f"-triple={target.triple}", "-filetype=obj", text, "-o", theirs])


def _check_thimble(source: Source, target: Target, assembled: Path, direct: Path) -> None:
    bitcode, text = source.bitcode(target, "O2"), direct.with_suffix(".s")
    run([THIMBLE, "-j1", "-S", bitcode, "-o", text])
    run([target.gnu_tool("as"), text, "-o", assembled])
    run([THIMBLE, "as", text, "-o", assembled])
    run([THIMBLE, "-j1", "-c", bitcode, "-o", direct])


_WRITERS = {"clang": _check_clang, "thimble": _check_thimble}


def _check(source: Source, target: Target, writer: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        objects = Path(folder, "first.o"), Path(folder, "second.o")
        _WRITERS[writer](source, target, *objects)
        same_code.compare(*objects)


def add_options(parser: argparse.ArgumentParser) -> None:
    files.add_options(parser)
    parser.add_argument("-t", dest="targets", default="m0,m4,a9,a9t", help="targets")


def main(options: argparse.Namespace) -> int:
    checks = {
        f"{name}/{writer}/{source.name}": partial(_check, source, TARGETS[name], writer)
        for name in options.targets.split(",")
        for program in programs(TARGETS[name])
        for source in program.sources
        for writer in _WRITERS
    }
    return files.run_checks("assembly", {path: checks[path] for path in files.chosen(options, checks)}, options.jobs)
