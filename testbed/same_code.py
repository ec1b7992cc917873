"""Fails unless the loaded sections of two objects have the same bytes, flags and relocations."""

import argparse
import difflib
import json
from pathlib import Path

from testbed.process import Failure, run

_IS_LOADED = 2


def _describe(path: Path) -> list[str]:
    options = ["--elf-output-style=JSON", "--sections", "--section-data", "--section-relocations"]
    sections = [entry["Section"] for entry in json.loads(run(["llvm-readobj-22", *options, path]))[0]["Sections"]]
    lines = []
    for section in sorted(sections, key=lambda section: str(section["Name"]["Name"])):
        name, flags = section["Name"]["Name"], section["Flags"]["Value"]
        if flags & _IS_LOADED and section["Size"]:
            lines.append(f"{name} {section['Type']['Name']} flags {flags:#x} size {section['Size']}")
            data = bytes(section.get("SectionData", {}).get("Bytes", []))
            lines += [f"{name}+{start:#x}: {data[start : start + 8].hex()}" for start in range(0, len(data), 8)]
        elif name.startswith(".rel") and sections[section["Info"]]["Flags"]["Value"] & _IS_LOADED:
            relocations = [entry["Relocation"] for entry in section["Relocations"]]
            lines += sorted(f"{name} {r['Offset']:#06x} {r['Type']['Name']} {r['Symbol']['Name']}" for r in relocations)
    return lines


def compare(first: Path, second: Path) -> bool:
    """Raises Failure if they differ. Returns whether there was anything to compare."""
    ours, theirs = _describe(first), _describe(second)
    if ours != theirs:
        difference = list(difflib.unified_diff(ours, theirs, n=0, lineterm=""))[2:]
        raise Failure("the objects differ", details="\n".join(difference[:20]))
    return bool(ours)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("objects", nargs=2, type=Path)


def main(options: argparse.Namespace) -> int:
    if not compare(*options.objects):
        raise Failure("there is nothing to compare")
    return 0
