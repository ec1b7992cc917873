"""Narrows a failure down: to a small input if Thimble stops, or to one optimization step if its code is wrong."""

import re
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from testbed.process import Failure, run


def reduce_input(failure: Failure, bitcode: Path, output: Path) -> Path:
    """Has llvm-reduce shrink `bitcode` for as long as the failed command ends with the same kind of message."""
    words = failure.words[: failure.words.index("-o")]
    command = " ".join('"$1"' if word == str(bitcode) else shlex.quote(word) for word in words)
    message = failure.kind.partition("error: ")[2]
    pattern = ".*".join(re.sub(r"[][\\.*^$]", r"\\\g<0>", part) for part in re.split(r"\b_\b|[%a-z]*N\b", message))
    with tempfile.TemporaryDirectory() as folder:
        test = Path(folder, "test")
        test.write_text(f"#!/bin/sh\ntimeout 20 {command} -o /dev/null 2>&1 | grep -q -e {shlex.quote(pattern)}\n")
        test.chmod(0o700)
        run(["opt-22", "-S", bitcode, "-o", output])
        run(["llvm-reduce-22", f"--test={test}", "--max-pass-iterations=2", "--in-place", output], timeout=1800)
    return output


def first_bad_step(check: Callable[[int], None]) -> int:
    """A number of steps with which `check` fails, though it passes with one fewer; 0 if it always fails."""

    def fails(limit: int) -> bool:
        try:
            check(limit)
        except Failure:
            return True
        return False

    good, bad = -1, 0
    while not fails(bad) and bad < 1 << 32:
        good, bad = bad, 8 * bad + 8
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if fails(middle) else (middle, bad)
    return bad
