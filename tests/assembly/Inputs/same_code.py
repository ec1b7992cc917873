"""same_code.py A.o B.o fails unless the loaded sections of both have the same bytes, flags and relocations."""

import difflib
import json
import subprocess
import sys


def describe(path):
    command = ["llvm-readobj", "--elf-output-style=JSON", "--sections", "--section-data", "--section-relocations", path]
    sections = [entry["Section"] for entry in json.loads(subprocess.check_output(command))[0]["Sections"]]
    lines = []
    for section in sorted(sections, key=lambda section: section["Name"]["Name"]):
        name = section["Name"]["Name"]
        if section["Flags"]["Value"] & 2 and section["Size"]:
            lines.append(
                f"{name} {section['Type']['Name']} flags {section['Flags']['Value']:#x} size {section['Size']}"
            )
            data = bytes(section.get("SectionData", {}).get("Bytes", []))
            lines += [f"{name}+{start:#x}: {data[start : start + 8].hex()}" for start in range(0, len(data), 8)]
        elif name.startswith(".rel") and sections[section["Info"]]["Flags"]["Value"] & 2:
            relocations = [entry["Relocation"] for entry in section["Relocations"]]
            lines += sorted(f"{name} {r['Offset']:#06x} {r['Type']['Name']} {r['Symbol']['Name']}" for r in relocations)
    return lines


first, second = map(describe, sys.argv[1:])
assert first, "there is nothing to compare"
difference = list(difflib.unified_diff(first, second, *sys.argv[1:], n=0, lineterm=""))
sys.exit("\n".join(difference[:20]) or None)
