"""What must be shown of an integer `select` rule: its instructions give the value, or a condition for it, whatever the
flags were before, and their shift amounts and bit fields are in range.

A step that is a C function counts as doing what its name says. tests/select/operations.c runs those.
"""

from . import arm, smt
from .encoder import Encoder, Json, walk
from .expressions import PLAIN
from .smt import Bits, all_of, any_of, choose, implies, number

CONSTANTS = {f"ARM_{name}": index + 1 for index, name in enumerate(arm.CONDITIONS)}
CONSTANTS |= {f"ARM_SHIFT_{name}": index for index, name in enumerate(arm.SHIFTS)}
CONSTANTS |= {"EXTENSION_ZERO": 1, "EXTENSION_SIGN": 2}
ORDERS = {1: "EQ", 6: "NE", 2: "HI", 3: "HS", 4: "LO", 5: "LS", 10: "GT", 11: "GE", 12: "LT", 13: "LE"}


def is_on_integers(rule: Json) -> bool:
    return all(kind["family"] != "float" and not kind["lanes"] for kind in rule["types"])


def widths_of(rule: Json) -> list[int]:
    """A type that the rule leaves open has the width that it has in a legalized function."""
    widths = [kind["width"] or 32 for kind in rule["types"]]
    for node in walk(rule["pattern"]):
        spelling = node.get("spelling", "")
        if spelling == "ICMP" or spelling.endswith(("_OVERFLOW", "MUL_WIDE")):
            widths[node["type"]] = 64 if spelling.endswith("MUL_WIDE") else 1
    return widths


class SelectionEncoder(Encoder):
    def __init__(self, rule: Json) -> None:
        self.condition = number(0, PLAIN)
        self.registers: dict[str, Bits] = {}  # the temporaries and results
        super().__init__(rule, widths_of(rule))
        self.machine = arm.Machine(self.script, self.script.variable("flags", 4))
        for step in rule["steps"]:
            self.run(step) if step["kind"] == "machine" else self.call_step(step["expression"])

    def register(self, index: int) -> Bits:
        """A truth value is 0 or 1, a trunc is its operand, and any other narrow value has unknown bits above."""
        node, bits = self.nodes[index], self.values[index].bits
        if node.get("spelling") == "TRUNC":
            return self.register(node["operands"][0].get("original", node["operands"][0]["number"]))
        if bits.width in (1, 32):
            return bits.resize(32)
        return smt.concatenate([self.script.variable(f"bits above {index}", 32 - bits.width), bits])

    def unknown(self, expression: Json) -> Bits | str:
        name, arguments = expression.get("call", expression.get("name")), expression.get("arguments", [])
        if name in CONSTANTS:
            return number(CONSTANTS[name], PLAIN)
        if name in ("passed", "failed"):
            return self.condition if name == "passed" else ((self.condition - 1) ^ 1) + 1
        if name == "shift":
            kind, amount = (self.number(argument).resize(PLAIN) for argument in arguments)
            return choose(amount.differs(0), kind << 8 | amount, 0)
        if name == "is_extended":
            extended = self.values[arguments[0]["node"]].bits.resize(32, arguments[1]["name"] == "EXTENSION_SIGN")
            return self.register(arguments[0]["node"]).equals(extended)
        return super().unknown(expression)

    def word(self, expression: Json) -> Bits:
        return (
            self.register(expression["node"]) if expression["sort"] == "value" else self.number(expression).resize(32)
        )

    def run(self, step: Json) -> None:
        count = arm.result_count(step["spelling"])
        modifiers = {modifier["name"]: modifier for modifier in step["modifiers"]}
        inputs = [
            self.word(operand["expression"]) if "expression" in operand else self.registers[operand["name"]]
            for operand in step["operands"][count:]
        ]
        if "when" in modifiers:
            holds = self.machine.holds(self.number(modifiers["when"]["condition"]))
            results = [choose(holds, self.machine.execute(step["spelling"], inputs[:-1], False)[0], inputs[-1])]
        else:
            results = self.machine.execute(step["spelling"], inputs, "s" in modifiers)
        if count and "s" not in modifiers:  # Thumb-1 has no form that keeps the flags
            self.machine.flags = self.script.variable(f"flags {len(self.script.lines)}", 4)
        for operand, result in zip(step["operands"], results):
            self.registers[operand["name"]] = self.script.share(result)

    def order(self, predicate: Bits) -> None:
        for value, name in ORDERS.items():
            self.condition = choose(predicate.equals(value), number(CONSTANTS["ARM_" + name], PLAIN), self.condition)

    def call_step(self, call: Json) -> None:
        name = call["call"]
        words = [self.word(argument) for argument in call["arguments"] if argument.get("name") != "root"]
        if name in ("same_as", "add_constant"):
            self.registers["out"] = words[0] + words[1] if name == "add_constant" else words[0]
        elif name == "true_if":
            self.condition = words[0].resize(PLAIN)
        elif name == "test":
            self.machine.execute("CMP_IMMEDIATE", [words[0], number(0, 32)], True)
            self.condition = number(CONSTANTS["ARM_NE"], PLAIN)
        elif name == "compare_constant":
            self.machine.execute("CMP_REGISTER", words[1:], True)
            self.order(words[0])
        elif name == "true_if_ordered":
            self.order(words[0])
        else:
            raise ValueError(f"the step {name} has no meaning in prove/selection.py")

    def conclusion(self) -> str:
        source = self.source.bits
        if self.rule["group"] == "condition":
            parts = [smt.apply("=", self.machine.holds(self.condition), source.equals(1))]
        elif source.width == 64:
            halves = {"out": source.field(0, 32), "out1": source.field(32, 32)}
            parts = [self.registers[name].equals(half) for name, half in halves.items() if name in self.registers]
        else:
            parts = [self.registers["out"].equals(source.resize(32))]
        return all_of(*self.machine.requirements, any_of(self.source.poison, all_of(*parts)))

    def conclusions(self) -> list[str]:
        """Z3 cannot compare two multipliers bit by bit. So factors are compared, or a constant's values are tried."""
        products = [node for node in self.nodes if node.get("spelling") == "MUL"]
        if not products:
            return [self.conclusion()]
        left, right = (self.values[node.get("original", node["number"])].bits for node in products[0]["operands"])
        if self.machine.factors:
            one, another = self.machine.factors[0]
            same = all_of(left.equals(one), right.equals(another))
            return [any_of(self.source.poison, same), implies((left * right).equals(one * another), self.conclusion())]
        if products[0]["operands"][1]["kind"] != "constant":
            return [self.conclusion()]
        return self.by_sums(left, right)

    def by_sums(self, left: Bits, factor: Bits) -> list[str]:
        """A product with a factor next to a power of two is shown to be a sum, and the rule is proved from that."""
        one, cases, steps = number(1, left.width), [], []
        for power in (number(2**n, left.width) for n in range(32)):
            scaled = left * power
            for value, total in ((power + 1, scaled + left), (power - 1, scaled - left), (one - power, left - scaled)):
                case, is_sum = factor.equals(value), (left * factor).equals(total)
                cases.append(case)
                steps += [implies(case, is_sum), implies(all_of(case, is_sum), self.conclusion())]
        return [any_of(*cases), *steps]
