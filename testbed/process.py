"""Running outside programs, one at a time or on all cores."""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

Command = Sequence[str | Path]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Failure(Exception):
    """A step went wrong. `summary` is one line that like failures share; `command` repeats the step."""

    def __init__(self, summary: str, command: Command = (), details: str = "", status: int | None = None) -> None:
        self.summary = summary
        self.details = details
        self.status = status
        self.words = [str(word) for word in command]
        self.command = shlex.join(self.words)
        super().__init__("\n".join(part for part in (summary, self.command, details) if part))

    @property
    def kind(self) -> str:
        """The summary without what differs between failures of one kind: paths, function names and numbers."""
        summary = re.sub(r"\S*/\S+|(?<=function )\S+|@[\w.$]+", "_", self.summary)
        return re.sub(r"(?<![:\w])(?<!status )([%a-z]*)\d+\b", r"\1N", summary)


def _describe(status: int, errors: str) -> str:
    if status < 0:
        return signal.Signals(-status).name
    lines = errors.splitlines()
    telling = [line for line in lines if any(word in line.lower() for word in ("error", "undefined"))]
    return (telling or lines or [f"exit status {status}"])[0]


def run(command: Command, cwd: Path | None = None, timeout: float = 600) -> str:
    """Returns the command's standard output, or raises Failure."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failure(f"{name}: timed out", command) from None
    if result.returncode:
        errors = result.stderr.decode(errors="replace")
        reason = _describe(result.returncode, errors).removeprefix(f"{name}: ")
        raise Failure(f"{name}: {reason}", command, errors, result.returncode)
    return result.stdout.decode(errors="replace")


def differences(expected: str, output: str) -> str:
    pairs = zip_longest(expected.splitlines(True), output.splitlines(True))
    return "\n".join(f"expected {wanted!r}, got {line!r}" for wanted, line in pairs if wanted != line)


def in_parallel(action: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None) -> Iterator[Result]:
    """Yields the results in the items' order. Items not yet started are dropped if the caller stops early."""
    pool = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        yield from pool.map(action, items)
    finally:
        pool.shutdown(cancel_futures=True)
