"""Finds gaps: compares the compilers function by function, and shows one function's code side by side."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from bench.builds import Build, Settings, builds_of
from bench.corpus import Program
from bench.elf import Elf
from bench.measures import cycles
from bench.tables import print_heading, print_means, print_row
from testbed.process import in_parallel, run

COLUMN_WIDTH = 50
DEEPEST_FOLDING = 12
_DISASSEMBLER = ["llvm-objdump-22", "-dr", "--no-print-imm-hex"]


class Tally(NamedTuple):
    figures: dict[str, float]
    # For each function, how often each other one calls it: in the text for bytes, and in the run for cycles.
    callers: dict[str, Counter[str]]


def _original_name(symbol: str) -> str:
    """Clones such as f.constprop.0 and f.part.0 count toward f."""
    return re.sub(r"(\.(constprop|part|isra|cold|specialized)\b.*)", "", symbol)


def _calls(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yields the address, the caller and the callee of each call and tail call."""
    caller = ""
    for line in run(["llvm-objdump-22", "-dr", "--no-show-raw-insn", path]).splitlines():
        if heading := re.match(r"\w+ <(.*)>:", line):
            caller = _original_name(heading[1])
        elif call := re.match(r"\s*(\w+):\s+(?:b\S*\s+0x\w+ <([^+]*)>|R_ARM_\w*(?:CALL|JUMP\d+)\s+(\S+))", line):
            callee = _original_name(call[2] or call[3])
            if callee != caller:
                yield int(call[1], 16), caller, callee


def _tally_bytes(build: Build) -> Tally:
    tally = Tally(defaultdict(float), defaultdict(Counter))
    for path in build.objects:
        for function in Elf(path).functions():
            tally.figures[_original_name(function.name)] += function.size
        for _, caller, callee in _calls(path):
            tally.callers[callee][caller] += 1
    return tally


def _tally_costs(build: Build) -> Tally:
    tally = Tally(defaultdict(float), defaultdict(Counter))
    functions = Elf(build.executable).functions()
    starts = [function.address for function in functions]
    for address, cost in build.profile.costs.items():
        function = functions[bisect_right(starts, address) - 1]
        is_inside = starts[0] <= address < starts[-1] + functions[-1].size
        tally.figures[_original_name(function.name) if is_inside else "(shared libraries)"] += cost
    for address, caller, callee in _calls(build.executable):
        if count := build.profile.executions[address]:
            tally.callers[callee][caller] += count
    return tally


def _fold_into_callers(tally: Tally, common: set[str]) -> dict[str, float]:
    """Shares out each function that some build lacks among its callers, as if it were inlined in every build."""
    figures = defaultdict(float, tally.figures)
    for _ in range(DEEPEST_FOLDING):
        for name in [name for name in figures if name not in common and tally.callers[name]]:
            amount, callers = figures.pop(name), tally.callers[name]
            for caller, count in callers.items():
                figures[caller] += amount * count / callers.total()
    return figures


def print_gaps(programs: list[Program], settings: Settings, by_cycles: bool, count: int) -> None:
    """Ranks the functions by their loss, as a share of their program's total, so that each program weighs the same."""
    measure = _tally_costs if by_cycles else _tally_bytes
    rows = []
    measured = in_parallel(lambda program: [measure(build) for build in builds_of(program, settings)], programs)
    for program, tallies in zip(programs, measured):
        common = set.intersection(*(set(tally.figures) for tally in tallies))
        ours, *peers = (_fold_into_callers(tally, common) for tally in tallies)
        total = min(sum(peer.values()) for peer in peers)
        for name, figure in ours.items():
            theirs = [peer.get(name, 0) for peer in peers]
            rows.append(((figure - min(theirs)) / total, program.name, name, [figure, *theirs]))
    title = (
        f"Worst functions by {settings.cost_name if by_cycles else 'bytes'}, with the callees that any build inlines"
    )
    print_heading(title, "Program", [*settings.compilers, "loss", "function"])
    for share, program_name, name, figures in sorted(rows, reverse=True)[:count]:
        print_row(program_name, [*(f"{figure:,.0f}" for figure in figures), f"{share:.2%}", name])


def _listing(build: Build, name: str, with_counts: bool) -> list[str]:
    lines = [build.compiler]
    for path in [build.executable] if with_counts else build.objects:
        # By address, since disassembly by name would end at the first table or literal.
        text = "".join(
            run([*_DISASSEMBLER, f"--start-address={start}", f"--stop-address={start + size}", path])
            for start, size in ((f.address, f.size) for f in Elf(path).functions() if _original_name(f.name) == name)
        )
        for line in text.splitlines():
            if relocation := re.search(r"R_ARM_\w+\s+(\S+)", line):
                lines[-1] = re.sub(r"\s+0x\w+$", "", lines[-1]) + f" {relocation[1]}"
            elif parts := re.match(r"\s*([0-9a-f]+):([0-9a-f ]+)\t([^@]*)", line):
                address, size = int(parts[1], 16), len(parts[2].replace(" ", "")) // 2
                count = f"{build.profile.executions[address] or '':>7} " if with_counts else ""
                code = " ".join(parts[3].split())
                code = re.sub(r"0x\w*?(\w{1,3}) <.*\+0x.*>", r"0x\1", code)
                code = re.sub(r"0x\w+ <(.*)>", r"\1" if with_counts else "0x0", code)
                lines.append(f"{count}{address & 0xFFF:03x}{'*' if size == 4 else ' '}{code}")
    return lines


def print_side_by_side(program: Program, name: str, settings: Settings, with_counts: bool) -> None:
    """A star marks four bytes."""
    for row in zip_longest(
        *(_listing(build, name, with_counts) for build in builds_of(program, settings)), fillvalue=""
    ):
        print("".join(f"{cell:<{COLUMN_WIDTH}} " for cell in row).rstrip())


def print_kernels(program: Program, settings: Settings) -> None:
    builds = builds_of(program, settings)
    cycles(builds)
    tallies = [_tally_costs(build) for build in builds]
    names = [function.name for path in builds[-1].objects for function in Elf(path).functions()]
    print_heading(
        f"{settings.cost_name.capitalize()}, {settings.target.name} -{settings.level}",
        "Kernel",
        [*settings.compilers, "ratio"],
    )
    ratios = []
    for name in names:
        figures = [_fold_into_callers(tally, set(names))[name] for tally in tallies]
        ratios.append([figure / min(figures[1:]) for figure in figures])
        print_row(name, [*(f"{figure:,.0f}" for figure in figures), f"{ratios[-1][0]:.3f}"])
    print_means(f"Mean of {len(ratios)}", ratios)
