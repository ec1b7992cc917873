"""Succeeds if Thimble miscompiles a program in IR, and prints the symptom. It is the test that llvm-reduce runs.

Three builds by clang must exit with status 0 and print the same, and Thimble's must do something else. Two of the three
are unoptimized and guarded against undefined behaviour, each with other bytes in fresh stack slots.
"""

import argparse
import re
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from testbed.guards import guarded
from testbed.process import Failure, differences, run
from testbed.targets import LEVELS, TARGETS, Target
from testbed.toolchain import PIPELINES, compile_bitcode, execute, interrupted, link

# A reducer often makes a loop endless, so this is short.
REFERENCE_SECONDS = 2


@dataclass
class Program:
    module: Path
    target: Target
    companions: list[Path]
    folder: Path

    def reference_output(self, name: str, text: str, level: str) -> str:
        source, compiled, program = (self.folder / f"reference{suffix}" for suffix in (".ll", ".o", ""))
        source.write_text(text)
        try:
            run([*self.target.clang, f"-{level}", "-w", "-c", source, "-o", compiled])
            link(self.target, [compiled, *self.companions], program)
            return execute(self.target, program, REFERENCE_SECONDS)
        except Failure as failure:
            raise Failure(f"the {name} reference fails: {failure.summary}") from None

    def fault(self, expected: str, options: argparse.Namespace) -> Failure | None:
        compiled, program = self.folder / "program.o", self.folder / "program"
        level, flags = f"O{options.level}", shlex.split(options.flags)
        compile_bitcode(options.pipeline, self.module, compiled, self.target, level, flags)
        handler, emulator = interrupted(self.target, options.interrupts)
        try:
            link(self.target, [compiled, *self.companions, *handler], program)
            output = run([*emulator, program], timeout=REFERENCE_SECONDS * (60 if handler else 5))
        except Failure as failure:
            return failure
        return None if output == expected else Failure("wrong output", details=differences(expected, output))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("module", type=Path, help="text or bitcode, with a `main`")
    parser.add_argument("-t", dest="target", choices=TARGETS, default="m4")
    parser.add_argument("-O", dest="level", choices=[level[1:] for level in LEVELS], default="2")
    parser.add_argument("--pipeline", choices=PIPELINES, default="thimble")
    parser.add_argument("--flags", default="--verify", help="for Thimble")
    parser.add_argument("--interrupts", type=int, default=0, metavar="N", help="after each instruction, up to N times")
    parser.add_argument("--link", type=Path, action="append", default=[], metavar="OBJECT", help="with every build")
    parser.add_argument("--symptom", help="accept only this one")


def main(options: argparse.Namespace) -> int:
    text = run(["opt-22", "-S", options.module, "-o", "-"])
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.module, TARGETS[options.target], options.link, Path(folder))
        expected = program.reference_output("guarded", guarded(text, fill=0xA5), "O0")
        # Most of a reducer's attempts end here, before the other references have cost anything.
        fault = program.fault(expected, options)
        if not fault:
            raise Failure("Thimble agrees with the reference")
        if options.symptom not in (None, fault.kind):
            raise Failure(f"another symptom: {fault.kind}")
        if program.reference_output("zeroed", guarded(text, fill=0), "O0") != expected:
            raise Failure("the output depends on uninitialized memory")
        if program.reference_output("optimized", re.sub(r" optnone\b", "", text), "O2") != expected:
            raise Failure("the references disagree")
    print(fault.kind, fault.details, sep="\n")
    return 0
