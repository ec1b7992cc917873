"""Random loops over arrays, for the loop passes and the vectorizer. Each is checked against an `optnone` twin, for many
lengths and with arrays that overlap.

A case's name is its seed, and the seeds take the levels in turn.
"""

import argparse
import random
from pathlib import Path

from testbed.cache import cached_file
from testbed.campaigns import campaign
from testbed.toolchain import Source

TYPES = ["unsigned char", "signed char", "unsigned short", "short", "unsigned", "int"]
CONSTANTS = [1, 2, 3, 7, 8, 16, 77, 127, 128, 255, 256, 1000, 32767, 65535, -1, -100]
DIVISORS = [2, 3, 7, 9, 10, 16, 255, 1000, 65535]
LIMITS = [(0, 255), (0, 255), (-128, 127), (-32768, 32767), (0, 65535), (16, 235)]
LOOPS_IN_PROGRAM = 12

DRIVER = """
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
typedef unsigned Loop(void *, void *, void *, int, int);
static unsigned memory[2][2048];

__attribute__((optnone)) static int differ(Loop *optimized, Loop *plain, int may_overlap) {
    static const int LENGTHS[] = {0, 1, 3, 4, 8, 15, 16, 17, 33, 64, 71};
    static const int GAPS[] = {512, 0, 1, -1, 3, 5, -9};
    unsigned state = 1;
    for (int index = 0; index < 2048; index++)
        memory[0][index] = memory[1][index] = state = state * 1664525 + 1013904223;
    for (int round = 0; round < 11 * (may_overlap ? 7 : 1); round++) {
        unsigned *first = memory[0] + 64, *second = memory[1] + 64;
        int length = LENGTHS[round % 11], gap = GAPS[round / 11], other = round * 37 - 100;
        if (optimized(first + gap, first, first + 1024, length, other) !=
            plain(second + gap, second, second + 1024, length, other))
            return 1;
        for (int index = 0; index < 960; index++) {
            if (memory[0][index] != memory[1][index]) return 1;
            memory[0][index] = memory[1][index] = state = state * 1664525 + 1013904223;
        }
    }
    return 0;
}
"""


class LoopWriter:
    """A plain writer keeps to unit strides and shallow expressions, which is what packed instructions can do."""

    def __init__(self, chance: random.Random, is_plain: bool) -> None:
        self.chance = chance
        self.deepest = 2 if is_plain else 4
        self.strides = {array: chance.choice([1, 1, 1, 1, 1, 1, 2, 3, 4, 6, 8, -1, -3]) for array in "abc"}
        self.strides |= {array: chance.choice([1, 1, 1, -1]) for array in "abc" if is_plain}
        self.variables = ["k", "i"]

    def element(self, array: str, offset: int | None = None) -> str:
        stride = self.strides[array]
        offset = self.chance.randrange(max(stride, 2)) if offset is None else offset
        return f"{array}[{abs(stride)} * {'(n - i)' if stride < 0 else 'i'} + {offset}]"

    def expression(self, depth: int) -> str:
        chance = self.chance
        if depth == 0:
            leaves = [self.element(array) for array in "abbbcc"]
            return chance.choice([*leaves, chance.choice(self.variables), f"({chance.choice(CONSTANTS)})"])
        left, right = self.expression(depth - 1), self.expression(chance.randrange(depth))
        low, high = chance.choice(LIMITS)
        other = self.expression(0)
        return chance.choice(
            [
                f"({left} {chance.choice('//%')} {chance.choice(DIVISORS)})",
                f"CLAMP({left}, {low}, {high})",
                f"CLAMP({left} {chance.choice('+-')} {right}, {low}, {high})",
                f"({left} {chance.choice(['>', '>=', '<'])} {high} ? {high + chance.randint(-1, 1)} : {left})",
                f"({left} > {right} ? {left} - {right} : {right} - {left})",
                f"(({left} + {right} + {chance.choice([0, 1, 1, 8])}) >> {chance.choice([1, 1, 4])})",
                f"(({left} >> {chance.choice([8, 16, 24])} & 255) | ({right} & 255) << 8 | {other} << 24)",
                f"(int)((long long){left} * {right} >> {chance.choice([15, 31, 32, 40])})",
                f"({left} {chance.choice(['>>', '<<'])} ({right} & 15))",
                f"({left} {chance.choice('++--*&|^')} {right})",
                f"({left} {chance.choice('+-*')} {right})",
                f"({left} {chance.choice(['>>', '>>', '<<'])} {chance.choice([1, 2, 4, 7, 8, 9, 15, 17])})",
                f"({chance.choice(TYPES)}){left}",
                f"({left} {chance.choice(['<', '>=', '=='])} {right})",
                f"({left} < {right} ? {chance.choice([left, right])} : {chance.choice([left, right, '0', '255'])})",
                f"(({left}) < 0 ? -({left}) : ({left}))",
            ]
        )

    def statements(self) -> list[str]:
        chance = self.chance
        lines = []
        if chance.random() < 0.3:
            lines.append(f"int current = {self.expression(1)};")
            self.variables += ["current", "previous", "previous"]
        if chance.random() < 0.75:
            first = chance.randrange(2)
            offsets = chance.sample(range(first, first + abs(self.strides["a"])), abs(self.strides["a"]))
            offsets = offsets[chance.random() < 0.2 :]
            lines += [
                f"{self.element('a', offset)} = {self.expression(chance.randrange(self.deepest))};"
                for offset in offsets
            ]
        if not lines or chance.random() < 0.4:
            term = self.expression(chance.randrange(max(self.deepest - 1, 2)))
            joins = [f"total {operator}= {term};" for operator in "+++-^|*"]
            joins += [f"if ({term} > total) total = {term};", f"if ({self.expression(1)}) total += {term};"]
            joins += [f"total += {self.element('b')} * {self.element('c')};", f"if ({term} < total) total = {term};"]
            joins += [f"if ({term} == 7) total = {chance.choice('ik1')};", f"a[9] = total += {term};"]
            lines.append(chance.choice(joins))
        return [*lines, "previous = current;"] if "current" in self.variables else lines


