"""Restates a question about bit-vectors as one about whole numbers, where sums, orders and quotients are far easier.

A bit-vector becomes any number congruent to it, with known bounds, and is brought into its signed or unsigned range
only where an operation needs that. The `and` and the product of two variables are only bounded, so the question is
linear, and only the answer unsat carries over.
"""

import re
from dataclasses import dataclass, replace
from typing import Union

from .products import Product, product_facts
from .smt import apply, numeral

Tree = Union[str, tuple["Tree", ...]]
DECISIVE = {"and": "false", "or": "true"}
ORDERS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


@dataclass(frozen=True)
class Number:
    term: str
    low: int
    high: int
    width: int

    def __str__(self) -> str:
        return self.term


def constant(value: int, width: int) -> Number:
    return Number(numeral(value), value, value, width)


def connect(operator: str, conditions: list[str]) -> str:
    """Folds constant conditions, so that a choice between two numbers leaves only one."""
    known = {"true": True, "false": False}
    if operator == "ite" and conditions[0] in known:
        return conditions[1 if known[conditions[0]] else 2]
    if DECISIVE.get(operator) in conditions:
        return DECISIVE[operator]
    if operator in ("and", "or", "not") and all(each in known for each in conditions):
        truths = [known[each] for each in conditions]
        return str({"and": all(truths), "or": any(truths), "not": not truths[0]}[operator]).lower()
    return apply(operator, *conditions)


def parse(script: str) -> list[Tree]:
    stack: list[list[Tree]] = [[]]
    for token in re.findall(r"\|[^|]*\||[()]|[^\s()]+", script):
        if token == "(":
            stack.append([])
        else:
            item: Tree = tuple(stack.pop()) if token == ")" else token
            stack[-1].append(item)
    return stack[0]


