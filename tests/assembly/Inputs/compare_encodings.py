"""Compares Thimble's decoder, printer and assembler with llvm-mc's on raw encodings.

compare_encodings.py TRIPLE CPU FEATURES COUNT [SEED] tries every 16-bit encoding in Thumb, and COUNT 32-bit ones:
half at random, and half by filling the free bits of each table row, so that every row is met.
"""

import collections
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

triple, cpu, features, count = sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])
generator = random.Random(int(sys.argv[5]) if len(sys.argv) > 5 else 1)
is_thumb = triple.startswith("thumb")
LLVM_MC = ["llvm-mc", f"-triple={triple}", f"-mcpu={cpu}", f"-mattr={features}"]
THIMBLE = [f"--target={triple}", f"-mcpu={cpu}", f"-mattr={features}"]

# What LLVM decodes and Thimble does not support. docs/assembler.md lists the same.
UNSUPPORTED = re.compile(
    r"f(ldm|stm)(ia|db)x|dcps\d|v(mrs|msr)\w* .*(fpscr_nzcvqc|fpcxt|vpr|p0)|(cdp|ldc|stc|mcr|mrc|mrrc)\w* p1[01],"
)

# LLVM accepts these without a warning, though the architecture makes them unpredictable.
UNPREDICTABLE = re.compile(
    r"""  .*\b(sp|pc)\b
        | (strex|ldrex|ldaex|stlex|ldr|vmov|mrrc)\S*\ .*\b(r\d+|lr)\b.*\b\3\b  # a register twice
        | v(ldm|stm|push|pop)[^d]*(d[^d]*){17}
        | .*d31,\ fpinst                                           # a list that runs past d31
        | (ldm|stm).*!.*\^
    """,
    re.VERBOSE,
)

# Thimble decodes these on every processor, though ARMv8 dropped them. The last are read-only.
WITHDRAWN = re.compile(r"swp|cdp|ldc|stc|mcr|mrc|mrrc|vmsr\w* mvfr" if "v8" in triple else r"vmsr\w* mvfr|vmrs.*mvfr2")

# Barrier options that have no name in this architecture, and rotations that are not the least.
NUMBERED_BARRIER = re.compile(r"[di][sm]b #")
ROTATION = re.compile(r"(\w\w[^, ]* [^#]*)#(\d+), #(\d+)$")


