"""Times each way of using Thimble beside LLVM's tool for it, on small and large modules of C, C++ and Rust."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.corpus import programs
from bench.speed import as_text, cached_seconds, compile_commands, least_seconds
from bench.tables import print_heading, print_row
from testbed.cache import cached_file
from testbed.paths import BUILD, CACHE, ROOT, THIMBLE
from testbed.process import Command, run
from testbed.targets import TARGETS, Target
from testbed.toolchain import Source

BOARD, LINUX = TARGETS["m4"], TARGETS["a9"]
GOOGLETEST = Path("/usr/src/googletest/googletest")
FRONT_ENDS = CACHE / "front-ends"


@dataclass(frozen=True)
class Sample:
    target: Target
    plain: Path
    with_debug_information: Path
    # For --whole-program: the rest of the program, and its entry.
    companions: tuple[Path, ...] = ()
    kept: str = "main"


def _from_clang(target: Target, source: Source, *companions: Source, kept: str = "main") -> Sample:
    debugged = replace(source, name=source.name + "-g", flags=(*source.flags, "-g"))
    plain, with_debug_information, *rest = (item.bitcode(target, "O2") for item in (source, debugged, *companions))
    return Sample(target, plain, with_debug_information, tuple(rest), kept)


def _small_c() -> Sample:
    sources = (source for program in programs(BOARD) for source in program.sources)
    return _from_clang(BOARD, next(source for source in sources if source.path.stem == "compress"), kept="compress")


def _large_c() -> Sample:
    duktape = next(program for program in programs(BOARD) if program.name == "duktape")
    return _from_clang(BOARD, *duktape.sources, duktape.workload)


def _googletest(*files: str, kept: str = "main") -> Sample:
    flags = (f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include")
    sources = (Source(f"googletest/{Path(file).stem}", GOOGLETEST / file, flags) for file in files)
    return _from_clang(LINUX, *sources, kept=kept)


def _crate(name: str, source: Path, *flags: str) -> Path:
    """The crate's metadata is left beside the bitcode, for the crates that need it."""
    folder = CACHE / "crates" / ("debug" if "-g" in flags else "plain")
    command = ["env", "RUSTC_BOOTSTRAP=1", str(FRONT_ENDS / "bin/rustc"), "--edition=2024", "--crate-type=rlib"]
    command += [f"--target={BOARD.triple}", "-Copt-level=2", "-Ccodegen-units=1", "-Cno-prepopulate-passes"]
    command += ["--cap-lints=allow", f"-L{folder}", f"--crate-name={name}", *flags]

    def produce(path: Path) -> None:
        run([*command, f"--emit=llvm-bc={path},metadata={folder}/lib{name}.rmeta", source], path.parent)

    return cached_file(f"crates/{folder.name}/{name}.bc", [*command, source], produce)


def _crates(*flags: str) -> tuple[Path, Path]:
    """`core`, and the example that uses it."""
    if not (FRONT_ENDS / "bin/rustc").exists():
        raise SystemExit("rustc is not installed; scripts/install-front-ends installs it")
    library = FRONT_ENDS / "lib/rustlib/src/rust/library"
    core = _crate("core", library / "core/src/lib.rs", *flags)
    builtins = library / "compiler-builtins/compiler-builtins/src/lib.rs"
    _crate("compiler_builtins", builtins, "--extern=core", '--cfg=feature="compiler-builtins"', *flags)
    return core, _crate("main", ROOT / "examples/rust/main.rs", *flags)


SAMPLES: dict[str, Callable[[], Sample]] = {
    "c-small": _small_c,
    "c-large": _large_c,
    "c++-small": lambda: _googletest("src/gtest_main.cc"),
    "c++-large": lambda: _googletest("src/gtest-all.cc", "src/gtest_main.cc"),
    "rust-small": lambda: Sample(BOARD, _crates()[1], _crates("-g")[1]),
    "rust-large": lambda: Sample(BOARD, _crates()[0], _crates("-g")[0], _crates()[1:]),
}


def _library_caller() -> Path:
    caller = BUILD / "bench/library_call"
    caller.parent.mkdir(exist_ok=True)
    run(["cmake", "--build", BUILD, "--target", "libthimble"])
    run(["cc", "-O2", f"-I{ROOT}/include", ROOT / "bench/library_call.c", BUILD / "libthimble.a", "-lm", "-o", caller])
    return caller


def _whole_program(sample: Sample, scratch: Path) -> tuple[Command, list[Command]]:
    inputs = [sample.plain, *sample.companions]
    passes = ["-passes=internalize,globaldce,default<O2>", f"-internalize-public-api-list={sample.kept}"]
    linked, optimized = str(scratch.with_suffix(".linked.bc")), str(scratch.with_suffix(".optimized.bc"))
    return [THIMBLE, "-j1", "-O2", "--whole-program", f"--keep={sample.kept}", *inputs, "-o", os.devnull], [
        ["llvm-link-22", "-disable-verify", *inputs, "-o", linked],
        ["opt-22", "-disable-verify", *passes, linked, "-o", optimized],
        ["llc-22", "-disable-verify", "-O2", "-filetype=obj", optimized, "-o", os.devnull],
    ]


def _interfaces(sample: Sample, scratch: Path, caller: Path) -> dict[str, tuple[Command, list[Command]]]:
    """Thimble's command and LLVM's for each interface. Both get Thimble's own assembly text and object."""

    def compiling(module: Path, output_flag: str = "-c") -> tuple[Command, list[Command]]:
        thimble, llvm = compile_commands(module, sample.target, "O2", output_flag)
        return thimble, [llvm]

    def optimizing(*flags: str) -> tuple[Command, list[Command]]:
        rest: Command = ["-O2", *flags, sample.plain, "-o", os.devnull]
        return [THIMBLE, "opt", *rest], [["opt-22", "-disable-verify", *rest]]

    assembly, compiled = scratch.with_suffix(".s"), scratch.with_suffix(".o")
    run([THIMBLE, "-S", sample.plain, "-o", assembly])
    run([THIMBLE, "-c", sample.plain, "-o", compiled])
    return {
        "bitcode": compiling(sample.plain),
        "text": compiling(as_text(sample.plain)),
        "-S": compiling(sample.plain, "-S"),
        "-g, bitcode": compiling(sample.with_debug_information),
        "-g, text": compiling(as_text(sample.with_debug_information)),
        "opt": optimizing(),
        "opt -S": optimizing("-S"),
        "--whole-program": _whole_program(sample, scratch),
        "library": ([caller, sample.plain], compiling(sample.plain)[1]),
        "as": (
            [THIMBLE, "as", f"--target={sample.target.triple}", assembly, "-o", os.devnull],
            [["llvm-mc-22", f"-triple={sample.target.triple}", "-filetype=obj", assembly, "-o", os.devnull]],
        ),
        "dis": ([THIMBLE, "dis", compiled], [["llvm-objdump-22", "--disassemble", "--reloc", compiled]]),
    }


def print_interfaces(names: list[str]) -> None:
    if not set(names) <= set(SAMPLES):
        raise SystemExit(f"choose from {', '.join(SAMPLES)}")
    caller = _library_caller()
    for name in names or SAMPLES:
        interfaces = _interfaces(SAMPLES[name](), caller.with_name(name), caller)
        print_heading(f"CPU seconds at -O2, {name}", "Interface", ["thimble", "LLVM", "times"])
        for interface, (command, peers) in interfaces.items():
            thimble, llvm = least_seconds([command]), cached_seconds(peers)
            print_row(interface, [f"{thimble:.4f}", f"{llvm:.3f}", f"{llvm / thimble:.1f}"])
