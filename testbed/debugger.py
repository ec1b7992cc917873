"""Runs a program under QEMU, and gives commands to gdb."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from testbed.process import run
from testbed.targets import LINUX_ROOT

SECONDS = 120


def debug(program: Path, commands: Sequence[str]) -> str:
    """Returns what gdb prints. The program waits at its first instruction."""
    with tempfile.TemporaryDirectory() as folder:
        socket, quiet = Path(folder, "gdb"), subprocess.DEVNULL
        with subprocess.Popen(
            ["qemu-arm", "-L", LINUX_ROOT, "-g", socket, program], stdout=quiet, stderr=quiet
        ) as emulator:
            try:
                while not socket.exists() and emulator.poll() is None:
                    time.sleep(0.02)
                script = [word for command in [f"target remote {socket}", *commands] for word in ("-ex", command)]
                return run(["gdb-multiarch", "-quiet", "-batch", "-nx", program, *script], timeout=SECONDS)
            finally:
                emulator.kill()


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", type=Path)
    parser.add_argument("commands", nargs="+")


def main(options: argparse.Namespace) -> int:
    print(debug(options.program, options.commands), end="")
    return 0