class Translator:
    def __init__(self, multiplies_signed: bool) -> None:
        self.multiplies_signed = multiplies_signed  # for products that wrap, where either reading is right
        self.has_signed_products = self.has_negative_factors = False
        self.products: list[Product] = []
        self.scales: set[int] = set()
        self.lines: list[str] = []
        self.definitions: dict[Tree, Tree] = {}  # translated only if they are used
        self.meanings: dict[Tree, Number | str] = {}
        self.named: dict[str, Number] = {}

    def fresh(self, low: int, high: int, width: int) -> Number:
        name = f"n{len(self.lines)}"
        self.lines.append(f"(declare-const {name} Int) (assert (<= {numeral(low)} {name} {numeral(high)}))")
        return Number(name, low, high, width)

    def make(self, term: str, low: int, high: int, width: int) -> Number:
        if low == high:
            return constant(low, width)
        if term not in self.named:
            self.named[term] = Number(f"n{len(self.lines)}", low, high, width)
            self.lines.append(f"(define-fun {self.named[term]} () Int {term})")
        return replace(self.named[term], width=width)

    def add(self, a: Number, b: Number) -> Number:
        return self.make(apply("+", a, b), a.low + b.low, a.high + b.high, a.width)

    def subtract(self, a: Number, b: Number) -> Number:
        return self.make(apply("-", a, b), a.low - b.high, a.high - b.low, a.width)

    def multiply(self, a: Number, b: Number) -> Number:
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        if a.low == a.high or b.low == b.high:
            return self.make(apply("*", a, b), min(corners), max(corners), a.width)
        key = apply("*", *sorted((a.term, b.term)))
        if key not in self.named:
            self.named[key] = self.fresh(min(corners), max(corners), a.width)
            self.products.append(Product(a.term, b.term, self.named[key].term, min(a.low, b.low)))
            self.has_signed_products |= a.low < 0 and b.low < 0
            self.has_negative_factors |= a.low < 0 or b.low < 0
        return replace(self.named[key], width=a.width)

    def multiply_wrapping(self, a: Number, b: Number) -> Number:
        def factor(each: Number) -> Number:
            is_extended = each.high - each.low < 2 ** (each.width - 1)
            return self.reduce(each, True) if self.multiplies_signed and not is_extended else each

        return self.multiply(factor(a), factor(b))

    def scale_down(self, a: Number, shift: int) -> Number:
        return self.make(apply("div", a, 2**shift), a.low >> shift, a.high >> shift, a.width) if shift else a

    def choose(self, condition: str, a: Number, b: Number) -> Number:
        if condition in ("true", "false"):
            return a if condition == "true" else b
        return self.make(apply("ite", condition, a, b), min(a.low, b.low), max(a.high, b.high), a.width)

    def reduce(self, a: Number, signed: bool = False) -> Number:
        period = 2**a.width
        start = -period // 2 if signed else 0
        first, last = (a.low - start) // period, (a.high - start) // period
        if first == last:
            return self.subtract(a, constant(first * period, a.width)) if first else a
        turns = numeral(first)
        for turn in range(first + 1, min(last, first + 4) + 1):
            turns = apply("ite", apply(">=", a, numeral(start + turn * period)), numeral(turn), turns)
        if last - first > 4:
            turns = apply("div", apply("-", a, numeral(start)), period)
        return self.make(apply("-", a, apply("*", period, turns)), start, start + period - 1, a.width)

    def field(self, a: Number, low: int, width: int) -> Number:
        if low and low == a.width - 1 and a.low != a.high:
            return self.choose(apply("<", self.reduce(a, True), 0), constant(1, 1), constant(0, 1))
        return replace(self.scale_down(a, low), width=width)

    def both(self, a: Number, b: Number) -> Number:
        a, b = sorted((self.reduce(a), self.reduce(b)), key=lambda each: (each.low != each.high, each.high, each.term))
        result = constant(0, a.width)
        if a.low == a.high:
            for run in re.finditer("1+", bin(a.low)[:1:-1]):
                part = self.reduce(self.field(b, run.start(), len(run[0])))
                result = self.add(result, self.multiply(part, constant(2 ** run.start(), a.width)))
            return result
        if a.high < 16:
            for bit in range(a.high.bit_length()):
                are_set = [apply("=", self.reduce(self.field(each, bit, 1)), 1) for each in (a, b)]
                result = self.add(result, self.choose(apply("and", *are_set), constant(2**bit, 64), constant(0, 64)))
            return result
        key = apply("bvand", a, b)
        if key not in self.named:
            result = self.named[key] = self.fresh(0, a.high, a.width)
            self.lines.append(
                f"(assert (and (<= {result} {a}) (<= {result} {b}) (< (+ {a} {b}) (+ {result} {2**a.width}))))"
            )
        return self.named[key]

    def shift(self, operator: str, a: Number, amount: Number) -> Number:
        amount = self.reduce(amount)
        a = a if operator == "bvshl" else self.reduce(a, operator == "bvashr")

        def by(distance: int) -> Number:
            if operator != "bvshl":
                return self.scale_down(a, distance)
            return self.multiply(a, constant(2**distance % 2**a.width, a.width))

        last = min(amount.high, a.width)
        if amount.low == amount.high:
            self.scales.add(2**last)
        result = by(last)
        for distance in range(amount.low, last):
            result = self.choose(apply("=", amount, distance), by(distance), result)
        return result

    def divide(self, operator: str, a: Number, b: Number) -> Number:
        signed = operator[2] == "s"
        a, b = self.reduce(a, signed), self.reduce(b, signed)
        # The quotient rounds toward zero, so the remainder has the dividend's sign.
        key = apply("divide", a, b)
        if key not in self.named:
            size = max(-a.low, a.high)
            quotient = self.named[key] = self.fresh(-size * signed, size, a.width)
            rest = self.subtract(a, self.multiply(quotient, b))
            agrees = f"(ite (< {a} 0) (<= {rest} 0) (>= {rest} 0))"
            self.lines.append(f"(assert (or (= {b} 0) (and {agrees} (< (abs {rest}) (abs {b})))))")
        if operator.endswith("rem"):
            rest = self.subtract(a, self.multiply(self.named[key], b))
            return replace(rest, low=min(a.low, 0), high=max(a.high, 0))
        by_zero = self.choose(apply("<", a, 0), constant(1, a.width), constant(-1, a.width))
        return self.choose(apply("=", b, 0), by_zero, self.named[key])

    def equal(self, a: Number, b: Number) -> str:
        difference = self.subtract(a, b)
        period = 2**a.width
        turns = range(-(-difference.low // period), difference.high // period + 1)
        if difference.low == difference.high or not turns:
            return "true" if turns else "false"
        if turns.stop - turns.start > 5:
            return apply("=", self.reduce(difference), 0)
        return apply("or", "false", *(apply("=", difference, numeral(turn * period)) for turn in turns))

    def compare(self, order: str, a: Number, b: Number) -> str:
        least, most = (a.low - b.high, a.high - b.low) if "<" in order else (b.low - a.high, b.high - a.low)
        limit = int("=" in order)
        return "true" if most < limit else "false" if least >= limit else apply(order, a, b)

    def binary(self, operator: str, a: Number, b: Number) -> Number | str:
        if operator in ("=", "distinct"):
            return self.equal(a, b) if operator == "=" else connect("not", [self.equal(a, b)])
        if operator[3:] in ORDERS:
            return self.compare(ORDERS[operator[3:]], *(self.reduce(each, operator[2] == "s") for each in (a, b)))
        if operator in ("bvadd", "bvsub", "bvmul"):
            return {"bvadd": self.add, "bvsub": self.subtract, "bvmul": self.multiply_wrapping}[operator](a, b)
        if operator in ("bvand", "bvor", "bvxor"):
            both = self.both(a, b)
            shared = self.multiply(both, constant(1 + (operator == "bvxor"), a.width))
            rest = self.subtract(self.add(self.reduce(a), self.reduce(b)), shared)
            return (
                both
                if operator == "bvand"
                else replace(rest, low=max(rest.low, 0), high=min(rest.high, 2**a.width - 1))
            )
        return self.shift(operator, a, b) if "sh" in operator else self.divide(operator, a, b)

    def operate(self, head: Tree, operands: list[Number]) -> Number | str:
        a = operands[0]
        if isinstance(head, tuple):
            numbers = [int(str(each)) for each in head[2:]]
            if head[1] == "extract":
                return self.field(a, numbers[1], numbers[0] - numbers[1] + 1)
            return replace(self.reduce(a, head[1] == "sign_extend"), width=a.width + numbers[0])
        if head == "concat":
            for low in operands[1:]:
                a = replace(
                    self.add(self.multiply(a, constant(2**low.width, 0)), self.reduce(low)), width=a.width + low.width
                )
            return a
        if head in ("bvneg", "bvnot"):
            return self.subtract(constant(-(head == "bvnot"), a.width), a)
        return self.binary(head, *operands)

    def shared(self, meaning: Number | str) -> Number | str:
        if isinstance(meaning, Number) or not meaning.startswith("("):
            return meaning
        self.lines.append(f"(define-fun n{len(self.lines)} () Bool {meaning})")
        return f"n{len(self.lines) - 1}"

    def translate(self, tree: Tree) -> Number | str:
        if tree in self.definitions and tree not in self.meanings:
            self.meanings[tree] = self.shared(self.translate(self.definitions[tree]))
        if isinstance(tree, str) or tree in self.meanings:
            return self.meanings.get(tree, str(tree))
        if tree[0] == "_":
            return constant(int(str(tree[1])[2:]), int(str(tree[2])))
        arguments = []
        for each in tree[1:]:
            arguments.append(self.translate(each))
            if arguments[-1] == DECISIVE.get(str(tree[0])):
                return arguments[-1]
            if tree[0] == "ite" and arguments[0] in ("true", "false"):
                return self.translate(tree[2 if arguments[0] == "true" else 3])
        numbers = [each for each in arguments if isinstance(each, Number)]
        if not numbers:
            return connect(str(tree[0]), [str(each) for each in arguments])
        self.meanings[tree] = (
            self.choose(str(arguments[0]), *numbers) if tree[0] == "ite" else self.operate(tree[0], numbers)
        )
        return self.meanings[tree]

    def command(self, command: Tree) -> None:
        name, last = command[1], command[-1]
        if command[0] == "assert":
            self.lines.append(apply("assert", self.translate(last)))
        elif command[0] == "declare-const" and last == "Bool":
            self.lines.append(apply("declare-const", name, "Bool"))
        elif command[0] == "declare-const":
            self.meanings[name] = self.fresh(0, 2 ** int(str(last[2])) - 1, int(str(last[2])))
        else:
            self.definitions[name] = last


def as_arithmetic(script: str, multiplies_signed: bool = False) -> str:
    translator = Translator(multiplies_signed)
    for command in parse(script):
        translator.command(command)
    if translator.has_signed_products and not multiplies_signed:
        return as_arithmetic(script, True)
    scales = translator.scales
    if translator.has_negative_factors:
        scales |= {-1, *(-scale for scale in scales)}
    return "\n".join(translator.lines + [apply("assert", fact) for fact in product_facts(translator.products, scales)])
