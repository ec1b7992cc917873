"""Links objects with the example firmware's linker script, and runs the image on the target's QEMU board."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from testbed.paths import ROOT
from testbed.process import run
from testbed.targets import TARGETS
from testbed.toolchain import gcc_library


class Board(NamedTuple):
    machine: str
    flash: int = 0
    ram: int = 0x20000000


BOARDS = {
    "m0": Board("microbit"),
    "m3": Board("mps2-an385"),
    "m4": Board("mps2-an386"),
    "m7": Board("mps2-an500"),
    "m33": Board("mps2-an505", 0x10000000, 0x38000000),
}


def board_command(target: str, image: Path) -> list[str]:
    command = ["timeout", "60", "qemu-system-arm", "-M", BOARDS[target].machine, "-nographic", "-monitor", "none"]
    command += ["-serial", "none", "-semihosting-config", "enable=on,target=native", "-kernel", str(image)]
    # Counting instructions makes interrupts arrive at the same, arbitrary, instructions in every run.
    return [*command, "-icount", "shift=5,sleep=off"]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=BOARDS)
    parser.add_argument("inputs", nargs="+", type=Path, help="objects, or one linked .elf image")
    parser.add_argument("--linker", default="arm-none-eabi-ld")


def main(options: argparse.Namespace) -> int:
    board = BOARDS[options.target]
    with tempfile.TemporaryDirectory() as folder:
        image = options.inputs[0]
        if image.suffix != ".elf":
            image = Path(folder, "image.elf")
            flags = [f"--defsym=flash_origin={board.flash}", f"--defsym=ram_origin={board.ram}", "-znoexecstack"]
            flags += ["--fatal-warnings", "--gc-sections", f"-T{ROOT}/examples/firmware/firmware.ld"]
            libraries = [gcc_library(TARGETS[options.target], name) for name in ("libc.a", "libgcc.a")]
            run([options.linker, *flags, *options.inputs, *libraries, "-o", image])
        command = board_command(options.target, image)
        return subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT).returncode
