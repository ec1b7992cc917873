"""Rates the order of instructions: llvm-mca's cycles for each hot basic block, times how often the block runs."""

import re
from collections.abc import Iterator

from bench.builds import Build
from testbed.process import run

# The hottest blocks are rated until they hold this share of the executed instructions; the rest count at their rate.
COVERED_SHARE = 0.95
ITERATIONS = 10

_CONDITION = "(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
_TRANSFER = re.compile(rf"(b|bl|blx|bx){_CONDITION}(\.w)?\s|cbn?z|tb[bh]|(pop|ldm).*pc}}|\w+(\.w)?\s+pc,")


def _blocks(build: Build) -> Iterator[tuple[int, list[str]]]:
    """Yields the executions and the instructions of each straight run, the transfer that ends it left out."""
    count = 0
    block: list[str] = []
    listing = run(["llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-print-imm-hex", build.executable])
    for address, text in re.findall(r"^\s*([0-9a-f]+):\s+([^@<\n]*)", listing, re.MULTILINE):
        executions = build.profile.executions[int(address, 16)]
        is_transfer = _TRANSFER.match(text)
        if is_transfer and block and block[-1].startswith("it"):
            block.pop()
        if block and (is_transfer or executions != count):
            yield count, block
            block = []
        count = executions
        if executions and not is_transfer:
            block.append(text)


def _rated_cycles(build: Build) -> int:
    blocks = sorted(_blocks(build), key=lambda item: -item[0] * len(item[1]))
    total, covered = sum(count * len(block) for count, block in blocks), 0
    counts, text = [], []
    for count, block in blocks:
        if covered >= COVERED_SHARE * total:
            break
        covered += count * len(block)
        counts.append(count)
        # The branch is put back in a form that assembles anywhere. It also closes an IT block that it was part of.
        text += ["@ LLVM-MCA-BEGIN", *block, "b .", "@ LLVM-MCA-END"]
    source = build.folder / "hot.s"
    source.write_text("\n".join(text) + "\n")
    cpu = next(flag for flag in build.target.machine_flags.split() if flag.startswith("-mcpu="))
    command = ["llvm-mca-22", f"-mtriple={build.target.triple}", cpu, f"-iterations={ITERATIONS}", "-all-views=false"]
    report = run([*command, "-summary-view", "-skip-unsupported-instructions=any", source])
    cycles = [int(figure) / ITERATIONS for figure in re.findall(r"Total Cycles:\s+(\d+)", report)]
    return round(sum(count * figure for count, figure in zip(counts, cycles, strict=True)) * total / covered)


def rated_cycles(builds: list[Build]) -> list[int]:
    return [_rated_cycles(build) for build in builds]
