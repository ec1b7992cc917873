"""Runs the libFuzzer targets that `make fuzz` builds, one on each core, with seeds made from the project's tests."""

import argparse
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from testbed import fuzz_seeds
from testbed.paths import BUILD, ROOT
from testbed.process import in_parallel

_FOLDER = BUILD / "fuzz"

# For each run: its target, its seeds, and the sources whose quoted words are its dictionary.
_RUNS: dict[str, tuple[str, Callable[[], list[bytes]], list[str]]] = {
    "text": ("ir", fuzz_seeds.text, ["llvm", "ir"]),
    "bitcode": ("ir", fuzz_seeds.bitcode, []),
    "assembly": ("assembly", fuzz_seeds.assembly, ["mc", "arch/arm/assembler", "arch/arm/isa"]),
    "elf": ("elf", fuzz_seeds.elf, ["report"]),
    "compile": ("compile", fuzz_seeds.text, ["llvm", "ir", "arch/arm/lower"]),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(_RUNS)}")
    parser.add_argument("--minutes", type=float, default=30, help="for each")
    parser.add_argument("--keep-going", action="store_true", help="collect findings, and do not stop at the first")


def _write_dictionary(path: Path, folders: list[str]) -> None:
    sources = [source for folder in folders for source in (ROOT / "src" / folder).rglob("*.*")]
    words = {word for source in sources for word in re.findall(r'"([\w.$+-]{2,40})"', source.read_text())}
    path.write_text("".join(f'"{word}"\n' for word in sorted(words)) or "# none\n")


def _fuzz(name: str, options: argparse.Namespace) -> bool:
    target, make_seeds, folders = _RUNS[name]
    corpus, findings = _FOLDER / "corpus" / name, _FOLDER / "findings" / name
    dictionary, log = _FOLDER / f"{name}.dict", _FOLDER / f"{name}.log"
    findings.mkdir(parents=True, exist_ok=True)
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for number, seed in enumerate(make_seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
    _write_dictionary(dictionary, folders)
    flags = [f"-max_total_time={max(round(options.minutes * 60), 1)}", f"-max_len={fuzz_seeds.LONGEST}", "-timeout=25"]
    flags += [f"-dict={dictionary}", f"-artifact_prefix={findings}/", "-entropic_scale_per_exec_time=1"]
    if options.keep_going:
        flags += ["-fork=1", "-ignore_crashes=1"]
    print(f"{name}: started; see {log}", flush=True)
    earlier = set(findings.iterdir())
    with log.open("w") as errors:
        status = subprocess.run([_FOLDER / f"fuzz_{target}", corpus, *flags], stderr=errors).returncode
    found = [path for path in set(findings.iterdir()) - earlier if not path.name.startswith("slow-unit")]
    print(f"{name}: {log.read_text(errors='replace').splitlines()[-1]}", *sorted(found), sep="\n  ", flush=True)
    return not status and not found


def main(options: argparse.Namespace) -> int:
    names = options.names or list(_RUNS)
    results = in_parallel(lambda name: _fuzz(name, options), names)
    failed = [name for name, is_clean in zip(names, results) if not is_clean]
    print(f"fuzz: findings in {', '.join(failed)}" if failed else "fuzz: no findings")
    return 1 if failed else 0
