"""Checks that each folder of src/ includes only the layers below it, and that only the driver names an architecture."""

import re
import sys
from pathlib import Path

# What each layer may include, besides itself and whatever those layers may.
BELOW: dict[str, list[str]] = {
    "base": [],
    "ir": ["base"],
    "llvm": ["ir"],
    "target": ["ir"],
    "analysis": ["ir"],
    "opt/combine": ["analysis", "target"],
    "opt": ["opt/combine"],
    "obj": ["base"],
    "mc": ["obj"],
    "codegen": ["opt/combine", "mc"],
    "arch": ["codegen"],
    "report": ["arch"],
    "driver": ["llvm", "opt", "arch"],
    "cli": ["driver", "report"],
}


def layer_of(path: str) -> str | None:
    return next((layer for layer in BELOW if path.startswith(layer + "/")), None)


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, BELOW[layer]))


def violations(root: Path) -> list[str]:
    found = []
    for path in sorted(path for path in root.rglob("*") if path.suffix in (".c", ".h", ".def")):
        layer = layer_of(path.relative_to(root).as_posix())
        if layer is None:
            found.append(f"{path}: belongs to no layer")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if included := re.match(r'\s*#\s*include "(.*)"', line):
                if ".." in included[1] or layer_of(included[1]) not in {None, *visible_from(layer)}:
                    found.append(f"{path}:{number}: {layer} may not include {included[1]}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
