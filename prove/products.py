"""Linear facts about products of unknown whole numbers, which stand in for the products themselves.

Z3's nonlinear arithmetic is slow and counts no steps. Every fact here is the rule of signs, applied to a product that
expands into a sum of the known ones: (a - 1) * b is ab - b, and (a - c) * b is ab - cb.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from .smt import all_of, apply, implies, numeral


@dataclass(frozen=True)
class Product:
    left: str
    right: str
    result: str
    lowest: int  # of either factor: the one number that may be its own negation

    def both_ways(self) -> list["Product"]:
        return [self, Product(self.right, self.left, self.result, self.lowest)]


def times(factor: int, term: str) -> str:
    return apply("*", numeral(factor), term)


def rule_of_signs(product: Product, less: str, less_times_right: str, gap: int) -> str:
    """For (left - less - gap) * right."""
    first = apply("-", product.left, less, numeral(gap))
    result = apply("-", product.result, less_times_right, times(gap, product.right))
    return all_of(
        *(
            implies(
                all_of(apply(one, first, 0), apply(other, product.right, 0)),
                apply(">=" if one == other else "<=", result, 0),
            )
            for one, other in itertools.product((">=", "<="), repeat=2)
        )
    )


def facts_of_pair(one: Product, other: Product, scale: int) -> str:
    """They apply where the other's right factor is a multiple of the first's."""
    facts = [rule_of_signs(one, times(scale, other.left), other.result, gap) for gap in {-1, 0, 1, scale, -scale}]
    facts += [rule_of_signs(other, one.left, times(scale, one.result), gap) for gap in (-1, 0, 1)]
    return implies(apply("=", other.right, times(scale, one.right)), all_of(*facts))


def product_facts(products: list[Product], scales: set[int]) -> Iterator[str]:
    """`scales` are the constants, besides 1, by which a factor may have been multiplied or divided."""
    scales = scales | {1}
    for product in products:
        for way in product.both_ways():
            for gap in sorted({0, product.lowest} | {scale + step for scale in scales for step in (-1, 0, 1)}):
                yield rule_of_signs(way, "0", "0", gap)
    for one, other in itertools.combinations(products, 2):
        for way in other.both_ways():
            are_negated = [apply("=", way.left, times(-1, one.left)), apply("=", way.right, times(-1, one.right))]
            yield implies(all_of(*are_negated), apply("=", one.result, other.result))
    for one, other in itertools.permutations(products, 2):
        for first, second, scale in itertools.product(one.both_ways(), other.both_ways(), sorted(scales)):
            yield facts_of_pair(first, second, scale)
