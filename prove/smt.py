"""Bit-vector terms of SMT-LIB, as text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


def apply(operator: str, *arguments: object) -> str:
    return f"({operator} {' '.join(map(str, arguments))})"


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def all_of(*conditions: str) -> str:
    return apply("and", "true", *conditions)


def any_of(*conditions: str) -> str:
    return apply("or", "false", *conditions)


def negation(condition: str) -> str:
    return apply("not", condition)


def implies(premise: str, conclusion: str) -> str:
    return apply("=>", premise, conclusion)


@dataclass(frozen=True)
class Bits:
    """A term of some width. Python's operators wrap, and take an int as a constant of that width."""

    term: str
    width: int

    def __str__(self) -> str:
        return self.term

    def like(self, other: "Bits | int") -> "Bits":
        return number(other, self.width) if isinstance(other, int) else other

    def operation(self, operator: str, other: "Bits | int") -> "Bits":
        return Bits(apply(operator, self, self.like(other)), self.width)

    def test(self, operator: str, other: "Bits | int") -> str:
        return apply(operator, self, self.like(other))

    def __add__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvadd", other)

    def __sub__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvsub", other)

    def __mul__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvmul", other)

    def __and__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvand", other)

    def __or__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvor", other)

    def __xor__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvxor", other)

    def __lshift__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvshl", other)

    def __rshift__(self, other: "Bits | int") -> "Bits":
        return self.operation("bvlshr", other)

    def __invert__(self) -> "Bits":
        return Bits(apply("bvnot", self), self.width)

    def __neg__(self) -> "Bits":
        return Bits(apply("bvneg", self), self.width)

    def equals(self, other: "Bits | int") -> str:
        return self.test("=", other)

    def differs(self, other: "Bits | int") -> str:
        return self.test("distinct", other)

    def less(self, other: "Bits | int", signed: bool = False) -> str:
        return self.test("bvslt" if signed else "bvult", other)

    def at_most(self, other: "Bits | int", signed: bool = False) -> str:
        return self.test("bvsle" if signed else "bvule", other)

    def field(self, low: int, width: int) -> "Bits":
        return Bits(apply(f"(_ extract {low + width - 1} {low})", self), width)

    def bit(self, position: int) -> str:
        return self.field(position, 1).equals(1)

    def is_negative(self) -> str:
        return self.bit(self.width - 1)

    def resize(self, width: int, signed: bool = False) -> "Bits":
        if width <= self.width:
            return self if width == self.width else self.field(0, width)
        return Bits(apply(f"(_ {'sign' if signed else 'zero'}_extend {width - self.width})", self), width)


def number(value: int, width: int) -> Bits:
    return Bits(f"(_ bv{value % 2**width} {width})", width)


def choose(condition: str, if_true: Bits, if_false: Bits | int) -> Bits:
    return Bits(apply("ite", condition, if_true, if_true.like(if_false)), if_true.width)


def from_truth(condition: str, width: int = 1) -> Bits:
    return choose(condition, number(1, width), 0)


def concatenate(parts: list[Bits]) -> Bits:
    """The first part is the highest."""
    return parts[0] if len(parts) == 1 else Bits(apply("concat", *parts), sum(part.width for part in parts))


def reverse(bits: Bits, group: int) -> Bits:
    return concatenate([bits.field(low, group) for low in range(0, bits.width, group)])


def count_leading(conditions: list[str]) -> Bits:
    """How many of the conditions hold before one fails."""
    count = number(len(conditions), len(conditions).bit_length())
    for index, condition in reversed(list(enumerate(conditions))):
        count = choose(condition, count, index)
    return count


def trailing_zeros(bits: Bits) -> Bits:
    return count_leading([bits.field(0, position + 1).equals(0) for position in range(bits.width)])


def leading_zeros(bits: Bits) -> Bits:
    return count_leading([bits.less(2**position) for position in reversed(range(bits.width))])


def count_ones(bits: Bits) -> Bits:
    if bits.width == 1:
        return bits
    half = 1 << (bits.width - 1).bit_length() - 1
    low, high = count_ones(bits.field(0, half)), count_ones(bits.field(half, bits.width - half))
    return low.resize(bits.width.bit_length()) + high.resize(bits.width.bit_length())


def overflows(operator: str, left: Bits, right: Bits, signed: bool, width: int) -> str:
    """Whether the exact result of bvadd, bvsub or bvmul needs more than `width` bits."""
    room = max(left.width, right.width)
    room = 2 * room if operator == "bvmul" else room + 1
    exact = left.resize(room, signed).operation(operator, right.resize(room, signed))
    return exact.differs(exact.resize(width).resize(room, signed))


def holds(predicate: Bits, left: Bits, right: Bits) -> str:
    """An integer predicate is the set of outcomes that make it true: equal 1, greater 2, less 4; and signed 8."""
    is_less = apply("ite", predicate.bit(3), left.less(right, True), left.less(right))
    return apply("ite", left.equals(right), predicate.bit(0), apply("ite", is_less, predicate.bit(2), predicate.bit(1)))


@dataclass(frozen=True)
class Split:
    """A named term that usually has one of a few values, so that a hard question can be asked for each."""

    bits: Bits
    values: tuple[int, ...]


class Script:
    """The declarations and assumptions of one query."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.declared: dict[str, str] = {}
        self.defined: dict[str, str] = {}
        self.splits: dict[str, Split] = {}

    def declare(self, name: str, sort: str) -> str:
        """The same name always gives the same variable."""
        if name not in self.declared:
            self.declared[name] = f"|{name}|"
            self.lines.append(f"(declare-const |{name}| {sort})")
        return self.declared[name]

    def variable(self, name: str, width: int) -> Bits:
        return Bits(self.declare(name, f"(_ BitVec {width})"), width)

    def define(self, term: str, sort: str) -> str:
        """Names a term, so that using it twice does not double the text."""
        if term not in self.defined:
            self.defined[term] = f"t{len(self.lines)}"
            self.lines.append(f"(define-fun {self.defined[term]} () {sort} {term})")
        return self.defined[term]

    def share(self, bits: Bits) -> Bits:
        return Bits(self.define(bits.term, f"(_ BitVec {bits.width})"), bits.width)

    def costly(self, name: str, operands: list[Bits], meaning: Callable[[list[Bits]], Bits]) -> Bits:
        """Applies a function that a solver may first try to treat as unknown."""
        width = operands[0].width
        name, sort = f"|costly {name} {width}|", f"(_ BitVec {width})"
        if name not in self.declared:
            self.declared[name] = name
            parameters = [Bits(f"p{index}", width) for index in range(len(operands))]
            declarations = " ".join(f"({parameter} {sort})" for parameter in parameters)
            self.lines.append(f"(define-fun {name} ({declarations}) {sort} {meaning(parameters)})")
        return Bits(apply(name, *operands), width)

    def suggest_split(self, bits: Bits, values: Iterable[int]) -> None:
        if not bits.term.startswith("("):
            self.splits.setdefault(bits.term, Split(bits, tuple(value for value in values if value < 2**bits.width)))

    def assume(self, condition: str) -> None:
        self.lines.append(f"(assert {condition})")
