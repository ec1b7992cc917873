"""Links objects for a target and runs the program under QEMU. C files among them are compiled by GCC."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from testbed.process import run
from testbed.targets import TARGETS
from testbed.toolchain import interrupted, link


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("-o", dest="output", type=Path, help="keep the program here")
    parser.add_argument("--interrupts", type=int, default=0, metavar="N", help="after each instruction, up to N times")


def main(options: argparse.Namespace) -> int:
    target = TARGETS[options.target]
    with tempfile.TemporaryDirectory() as folder:
        objects = list(options.inputs)
        for index, path in enumerate(objects):
            if path.suffix == ".c":
                objects[index] = Path(folder, f"{index}.o")
                run([*target.gcc, "-O1", "-c", path, "-o", objects[index]])
        program = options.output or Path(folder, "program")
        handler, emulator = interrupted(target, options.interrupts)
        link(target, objects + handler, program, is_position_independent=False)
        return subprocess.run(["timeout", "60", *emulator, program]).returncode
