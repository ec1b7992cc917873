"""Narrows a failure down to a small input, and wrong code also to one optimization step."""

import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from testbed.process import Failure, run

# These only delete code or put zero for a value. Others make poison, or break the agreement of a call and its callee.
# The flags go first, because `nsw` and its like promise what stops being true when the operands change.
CAUTIOUS_PASSES = """instruction-flags instructions simplify-conditionals-true simplify-conditionals-false
    unreachable-basic-blocks functions global-variables simplify-cfg operands-zero""".split()
TIMED_OUT = 124  # the exit status of `timeout`
# llvm-reduce offers many candidates more than once, so verdicts are kept. It saves only after a whole pass, and time
# may run out in the first, so each step is saved here.
WRONG_CODE_TEST = """#!/bin/sh
verdict={folder}/$(sha256sum < "$1" | cut -d ' ' -f 1)
[ -e "$verdict" ] || {{ {judge} "$1"; echo $? > "$verdict"; }}
grep -qx 0 "$verdict" && cp "$1" {folder}/draft && mv {folder}/draft {output}
"""


def reduce_crash(failure: Failure, bitcode: Path, output: Path) -> Path:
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


def reduce_wrong_code(module: Path, options: Sequence[str], output: Path, seconds: float) -> str:
    """Has llvm-reduce shrink `module` for as long as `testbed miscompiled` with these options finds the same symptom.
    Returns the command that shows the fault in `output`."""
    judge = [sys.executable, "-m", "testbed", "miscompiled", *options]
    symptom = run([*judge, module]).splitlines()[0]
    run(["opt-22", "-S", module, "-o", output])
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        test, command = Path(folder, "test"), shlex.join([*judge, f"--symptom={symptom}"])
        test.write_text(
            WRONG_CODE_TEST.format(folder=shlex.quote(folder), judge=command, output=shlex.quote(str(output)))
        )
        test.chmod(0o700)
        reducer = ["llvm-reduce-22", f"--test={test}", f"--delta-passes={','.join(CAUTIOUS_PASSES)}"]
        # `timeout` also ends the test that is running, which could otherwise still replace the output.
        limited = ["timeout", str(seconds), "env", f"TMPDIR={folder}", *reducer, "-o", f"{folder}/last.ll"]
        try:
            run([*limited, output], timeout=seconds + 60)
        except Failure as failure:
            if failure.status != TIMED_OUT:
                raise
    return shlex.join([*judge, str(output)])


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
