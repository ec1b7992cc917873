"""Judges one rule at all its widths."""

from dataclasses import dataclass, field

from .claims import Claim, claims_of
from .encoder import Json
from .solver import Solver
from .strategies import FEW_CASES, QUICK, Strategy, as_bits, deepest, strategies_for

BYTE, WORD = 8, 32
EXHAUSTIVE_WIDTH = 5  # a rule may not time out where no type is wider


@dataclass
class Verdict:
    rule: Json
    fault: str = ""
    too_hard: list[str] = field(default_factory=list)


def is_open_at_word(rule: Json, too_hard: list[str]) -> bool:
    """Whether the rule times out at 32 bits, or at its own fixed width."""
    return bool(too_hard) and any(claim.label in too_hard for claim in claims_of(rule, [WORD]))


def is_brief(strategy: Strategy) -> bool:
    return not strategy.depth and strategy.effort <= QUICK


class Judge:
    def __init__(self, rule: Json, solver: Solver, effort: float) -> None:
        self.verdict, self.solver, self.effort = Verdict(rule), solver, effort
        self.winner: list[Strategy] = []  # the quick one that last worked for this rule, if any

    def plan(self, claim: Claim, width: int) -> list[Strategy]:
        """What worked at one width is tried first at the next. Most patience goes to small widths and to 32 bits."""
        strategies = strategies_for(claim.premises + claim.conclusions[0], claim.splits, self.effort)
        if width <= BYTE:
            by_cases = Strategy("bits", deepest(claim.splits, FEW_CASES))
            return [Strategy("bits"), by_cases, Strategy("bits", 0, self.effort), *strategies[1:]]
        plan = list(dict.fromkeys([*self.winner, *strategies]))
        if width > WORD:
            return [each for each in plan[:1] if is_brief(each)]
        return plan if width == WORD else [each for each in plan if each.depth == 1 or is_brief(each)]

    def settle(self, claim: Claim, conclusion: str, width: int) -> bool:
        """Returns whether the conclusion is proved."""
        for strategy in self.plan(claim, width):
            answer, case = self.solver.refute(claim.premises, f"(assert (not {conclusion}))", claim.splits, strategy)
            if answer == "sat":
                self.verdict.fault = f"is wrong at widths {claim.label}: {self.solver.example(case, self.effort)}"
                return False
            if answer == "unsat":
                if width > BYTE and (strategy.depth or is_brief(strategy)):
                    self.winner = [strategy]
                return True
        return False

    def judge(self, widths: list[int]) -> Verdict:
        verdict, applies, seen = self.verdict, False, set()
        at_word = {claim.label for claim in claims_of(verdict.rule, [WORD])}
        for width in widths:
            is_hopeless = width > WORD and not at_word.isdisjoint(verdict.too_hard)
            for claim in claims_of(verdict.rule, [width]):
                if claim.label in seen:
                    continue
                seen.add(claim.label)
                # A rule of fixed types is met at its first width, and one for wide types has not applied yet.
                level = WORD if claim.label in at_word or (width == 64 and not applies) else width
                if is_hopeless or not all(self.settle(claim, each, level) for each in claim.conclusions):
                    verdict.too_hard.append(claim.label)
                    if claim.widest <= EXHAUSTIVE_WIDTH:
                        verdict.fault = verdict.fault or f"times out even at widths {claim.label}"
                if verdict.fault:
                    return verdict
                applies = applies or self.solver.ask(*as_bits(claim.matches), self.effort) == "sat"
        if not applies and 64 in widths:
            verdict.fault = "never applies"
        return verdict
