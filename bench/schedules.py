"""Rates the order of instructions: llvm-mca's cycles for each hot basic block, times how often the block runs."""

import re
from collections.abc import Iterator

from bench.builds import Build
from testbed.process import run

# The hottest blocks are rated until they hold this share of the executed instructions; the rest count at their rate.
COVERED_SHARE = 0.95
ITERATIONS = 10

_TRANSFER = re.compile(
    r"(?:b|bl|blx|bx|cbn?z|tb[bh]|(?=.*pc})(?:pop|ldm)|(?=\S+\s+pc,)(?:ldr|add|mov))"
    r"(?P<condition>eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.w)?\s"
)


def _cpu(build: Build) -> str:
    return next(flag for flag in build.target.machine_flags.split() if flag.startswith("-mcpu=")).split("=")[1]


def _blocks(build: Build) -> Iterator[tuple[int, list[str]]]:
    """Yields the executions and the instructions of each straight run. Whatever ends it becomes a plain branch."""
    count = 0
    block: list[str] = []
    options = [f"--mcpu={_cpu(build)}", "--no-show-raw-insn", "--no-print-imm-hex"]
    listing = run(["llvm-objdump-22", "-d", *options, build.executable])
    for address, text in re.findall(r"^\s*([0-9a-f]+):\s+([^@<\n]*)", listing, re.MULTILINE):
        executions = build.profile.executions[int(address, 16)]
        if block and executions != count:
            yield count, [*block, "b ."]
            block = []
        count = executions
        transfer = _TRANSFER.match(text)
        if transfer and block:
            yield count, [*block, f"b{transfer['condition'] or ''} ."]
            block = []
        elif executions and not transfer:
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
        text += ["@ LLVM-MCA-BEGIN", *block, "@ LLVM-MCA-END"]
    source = build.folder / "hot.s"
    source.write_text("\n".join(text) + "\n")
    command = ["llvm-mca-22", f"-mtriple={build.target.triple}", f"-mcpu={_cpu(build)}", f"-iterations={ITERATIONS}"]
    report = run([*command, "-all-views=false", "-summary-view", "-skip-unsupported-instructions=any", source])
    cycles = [int(figure) / ITERATIONS for figure in re.findall(r"Total Cycles:\s+(\d+)", report)]
    return round(sum(count * figure for count, figure in zip(counts, cycles, strict=True)) * total / covered)


def rated_cycles(builds: list[Build]) -> list[int]:
    return [_rated_cycles(build) for build in builds]
