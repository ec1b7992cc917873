"""Seeds for the fuzzers, cut from the project's tests. A small seed runs fast, and a change to it more often counts."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from testbed.paths import ROOT, THIMBLE
from testbed.process import Command

LONGEST = 8192
_LONGEST_OUTPUT = 1 << 24

_TARGET = ["--target=thumbv7a-none-linux-gnueabihf", "-mcpu=cortex-a9"]
_ENTITY = re.compile(r"^define .*?\}$(?<!\{\})|^(?:declare|attributes|[@%!$])[^\n]*", re.MULTILINE | re.DOTALL)
_NAME = re.compile(r"[@%!$#][\w.]+")


def _output(command: Command, contents: bytes) -> bytes | None:
    """None if the command fails or writes a great deal. A fuzzer would inherit this script's peak of memory."""
    with TemporaryFile() as file:
        status = subprocess.run(command, input=contents, stdout=file, stderr=subprocess.DEVNULL).returncode
        if status or file.tell() > _LONGEST_OUTPUT:
            return None
        file.seek(0)
        return file.read()


def _filtered(command: Command, inputs: Iterable[bytes]) -> list[bytes]:
    """The command's output for each input that it accepts."""
    return [output for contents in inputs if (output := _output(command, contents)) is not None]


def _short(seeds: Iterable[bytes]) -> list[bytes]:
    return [seed for seed in seeds if len(seed) <= LONGEST]


def _test_files(suffix: str) -> Iterator[bytes]:
    """Whole files, and the parts of those that split-file takes apart."""
    for path in sorted((ROOT / "tests").rglob("*.*")):
        if path.is_file():
            parts = [path.name.encode(), *re.split(rb"^\S+--- (\S+)\n", path.read_bytes(), flags=re.MULTILINE)]
            yield from (part for name, part in zip(parts[::2], parts[1::2]) if name.endswith(suffix.encode()))


def _single_functions(module: bytes) -> Iterator[bytes]:
    """Each function with all that it names. The module's flags and compile units come with debug information."""
    entities = _ENTITY.findall(module.decode(errors="replace"))
    by_name = {
        _NAME.findall(entity[max(entity.find("@"), 0) :] if entity[0] == "d" else entity)[0]: entity
        for entity in entities
        if _NAME.search(entity)
    }
    for function in (entity for entity in entities if entity.startswith("define")):
        needed = [function]
        for entity in needed:
            names = _NAME.findall(entity) + (["!llvm.dbg.cu", "!llvm.module.flags"] if "!dbg" in entity else [])
            needed += [by_name[name] for name in dict.fromkeys(names) if by_name.get(name, function) not in needed]
        yield "".join(f"{entity}\n" for entity in entities if entity in needed).encode()


@cache
def _modules() -> list[bytes]:
    clang = ["clang-22", *_TARGET, "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"]
    sources = list(_test_files(".c"))
    modules = _filtered([*clang, "-xc", "-"], sources) + _filtered([*clang, "-g", "-xc", "-"], sources[::4])
    modules += _filtered([*clang, "-xc++", "-"], _test_files(".cpp"))
    return [
        re.sub(rb'(?m)^;.*\n| "target-(cpu|features)"="[^"]*"', b"", module)
        for module in [*_test_files(".ll"), *modules]
    ]


def text() -> list[bytes]:
    return _short(seed for module in _modules() for seed in [module, *_single_functions(module)])


def bitcode() -> list[bytes]:
    """LLVM's writer uses abbreviations that ours does not."""
    return _short(_filtered([THIMBLE, "opt"], text()) + _filtered(["llvm-as-22"], _short(_modules())))


def assembly() -> list[bytes]:
    compiled = _filtered([THIMBLE, *_TARGET, "-S", "-"], text())
    return _short([*_test_files(".s"), *compiled])


def elf() -> list[bytes]:
    objects = _short(_filtered([THIMBLE, *_TARGET, "-"], text()))
    with TemporaryDirectory() as folder:
        path, images = Path(folder) / "seed.o", []
        for contents in objects[::10]:
            path.write_bytes(contents)
            images += _filtered(["ld.lld-22", "-N", "--unresolved-symbols=ignore-all", path, "-o", "-"], [b""])
    return objects + _short(images)
