"""Calls every intrinsic of arm_neon.h on random data. The results must equal those of clang's build.

The prototypes come from GCC's header, and those that clang refuses for the target are left out. A case's name is its
seed, which picks an eighth of the intrinsics, their immediates and the data; the seeds take the levels in turn.
"""

import argparse
import random
import re
import subprocess
import tempfile
from pathlib import Path

from testbed.cache import cached_file, cached_text, tool_identity
from testbed.campaigns import campaign
from testbed.process import run
from testbed.targets import Target
from testbed.toolchain import Source, execute, link

_SHARES = 8
# Most of what came after ARMv7. Clang reports these one at a time, which takes long.
_LATER = re.compile(
    r"_(?:bf16|p64|p128)|^v(?:aes|sha\d|rnd|cvt[amnp]q?_|m(?:ax|in)nm|fm[as]|qrdml[as]h|c(?:add|mla))"
    r"|^v(?:us|su|bf)?(?:dot|mmla)"
)
_MOVES_ONLY = re.compile(r"v(?:ld|st|reinterpret|get|set|combine|create|dup|mov|ext|rev|trn|zip|uzp|bsl)")
_START = """#include <arm_neon.h>
#include <stdio.h>
#include <string.h>
static _Alignas(16) unsigned char integers[256], output[256];
static _Alignas(16) float floats[64];
#define GET(Type, from) ({ Type value; memcpy(&value, from, sizeof value); value; })
#define PUT(result) do { __auto_type value = result; memcpy(output, &value, sizeof value); } while (0)
static unsigned state = SEED;
static unsigned next(void) { state ^= state << 13; state ^= state >> 17; return state ^= state << 5; }
__attribute__((noinline)) static void report(const char *name, void (*test)(void)) {
    unsigned hash = 0;
    for (unsigned turn = 0; turn < 8; turn++) {
        for (unsigned index = 0; index < 256; index++) integers[index] = turn % 2 ? next() : next() % 19 - 9;
        for (unsigned index = 0; index < 64; index++) floats[index] = (int)(next() % 65 + (turn > 3 ? -32 : 1)) * 0.3f;
        memset(output, 0, sizeof output);
        test();
        for (unsigned index = 0; index < sizeof output; index++) hash = hash * 16777619 + output[index];
    }
    printf("%s %x\\n", name, hash);
}
"""


def _immediate(name: str, types: list[str], rng: random.Random) -> int:
    shapes = [(int(width), int(lanes)) for kind in types for width, lanes in re.findall(r"[a-z](\d+)x(\d+)", kind)[:1]]
    if "_lane" in name or name.startswith("vext"):
        return rng.randrange(shapes[-1][1])
    narrowest = min(width for width, _ in shapes)
    return rng.randrange(narrowest) if re.match(r"vq?shlu?q?_|vsli", name) else rng.randint(1, narrowest)


def _test(result: str, name: str, parameters: list[str], rng: random.Random) -> str:
    arguments = []
    for position, kind in enumerate(parameters):
        data = f"(char *){'floats' if 'float32' in kind else 'integers'} + {64 * position}"
        if kind == "const int":
            arguments.append(str(_immediate(name, [result, *parameters], rng)))
        elif "*" in kind:
            arguments.append(f"({kind})({data if 'const' in kind else 'output + 8'})")
        else:
            arguments.append(f"GET({kind.removeprefix('const ')}, {data})")
    call = f"{name}({', '.join(arguments)})"
    return f"void test_{name}(void) {{ {call if result == 'void' else f'PUT({call})'}; }}"


def _accepted(target: Target, start: str, tests: dict[str, str]) -> dict[str, str]:
    """Drops the tests on whose lines clang reports errors, some of which come only once there are no others."""
    while True:
        command = [*target.clang, "-ferror-limit=0", "-emit-llvm", "-c", "-o", "/dev/null", "-xc", "-"]
        text = start + "\n".join(tests.values())
        errors = subprocess.run(command, input=text, text=True, capture_output=True).stderr
        refused = {int(line) - start.count("\n") - 1 for line in re.findall(r"<stdin>:(\d+):\d+: error", errors)}
        kept = {name: test for line, (name, test) in enumerate(tests.items()) if line not in refused}
        if len(kept) == len(tests):
            return kept
        tests = kept


def _program(target: Target, seed: int) -> str:
    header = Path(run([*target.gcc, "-print-file-name=include/arm_neon.h"]).strip()).read_text()
    prototypes = re.findall(r"extern __inline (\w+)\s+__attribute__.*\n(v\w+) *\(([^)]*)\)", header)
    rng = random.Random(seed)
    tests = {
        name: _test(result, name, [re.sub(r"\s*\b\w+$", "", part.strip()) for part in parameters.split(",")], rng)
        for result, name, parameters in prototypes[seed % _SHARES :: _SHARES]
        if not _LATER.search(name) and ("f16" not in name or _MOVES_ONLY.match(name))
    }
    start = _START.replace("SEED", str(2 * seed + 1))
    tests = _accepted(target, start, tests)
    calls = "".join(f'    report("{name}", test_{name});\n' for name in tests)
    return start + "\n".join(tests.values()) + f"\nint main(void) {{\n{calls}}}\n"


class NeonCase(campaign.Case):
    def source(self) -> Source:
        name = f"neon/{self.name}"
        inputs: list[str | Path] = [Path(__file__), tool_identity("clang-22")]
        path = cached_file(
            f"sources/{name}.c", inputs, lambda path: path.write_text(_program(self.target, int(self.name)))
        )
        return Source(name, path, ("-w",))

    def expected_output(self) -> str:
        def run_reference() -> str:
            with tempfile.TemporaryDirectory() as folder:
                program = Path(folder, "program")
                link(self.target, [self.source().peer_object("clang", self.target, "O1")], program)
                return execute(self.target, program)

        return cached_text(f"checksums/neon/{self.name}", [self.source().path], run_reference)


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,O0,Oz", _SHARES)
    parser.set_defaults(targets=["a9"])


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("neon", options).run(campaign.seeded_cases(NeonCase, options))
