"""Reads each .ll file of a folder, as text and as llvm-as's bitcode, and checks what Thimble writes back.

LLVM must accept the output, and print in it every global and instruction that it prints of the input, local names and
hints aside. What the reader lowers (addresses, allocas, duplicate edges, constant expressions) is left out of that
comparison; the programs of the other campaigns check it by running.
"""

import argparse
import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from testbed.cache import cached_file, cached_text, tool_identity
from testbed.paths import THIMBLE
from testbed.process import Failure, in_parallel, run

_NAME = r'(?:"[^"]*"|[-\w.$]+)'
_HINTS = re.compile(
    r",? !.*| #\d+|\s*;.*"
    r"| (?:align \d+|immarg|noundef|nonnull|noalias|writable|returned|(?:read|write)only|readnone)(?=.*[)@])"
    r"| (?:captures|dereferenceable|dereferenceable_or_null|range|nofpclass|initializes)\((?:[^()]|\([^()]*\))*\)"
)
_CONSTANT_ADDRESS = re.compile(r"(?:getelementptr|inttoptr)[ a-z]*\([^()]*\)")
_LOWERED = re.compile(
    r"\b(?:getelementptr|alloca|phi|br|switch|indirectbr|blockaddress|bitcast|(?:insert|extract)value|uselistorder)\b"
    r"|\b(?:ptrtoint|inttoptr|addrspacecast|trunc|add|sub|xor|nuw|nsw) \(|@llvm\.(?:dbg|lifetime|assume|mem)|@\d"
    r"|^\s*i\d+ -?\w+, label|^\s*(?:#|\]|\}|$)|^\S+:"
)


def _outline(text: str) -> Counter[str]:
    """Counts the globals, and the instructions of each function, in a form that does not depend on names."""
    types = dict(re.findall(rf"^(%(?!\d){_NAME}) = type ((?!opaque).*)", text, re.MULTILINE))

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


def _printed_by_llvm(path: Path) -> str:
    return run(["opt-22", "-S", "-passes=unreachableblockelim", path, "-o", "-"])


def _check(source: Path, expected: Counter[str], suffix: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, f"output{suffix}")
        command: list[str | Path] = [THIMBLE, "opt", *["-S"] * (suffix == ".ll"), source, "-o", output]
        run(command)
        if missing := expected - _outline(_printed_by_llvm(output)):
            raise Failure("the output lacks a line of the input", command, "\n".join(list(missing)[:3]))


def _outcome(path: Path, root: Path, forms: list[str]) -> Failure | None:
    name = f"round-trip/{path.relative_to(root)}"
    inputs: list[str | Path] = [tool_identity("opt-22"), path]
    bitcode = cached_file(f"{name}.bc", inputs, lambda output: run(["llvm-as-22", path, "-o", output]))
    steps = {"text": (path, ".ll"), "bitcode": (bitcode, ".ll"), "writer": (bitcode, ".bc")}
    try:
        printed = cached_text(name, inputs, lambda: _printed_by_llvm(bitcode))
        # Numbered types look like numbered values, so such a file is only checked to be valid.
        expected = _outline("" if re.search(r"^%\d+ = type", printed, re.MULTILINE) else printed)
        for form in forms:
            _check(steps[form][0], expected, steps[form][1])
    except Failure as failure:
        return failure
    return None


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="holds .ll files that llvm-as-22 accepts")
    parser.add_argument("names", nargs="*", help="try only the files whose paths hold one of these")
    parser.add_argument(
        "--forms", default="text,bitcode,writer", help="text or bitcode to text; writer is bitcode to bitcode"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="try N files, the same ones every time")
    parser.add_argument("-j", dest="jobs", type=int, help="files at a time")


def main(options: argparse.Namespace) -> int:
    paths = [
        path
        for path in sorted(options.folder.rglob("*.ll"))
        if any(name in str(path) for name in options.names or [""])
    ]
    paths = random.Random(0).sample(paths, len(paths))[: options.sample]
    outcomes = in_parallel(lambda path: _outcome(path, options.folder, options.forms.split(",")), paths, options.jobs)
    failures: dict[str, list[tuple[Path, Failure]]] = defaultdict(list)
    refused = 0
    for path, failure in zip(paths, outcomes):
        if failure and failure.summary.startswith("thimble") and " not supported" in failure.summary:
            refused += 1
        elif failure:
            failures[failure.kind].append((path, failure))
    for kind, group in failures.items():
        print(f"{len(group):4} x {kind}")
        for path, failure in group[:40]:
            print(f"       {path}\n         {failure.details[:300].strip()}")
    failed = sum(map(len, failures.values()))
    print(f"round-trip: {len(paths) - refused - failed} passed, {refused} refused by name, {failed} failed")
    return 1 if failed else 0
