"""Writes random C++ that keeps many values alive across exceptions, `longjmp`, `asm goto` and computed `goto`.

Expressions have no effects, integers are unsigned, floats stay small and every loop is counted, so results are defined.
"""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

FUNCTIONS_IN_PROGRAM = 4
PARAMETERS = [f"parameter{number}" for number in range(6)]
GLOBALS = [f"globals[{index}]" for index in range(0, 8, 3)]
VARIABLE_COUNTS = {
    "unsigned": [4, 6, 8, 12, 16, 24],
    "Wide": [0, 0, 2, 4],
    "float": [0, 0, 2, 18],
    "double": [0, 0, 2, 9],
}
# In words. Most pass the reach of some instruction set's offsets from sp.
ARRAY_LENGTHS = [8, 300, 1100, 1100, 5000, 20000]
CLOBBERS = ["r0", "r3", "r4", "r5", "r8", "r10", "r12"]


@dataclass(frozen=True)
class Scope:
    """What a statement may read and write."""

    variables: dict[str, list[str]]  # by type
    cells: list[str]
    depth: int


def array_ends(name: str, length: str) -> list[str]:
    return [f"{name}[{index}]" for index in ("1", f"{length} - 2", f"{length} - 1")]


def bits_of(kind: str, name: str) -> str:
    if kind in ("unsigned", "float"):
        return f"__builtin_bit_cast(unsigned, {name})"
    return f"unsigned(__builtin_bit_cast(Wide, {name}) * 0x100000001 >> 32)"


def digest_of(scope: Scope) -> str:
    terms = [bits_of(kind, name) for kind, names in scope.variables.items() for name in names]
    return " + ".join(f"{term} * {2 * index + 1}" for index, term in enumerate(terms + scope.cells))


