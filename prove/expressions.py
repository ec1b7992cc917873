"""The functions of the expression language, as gen/rules/expression.c gives them in C.

A typed number is a term of its type's width, and a plain one has 64 bits.
"""

from typing import Callable

from . import smt
from .floats import FORMATS
from .smt import Bits, all_of, any_of, choose, negation, number

PLAIN = 64
WRAPPING = {"+": "bvadd", "-": "bvsub", "*": "bvmul", "&": "bvand", "|": "bvor", "^": "bvxor"}
ORDERS = {"==": "=", "!=": "distinct", "<": "bvult", "<=": "bvule", ">": "bvugt", ">=": "bvuge"}
ORDERS |= {"<s": "bvslt", "<=s": "bvsle", ">s": "bvsgt", ">=s": "bvsge"}


def is_mask(bits: Bits) -> str:
    return all_of(bits.differs(0), (bits & bits + 1).equals(0))


def is_power_of_two(bits: Bits) -> str:
    return all_of(bits.differs(0), (bits & bits - 1).equals(0))


def within(bits: Bits, low: Bits | int, high: Bits | int) -> str:
    return all_of(bits.like(low).at_most(bits, True), bits.at_most(high, True))


def swapped(predicate: Bits) -> Bits:
    return predicate & ~6 | (predicate & 2) << 1 | (predicate & 4) >> 1


def first_true(predicate: Bits, bound: Bits) -> Bits:
    from_bottom = all_of(predicate.bit(2), predicate.differs(6))
    bottom = smt.from_truth(predicate.bit(3), bound.width) << bound.width - 1
    return choose(from_bottom, bottom, choose(predicate.bit(0), bound, bound + 1))


def last_true(predicate: Bits, bound: Bits) -> Bits:
    return ~first_true(swapped(predicate), ~bound)


def fits_float(bits: Bits) -> str:
    (exponent, digits), (narrow_exponent, narrow_digits) = FORMATS[bits.width], FORMATS[bits.width // 2]
    power = bits.field(digits - 1, exponent).resize(PLAIN) - (2 ** (exponent - 1) - 1)
    limit = 2 ** (narrow_exponent - 1) - 1
    is_normal = all_of(bits.resize(digits - narrow_digits).equals(0), within(power, 1 - limit, limit))
    return any_of((bits << 1).equals(0), is_normal)


def is_moderate(bits: Bits) -> str:
    exponent, digits = FORMATS[bits.width]
    return within(bits.field(digits - 1, exponent).resize(PLAIN) - (2 ** (exponent - 1) - 1), -60, 60)


# These take their arguments at one width, extended as the function's signature says.
UNARY_TESTS: dict[str, Callable[[Bits], str]] = {
    "is_power_of_two": is_power_of_two,
    "is_mask": is_mask,
    "is_shifted_mask": lambda a: all_of(a.differs(0), is_mask(a | a - 1)),
    "is_equality": lambda p: any_of(p.equals(1), p.equals(6)),
    "is_signed": lambda p: p.bit(3),
    "is_unsigned": lambda p: within(p, 2, 5),
    "fits_float": fits_float,
    "is_moderate": is_moderate,
}
UNARY_NUMBERS: dict[str, Callable[[Bits], Bits]] = {
    "~": lambda a: ~a,
    "negate": lambda a: -a,
    "unsigned": lambda a: a,
    "mask": lambda a: (number(1, PLAIN) << a.resize(PLAIN)) - 1,
    "ctz": smt.trailing_zeros,
    "clz": smt.leading_zeros,
    "popcount": smt.count_ones,
    "log2": lambda a: number(a.width - 1, PLAIN) - smt.leading_zeros(a).resize(PLAIN),
    "byte_swap": lambda a: smt.reverse(a, 8),
    "swapped": swapped,
    "inverse": lambda p: p ^ 7,
}
BINARY_NUMBERS: dict[str, Callable[[Bits, Bits], Bits]] = {
    "/": lambda a, b: choose(b.differs(0), a.operation("bvudiv", b), 0),
    "%": lambda a, b: a.operation("bvurem", b),
    "/s": lambda a, b: choose(b.differs(0), a.operation("bvsdiv", b), 0),
    "%s": lambda a, b: a.operation("bvsrem", b),
    "<<": lambda a, b: a << b,
    ">>": lambda a, b: a >> b,
    ">>s": lambda a, b: a.operation("bvashr", b),
    "min": lambda a, b: choose(a.less(b), a, b),
    "max": lambda a, b: choose(a.less(b), b, a),
    "smin": lambda a, b: choose(a.less(b, True), a, b),
    "smax": lambda a, b: choose(a.less(b, True), b, a),
}
TESTS: dict[str, Callable[..., str]] = {**UNARY_TESTS, "in_range": within}
NUMBERS: dict[str, Callable[..., Bits]] = {**UNARY_NUMBERS, **BINARY_NUMBERS}


def call(name: str, signature: str, arguments: list[Bits], width: int) -> Bits | str:
    """A function of numbers. `width` is that of the arguments' one type, or else PLAIN."""
    signs = [letter == "s" for letter in signature[1:]]
    if name in WRAPPING:
        return arguments[0].resize(width).operation(WRAPPING[name], arguments[1].resize(width))
    if name == "signed":
        return arguments[0].resize(PLAIN, True)
    if name in ("holds", "first_true", "last_true", "is_proper"):
        predicate, *bounds = [arguments[0].resize(PLAIN)] + [argument.resize(width) for argument in arguments[1:]]
        if name == "is_proper":
            return (last_true(predicate, *bounds) + 1).differs(first_true(predicate, *bounds))
        if name == "holds":
            return smt.holds(predicate, *bounds)
        return (first_true if name == "first_true" else last_true)(predicate, *bounds)
    # The narrowest width that holds every argument gives the same answer as 64 bits do, and sooner.
    room = max(argument.width for argument in arguments)
    room = room if room == width else PLAIN
    arguments = [argument.resize(room, signed) for argument, signed in zip(arguments, signs)]
    if name in ORDERS:
        return arguments[0].test(ORDERS[name], arguments[1])
    if name == "usub_overflows":
        return arguments[0].less(arguments[1])
    if name.endswith("_overflows"):
        return smt.overflows("bv" + name[1:4], arguments[0], arguments[1], signs[0], width)
    if name in TESTS:
        return TESTS[name](*arguments)
    return NUMBERS[name](*arguments).resize(width if signature[0] == "w" else PLAIN)


def logic(name: str, arguments: list[str]) -> str:
    if name == "!":
        return negation(arguments[0])
    return smt.apply({"&&": "and", "||": "or", "?": "ite", "==": "=", "!=": "distinct"}[name], *arguments)