def loop_pair(chance: random.Random, name: str) -> tuple[str, bool]:
    """The two functions, and whether their arrays may overlap."""
    may_overlap = chance.random() < 0.6
    qualifier = "" if may_overlap else "restrict"
    is_plain = chance.random() < 0.35
    types = [chance.choice(TYPES[:4])] if is_plain else TYPES
    writer = LoopWriter(chance, is_plain)
    # A small constant length is unrolled, and so is vectorized as straight-line code.
    length = chance.choice(["n"] * 5 + ["4", "8", "16", "38"]) + (" / 2" if max(writer.strides.values()) > 4 else "")
    pointers = " ".join(f"{chance.choice(types)} *{array} = {array}_bytes;" for array in "abc")
    steps = chance.choice(
        ["i = 0; i < n; i++"] * 4 + ["i = n - 1; i >= 0; i--", "i = 1; i <= n; i++", "i = 0; i != n; i++"]
    )
    body = f"""(void *{qualifier} a_bytes, void *b_bytes, void *c_bytes, int n, int k) {{
    {pointers}
    n = {length};
    {chance.choice([*TYPES, 'int', 'long long'])} total = k;
    int previous = k;
    {chance.choice(['int'] * 6 + ['short', 'long long'])} i;
    for ({steps}) {{ {' '.join(writer.statements())} }}
    return total + (total + 0LL >> 32) + {chance.choice(['0', '0', 'i', 'previous'])};
}}
"""
    return f"unsigned {name}{body}__attribute__((optnone)) unsigned plain_{name}{body}", may_overlap


def program(seed: int) -> str:
    """Exits with the number of the first loop that goes wrong."""
    chance = random.Random(seed)
    text, checks = DRIVER, ""
    for number in range(1, LOOPS_IN_PROGRAM + 1):
        functions, may_overlap = loop_pair(chance, f"loop{number}")
        text += functions
        checks += f"    if (differ(loop{number}, plain_loop{number}, {int(may_overlap)})) return {number};\n"
    return f"{text}int main(void) {{\n{checks}    return 0;\n}}\n"


class LoopCase(campaign.Case):
    def source(self) -> Source:
        name = f"loops/{self.name}"
        path = cached_file(f"sources/{name}.c", [Path(__file__)], lambda path: path.write_text(program(int(self.name))))
        return Source(name, path, ("-w", "-fwrapv", "-fno-strict-aliasing"))


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,O3", 25)


def main(options: argparse.Namespace) -> int:
    return campaign.Campaign("loops", options).run(campaign.seeded_cases(LoopCase, options))
