"""What must be shown of each kind of rule, and at which widths."""

import itertools
from dataclasses import dataclass

from . import floats, selection, smt
from .encoder import FACTS, Encoder, Json, Value, fact_holds, walk
from .smt import Bits, all_of, any_of, apply, negation

MOST_CHOICES = 4  # of the other types' widths, for each width above 8 of the root's operand
STAND_INS = {16: 16, 32: 7, 64: 15}
REAL_OPERATORS = {"FADD": "+", "FSUB": "-", "FMUL": "*", "FDIV": "/", "FNEG": "-"}


@dataclass(frozen=True)
class Claim:
    label: str  # the widths
    premises: str  # an SMT-LIB script
    matches: str  # a script: that the rule applies, and unless it gives poison, to something that is not
    conclusions: list[str]
    splits: tuple[smt.Split, ...] = ()
    widest: int = 32


def has_flag(node: Json, *flags: str) -> bool:
    return any(modifier["name"] in flags and not modifier["optional"] for modifier in node["modifiers"])


def refinement(encoder: Encoder) -> list[str]:
    """The result has no undefined behaviour, and equals the source unless that is poison."""
    rule, source = encoder.rule, encoder.source
    result = [encoder.result(step) for step in rule["steps"]][-1]
    if rule["kind"] == "trim":
        equal = ((source.bits ^ result.bits) & encoder.script.variable("demanded", source.bits.width)).equals(0)
    elif rule["types"][0]["family"] == "float":
        equal = floats.are_alike(source.bits, result.bits, has_flag(rule["pattern"], "nsz"))
    else:
        equal = source.bits.equals(result.bits)
    return [all_of(negation(any_of(*encoder.undefined)), any_of(source.poison, all_of(negation(result.poison), equal)))]


def facts_hold(encoder: Encoder) -> list[str]:
    encoder.define(encoder.rule["steps"])
    source = encoder.source
    claims = [
        fact_holds(name, claim.resize(source.bits.width), source.bits)
        for name, claim in encoder.definitions.items()
        if name in FACTS.values() and isinstance(claim, Bits)
    ]
    return [any_of(source.poison, claim) for claim in claims]


def demands_suffice(encoder: Encoder) -> list[str]:
    """Changing the other bits of the operands changes no demanded bit."""
    encoder.define(encoder.rule["steps"])
    root, source = encoder.rule["pattern"], encoder.source
    operands = []
    for node in root["operands"]:
        value, demand = encoder.values[node["number"]], encoder.definitions.get(node.get("name"))
        if isinstance(demand, Bits):
            noise = encoder.script.variable("change of " + node["name"], value.bits.width)
            value = Value(value.bits ^ noise & ~demand.resize(noise.width), value.poison)
        operands.append(value)
    other = encoder.operate(root, operands, True)
    equal = ((source.bits ^ other.bits) & encoder.script.variable("demanded", source.bits.width)).equals(0)
    return [any_of(source.poison, all_of(negation(other.poison), equal))]


def real_claim(rule: Json) -> Claim:
    """What reassoc and arcp allow need hold only of real numbers."""
    script, nodes = smt.Script(), walk(rule["pattern"])

    def term(node: Json) -> str:
        if "original" in node:
            return term(nodes[node["original"]])
        if node["kind"] == "float":
            return str(node["spelling"])
        if node["kind"] != "operation":
            return script.declare(node["name"], "Real")
        operands = [term(operand) for operand in node["operands"]]
        if node["spelling"] == "FDIV" and any(node is matched for matched in nodes):
            script.assume(apply("distinct", operands[1], "0.0"))
        return apply(REAL_OPERATORS[node["spelling"]], *operands)

    conclusion = apply("=", term(rule["pattern"]), term(rule["steps"][-1]))
    return Claim("reals", "\n".join(script.lines), "", [conclusion])


def is_well_typed(node: Json, widths: list[int], is_pattern: bool) -> bool:
    """The generator checks the same of a result, where a cast may also leave its operand as it is."""
    if node["kind"] != "operation":
        return node["kind"] != "float" or widths[node["type"]] in floats.FORMATS
    opcode, width = node["spelling"], widths[node["type"]]
    operands = [widths[operand["type"]] for operand in node["operands"]]
    if opcode in ("TRUNC", "FPTRUNC"):
        return bool(width + is_pattern <= operands[0])
    if opcode in ("ZEXT", "SEXT", "FPEXT"):
        return bool(width >= operands[0] + is_pattern)
    if opcode in ("BITCAST", "PTRADD"):
        return bool(width == operands[-1])
    if opcode.endswith("MUL_WIDE"):
        return bool(width == 2 * operands[0])
    return bool(width % 16 == 0 if opcode == "BSWAP" else width > 1 or opcode not in ("SCMP", "UCMP"))