class FunctionWriter:
    """Each function favours some kinds of statement and lacks others, which makes rare combinations common."""

    def __init__(self, chance: random.Random, number: int) -> None:
        self.chance = chance
        self.number = number
        self.serials = itertools.count()
        self.compounds_left = chance.choice([3, 6, 10])
        self.may_take_labels = True
        kinds = [self.branch, self.loop, self.switch, self.destructor, self.variable_array, self.labels]
        self.compounds: list[Callable[[Scope], str]] = [self.try_block] * chance.choice([1, 3, 6])
        self.compounds += [kind for kind in kinds for _ in range(chance.choice([0, 1, 1, 3]))]
        self.compounds += [self.set_jump] * chance.choice([0, 4])

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.serials)}"

    def integer(self, scope: Scope) -> str:
        return self.chance.choice(scope.variables["unsigned"])

    def expression(self, scope: Scope, depth: int = 1) -> str:
        chance = self.chance
        if depth and chance.random() < 0.7:
            return f"({self.expression(scope, depth - 1)} {chance.choice('++-^^*|')} {self.expression(scope, 0)})"
        kind, names = chance.choice(list(scope.variables.items()))
        others = [bits_of(kind, chance.choice(names)), chance.choice(scope.cells)]
        others.append(f"{chance.getrandbits(chance.choice([3, 8, 32]))}u")
        return chance.choice(others) if chance.random() < 0.35 else self.integer(scope)

    def arguments(self, scope: Scope, count: int) -> str:
        return ", ".join(self.expression(scope, self.chance.random() < 0.2) for _ in range(count))

    def condition(self, scope: Scope) -> str:
        return f"{self.integer(scope)} {self.chance.choice(['& 4', '& 256', '% 4 == 0', f'< {self.integer(scope)}'])}"

    def declare(self, sources: list[str]) -> tuple[str, dict[str, list[str]]]:
        counts = {kind: self.chance.choice(choices) for kind, choices in VARIABLE_COUNTS.items()}
        variables = {kind: [self.name(kind.lower()) for _ in range(count)] for kind, count in counts.items() if count}
        text = ""
        for kind, names in variables.items():
            for name in names:
                first, second = self.chance.sample(sources, 2)
                text += f"{kind} {name} = {first} * {self.chance.getrandbits(40 if kind == 'Wide' else 6)}u + {second};"
        return text + "\n", variables

    def some_type(self, scope: Scope) -> str:
        return self.chance.choice([*scope.variables, "unsigned"])

    def rotation(self, scope: Scope) -> str:
        """Where paths join, this becomes a cycle of moves among registers and stack slots."""
        kind = self.some_type(scope)
        ring = self.chance.sample(scope.variables[kind], self.chance.randint(2, len(scope.variables[kind])))
        moves = " ".join(f"{target} = {source};" for target, source in zip(ring, [*ring[1:], "first"]))
        return f"{{ {kind} first = {ring[0]}; {moves} }}"

    def assignment(self, scope: Scope) -> str:
        chance, kind = self.chance, self.some_type(scope)
        target, source = chance.choices(scope.variables[kind], k=2)
        scale = "/ 2" if kind in ("float", "double") else "* 9"
        update = f"{target} = {source} {scale} + {self.expression(scope, 2)};"
        store = f"{chance.choice(scope.cells)} = {self.expression(scope)};"
        constant = f"{target} = {chance.choice([0, 1, 77, 100000])};"
        return chance.choice([self.rotation(scope)] * 2 + [update] * 3 + [store, constant])

    def store_and_call(self, scope: Scope) -> str:
        """A store to the far end of an array needs a register just when the arguments have taken the free ones."""
        names = [self.name("argument") for _ in range(4)]
        arguments = ", ".join(f"{name} = {self.expression(scope)}" for name in names)
        store = f"{self.chance.choice(scope.cells[-2:])} = {self.chance.choice(names)};"
        return f"{{ unsigned {arguments}; {store} {self.integer(scope)} = may_throw({', '.join(names)}); }}"

    def call(self, scope: Scope) -> str:
        chance, result = self.chance, self.integer(scope)
        calls = [self.store_and_call(scope)] * 6
        calls += [f"{self.rotation(scope)} mix({self.expression(scope, 0)});"] * 2
        calls.append(f"{result} = may_throw_nearby({self.expression(scope)});")
        calls.append(f"if ({self.condition(scope)}) {result} = may_throw({self.arguments(scope, 4)});")
        for kind, count in ("Wide", 3), ("float", 2), ("double", 2):
            if names := scope.variables.get(kind):
                calls.append(f"{chance.choice(names)} = may_throw({', '.join(chance.choices(names, k=count))});")
        callee = f"function{chance.randint(0, self.number)}"
        calls.append(f"if (calls_left-- > 0) {result} = {callee}({self.arguments(scope, len(PARAMETERS))});")
        return chance.choice(calls)

    def statement(self, scope: Scope) -> str:
        if scope.depth and self.compounds_left and self.chance.random() < 0.2 * scope.depth + 0.2:
            self.compounds_left -= 1
            return self.chance.choice(self.compounds)(replace(scope, depth=scope.depth - 1))
        return self.call(scope) if self.chance.random() < 0.3 else self.assignment(scope)

    def block(self, scope: Scope, least: int = 0, most: int = 2) -> str:
        return "{\n" + "".join(f"{self.statement(scope)}\n" for _ in range(self.chance.randint(least, most))) + "}"

    def branch(self, scope: Scope) -> str:
        leave = f"if ({self.condition(scope)}) return {self.expression(scope)};"
        taken = self.chance.choice([self.block(scope), f"{{ {self.rotation(scope)} {self.call(scope)} }}"])
        return f"if ({self.condition(scope)}) {taken} else {self.chance.choice([self.block(scope), leave, ';'])}"

    def loop(self, scope: Scope) -> str:
        count = self.name("count")
        return f"for (unsigned {count} = {self.integer(scope)} % 4 + 1; {count}--;) {self.block(scope, 1, 3)}"

    def switch(self, scope: Scope) -> str:
        cases = [f"case {value}: {self.block(scope)}{self.chance.choice(['', ' break;'])}" for value in range(5)]
        return f"switch ({self.expression(scope)} % 8) {{ {' '.join(cases)} }}"

    def try_block(self, scope: Scope) -> str:
        """Only Linux has the library that tells the types of exceptions apart."""
        body = f"{self.block(scope)} {self.call(scope)} {self.block(scope)}"
        kind = self.chance.choice(["unsigned", "Wide"])
        typed = f"catch ({kind} error) {{ {self.integer(scope)} += error; {self.assignment(scope)} }}"
        typed = self.chance.choice(["", f"\n#ifdef __linux__\n{typed}\n#endif\n"])
        again = self.chance.choice(["", "", "", f"if ({self.condition(scope)}) throw;"])
        return f"try {{ {body} }} {typed} catch (...) {{ {self.block(scope)} {again} }}"

    def destructor(self, scope: Scope) -> str:
        captured = replace(scope, cells=GLOBALS)
        action = f"{self.assignment(captured)} mix({self.expression(captured, 2)});"
        guard = f"AtExit {self.name('guard')}{{[&]() __attribute__((always_inline)) {{ {action} }}}};"
        return f"{{ {guard} {self.block(scope)} {self.call(scope)} }}"

    def variable_array(self, scope: Scope) -> str:
        name, length = self.name("array"), self.name("length")
        array = f"unsigned {name}[{length}] __attribute__((aligned({self.chance.choice([4, 4, 64])})));"
        body = self.block(replace(scope, cells=array_ends(name, length) + scope.cells), 1, 3)
        return f"{{ unsigned {length} = {self.integer(scope)} % 32 + 4; {array} fill_ends({name}, {length}); {body} }}"

    def set_jump(self, scope: Scope) -> str:
        """A local that changed before the `longjmp` would be indeterminate, so that stretch has variables of its own.
        Its destructors have all run by then."""
        buffer = self.name("buffer")
        declarations, variables = self.declare(scope.variables["unsigned"])
        inner = Scope(variables, GLOBALS, scope.depth)
        jump = f"may_jump({buffer}, {digest_of(inner)}, {self.arguments(scope, 2)});"
        first_return = f"{{ {declarations} {self.block(inner)} {jump} }}"
        return f"{{ JumpBuffer {buffer}; if (!setjmp({buffer}.state)) {first_return} else {self.block(scope)} }}"

    def assembly_goto(self, scope: Scope, labels: list[str]) -> str:
        chance, label = self.chance, self.chance.choice(labels)
        clobbers = chance.sample(CLOBBERS, chance.randrange(3))
        change, output = chance.choice([("", ""), ("adds %[sum], #3", f'[sum] "+&l"({self.integer(scope)})')])
        lines = [".syntax unified", change, *(f"mov {register}, sp" for register in clobbers), "cmp %[left], %[right]"]
        text = "\\n".join([*lines, "bls 1f", f'" FAR_BRANCH " %l[{label}]', "1:"])
        inputs = f'[left] "l"({self.expression(scope)}), [right] "l"({self.integer(scope)})'
        clobbered = "".join(f', "{register}"' for register in clobbers)
        return f'asm volatile goto("{text}" : {output} : {inputs} : BRANCH_CLOBBERS{clobbered} : {label});'

    def labels(self, scope: Scope) -> str:
        """Clang wants each computed `goto` able to reach every label whose address is taken, so one group has them."""
        chance, count = self.chance, self.name("count")
        labels = [self.name("label") for _ in range(chance.randint(2, 4))]
        is_computed = self.may_take_labels and chance.random() < 0.6
        self.may_take_labels &= not is_computed
        text, start = f"unsigned {count} = 0;", f"(char *)&&{labels[0]}"
        if is_computed:
            text += f"static void *const addresses[] = {{{', '.join(f'&&{label}' for label in labels)}}};"
            text += f"static const int offsets[] = {{{', '.join(f'(char *)&&{label} - {start}' for label in labels)}}};"
        for label in labels:
            index = f"{self.expression(scope)} % {len(labels)}"
            jumps = [self.assembly_goto(scope, labels), f"if ({self.condition(scope)}) goto {chance.choice(labels)};"]
            jumps += [f"goto *addresses[{index}];", f"goto *({start} + offsets[{index}]);"] * 2 * is_computed
            text += f"\nif ({count}++ < 6) {{ {chance.choice([jumps[0], *jumps])} }}\n{label}: {self.block(scope)}"
        return f"{{ {text} }}"

    def function(self) -> str:
        text, variables = self.declare(PARAMETERS)
        cells = GLOBALS
        if self.chance.random() < 0.7:
            length, alignment = self.chance.choice(ARRAY_LENGTHS), self.chance.choice([4, 4, 4, 32])
            text += f"alignas({alignment}) unsigned array[{length}]; fill_ends(array, {length});\n"
            cells = cells + array_ends("array", str(length))
        scope = Scope(variables, cells, depth=3)
        head = f"unsigned function{self.number}({', '.join(f'unsigned {name}' for name in PARAMETERS)})"
        return f"{head} {{\n{text}{self.block(scope, 2, 5)}\nreturn {digest_of(scope)};\n}}\n"


def program(seed: int) -> str:
    chance = random.Random(seed)
    functions = "".join(FunctionWriter(chance, number).function() for number in range(FUNCTIONS_IN_PROGRAM))
    table = "".join(f"function{number}, " for number in range(FUNCTIONS_IN_PROGRAM))
    return f'#include "jumps.h"\n{functions}Function *const functions[] = {{{table}nullptr}};\n'
