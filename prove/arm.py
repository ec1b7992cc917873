"""What ARM's integer instructions do. `python3 -m prove.arm_trials` compares these meanings with QEMU's."""

import re

from . import smt
from .smt import Bits, Script, all_of, any_of, apply, choose, concatenate, from_truth, negation, number

CONDITIONS = ("EQ", "NE", "HS", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT", "GT", "LE")  # numbered from 1
SHIFTS = ("LSL", "LSR", "ASR", "ROR")
COMPARISONS = {"CMP": "SUB", "CMN": "ADD", "TST": "AND"}
FORM = re.compile(r"([A-Z]{3})_(IMMEDIATE|REGISTER|SHIFTED|SHIFTED_BY_REGISTER)")


def result_count(opcode: str) -> int:
    return 0 if opcode[:3] in COMPARISONS else 2 if opcode.endswith("MULL") else 1


def arithmetic_shift(value: Bits, amount: Bits | int) -> Bits:
    return value.operation("bvashr", amount)


def rotate(value: Bits, amount: Bits) -> Bits:
    return value >> (amount & 31) | value << (-amount & 31)


def low_mask(width: Bits) -> Bits:
    return (number(1, width.width) << width) - 1


def clamp(value: Bits, low: Bits, high: Bits) -> Bits:
    return choose(value.less(low, True), low, choose(high.less(value, True), high, value))


class Machine:
    """The flags, and what the instructions so far need of their immediates."""

    def __init__(self, script: Script, flags: Bits) -> None:
        self.script = script
        self.flags = flags  # N, Z, C and V, from the top
        self.requirements: list[str] = []
        self.factors: list[tuple[Bits, Bits]] = []  # of each multiplication of halves

    def holds(self, condition: Bits) -> str:
        n, z, c, v = (self.flags.bit(position) for position in (3, 2, 1, 0))
        same = apply("=", n, v)
        even = (z, c, n, v, all_of(c, negation(z)), same, all_of(same, negation(z)))
        truths = [truth for test in even for truth in (test, negation(test))]
        return any_of(*(all_of(condition.equals(index + 1), truth) for index, truth in enumerate(truths)))

    def require(self, value: Bits, low: int, high: int) -> None:
        self.requirements.append((value - low).at_most(high - low))

    def shift(self, value: Bits, kind: Bits, amount: Bits) -> Bits:
        results = (value << amount, value >> amount, arithmetic_shift(value, amount))
        shifted = rotate(value, amount)
        for index, result in enumerate(results):
            shifted = choose(kind.equals(index), result, shifted)
        return self.script.share(shifted)

    def shift_by_immediate(self, value: Bits, shift: Bits) -> Bits:
        kind, amount = shift >> 8, shift & 0xFF
        self.require(kind, 0, 3)
        self.requirements.append(any_of(shift.equals(0), (amount - 1).at_most(30)))
        return self.shift(value, kind, amount)

    def set_flags(self, result: Bits, carry: Bits | None = None, overflow: str | None = None) -> None:
        """No rule may rely on the carry that a shift or a logical operation leaves, so it is left unknown."""
        if carry is None:
            carry = self.script.variable(f"carry {len(self.script.lines)}", 1)
        last = self.flags.field(0, 1) if overflow is None else from_truth(overflow)
        self.flags = self.script.share(concatenate([result.field(31, 1), from_truth(result.equals(0)), carry, last]))

    def add(self, left: Bits, right: Bits, carry: Bits, sets_flags: bool) -> Bits:
        total = self.script.share(left.resize(33) + right.resize(33) + carry.resize(33))
        result = total.resize(32)
        if sets_flags:
            self.set_flags(result, total.field(32, 1), ((left ^ result) & (right ^ result)).is_negative())
        return result

    def process(self, name: str, form: str, inputs: list[Bits], sets_flags: bool) -> Bits:
        """The data-processing instructions, in each form of their second operand."""
        left, second = inputs[0], inputs if name in ("MOV", "MVN") else inputs[1:]
        right = second[0]
        if form == "SHIFTED":
            right = self.shift_by_immediate(right, second[1])
        elif form == "SHIFTED_BY_REGISTER":
            right = self.shift(right, second[1] >> 8, second[2] & 0xFF)
        zero, one, carry = number(0, 1), number(1, 1), self.flags.field(1, 1)
        sums = {"ADD": (left, right, zero), "SUB": (left, ~right, one), "RSB": (~left, right, one)}
        sums |= {"ADC": (left, right, carry), "SBC": (left, ~right, carry)}
        if name == "RSB" and not sets_flags:  # in this form Z3 can relate it to a product
            return right - left
        if name in sums:
            return self.add(*sums[name], sets_flags)
        if name in SHIFTS:
            if form == "IMMEDIATE":
                self.require(right, 1, 31)
            result = self.shift(left, number(SHIFTS.index(name), 32), right & 0xFF)
        else:
            logic = {"AND": left & right, "ORR": left | right, "EOR": left ^ right, "BIC": left & ~right}
            result = (logic | {"ORN": left | ~right, "MOV": right, "MVN": ~right})[name]
        if sets_flags:
            self.set_flags(result)
        return result

    def bit_field(self, opcode: str, inputs: list[Bits]) -> Bits:
        low, width = inputs[-2:]
        self.require(low, 0, 31)
        self.require(width, 1, 32)
        self.require(low + width, 1, 32)
        if opcode.endswith("BFX"):
            top, rest = inputs[0] << number(32, 32) - low - width, number(32, 32) - width
            return top >> rest if opcode == "UBFX" else arithmetic_shift(top, rest)
        field = low_mask(width) << low
        return inputs[0] & ~field | (inputs[1] << low & field if opcode == "BFI" else number(0, 32))

    def saturate(self, is_signed: bool, bits: Bits, value: Bits, shift: Bits) -> Bits:
        self.require(bits - int(is_signed), 0, 31)
        self.requirements.append(((shift >> 8) & ~2).equals(0))
        highest = low_mask(bits - int(is_signed))
        return clamp(self.shift_by_immediate(value, shift), ~highest if is_signed else number(0, 32), highest)

    def execute(self, opcode: str, inputs: list[Bits], sets_flags: bool) -> list[Bits]:
        """`inputs` are all operands after the results, as words."""
        if match := FORM.fullmatch(opcode):
            name, form = match.groups()
            result = self.process(COMPARISONS.get(name, name), form, inputs, sets_flags or name in COMPARISONS)
            return [result][: result_count(opcode)]
        if sets_flags:
            raise ValueError(f"{opcode} is given no meaning for the flags")
        if "BF" in opcode:
            return [self.bit_field(opcode, inputs)]
        if opcode.endswith("SAT"):
            return [self.saturate(opcode == "SSAT", *inputs)]
        if opcode.endswith("MULL"):
            product = inputs[0].resize(64, opcode[0] == "S") * inputs[1].resize(64, opcode[0] == "S")
            return [product.field(0, 32), product.field(32, 32)]
        if match := re.fullmatch(r"SM(UL|LA)([BT])([BT])", opcode):
            one, another = (inputs[side].field(16 * (match[2 + side] == "T"), 16).resize(32, True) for side in (0, 1))
            self.factors.append((one, another))
            return [inputs[2] + one * another if match[1] == "LA" else one * another]
        return [unary(opcode, inputs[0]) if len(inputs) == 1 else other(opcode, inputs)]


def unary(opcode: str, value: Bits) -> Bits:
    low, high = (smt.reverse(value.field(start, 16), 8) for start in (0, 16))
    if opcode == "CLZ":
        return smt.leading_zeros(value).resize(32)
    reversals = {"REV": smt.reverse(value, 8), "RBIT": smt.reverse(value, 1), "REV16": concatenate([high, low])}
    return (reversals | {"REVSH": low.resize(32, True)})[opcode]


def other(opcode: str, inputs: list[Bits]) -> Bits:
    left, right = inputs[:2]
    if match := re.fullmatch(r"([SU])XT(A?)([BH])", opcode):
        extended = rotate(*inputs[-2:]).resize(8 if match[3] == "B" else 16).resize(32, match[1] == "S")
        return left + extended if match[2] else extended
    if opcode in ("QADD", "QSUB"):
        exact = left.resize(33, True).operation("bvadd" if opcode == "QADD" else "bvsub", right.resize(33, True))
        return clamp(exact, number(-(2**31), 33), number(2**31 - 1, 33)).resize(32)
    if opcode in ("SDIV", "UDIV"):
        return choose(right.differs(0), left.operation("bv" + opcode.lower(), right), 0)
    if opcode == "SMMUL":
        return (left.resize(64, True) * right.resize(64, True)).field(32, 32)
    return {"MUL": left * right, "MLA": inputs[-1] + left * right, "MLS": inputs[-1] - left * right}[opcode]