def run(command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def table_rows():
    table = (Path(os.environ["THIMBLE_BUILD"]) / "generated/arm_table.c").read_text()
    rows = re.findall(r", (0x[0-9a-f]+|0), (0x[0-9a-f]+), \d+, ARM_\w+, \d+, 4, ARM_FORM", table)
    return [(int(bits, 16), int(mask, 16)) for bits, mask in rows]


def sample():
    rows = [row for row in table_rows() if not is_thumb or row[0] >> 27 > 0x1C]
    words = [generator.randrange(0xE8000000 if is_thumb else 0, 1 << 32) for _ in range(count // 2)]
    for index in range(count // 2):
        bits, mask = rows[index % len(rows)]
        words.append(bits | generator.getrandbits(32) & ~mask)
    halves = [half for half in range(0xE800) if not is_it(half)] if is_thumb else []
    return [(half, 2) for half in halves] + [(word, 4) for word in words]


def is_it(half):
    return half >> 8 == 0xBF and half & 15


def to_bytes(bits, size):
    if is_thumb and size == 4:
        bits = (bits << 16 | bits >> 16) & 0xFFFFFFFF
    return bits.to_bytes(size, "little")


def llvm_texts(encodings):
    """The text of each encoding; None if it is invalid, and "" if it is unpredictable."""
    lines = ["[" + " ".join(map(hex, to_bytes(*encoding))) + "]" for encoding in encodings]
    result = run([*LLVM_MC, "--disassemble"], "\n".join(lines))
    warnings = dict(re.findall(r"<stdin>:(\d+):\d+: warning: (\w+)", result.stderr))
    printed = iter(line for line in result.stdout.splitlines() if line.startswith("\t") and line != "\t.text")
    texts = []
    for line in range(1, len(lines) + 1):
        warning = warnings.get(str(line))
        text = None if warning == "invalid" else next(printed)
        texts.append("" if warning == "potentially" else text and " ".join(text.split("@")[0].split()))
    return texts


def thimble_texts(encodings, folder):
    directive = {2: ".inst.n", 4: ".inst.w" if is_thumb else ".inst"}
    source = "".join(f"{directive[size]} {bits:#x}\n" for bits, size in encodings)
    run([*LLVM_MC, "-filetype=obj", "-o", f"{folder}/raw.o"], source).check_returncode()
    listing = run(["thimble", "dis", *THIMBLE, f"{folder}/raw.o"])
    listing.check_returncode()
    texts = []
    for address, text in re.findall(r"^ *([0-9a-f]+):  [0-9a-f ]+\t([^@\n]*)", listing.stdout, re.MULTILINE):
        texts.append(None if text.startswith(".inst") else make_relative(" ".join(text.split()), int(address, 16)))
    assert len(texts) == len(encodings)
    return texts


def make_relative(text, address):
    target = re.search(r" (0x[0-9a-f]+)$", text)
    if not target:
        return text
    origin = address + (4 if is_thumb else 8)
    if text.startswith(("adr", "blx")):
        origin &= ~3
    return f"{text[: target.start()]} #{(int(target[1], 16) - origin + 2**31) % 2**32 - 2**31}"


def apply_rotation(text):
    found = ROTATION.match(text or "")
    if not found or found[1].startswith(("bf", "ubfx", "sbfx")):
        return text
    return f"{found[1]}#{int(found[2]) * 0x100000001 >> int(found[3]) & 0xFFFFFFFF}"


def llvm_bytes(texts):
    """What llvm-mc assembles each text to; None if it refuses."""
    result = run([*LLVM_MC, "-show-encoding"], "".join(f"{text}\n" for text in texts))
    refused = {int(line) for line in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
    encoded = iter(re.findall(r"encoding: \[(.*)\]", result.stdout))
    return [
        None if line in refused else bytes(int(byte, 16) for byte in next(encoded).split(","))
        for line in range(1, len(texts) + 1)
    ]


def compare_assemblers(texts, folder, faults):
    """Each text stands in a word of its own, so that one wrong size does not hide the rest."""
    cases = [case for case in zip(texts, llvm_bytes(texts)) if case[1] and case[0] != "__brkdiv0"]
    while len(faults) < 30:
        source = ".syntax unified\n" + "".join(f"{text}; .balign 4, 0\n" for text, _ in cases)
        result = run(["thimble", "as", *THIMBLE, "-", "-o", f"{folder}/text.o"], source)
        if not result.returncode:
            break
        refused = cases[int(re.search(r":(\d+):", result.stderr)[1]) - 2][0]
        faults["Thimble refuses", refused[:4]].append(f"{refused}: {result.stderr.splitlines()[0]}")
        cases = [case for case in cases if case[0][:4] != refused[:4]]
    run(["llvm-objcopy", "-O", "binary", "-j", ".text", f"{folder}/text.o", f"{folder}/text.bin"]).check_returncode()
    code = Path(f"{folder}/text.bin").read_bytes()
    for index, (text, expected) in enumerate(cases):
        if code[4 * index : 4 * index + 4] != expected.ljust(4, b"\0"):
            faults["the bytes differ", text[:4]].append(
                f"{text}: {code[4 * index : 4 * index + 4].hex()} | {expected.hex()}"
            )


def main():
    encodings = sample()
    faults = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = thimble_texts(encodings, folder), llvm_texts(encodings)
        both = [(our, apply_rotation(their)) for our, their in zip(ours, theirs) if our and their]
        compare_assemblers(sorted({text for pair in both for text in pair}), folder, faults)
    cases = [case for case in zip(encodings, ours, theirs) if case[2] != "" and case[1] != case[2]]
    our_bytes = llvm_bytes([our or "nop" for _, our, _ in cases])
    their_bytes = llvm_bytes([apply_rotation(their) or "nop" for _, _, their in cases])
    for (encoding, our, their), from_ours, from_theirs in zip(cases, our_bytes, their_bytes):
        if their is None:
            if WITHDRAWN.match(our):
                continue
            kind = "only Thimble decodes"
        elif our is None:
            # LLVM decodes some unpredictable encodings without a warning, but does not assemble them.
            if from_theirs != to_bytes(*encoding) or UNSUPPORTED.match(their) or UNPREDICTABLE.match(their):
                continue
            kind = "only LLVM decodes"
        elif from_ours is not None and from_ours in (from_theirs, to_bytes(*encoding)):
            continue
        elif NUMBERED_BARRIER.match(their) or (from_theirs is None and UNPREDICTABLE.match(their)):
            continue
        else:
            kind = "the texts differ"
        faults[kind, (our or their)[:4]].append(f"{encoding[0]:x}: {our} | {their}")
    for (kind, _), examples in sorted(faults.items()):
        print(f"{kind} ({len(examples)}) {examples[0]}")
    print(f"{len(encodings)} encodings, {sum(our is not None for our in ours)} decoded")
    sys.exit(bool(faults))


main()
