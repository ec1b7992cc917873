"""Finds gaps: compares the compilers function by function, and shows one function's code side by side."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import zip_longest

from bench.builds import Build, Settings, builds_of
from bench.corpus import Program
from bench.elf import Elf
from bench.tables import print_heading, print_row
from testbed.process import in_parallel, run

COLUMN_WIDTH = 50


def _original_name(symbol: str) -> str:
    """Clones such as f.constprop.0 and f.part.0 count toward f, and all outlined code toward one name."""
    return "(outlined)" if "outlined" in symbol.lower() else symbol.lstrip(".").split(".")[0]


def _bytes_by_function(build: Build) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for path in build.objects:
        for function in Elf(path).functions():
            sizes[_original_name(function.name)] += function.size
    return sizes


def _costs_by_function(build: Build) -> Counter[str]:
    functions = Elf(build.executable).functions()
    starts = [function.address for function in functions]
    costs: Counter[str] = Counter()
    for address, cost in build.profile.costs.items():
        function = functions[bisect_right(starts, address) - 1]
        is_inside = starts[0] <= address < starts[-1] + functions[-1].size
        costs[_original_name(function.name) if is_inside else "(shared libraries)"] += cost
    return costs


def print_gaps(programs: list[Program], settings: Settings, by_cycles: bool, count: int) -> None:
    """Ranks the functions by their loss, as a share of their program's total, so that each program weighs the same."""
    measure = _costs_by_function if by_cycles else _bytes_by_function
    rows = []
    tables = in_parallel(lambda program: [measure(build) for build in builds_of(program, settings)], programs)
    for program, (ours, *peers) in zip(programs, tables):
        total = min(peer.total() for peer in peers)
        for name, figure in ours.items():
            theirs = [peer[name] for peer in peers]
            loss = figure - min((value for value in theirs if value), default=0)
            rows.append((loss / total, program.name, name, [figure, *theirs]))
    title = f"Worst functions by {settings.cost_name if by_cycles else 'bytes'}; - is inlined or absent"
    print_heading(title, "Program", [*settings.compilers, "loss", "function"])
    for share, program_name, name, figures in sorted(rows, reverse=True)[:count]:
        print_row(program_name, [*(f"{figure:,}" if figure else "-" for figure in figures), f"{share:.2%}", name])


def _listing(build: Build, name: str, with_counts: bool) -> list[str]:
    lines = [build.compiler]
    for path in [build.executable] if with_counts else build.objects:
        symbols = [function.name for function in Elf(path).functions() if _original_name(function.name) == name]
        if not symbols:
            continue
        text = run(["llvm-objdump-22", "-r", "--no-print-imm-hex", "--disassemble-symbols=" + ",".join(symbols), path])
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
