"""Reads each .ll file of a folder, as text and as llvm-as's bitcode, and checks what Thimble writes back.

LLVM must accept the output, and print in it every global and instruction that it prints of the input, local names and
hints aside. A function that lacks a line passes only if LLVM simplifies it and the original to the same instructions.
What the reader lowers (addresses, allocas, duplicate edges, constant expressions) is left out of the comparison; the
programs of the other campaigns check it by running.
"""

import argparse
import re
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from testbed.cache import cached_file, cached_text, tool_identity
from testbed.campaigns import files
from testbed.paths import THIMBLE
from testbed.process import Failure, run

_PLAIN = "unreachableblockelim"
_SIMPLIFYING = "forceattrs,function(simplifycfg,instcombine<no-verify-fixpoint;max-iterations=4>,adce,instnamer)"
_NAME = r'(?:"[^"]*"|[-\w.$]+)'
_HINTS = re.compile(
    r",? !.*| #\d+|\s*;.*"
    r"| (?:align \d+|immarg|noundef|nonnull|noalias|writable|returned|(?:read|write)only|readnone)(?=.*[)@])"
    r"| (?:captures|dereferenceable|dereferenceable_or_null|range|nofpclass|initializes)\((?:[^()]|\([^()]*\))*\)"
)
_CONSTANT_ADDRESS = re.compile(r"(?:getelementptr|inttoptr)[ a-z]*\((?:[^()]|addrspace\(\d+\))*\)")
_LOWERED = re.compile(
    r"\b(?:getelementptr|alloca|phi|br|switch|indirectbr|blockaddress|bitcast|(?:insert|extract)value|uselistorder)\b"
    r"|\b(?:ptrtoint|inttoptr|addrspacecast|trunc|add|sub|xor|nuw|nsw) \(|@llvm\.(?:dbg|lifetime|assume|mem)|@\d"
    r"|^\s*i\d+ -?\w+, label|^\s*(?:#|\]|\}|$)|^\S+:"
)


def _outline(text: str) -> Counter[str]:
    """Counts the globals, and the instructions of each function, in a form that does not depend on names."""
    types = dict(re.findall(rf"^(%{_NAME}) = type ((?!opaque).*)", text, re.MULTILINE))

    def replace_name(match: re.Match[str]) -> str:
        return re.sub(f"%{_NAME}", replace_name, types[match[0]]) if match[0] in types else "%"

    lines: Counter[str] = Counter()
    function = ""
    for line in _CONSTANT_ADDRESS.sub("%address", text).splitlines():
        if line.startswith("define"):
            function = re.findall(f"@{_NAME}", line)[0]
        if not line.startswith(("@", "define", "declare", " ", "module asm")) or _LOWERED.search(line):
            continue
        if line.startswith("declare") and "@llvm." in line:
            continue
        line = re.sub(r"\b(?:tail|notail) (?=call.*@llvm\.)", "", _HINTS.sub("", line))
        if line.startswith(" "):
            line = function + re.sub(
                rf"(?<=ptr )(?:[%@]{_NAME}|null|undef|poison)|(?<=\w )[%@]{_NAME}(?=\()", "%", line
            )
        lines[re.sub(f"%{_NAME}", replace_name, line)] += 1
    return lines


def _printed_by_llvm(path: Path, passes: str) -> str:
    options = ["-mtriple=unknown", "-force-remove-attribute=optnone"]
    return run(["opt-22", "-S", *options, f"-passes={passes}", path, "-o", "-"])


def _missing_lines(reference: Path, printed: str, output: Path) -> list[str]:
    """What LLVM prints of the reference but not of the output, in functions that still differ once simplified."""
    # Numbered types would look like numbered values.
    naming = ",instnamer" if re.search(r"^%\d+ = type", printed, re.MULTILINE) else ""
    if naming:
        printed = _printed_by_llvm(reference, _PLAIN + naming)
    written = _printed_by_llvm(output, _PLAIN + naming)
    # The reader turns what `#pragma clang section` leaves in attributes into sections.
    for section in re.findall(r'"\w+-section"=("[^"]*")', printed):
        written = written.replace(f", section {section}", "")
    missing = _outline(printed) - _outline(written)
    if not missing:
        return []
    expected, found = (_outline(_printed_by_llvm(path, _SIMPLIFYING)) for path in (reference, output))
    differing = {line.split()[0] for line in (expected - found) + (found - expected)}
    return [line for line in missing if line.split()[0] in differing]


def _check(path: Path, options: argparse.Namespace) -> None:
    name = f"round-trip/{path.relative_to(options.folder)}"
    inputs: list[str | Path] = [tool_identity("opt-22"), path]
    bitcode = cached_file(f"{name}.bc", inputs, lambda output: run(["llvm-as-22", path, "-o", output]))
    printed = cached_text(name, inputs, lambda: _printed_by_llvm(bitcode, _PLAIN))
    steps = {"text": (path, ".ll"), "bitcode": (bitcode, ".ll"), "writer": (bitcode, ".bc")}
    for source, suffix in (steps[form] for form in options.forms.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, f"output{suffix}")
            command: list[str | Path] = [THIMBLE, "opt", *["-S"] * (suffix == ".ll"), source, "-o", output]
            run(command)
            if missing := _missing_lines(bitcode, printed, output):
                raise Failure("the output lacks a line of the input", command, "\n".join(missing[:3]))


def add_options(parser: argparse.ArgumentParser) -> None:
    files.add_folder_options(parser)
    parser.add_argument(
        "--forms", default="text,bitcode,writer", help="text or bitcode to text; writer is bitcode to bitcode"
    )


def main(options: argparse.Namespace) -> int:
    paths = files.chosen(options, map(str, options.folder.rglob("*.ll")))
    return files.run_checks("round-trip", {path: partial(_check, Path(path), options) for path in paths}, options.jobs)
