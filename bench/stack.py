"""Checks the stack bound of `thimble report` against the depth that each workload reaches under QEMU.

The stack is painted before the run. The targets of the indirect calls that the run makes are given to the report, as a
user would give them. A program with recursion or a variable frame has no bound to check.
"""

import bisect
import json
from pathlib import Path
from typing import Any

from bench.builds import Build, Settings, builds_of, run_with_plugin
from bench.corpus import Program
from bench.elf import Elf
from bench.tables import print_heading, print_row
from testbed.paths import ROOT, THIMBLE
from testbed.process import in_parallel, run
from testbed.toolchain import Source, link

# The library's functions that paint.c stands in for.
STAND_INS = {"printf": "ignore", "fprintf": "ignore", "exit": "quit", "abort": "quit", "__assert_func": "quit"}


def _painting_image(build: Build) -> Path:
    workload, image = build.folder / "work.o", build.folder / "painting.elf"
    original = build.program.workload.peer_object("gcc", build.target, "O2")
    run([build.target.gnu_tool("objcopy"), "--redefine-sym=main=work", original, workload])
    paint = Source("paint", ROOT / "testbed/runtime/paint.c").peer_object("gcc", build.target, "O2")
    flags = [
        flag for name, other in STAND_INS.items() for flag in (f"--wrap={name}", f"--defsym=__wrap_{name}={other}")
    ]
    link(build.target, [paint, workload, build.input_object(), build.archive], image, *flags)
    return image


def _indirect_calls(image: Path, jumps: str) -> set[str]:
    functions = Elf(image).functions()
    starts = [function.address for function in functions]
    names = {function.address: function.name for function in functions}
    pairs = (map(int, line.split()) for line in jumps.splitlines())
    return {f"{functions[bisect.bisect(starts, site) - 1].name}:{names[to]}" for site, to in pairs if to in names}


def _report(image: Path, calls: set[str]) -> dict[str, Any]:
    options = [f"--calls={call}" for call in sorted(calls)]
    report = json.loads(run([THIMBLE, "report", "--format=json", "--entry=work", *options, image]))
    return next(dict(entry) for entry in report["stack"] if entry["name"] == "work")


def _compare(build: Build) -> tuple[str, bool]:
    image = _painting_image(build)
    jumps, output = run_with_plugin("register_jumps", build.target, image)
    calls = _indirect_calls(image, jumps)
    # The indirect calls that are left were never made.
    calls |= {f"{doubt['name']}:" for doubt in _report(image, calls)["doubts"] if doubt["reason"] == "indirect call"}
    entry, measured = _report(image, calls), int(output)
    if not entry["is_bounded"]:
        return f"{measured}, {entry['doubts'][0]['reason']}", True
    is_sound = measured <= entry["depth"]
    return f"{measured} {'<=' if is_sound else 'EXCEEDS'} {entry['depth']}", is_sound


def print_depths(programs: list[Program], settings: Settings) -> bool:
    """Returns whether no bound is below the measured depth, in any compiler's build."""
    title = f"Measured stack bytes and the reported bound, {settings.target.name} -{settings.level}"
    print_heading(title, "Program", settings.compilers)
    is_sound = True
    for program in programs:
        results = list(in_parallel(_compare, builds_of(program, settings)))
        print_row(program.name, [cell for cell, _ in results])
        is_sound &= all(holds for _, holds in results)
    return is_sound
