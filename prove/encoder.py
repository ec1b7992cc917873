"""Turns one rule, at one choice of widths, into terms."""

import json
from dataclasses import dataclass
from typing import Any

from . import expressions, floats, integers, smt
from .expressions import PLAIN
from .smt import Bits, all_of, any_of, choose, implies, negation, number

Json = dict[str, Any]

FACTS = {"known_zeros": "zeros", "known_ones": "ones"}
FACTS |= {name: name for name in ("lowest", "highest", "signed_lowest", "signed_highest")}
COUNTS = ("ctz", "clz", "log2", "sign_bits")
INTEGER_PREDICATES = (1, 2, 3, 4, 5, 6, 10, 11, 12, 13)


@dataclass
class Value:
    bits: Bits
    poison: str = "false"


def fact_holds(name: str, claim: Bits, bits: Bits) -> str:
    if name in ("zeros", "ones"):
        return (claim & (bits if name == "zeros" else ~bits)).equals(0)
    low, high = (claim, bits) if name.endswith("lowest") else (bits, claim)
    return low.at_most(high, name.startswith("signed"))


def walk(node: Json) -> list[Json]:
    return [node] + [below for operand in node["operands"] for below in walk(operand)]


class Encoder:
    def __init__(self, rule: Json, widths: list[int], allows_undefined: bool = False) -> None:
        self.rule, self.widths = rule, widths
        self.script = smt.Script()
        self.nodes = walk(rule["pattern"])
        self.values: dict[int, Value] = {}  # by pattern node
        self.named_values: dict[str, Value] = {}  # the steps of a result
        self.definitions: dict[str, Bits | str] = {}
        self.undefined: list[str] = []  # the ways in which what is encoded so far has undefined behaviour
        for node in self.nodes:
            if node["kind"] != "operation" and "original" not in node:
                self.values[node["number"]] = self.leaf(node)
        self.source = self.pattern(rule["pattern"])
        for node in self.nodes:
            if node["kind"] == "number":
                self.script.assume(self.values[node["number"]].bits.equals(self.constant(node)))
        if not allows_undefined:
            self.script.assume(negation(any_of(*self.undefined)))
        self.undefined = []
        self.define(rule["lets"])
        if "guard" in rule:
            self.script.assume(self.truth(rule["guard"]))

    def leaf(self, node: Json) -> Value:
        width = self.widths[node["type"]]
        if node["kind"] == "float":
            return Value(floats.literal(node["spelling"], width))
        if node["kind"] == "number" and "literal" in node["expression"]:
            return Value(number(node["expression"]["literal"], width))
        name = node.get("name", f"_{node['number']}")
        poison = self.script.declare(name + " is poison", "Bool") if node["kind"] == "value" else "false"
        return Value(self.script.variable(name, width), poison)

    def constant(self, node: Json) -> Bits:
        return self.number(node["expression"]).resize(self.widths[node["type"]], "type" not in node["expression"])

    def predicate(self, node: Json) -> Bits:
        if "literal" in node["expression"]:
            return number(node["expression"]["literal"], PLAIN)
        predicate = self.script.variable("predicate " + node["expression"]["name"], 4)
        if node["spelling"] == "ICMP":
            self.script.suggest_split(predicate, INTEGER_PREDICATES)
            self.script.assume(any_of(*map(predicate.equals, INTEGER_PREDICATES)))
        return predicate.resize(PLAIN)

    def pattern_flag(self, node: Json, flag: str) -> str:
        """An integer flag that a pattern does not mention only adds poison, so it is left out."""
        optional = [modifier["optional"] for modifier in node["modifiers"] if modifier["name"] == flag]
        if optional and not optional[0]:
            return "true"
        if optional or flag in ("nnan", "ninf"):
            return self.script.declare(f"{node['spelling'].lower()} {node['number']} is {flag}", "Bool")
        return "false"

    def result_flag(self, node: Json, flag: str) -> str:
        given = [
            self.truth(m["condition"]) if "condition" in m else "true" for m in node["modifiers"] if m["name"] == flag
        ]
        donors = [other for other in self.nodes if other.get("spelling") in {*floats.FLAGGED, "FPTRUNC"}]
        if node["spelling"] in floats.FLAGGED and donors:
            given.append(all_of(*(self.pattern_flag(donor, flag) for donor in donors)))
        return any_of(*given)

    def operate(self, node: Json, operands: list[Value], is_pattern: bool) -> Value:
        opcode, width = node["spelling"], self.widths[node["type"]]
        if opcode == "SELECT":
            taken = operands[0].bits.differs(0)
            poison = any_of(operands[0].poison, smt.apply("ite", taken, operands[1].poison, operands[2].poison))
            return Value(self.script.share(choose(taken, operands[1].bits, operands[2].bits)), poison)
        if opcode == "FREEZE":
            chosen = self.script.variable(f"frozen {len(self.script.lines)}", width)
            return Value(choose(operands[0].poison, chosen, operands[0].bits))
        predicate = None
        if "expression" in node:
            predicate = self.predicate(node) if is_pattern else self.number(node["expression"]).resize(PLAIN)
        if predicate and not is_pattern:
            valid = INTEGER_PREDICATES if opcode == "ICMP" else range(16)
            self.undefined.append(negation(any_of(*map(predicate.equals, valid))))
        operation = integers.Operation(opcode, [operand.bits for operand in operands], width, predicate, self.script)
        meaning = (floats.meaning if opcode in floats.OPCODES else integers.meaning)(operation)
        if opcode in integers.DIVISIONS:
            # A poison dividend may be the lowest number.
            may_overflow = all_of(operands[0].poison, operands[1].bits.equals(-1)) if opcode[0] == "S" else "false"
            self.undefined += [meaning.undefined, operands[1].poison, may_overflow]
        has_flag = self.pattern_flag if is_pattern else self.result_flag
        broken = [all_of(has_flag(node, flag), condition) for flag, condition in meaning.broken.items()]
        poison = any_of(meaning.poison, *broken, *(operand.poison for operand in operands))
        return Value(self.script.share(meaning.bits), self.script.define(poison, "Bool"))

    def pattern(self, node: Json) -> Value:
        if node["kind"] == "operation":
            self.values[node["number"]] = self.operate(node, [self.pattern(each) for each in node["operands"]], True)
        return self.values[node.get("original", node["number"])]

    def result(self, node: Json) -> Value:
        width = self.widths[node["type"]]
        if "original" in node:
            return self.values[node["original"]]
        if node["kind"] == "value":
            return self.named_values[node["name"]]
        if node["kind"] == "operation":
            value = self.operate(node, [self.result(each) for each in node["operands"]], False)
        elif node["kind"] == "poison":
            value = Value(number(0, width), "true")
        else:
            value = Value(floats.literal(node["spelling"], width) if node["kind"] == "float" else self.constant(node))
        if "name" in node:
            self.named_values[node["name"]] = value
        return value

    def fact(self, node: int, name: str) -> Bits:
        value = self.values[node]
        if self.nodes[node]["kind"] in ("constant", "number"):
            return ~value.bits if name == "zeros" else value.bits
        claim = self.script.variable(f"{name} of {self.nodes[node].get('name', node)}", value.bits.width)
        self.script.assume(any_of(value.poison, fact_holds(name, claim, value.bits)))
        return claim

    def sign_bits(self, node: int) -> Bits:
        low, high = (self.fact(node, name) for name in ("signed_lowest", "signed_highest"))
        size = choose(low.is_negative(), ~low, low) | choose(high.is_negative(), ~high, high)
        return smt.leading_zeros(self.script.share(size)).resize(PLAIN)

    def suggest_powers(self, bits: Bits) -> None:
        self.script.suggest_split(bits, (2**exponent for exponent in range(bits.width)))

    def if_known(self, name: str, truth: str) -> str:
        """An analysis may fail to see what is true."""
        return all_of(self.script.declare(name, "Bool"), truth)

    def ask_value(self, name: str, arguments: list[Json]) -> Bits | str:
        width = self.widths[arguments[0]["type"]]
        constants = {"width": number(width, PLAIN), "ones": number(-1, width), "sign_bit": integers.lowest(width, True)}
        if name in constants:
            return constants[name]
        if name == "as":
            return self.number(arguments[1]).resize(width)
        node = arguments[0]["node"]
        value = self.values[node]
        if name in FACTS or name == "sign_bits":
            return self.fact(node, FACTS[name]) if name in FACTS else self.sign_bits(node)
        if name == "nonzero":
            return self.fact(node, "lowest").differs(0)
        if name == "nonnegative":
            return negation(self.fact(node, "signed_lowest").is_negative())
        if name == "single_bit":
            self.suggest_powers(value.bits)
            return self.if_known(f"{name} {node}", any_of(value.poison, expressions.is_power_of_two(value.bits)))
        other = self.values[arguments[1]["node"]].poison if name == "poison_implies" else "false"
        return self.if_known(f"{name} {node}", implies(value.poison, other))

    def unknown(self, expression: Json) -> Bits | str:
        """A constant or a function of the including file. Equal calls give equal answers."""
        name = json.dumps(expression).replace("|", "or")
        return self.script.declare(name, "Bool") if expression["sort"] == "truth" else self.script.variable(name, PLAIN)

    def name(self, expression: Json) -> Bits | str:
        name = expression["name"]
        if "node" in expression:
            node = self.nodes[expression["node"]]
            return self.values[node["number"]].bits if node["kind"] == "constant" else self.predicate(node)
        if name in self.definitions or name in ("true", "false"):
            return self.definitions.get(name, name)
        if name == "demanded":
            return self.script.variable(name, self.source.bits.width)
        if expression["sort"] == "number":
            return self.unknown(expression)
        marked = [n for n in self.nodes if any(m["name"] == name and m["optional"] for m in n["modifiers"])]
        return all_of(*(self.pattern_flag(node, name) for node in marked))

    def call(self, expression: Json) -> Bits | str:
        name, arguments, signature = expression["call"], expression["arguments"], expression["signature"]
        if signature[1] == "v":
            return self.ask_value(name, arguments)
        if all(argument["sort"] == "truth" for argument in arguments):
            return expressions.logic(name, [self.truth(argument) for argument in arguments])
        width = self.widths[expression["joined"]] if "joined" in expression else PLAIN
        if name == "?":
            return choose(self.truth(arguments[0]), *(self.number(arm).resize(width) for arm in arguments[1:]))
        numbers = [self.argument(argument, letter == "s", width) for argument, letter in zip(arguments, signature[1:])]
        if name == "is_power_of_two":
            self.suggest_powers(numbers[0])
        return expressions.call(name, signature, numbers, width)

    def argument(self, argument: Json, signed: bool, width: int) -> Bits:
        literal = argument.get("literal")
        if literal is None:
            return self.number(argument)
        fits = -(2 ** (width - 1)) <= literal < 2 ** (width - 1) if signed else literal < 2**width
        return number(literal, width if fits else PLAIN)

    def expression(self, expression: Json) -> Bits | str:
        if "literal" in expression:
            return number(expression["literal"], PLAIN)
        if "name" in expression:
            return self.name(expression)
        result = self.call(expression) if "signature" in expression else self.unknown(expression)
        if isinstance(result, str):
            return result
        shared = self.script.share(result)
        if expression["call"] in COUNTS:
            self.script.suggest_split(shared, range(self.widths[expression["arguments"][0].get("type", 0)] + 1))
        return shared

    def number(self, expression: Json) -> Bits:
        result = self.expression(expression)
        assert isinstance(result, Bits)
        return result

    def truth(self, expression: Json) -> str:
        result = self.expression(expression)
        assert isinstance(result, str)
        return result

    def define(self, steps: list[Json]) -> None:
        for step in steps:
            self.definitions[step["name"]] = self.expression(step["expression"])