def leading_type(rule: Json) -> int:
    """The type that takes each width in turn: that of the root's operand, or else the first that is free."""
    free = [index for index, kind in enumerate(rule["types"]) if not kind["width"] and not kind["scale"]]
    return int(rule["base"] if rule["base"] in free or not free else free[0])


def rounds_to_whole(rule: Json) -> bool:
    """Z3 cannot do that in the smallest format."""
    opcodes = [node.get("spelling", "") for node in walk(rule["pattern"])]
    return any(opcode in floats.ROUNDINGS or opcode.startswith("FPTO") for opcode in opcodes)


def can_shrink_floats(rule: Json) -> bool:
    """Whether the rule means the same of two small formats as of float and double."""
    has_integers = any(kind["family"] != "float" and kind["width"] != 1 for kind in rule["types"])
    return not has_integers and not rounds_to_whole(rule) and rule.get("guard", {}).get("call") in (None, "fits_float")


def candidate_widths(rule: Json, index: int, width: int) -> list[int]:
    kind = rule["types"][index]
    if kind["family"] == "float":
        if kind["width"]:
            return [STAND_INS[kind["width"]] if width <= 8 and can_shrink_floats(rule) else kind["width"]]
        small = [15] if rounds_to_whole(rule) else [7, 15]
        if index == leading_type(rule):
            return small[:1] if width <= 8 else [width]
        return small if width <= 8 else [16, 32, 64]
    if kind["width"] or index == leading_type(rule) or kind["scale"]:
        return [kind["width"] or width]
    return list(dict.fromkeys([width, width // 2, width * 2, width - 1, width + 1, 1, width // 4]))


def width_choices(rule: Json, width: int) -> list[list[int]]:
    kinds, choices = rule["types"], []
    steps = [node for step in rule["steps"] for node in walk(step) if "type" in node]
    for choice in itertools.product(*(candidate_widths(rule, index, width) for index in range(len(kinds)))):
        base = choice[rule["base"]]
        scaled = {"": 0, "doubled": base * 2, "halved": base // 2 if base % 2 == 0 else -1}
        widths = [scaled[kind["scale"]] or each for kind, each in zip(kinds, choice)]
        has_facts = rule["kind"] != "fact" or widths[rule["pattern"]["type"]] <= 64  # wider values have none
        if (
            has_facts
            and all(0 < each and (each <= 64 or not kind["narrow"]) for kind, each in zip(kinds, widths))
            and all(each in floats.FORMATS for kind, each in zip(kinds, widths) if kind["family"] == "float")
            and all(is_well_typed(node, widths, True) for node in walk(rule["pattern"]))
            and all(is_well_typed(node, widths, False) for node in steps)
        ):
            choices.append(widths)
    return choices if width <= 8 else choices[:MOST_CHOICES]


def claim_at(rule: Json, widths: list[int]) -> Claim:
    gives_poison = rule["steps"][-1]["kind"] == "poison"
    encoder = Encoder(rule, widths)
    conclude = {"fact": facts_hold, "demand": demands_suffice}.get(rule["kind"], refinement)
    conclusion = conclude(encoder)
    label = ",".join(map(str, widths))
    premises = "\n".join(encoder.script.lines)
    matches = f"{premises}\n(assert {negation(encoder.source.poison)})"
    if gives_poison:
        matches = "\n".join(Encoder(rule, widths, True).script.lines)
    return Claim(label, premises, matches, conclusion, tuple(encoder.script.splits.values()), max(widths))


def selection_claim(rule: Json) -> Claim:
    encoder = selection.SelectionEncoder(rule)
    conclusions, premises = encoder.conclusions(), "\n".join(encoder.script.lines)
    return Claim("32", premises, f"{premises}\n(assert {negation(encoder.source.poison)})", conclusions)


def claims_of(rule: Json, widths: list[int]) -> list[Claim]:
    if rule["kind"] == "select":
        return [selection_claim(rule)]
    if has_flag(rule["pattern"], "reassoc", "arcp"):
        return [real_claim(rule)]
    choices = dict.fromkeys(tuple(choice) for width in widths for choice in width_choices(rule, width))
    return [claim_at(rule, list(choice)) for choice in choices]
