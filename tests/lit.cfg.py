"""Configures lit. docs/testing.md lists the substitutions."""

import os
import sys
from pathlib import Path

import lit.formats

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from testbed.paths import BUILD, CACHE, ROOT  # noqa: E402
from testbed.targets import TARGETS  # noqa: E402
from testbed.toolchain import COMMON_FLAGS, UNOPTIMIZED_BITCODE  # noqa: E402

config = globals()["config"]  # lit defines it before it reads this file
config.name = "thimble"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".s", ".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(ROOT / "tests")
config.test_exec_root = str(BUILD / "tests")

config.environment.update(
    PATH=os.pathsep.join([str(BUILD), "/usr/lib/llvm-22/bin", os.environ["PATH"]]),
    PYTHONPATH=str(ROOT),
    THIMBLE_BUILD=str(BUILD),
    THIMBLE_CACHE=str(CACHE),
)

config.substitutions += [("%root", str(ROOT)), ("%build", str(BUILD)), ("%python", sys.executable)]
config.substitutions.append(("%same-code", f"{sys.executable} -m testbed same-code"))
config.substitutions.append(("%gdb", f"{sys.executable} -m testbed gdb"))
for name, target in TARGETS.items():
    for tool, command in {
        "clang": [*target.clang, *COMMON_FLAGS],
        "frontend": [*target.clang, *COMMON_FLAGS, *UNOPTIMIZED_BITCODE, "-c"],
        "flags": target.clang_flags,
        "gcc": target.gcc,
        "board": [sys.executable, "-m", "testbed", "board", name],
        "cc": ["thimble", "cc", "--verify", f"--target={target.triple}", target.machine_flags],
        "cxx": ["thimble", "c++", "--verify", f"--target={target.triple}", target.machine_flags],
        "qemu": target.emulator,
        "run": [sys.executable, "-m", "testbed", "run", name],
    }.items():
        config.substitutions.append((rf"%{tool}-{name}\b", " ".join(command)))

# scripts/install-front-ends puts rustc and Zig here.
if (front_ends := CACHE / "front-ends").exists():
    config.available_features.add("front-ends")
    config.substitutions.append(("%front-ends", str(front_ends)))
