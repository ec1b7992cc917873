"""Writes C programs whose functions have random signatures and check every argument and result.

A program is compiled twice, as side A and as side B. Each side calls the other's copy of each function.
"""

import random

from dataclasses import dataclass

SIGNATURES_PER_PROGRAM = 40


@dataclass(frozen=True)
class Type:
    name: str
    # For each scalar inside a value: the C suffix that reaches it, and its type.
    leaves: tuple[tuple[str, str], ...]


def _scalar(name: str) -> Type:
    return Type(name, (("", name),))


_BITS = {"_Bool": 1, "signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32}
_BITS |= {"unsigned": 32, "long long": 64, "unsigned long long": 64}
_INTEGERS = [_scalar(name) for name in _BITS]
_FLOATS = [_scalar("float"), _scalar("double")]
_OTHERS = [_scalar("char *"), _scalar("_Complex float"), _scalar("_Complex double")]
_PROMOTED = {name: "int" for name, bits in _BITS.items() if bits < 32} | {"float": "double"}
_VECTORS = {"int32x2": ("int", 2), "int16x8": ("short", 8), "float32x2": ("float", 2), "float32x4": ("float", 4)}

_PRELUDE = """\
#include <stdarg.h>
#ifdef SIDE_A
#define OWN(name) name##_a
#define OTHER(name) name##_b
#else
#define OWN(name) name##_b
#define OTHER(name) name##_a
#endif
void wrong(int line, const char *side);
#define QUOTE(name) #name
#define NAME(name) QUOTE(name)
#define CHECK(condition) do if (!(condition)) wrong(__LINE__, NAME(OWN(side))); while (0)
static volatile int integer = 7;
static volatile float real = 2.5f;
"""

_MAIN = """\
#ifndef SIDE_A
#include <stdio.h>
#include <stdlib.h>
void wrong(int line, const char *side) {
    fprintf(stderr, "%s saw a wrong value\\nat line %d\\n", side, line);
    exit(1);
}
void call_all_a(void);
int main(void) { call_all_a(); call_all_b(); }
#endif
"""


class Generator:
    def __init__(self, seed: int, has_vectors: bool) -> None:
        self.random = random.Random(seed)
        self.lines = [_PRELUDE]
        self.vectors = []
        for name, (lane, count) in _VECTORS.items() if has_vectors else ():
            self.lines.append(f"typedef {lane} {name} __attribute__((vector_size({count} * sizeof({lane}))));")
            self.vectors.append(Type(name, tuple((f"[{index}]", lane) for index in range(count))))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self, scalar: str) -> str:
        if scalar.startswith("_Complex"):
            return f"({self.constant('float')} + {self.constant('float')} * 1.0if)"
        if scalar in ("float", "double"):
            return f"({scalar}){self.random.uniform(-1000, 1000).hex()}"
        return f"({scalar}){self.random.getrandbits(_BITS.get(scalar, 32)):#x}"

    def aggregate(self, members: list[Type], longest_array: int) -> Type:
        name = f"Type{len(self.lines)}"
        kind = "union" if self.chance(0.1) else "struct"
        fields, leaves = [], []
        for index, member in enumerate(members):
            length = self.random.randint(1, longest_array) if self.chance(0.25) else 0
            alignment = f" __attribute__((aligned({self.random.choice([8, 16])})))" if self.chance(0.05) else ""
            fields.append(f"{member.name} m{index}{f'[{length}]' if length else ''}{alignment};")
            if kind == "struct" or index == 0:
                elements = [f"[{element}]" for element in range(length)] or [""]
                leaves += [(f".m{index}{at}{path}", leaf) for at in elements for path, leaf in member.leaves]
        attribute = self.random.choices(["", "packed", "aligned(8)", "aligned(16)"], [20, 1, 1, 1])[0]
        self.lines.append(f"typedef {kind} __attribute__(({attribute})) {{ {' '.join(fields)} }} {name};")
        return Type(name, tuple(leaves))

    def type(self, float_share: float, depth: int = 0) -> Type:
        if self.chance(0.12 if depth else 0.3) and depth < 2:
            count = self.random.randint(1, 4)
            if self.chance(float_share):
                return self.aggregate([self.random.choice(_FLOATS * 3 + self.vectors)] * count, 2)
            return self.aggregate([self.type(0.3, depth + 1) for _ in range(count)], 5 if depth else 9)
        if self.chance(0.1):
            return self.random.choice(_OTHERS + self.vectors)
        return self.random.choice(_FLOATS if self.chance(float_share) else _INTEGERS)

    def value(self, variable: str, of: Type) -> tuple[list[str], list[str]]:
        """Returns statements that give `variable` a random value, and statements that check it."""
        pairs = [(variable + path, self.constant(leaf)) for path, leaf in of.leaves]
        setup = [f"{of.name} {variable};", *(f"{place} = {constant};" for place, constant in pairs)]
        return setup, [f"CHECK({place} == {constant});" for place, constant in pairs]

    def define(self, head: str, body: list[str]) -> None:
        self.lines += [head + " {", *(f"    {statement}" for statement in body), "}"]

    def signature(self, number: int) -> None:
        float_share = self.random.choice([0.05, 0.4, 0.9])
        result = self.type(float_share)
        types = [self.type(float_share) for _ in range(self.random.randint(0, self.random.choice([4, 8, 18])))]
        is_variadic = bool(types) and self.chance(0.25)
        named = self.random.randint(1, len(types)) if is_variadic else len(types)
        if is_variadic:
            types[named - 1 :] = [
                _scalar(_PROMOTED[of.name]) if of.name in _PROMOTED else of for of in types[named - 1 :]
            ]
        parameters = ", ".join(
            [f"{of.name} a{index}" for index, of in enumerate(types[:named])] + ["..."] * is_variadic
        )
        arguments = ", ".join(f"a{index}" for index in range(len(types)))
        convention = '__attribute__((pcs("aapcs"))) ' if self.chance(0.15) else ""

        def head(name: str) -> str:
            return f"{convention}{result.name} {name}({parameters or 'void'})"

        values = [self.value(f"a{index}", of) for index, of in enumerate(types)]
        make_result, check_result = self.value("result", result)
        fetch = [f"{of.name} a{index} = va_arg(list, {of.name});" for index, of in enumerate(types) if index >= named]
        fetch = ["va_list list;", f"va_start(list, a{named - 1});", *fetch, "va_end(list);"] if is_variadic else []
        checks = [check for _, checks in values for check in checks]
        self.define(head(f"OWN(f{number})"), [*fetch, *checks, *make_result, "return result;"])

        self.lines.append(head(f"OTHER(f{number})") + ";")
        callee = f"OTHER(f{number})"
        if not is_variadic and self.chance(0.3):
            # Passes its arguments on in a tail call.
            self.define("__attribute__((noinline)) " + head(f"OWN(pass{number})"), [f"return {callee}({arguments});"])
            callee = f"OWN(pass{number})"
        # Values that live across the call show whether the callee saves what it must.
        body = ["int i = integer, j = integer;", "float x = real, y = real;"]
        body += [statement for setup, _ in values for statement in setup]
        body += [f"{result.name} result = {callee}({arguments});", *check_result]
        self.define(f"void OWN(call{number})(void)", [*body, "CHECK(i == 7 && j == 7 && x == 2.5f && y == 2.5f);"])


def program(seed: int, has_vectors: bool) -> str:
    generator = Generator(seed, has_vectors)
    for number in range(SIGNATURES_PER_PROGRAM):
        generator.signature(number)
    generator.define("void OWN(call_all)(void)", [f"OWN(call{number})();" for number in range(SIGNATURES_PER_PROGRAM)])
    return "\n".join([*generator.lines, _MAIN])
