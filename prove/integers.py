"""What LLVM's integer and pointer instructions mean, with poison and undefined behaviour."""

from dataclasses import dataclass, field

from . import smt
from .smt import Bits, all_of, any_of, choose, from_truth, negation, number


@dataclass
class Operation:
    opcode: str
    operands: list[Bits]
    width: int  # of the result
    predicate: Bits | None
    script: smt.Script


@dataclass
class Meaning:
    bits: Bits
    poison: str = "false"  # though no operand is
    undefined: str = "false"
    broken: dict[str, str] = field(default_factory=dict)  # for each flag, when it makes the result poison


WRAPPING = {"ADD": "bvadd", "SUB": "bvsub", "MUL": "bvmul"}
BITWISE = {"AND": "bvand", "OR": "bvor", "XOR": "bvxor"}
DIVISIONS = {"UDIV": "bvudiv", "SDIV": "bvsdiv", "UREM": "bvurem", "SREM": "bvsrem"}


def lowest(width: int, signed: bool) -> Bits:
    return number(signed << width - 1, width)


def divide(opcode: str, left: Bits, right: Bits) -> Meaning:
    signed = opcode[0] == "S"
    overflow = all_of(left.equals(lowest(left.width, True)), right.equals(-1)) if signed else "false"
    inexact = left.operation("bvsrem" if signed else "bvurem", right).differs(0)
    return Meaning(
        left.operation(DIVISIONS[opcode], right), "false", any_of(right.equals(0), overflow), {"exact": inexact}
    )


def shift(opcode: str, left: Bits, right: Bits) -> Meaning:
    too_far = negation(right.less(left.width))
    if opcode in ("LSHR", "ASHR"):
        bits = left.operation("bv" + opcode.lower(), right)
        return Meaning(bits, too_far, broken={"exact": (bits << right).differs(left)})
    bits = left << right
    lost = {"nuw": (bits >> right).differs(left), "nsw": bits.operation("bvashr", right).differs(left)}
    if opcode == "SHL":
        return Meaning(bits, too_far, broken=lost)
    signed = opcode == "SSHL_SAT"
    return Meaning(choose(lost["nsw" if signed else "nuw"], saturated(left, signed), bits), too_far)


def saturated(left: Bits, signed: bool) -> Bits:
    top = ~lowest(left.width, signed)
    return choose(left.is_negative(), ~top, top) if signed else top


def checked(opcode: str, left: Bits, right: Bits, width: int) -> Meaning:
    """The opcodes named as SADD_SAT, UMUL_OVERFLOW and SMUL_WIDE are."""
    signed, operator = opcode[0] == "S", WRAPPING[opcode[1:4]]
    if opcode.endswith("WIDE"):
        return Meaning(left.resize(width, signed) * right.resize(width, signed))
    overflow = smt.overflows(operator, left, right, signed, left.width)
    if opcode.endswith("OVERFLOW"):
        return Meaning(from_truth(overflow))
    bound = number(0, width) if opcode == "USUB_SAT" else saturated(left, signed)
    return Meaning(choose(overflow, bound, left.operation(operator, right)))


def offset_pointer(script: smt.Script, base: Bits, offset: Bits) -> Meaning:
    """The inbounds pointers of one rule lie in one object, of at most half the address space."""
    start, size = script.variable("object", base.width), script.variable("object size", base.width)
    script.assume(all_of(negation(size.is_negative()), start.at_most(start + size)))
    bits = base + offset
    wraps = smt.apply("ite", offset.is_negative(), base.less(bits), bits.less(base))
    outside = all_of(offset.differs(0), any_of(size.less(base - start), size.less(bits - start)))
    return Meaning(bits, broken={"nuw": bits.less(base), "nsw": wraps, "inbounds": any_of(wraps, outside)})


def binary(operation: Operation, left: Bits, right: Bits) -> Meaning:
    opcode, width = operation.opcode, operation.width
    signed = opcode[0] == "S"
    if opcode in WRAPPING:
        wraps = {f: smt.overflows(WRAPPING[opcode], left, right, f == "nsw", width) for f in ("nuw", "nsw")}
        return Meaning(left.operation(WRAPPING[opcode], right), broken=wraps)
    if opcode in BITWISE:
        return Meaning(left.operation(BITWISE[opcode], right), broken={"disjoint": (left & right).differs(0)})
    if opcode in DIVISIONS:
        return divide(opcode, left, right)
    if "SH" in opcode:
        operation.script.suggest_split(right, range(width))
        return shift(opcode, left, right)
    if opcode == "PTRADD":
        return offset_pointer(operation.script, left, right)
    if operation.predicate:
        bits = from_truth(smt.holds(operation.predicate, left, right), width)
        return Meaning(bits, broken={"samesign": (left ^ right).is_negative()})
    if opcode[1:] in ("MIN", "MAX"):
        return Meaning(
            choose(left.less(right, signed) if opcode[1:] == "MIN" else right.less(left, signed), left, right)
        )
    if opcode[1:] == "CMP":
        return Meaning(choose(left.less(right, signed), number(-1, width), from_truth(left.differs(right), width)))
    return checked(opcode, left, right, width)


def unary(opcode: str, value: Bits, width: int) -> Meaning:
    if opcode == "ABS":
        edge = value.equals(lowest(width, True))
        return Meaning(choose(value.is_negative(), -value, value), broken={"edge_poison": edge})
    if opcode in ("CTLZ", "CTTZ"):
        count = smt.leading_zeros(value) if opcode == "CTLZ" else smt.trailing_zeros(value)
        return Meaning(count.resize(width), broken={"edge_poison": value.equals(0)})
    if opcode == "CTPOP":
        return Meaning(smt.count_ones(value).resize(width))
    if opcode in ("BSWAP", "BITREVERSE"):
        return Meaning(smt.reverse(value, 8 if opcode == "BSWAP" else 1))
    if opcode not in ("TRUNC", "ZEXT", "SEXT", "PTRTOINT", "INTTOPTR", "BITCAST"):
        raise NotImplementedError(f"the prover does not know {opcode.lower()}")
    bits = value.resize(width, opcode == "SEXT")
    lost = {flag: bits.resize(value.width, flag == "nsw").differs(value) for flag in ("nuw", "nsw")}
    return Meaning(bits, broken={**lost, "nneg": value.is_negative() if width > value.width else "false"})


def meaning(operation: Operation) -> Meaning:
    operands, width = operation.operands, operation.width
    if len(operands) == 1:
        return unary(operation.opcode, operands[0], width)
    if len(operands) == 2:
        return binary(operation, *operands)
    operation.script.suggest_split(operands[2], range(width))
    pair = smt.concatenate(operands[:2])
    amount = operands[2].operation("bvurem", width).resize(2 * width)
    return Meaning(
        (pair << amount).field(width, width) if operation.opcode == "FSHL" else (pair >> amount).resize(width)
    )
