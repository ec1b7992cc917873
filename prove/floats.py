"""What LLVM's floating-point instructions mean. A float is its bits, and an operation makes one fixed NaN."""

from . import smt
from .integers import Meaning, Operation, lowest
from .smt import Bits, all_of, any_of, apply, choose, from_truth, negation, number

# Exponent and significand bits, by width. The first two are small stand-ins for float and double.
FORMATS = {7: (3, 4), 15: (5, 10), 16: (5, 11), 32: (8, 24), 64: (11, 53)}
ARITHMETIC = {"FADD": "fp.add", "FSUB": "fp.add", "FMUL": "fp.mul", "FDIV": "fp.div", "SQRT": "fp.sqrt"}
ARITHMETIC |= {"FMA": "fp.fma", "FMULADD": "fp.fma"}
ROUNDINGS = {"FLOOR": "RTN", "CEIL": "RTP", "FTRUNC": "RTZ", "ROUND": "RNA"}
ROUNDINGS |= {"RINT": "RNE", "NEARBYINT": "RNE", "ROUNDEVEN": "RNE"}
EXTREMA = ("MINNUM", "MAXNUM", "MINIMUM", "MAXIMUM")
# Those whose flags a rule's result inherits.
FLAGGED = {*ARITHMETIC, *ROUNDINGS, *EXTREMA, "FNEG", "FABS", "COPYSIGN", "FCMP"}
OPCODES = {*FLAGGED, "FPTRUNC", "FPEXT", "SITOFP", "UITOFP", "FPTOSI", "FPTOUI", "FPTOSI_SAT", "FPTOUI_SAT"}


def conversion(width: int, name: str = "to_fp") -> str:
    return f"(_ {name} {FORMATS[width][0]} {FORMATS[width][1]})"


def as_float(bits: Bits) -> str:
    return apply(conversion(bits.width), bits)


def as_bits(term: str, width: int) -> Bits:
    return choose(apply("fp.isNaN", term), ~lowest(width, True), Bits(apply("fp.to_ieee_bv", term), width))


def is_a(kind: str, bits: Bits) -> str:
    return apply("fp.is" + kind, as_float(bits))


def literal(spelling: str, width: int) -> Bits:
    size = as_bits(apply(conversion(width), "RNE", spelling.lstrip("-")), width)
    return size | lowest(width, spelling.startswith("-"))


def compare(predicate: Bits, left: Bits, right: Bits) -> str:
    outcomes = [apply(test, as_float(left), as_float(right)) for test in ("fp.eq", "fp.gt", "fp.lt")]
    outcomes.append(any_of(is_a("NaN", left), is_a("NaN", right)))
    return any_of(*(all_of(outcome, predicate.bit(index)) for index, outcome in enumerate(outcomes)))


def extremum(opcode: str, left: Bits, right: Bits) -> Bits:
    first, second = (left, right) if opcode.startswith("MIN") else (right, left)
    equal = apply("fp.eq", as_float(first), as_float(second))
    is_less = any_of(apply("fp.lt", as_float(first), as_float(second)), all_of(equal, first.is_negative()))
    return choose(any_of(is_less, is_a("NaN", right if opcode.endswith("NUM") else left)), left, right)


def to_integer(opcode: str, value: Bits, width: int) -> Meaning:
    signed = opcode[4] == "S"
    whole = apply("fp.roundToIntegral", "RTZ", as_float(value))
    end = apply(conversion(value.width), "RNE", f"{2 ** (width - signed)}.0")
    start = apply("fp.neg", end) if signed else as_float(number(0, value.width))
    fits = all_of(apply("fp.leq", start, whole), apply("fp.lt", whole, end), negation(is_a("Infinite", value)))
    bits = Bits(apply(f"(_ fp.to_{'s' if signed else 'u'}bv {width})", "RTZ", as_float(value)), width)
    if not opcode.endswith("SAT"):
        return Meaning(bits, negation(fits))
    bound = choose(value.is_negative(), lowest(width, signed), ~lowest(width, signed))
    return Meaning(choose(fits, bits, choose(is_a("NaN", value), number(0, width), bound)))


def with_sign(bits: Bits, sign: Bits) -> Bits:
    return smt.concatenate([sign.field(bits.width - 1, 1), bits.field(0, bits.width - 1)])


def arithmetic(script: smt.Script, opcode: str, operands: list[Bits]) -> Bits:
    """Rounding to nearest ignores the sign. Handling that apart makes many proofs a matter of equal terms."""
    if opcode == "FMULADD":
        return arithmetic(script, "FADD", [script.share(arithmetic(script, "FMUL", operands[:2])), operands[2]])
    width = operands[0].width
    zero, sign = number(0, width), operands[0] ^ operands[-1 if len(operands) < 3 else 1]
    if opcode == "FSUB":
        operands = [operands[0], operands[1] ^ lowest(width, True)]
    elif opcode not in ("FADD", "SQRT"):
        operands = [with_sign(operands[0], sign if operands[2:] else zero), with_sign(operands[1], zero), *operands[2:]]
    name = ARITHMETIC[opcode]
    bits = script.costly(name, operands, lambda inputs: as_bits(apply(name, "RNE", *map(as_float, inputs)), width))
    return with_sign(bits, sign) if opcode in ("FMUL", "FDIV") else bits


def result_bits(operation: Operation) -> Bits:
    opcode, operands, width = operation.opcode, operation.operands, operation.width
    first, sign = operands[0], lowest(width, True)
    if operation.predicate:
        return from_truth(compare(operation.predicate, *operands))
    if opcode in ARITHMETIC:
        return arithmetic(operation.script, opcode, operands)
    if opcode in ROUNDINGS:
        return as_bits(apply("fp.roundToIntegral", ROUNDINGS[opcode], as_float(first)), width)
    if opcode in EXTREMA:
        return extremum(opcode, *operands)
    if opcode in ("FPTRUNC", "FPEXT"):
        return as_bits(apply(conversion(width), "RNE", as_float(first)), width)
    if opcode in ("SITOFP", "UITOFP"):
        return as_bits(apply(conversion(width, "to_fp" if opcode[0] == "S" else "to_fp_unsigned"), "RNE", first), width)
    if opcode == "FNEG":
        return first ^ sign
    return first & ~sign | operands[1] & sign if opcode == "COPYSIGN" else first & ~sign


def meaning(operation: Operation) -> Meaning:
    if operation.opcode.startswith("FPTO"):
        return to_integer(operation.opcode, operation.operands[0], operation.width)
    bits = operation.script.share(result_bits(operation))
    if operation.opcode.endswith("ITOFP"):
        return Meaning(bits, broken={"nneg": operation.operands[0].is_negative()})
    seen = operation.operands + ([] if operation.predicate else [bits])
    kinds = {"nnan": "NaN", "ninf": "Infinite"}
    return Meaning(bits, broken={flag: any_of(*(is_a(kind, each) for each in seen)) for flag, kind in kinds.items()})


def are_alike(source: Bits, result: Bits, ignores_zero_sign: bool) -> str:
    kinds = ["NaN", "Zero"] if ignores_zero_sign else ["NaN"]
    return any_of(source.equals(result), *(all_of(is_a(kind, source), is_a(kind, result)) for kind in kinds))
