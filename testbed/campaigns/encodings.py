"""Compares Thimble's decoder, printer and assembler with llvm-mc's on raw encodings.

It tries every 16-bit encoding in Thumb, and a count of 32-bit ones: half at random, and half by filling the free bits
of each table row, so that every row is met.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from testbed.paths import BUILD, THIMBLE
from testbed.process import Command, run

# The triple, the CPU and further features.
PROCESSORS = {
    "thumb2": ("thumbv7a-none-eabi", "cortex-a15", "+neon,+vfp4"),
    "a32": ("armv7a-none-eabi", "cortex-a15", "+neon,+vfp4"),
    "v8": ("armv8a-none-eabi", "cortex-a53", "+crypto"),
    "m33": ("thumbv8m.main-none-eabi", "cortex-m33", "+dsp"),
    "m4": ("thumbv7em-none-eabi", "cortex-m4", "+dsp"),
    "m0": ("thumbv6m-none-eabi", "cortex-m0", "+v6m"),
}

# What LLVM decodes and Thimble does not support. docs/assembler.md lists the same.
UNSUPPORTED = re.compile(
    r"""  f(ldm|stm)(ia|db)x | dcps\d | (pac|aut|bti|pacbti)\b | vl(ld|st)m.*\{
        | v(mrs|msr)\w*\ .*(fpscr_nzcvqc|fpcxt|vpr|p0)
        | (cdp|ldc|stc|mcr|mrc|mrrc)\w*\ p1[01],
    """,
    re.VERBOSE,
)

# LLVM accepts these without a warning, though the architecture makes them unpredictable.
UNPREDICTABLE = re.compile(
    r"""  .*\b(sp|pc)\b
        | (strex|strht|ldrex|ldaex|stlex|ldr|vmov|mrrc)\S*\ .*\b(r\d+|lr)\b.*\b\3\b  # a register twice
        | v(ldm|stm|push|pop)[^d]*(d[^d]*){17}
        | .*d31,\ fpinst                                           # a list that runs past d31
        | (ldm|stm).*!.*\^
    """,
    re.VERBOSE,
)
UNPREDICTABLE_IN_THUMB = re.compile(r"(ldm|stm)(db|\.w) .*\{\w+\}")

# Thimble decodes these on every processor, though the first are read-only and ARMv8 dropped the others.
READ_ONLY = re.compile(r"vmsr\w* mvfr|vmrs.*mvfr2")
WITHDRAWN = re.compile(r"swp|cdp|ldc|stc|mcr|mrc|mrrc")

# Barrier options that have no name in this architecture, and rotations that are not the least.
NUMBERED_BARRIER = re.compile(r"[di][sm]b #")
ROTATION = re.compile(r"(\w\w[^, ]* [^#]*)#(\d+), #(\d+)$")

MOST_KINDS_OF_FAULT = 30


class Encoding(NamedTuple):
    bits: int
    size: int


def _run_on(command: Command, text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def _table_rows() -> list[tuple[int, int]]:
    table = (BUILD / "generated/arm_table.c").read_text()
    rows = re.findall(r", (0x[0-9a-f]+|0), (0x[0-9a-f]+), \d+, ARM_\w+, \d+, 4, ARM_FORM", table)
    return [(int(bits, 16), int(mask, 16)) for bits, mask in rows]


def _is_it(half: int) -> bool:
    return half >> 8 == 0xBF and half & 15 != 0


def _apply_rotation(text: str) -> str:
    found = ROTATION.match(text)
    if not found or found[1].startswith(("bf", "ubfx", "sbfx")):
        return text
    return f"{found[1]}#{int(found[2]) * 0x100000001 >> int(found[3]) & 0xFFFFFFFF}"


class Comparison:
    def __init__(self, triple: str, cpu: str, features: str, folder: Path) -> None:
        self.is_thumb = triple.startswith("thumb")
        self.is_v8 = "v8" in triple
        self.llvm_mc = ["llvm-mc-22", f"-triple={triple}", f"-mcpu={cpu}", f"-mattr={features}"]
        self.options = [f"--target={triple}", f"-mcpu={cpu}", f"-mattr={features}"]
        self.folder = folder
        self.faults: dict[tuple[str, str], list[str]] = defaultdict(list)

    def sample(self, count: int, generator: random.Random) -> list[Encoding]:
        rows = [row for row in _table_rows() if not self.is_thumb or row[0] >> 27 > 0x1C]
        words = [generator.randrange(0xE8000000 if self.is_thumb else 0, 1 << 32) for _ in range(count // 2)]
        for index in range(count // 2):
            bits, mask = rows[index % len(rows)]
            words.append(bits | generator.getrandbits(32) & ~mask)
        halves = [half for half in range(0xE800) if not _is_it(half)] if self.is_thumb else []
        return [Encoding(half, 2) for half in halves] + [Encoding(word, 4) for word in words]

    def to_bytes(self, encoding: Encoding) -> bytes:
        bits, size = encoding
        if self.is_thumb and size == 4:
            bits = (bits << 16 | bits >> 16) & 0xFFFFFFFF
        return bits.to_bytes(size, "little")

    def llvm_texts(self, encodings: list[Encoding]) -> list[str | None]:
        """The text of each encoding; None if it is invalid, and "" if it is unpredictable."""
        lines = ["[" + " ".join(map(hex, self.to_bytes(encoding))) + "]" for encoding in encodings]
        result = _run_on([*self.llvm_mc, "--disassemble"], "\n".join(lines))
        warnings = dict(re.findall(r"<stdin>:(\d+):\d+: warning: (\w+)", result.stderr))
        printed = iter(line for line in result.stdout.splitlines() if line.startswith("\t") and line != "\t.text")
        texts = []
        for line in range(1, len(lines) + 1):
            warning = warnings.get(str(line))
            text = None if warning == "invalid" else next(printed)
            texts.append("" if warning == "potentially" else text and " ".join(text.split("@")[0].split()))
        return texts

    def thimble_texts(self, encodings: list[Encoding]) -> list[str | None]:
        directive = {2: ".inst.n", 4: ".inst.w" if self.is_thumb else ".inst"}
        source = "".join(f"{directive[size]} {bits:#x}\n" for bits, size in encodings)
        _run_on([*self.llvm_mc, "-filetype=obj", "-o", self.folder / "raw.o"], source).check_returncode()
        listing = run([THIMBLE, "dis", *self.options, self.folder / "raw.o"])
        texts = [
            None if text.startswith(".inst") else self.make_relative(" ".join(text.split()), int(address, 16))
            for address, text in re.findall(r"^ *([0-9a-f]+):  [0-9a-f ]+\t([^@\n]*)", listing, re.MULTILINE)
        ]
        assert len(texts) == len(encodings)
        return texts

    def make_relative(self, text: str, address: int) -> str:
        target = re.search(r" (0x[0-9a-f]+)$", text)
        if not target:
            return text
        origin = address + (4 if self.is_thumb else 8)
        if text.startswith(("adr", "blx")):
            origin &= ~3
        return f"{text[: target.start()]} #{(int(target[1], 16) - origin + 2**31) % 2**32 - 2**31}"

    def llvm_bytes(self, texts: list[str]) -> list[bytes | None]:
        """What llvm-mc assembles each text to; None if it refuses."""
        # llvm-mc crashes on A32's `ldrh r0, [pc]`, but not if the offset is written.
        source = "".join(f"{text}\n" for text in texts).replace("[pc]\n", "[pc]\n" if self.is_thumb else "[pc, #0]\n")
        result = _run_on([*self.llvm_mc, "-show-encoding"], source)
        refused = {int(line) for line in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
        encoded = iter(re.findall(r"encoding: \[(.*)\]", result.stdout))
        return [
            None if line in refused else bytes(int(byte, 16) for byte in next(encoded).split(","))
            for line in range(1, len(texts) + 1)
        ]

    def compare_assemblers(self, texts: list[str]) -> None:
        """Each text stands in a word of its own, so that one wrong size does not hide the rest."""
        texts = [text for text in texts if text != "__brkdiv0" and not UNSUPPORTED.match(text)]
        cases = [(text, code) for text, code in zip(texts, self.llvm_bytes(texts)) if code]
        assembled, raw = self.folder / "text.o", self.folder / "text.bin"
        while True:
            source = ".syntax unified\n" + "".join(f"{text}; .balign 4, 0\n" for text, _ in cases)
            result = _run_on([THIMBLE, "as", *self.options, "-", "-o", assembled], source)
            if not result.returncode:
                break
            refused = cases[int(result.stderr.split(":")[1]) - 2][0]
            self.faults["Thimble refuses", refused[:4]].append(f"{refused}: {result.stderr.splitlines()[0]}")
            if len(self.faults) == MOST_KINDS_OF_FAULT:
                return
            cases = [case for case in cases if case[0][:4] != refused[:4]]
        run(["llvm-objcopy-22", "-O", "binary", "-j", ".text", assembled, raw])
        code = raw.read_bytes()
        for index, (text, expected) in enumerate(cases):
            found = code[4 * index : 4 * index + 4]
            if found != expected.ljust(4, b"\0"):
                self.faults["the bytes differ", text[:4]].append(f"{text}: {found.hex()} | {expected.hex()}")

    def is_left_out(self, text: str) -> bool:
        patterns = [UNSUPPORTED, UNPREDICTABLE, *[UNPREDICTABLE_IN_THUMB] * self.is_thumb]
        return any(pattern.match(text) for pattern in patterns)

    def compare_decoders(self, cases: list[tuple[Encoding, str | None, str | None]]) -> None:
        """Takes the encodings for which the two texts differ."""
        our_bytes = self.llvm_bytes([our or "nop" for _, our, _ in cases])
        their_bytes = self.llvm_bytes([_apply_rotation(their or "nop") for _, _, their in cases])
        for (encoding, our, their), from_ours, from_theirs in zip(cases, our_bytes, their_bytes):
            if their is None:
                kind = "only Thimble decodes"
                is_fault = not (READ_ONLY.match(our or "") or (self.is_v8 and WITHDRAWN.match(our or "")))
            elif our is None:
                # LLVM decodes some unpredictable encodings without a warning, but does not assemble them.
                kind = "only LLVM decodes"
                is_fault = from_theirs == self.to_bytes(encoding) and not self.is_left_out(their)
            else:
                kind = "the texts differ"
                is_synonym = from_ours is not None and from_ours in (from_theirs, self.to_bytes(encoding))
                is_fault = not (
                    is_synonym or NUMBERED_BARRIER.match(their) or (from_theirs is None and UNPREDICTABLE.match(their))
                )
            if is_fault:
                self.faults[kind, (our or their or "")[:4]].append(f"{encoding.bits:x}: {our} | {their}")

    def run(self, encodings: list[Encoding]) -> int:
        """Returns how many Thimble decodes."""
        ours, theirs = self.thimble_texts(encodings), self.llvm_texts(encodings)
        both = [(our, _apply_rotation(their)) for our, their in zip(ours, theirs) if our and their]
        self.compare_assemblers(sorted({text for pair in both for text in pair}))
        self.compare_decoders([case for case in zip(encodings, ours, theirs) if case[2] not in ("", case[1])])
        return sum(our is not None for our in ours)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(PROCESSORS)}")
    parser.add_argument("--count", type=int, default=1_000_000, help="32-bit encodings for each")
    parser.add_argument("--seed", type=int, default=1)


def main(options: argparse.Namespace) -> int:
    has_faults = False
    for name in options.names or PROCESSORS:
        with tempfile.TemporaryDirectory() as folder:
            comparison = Comparison(*PROCESSORS[name], Path(folder))
            encodings = comparison.sample(options.count, random.Random(options.seed))
            decoded = comparison.run(encodings)
        for (kind, _), examples in sorted(comparison.faults.items()):
            print(f"{kind} ({len(examples)}) {examples[0]}")
        disagreements = sum(map(len, comparison.faults.values()))
        print(f"{name}: {len(encodings)} encodings, {decoded} decoded, {disagreements} disagreements")
        has_faults |= disagreements > 0
    return int(has_faults)
