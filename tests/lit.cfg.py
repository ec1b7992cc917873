"""Configures lit. docs/testing.md lists the substitutions."""

import os
import sys
from pathlib import Path

import lit.formats

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from testbed.paths import BUILD, CACHE, ROOT  # noqa: E402
from testbed.targets import TARGETS  # noqa: E402
from testbed.toolchain import COMMON_FLAGS, UNOPTIMIZED_BITCODE  # noqa: E402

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
for name, target in TARGETS.items():
    for tool, command in {
        "clang": [*target.clang, *COMMON_FLAGS],
        "frontend": [*target.clang, *COMMON_FLAGS, *UNOPTIMIZED_BITCODE, "-c"],
        "flags": target.clang_flags,
        "gcc": target.gcc,
        "run": [sys.executable, "-m", "testbed", "run", name],
    }.items():
        config.substitutions.append((rf"%{tool}-{name}\b", " ".join(command)))
