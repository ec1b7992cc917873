"""The ways to put one question to Z3. Each turns it into others that must all be unsatisfiable.

A shifter or a multiplier with variable operands is slow to reason about as gates. Once a shift amount or a power of two
is fixed it is only wires, and over whole numbers a quotient is a few inequalities.
"""

import itertools
import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .arithmetic import as_arithmetic
from .smt import Split, any_of, negation, number

FEW_CASES = 130
MOST_CASES = 1200
QUICK, PER_CASE = 0.3, 1.0  # millions of steps


@dataclass(frozen=True)
class Strategy:
    theory: str  # bits, numbers, or opaque: bits with costly functions left unknown
    depth: int = 0  # how many terms are split into cases
    effort: float = QUICK  # for each case


def as_bits(script: str) -> tuple[str, str]:
    """The script as it is, and the tactic for it."""
    return script, "qfnra" if " Real)" in script else "qffpbv" if "to_fp" in script else "qfbv"


def case_count(splits: tuple[Split, ...]) -> int:
    return math.prod(len(split.values) for split in splits)


def deepest(splits: tuple[Split, ...], most_cases: int) -> int:
    return max(depth for depth in range(len(splits) + 1) if case_count(splits[:depth]) <= most_cases)


def strategies_for(script: str, splits: tuple[Split, ...], effort: float) -> list[Strategy]:
    """The cheaper ones come first."""
    first, patient = Strategy("bits", 0, QUICK / 2), Strategy("bits", 0, effort)
    if as_bits(script)[1] != "qfbv":
        return [first, *[Strategy("opaque")] * ("|costly " in script), patient]
    few, many = deepest(splits, FEW_CASES), deepest(splits, MOST_CASES)
    by_cases = [Strategy("bits", 1)] * bool(splits) + [Strategy("bits", many)] * (many > max(few, 1))
    numbers = Strategy("numbers", few, QUICK if splits else QUICK / 4)
    return [first, *by_cases, numbers, patient, Strategy("numbers", few, PER_CASE)]


def with_value(script: str, split: Split, value: int) -> str:
    name, constant = re.escape(split.bits.term), number(value, split.bits.width)
    fixed = f"(define-fun {split.bits} () (_ BitVec {split.bits.width}) {constant})"
    script = re.sub(rf"(?m)^\(declare-const {name} .*$", fixed, script)
    return re.sub(
        rf"(?m)^\(define-fun {name} \(\) \(_ BitVec \d+\) (.*)\)$",
        lambda match: f"{fixed} (assert (= {match[1]} {constant}))",
        script,
    )


def cases_of(script: str, splits: tuple[Split, ...]) -> Iterator[str]:
    """They come in a fixed jumble, so that a strategy that will fail does so soon."""
    choices = list(itertools.product(*(split.values for split in splits)))
    random.Random(0).shuffle(choices)
    for values in choices:
        case = script
        for split, value in zip(splits, values):
            case = with_value(case, split, value)
        yield case


def strays_of(splits: tuple[Split, ...]) -> list[str]:
    """Assertions that cover all that the cases leave out."""
    return [f"(assert {negation(any_of(*map(split.bits.equals, split.values)))})" for split in splits]


def without_costly_meanings(script: str) -> str:
    def declaration(match: re.Match[str]) -> str:
        return f"(declare-fun {match[1]} ({match[3] * match[2].count('BitVec')}) {match[3]})"

    return re.sub(r"(?m)^\(define-fun (\|costly [^|]*\|) (\(\(.*?\)\)\)) (\(_ BitVec \d+\)).*$", declaration, script)


def restated(case: str, theory: str) -> tuple[str, str]:
    """A script and the tactic for it. Only as bits does the answer sat carry over."""
    if theory == "numbers":
        return as_arithmetic(case), "smt"
    if theory == "opaque":
        return without_costly_meanings(case), "(then simplify fpa2bv simplify ackermannize_bv qfbv)"
    return as_bits(case)
