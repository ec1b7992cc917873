"""Has Z3 find an example of each rule that rewrites, and the compiler apply the rule to it.

This ties the proofs to the generated C: both must agree that the guard holds, and on the result.
"""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from . import floats
from .claims import has_flag, width_choices
from .encoder import Encoder, Json
from .expressions import is_mask
from .smt import Bits, all_of, any_of, negation
from .solver import Solver

PREDICATES = {
    "ICMP": "- eq ugt uge ult ule ne - - - sgt sge slt sle".split(),
    "FCMP": "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(),
}
PLAIN = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv fneg icmp fcmp".split()
CASTS = "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast".split()
FLOAT_TYPES = {16: "half", 32: "float", 64: "double"}
POINTER_BITS = 32
EFFORT = 4


class Example:
    """One function of IR text, from a model of the rule's premises."""

    def __init__(self, encoder: Encoder, model: dict[str, str]) -> None:
        self.encoder, self.model = encoder, model
        self.lines: list[str] = []
        self.parameters: list[str] = []
        self.values: list[str] = []

    def type_of(self, node: Json) -> str:
        family, width = self.encoder.rule["types"][node["type"]]["family"], self.encoder.widths[node["type"]]
        return "ptr" if family == "pointer" else FLOAT_TYPES[width] if family == "float" else f"i{width}"

    def number(self, name: str) -> int:
        return int(self.model[name], 0)

    def constant(self, node: Json) -> str:
        kind, bits = self.type_of(node), self.number(f"node {node['number']}")
        text = f"i{self.encoder.widths[node['type']]} {bits}"
        return str(bits) if kind[0] == "i" else f"{'inttoptr' if kind == 'ptr' else 'bitcast'} ({text} to {kind})"

    def argument(self, node: Json) -> str:
        kind, name, number = self.type_of(node), f"%v{node['number']}", node["number"]
        attributes, value = "noundef", self.constant(node)
        if f"single_bit {number}" in self.model:
            self.lines.append(f"{name} = shl {kind} 1, {name}.log")
            value = str(int(value).bit_length() - 1)
        elif f"low {number}" in self.model:
            attributes += f" range({kind} {self.number(f'low {number}')}, {self.number(f'end {number}')})"
        self.parameters.append(f"{kind} {attributes} {name}{'.log' * (f'single_bit {number}' in self.model)}")
        self.values.append(f"{kind} {value}")
        return name

    def instruction(self, node: Json, operands: list[str]) -> str:
        opcode, kind = node["spelling"].lower(), self.type_of(node)
        typed = [f"{self.type_of(each)} {text}" for each, text in zip(node["operands"], operands)]
        flags = [
            each["name"]
            for each in node["modifiers"]
            if not each["optional"] or self.model.get(f"{opcode} {node['number']} is {each['name']}") == "true"
        ]
        if "expression" in node:
            flags.append(PREDICATES[node["spelling"]][self.number(f"node {node['number']} predicate")])
        words = " ".join(flag for flag in flags if flag != "edge_poison")
        if opcode in PLAIN:
            return f"{opcode} {words} {', '.join(typed[:1] + operands[1:])}"
        if opcode in CASTS:
            return f"{opcode} {words} {typed[0]} to {kind}"
        if opcode == "ptradd" and operands[1] == "0":
            # The reader would drop the whole instruction.
            self.lines.append(f"%zero = add {typed[1]}, 0")
            typed[1] = f"{typed[1].split()[0]} %zero"
        if opcode in ("select", "ptradd"):
            return f"{'select' if opcode == 'select' else f'getelementptr {words} i8,'} {', '.join(typed)}"
        source = self.type_of(node["operands"][0])
        if opcode.endswith("_overflow"):
            pair = f"{{{source}, i1}}"
            self.lines.append(
                f"%p{node['number']} = call {pair} @llvm.{opcode[:4]}.with.overflow.{source}({', '.join(typed)})"
            )
            return f"extractvalue {pair} %p{node['number']}, 1"
        typed += [f"i1 {str('edge_poison' in flags).lower()}"] * (opcode in ("abs", "ctlz", "cttz"))
        name = "trunc" if opcode == "ftrunc" else opcode.replace("_", ".")
        return f"call {words} {kind} @llvm.{name}.{kind}.{source}({', '.join(typed)})"

    def write(self, node: Json) -> str:
        if node["kind"] in ("constant", "number", "float"):
            return self.constant(node)
        if "original" in node:
            original = self.encoder.nodes[node["original"]]
            return self.constant(original) if original["kind"] in ("constant", "number") else f"%v{node['original']}"
        if node["kind"] == "value":
            return self.argument(node)
        text = self.instruction(node, [self.write(each) for each in node["operands"]])
        self.lines.append(f"%v{node['number']} = {text}")
        return f"%v{node['number']}"

    def text(self) -> str:
        rule, root = self.encoder.rule, self.encoder.rule["pattern"]
        self.write(root)
        kind = self.type_of(root)
        is_loose = has_flag(root, "nsz", "reassoc", "arcp") or rule["steps"][-1]["kind"] == "poison"
        is_loose |= any(self.type_of(node) == "half" for node in self.encoder.nodes)
        mask = self.number("demanded") if rule["kind"] == "trim" else 0 if is_loose else -1
        values = [*self.values, f"{kind} {self.constant(root)}", f"i64 {mask}"]
        types = ", ".join(value.split()[0] for value in values)
        return (
            f'@"{rule["name"]} values" = constant {{{types}}} {{{", ".join(values)}}}\n'
            f'define {kind} @"{rule["name"]}"({", ".join(self.parameters)}) "{rule["group"] or rule["kind"]}" {{\n'
            + "".join(f"  {line}\n" for line in self.lines)
            + f"  ret {kind} %v0\n}}\n"
        )


def pin_facts(encoder: Encoder, node: Json) -> None:
    """Makes an argument's facts just those that follow from a range attribute."""
    number, script = node["number"], encoder.script
    width = encoder.widths[node["type"]]
    low, end = script.variable(f"low {number}", width), script.variable(f"end {number}", width)
    high = end - 1
    spread = low ^ high
    script.assume(
        all_of(any_of(spread.equals(0), is_mask(spread)), (low & spread).equals(0), negation(spread.is_negative()))
    )
    facts = {"zeros": ~high, "ones": low, "lowest": low, "highest": high, "signed_lowest": low, "signed_highest": high}
    for name, fact in facts.items():
        script.assume(encoder.fact(number, name).equals(fact))


def record(encoder: Encoder, name: str, bits: Bits) -> None:
    encoder.script.assume(encoder.script.variable(name, bits.width).equals(bits))


def find_example(rule: Json, widths: list[int], solver: Solver, is_plain: bool) -> str:
    """A plain example has small constants that differ."""
    encoder = Encoder(rule, widths, allows_undefined=rule["steps"][-1]["kind"] == "poison")
    script = encoder.script
    constants: list[Bits] = []
    for step in rule["steps"]:
        encoder.result(step)
    if rule["steps"][-1]["kind"] != "poison":
        script.assume(negation(any_of(*(value.poison for value in encoder.values.values()))))
    if rule["kind"] == "trim":
        script.assume(script.variable("demanded", encoder.source.bits.width).differs(0))
    for node in encoder.nodes:
        bits = encoder.values[node.get("original", node["number"])].bits
        record(encoder, f"node {node['number']}", bits)
        if node["kind"] == "operation" and "expression" in node:
            record(encoder, f"node {node['number']} predicate", encoder.predicate(node))
        if (
            node["kind"] == "value"
            and "original" not in node
            and any(re.search(f" of {node.get('name')}$", name) for name in script.declared)
        ):
            pin_facts(encoder, node)
        if rule["types"][node["type"]]["family"] == "float":
            script.assume(negation(floats.is_a("NaN", bits)))
            if is_plain and node["kind"] in ("value", "constant"):
                script.assume(bits.equals(floats.literal("4.0", bits.width)))
        elif node["kind"] == "constant" and is_plain:
            script.assume(
                all_of(
                    (bits + 64).at_most(127), *(bits.differs(each) for each in constants if each.width == bits.width)
                )
            )
            constants.append(bits)
    model = solver.model("\n".join(script.lines), EFFORT)
    return Example(encoder, model).text() if model else ""


def usable_widths(rule: Json) -> list[list[int]]:
    allowed = {"pointer": [POINTER_BITS], "float": list(FLOAT_TYPES)}
    choices = [choice for width in (32, 64, 16) for choice in width_choices(rule, width)]
    usable = [c for c in choices if all(w in allowed.get(kind["family"], [w]) for kind, w in zip(rule["types"], c))]
    return [list(choice) for choice in dict.fromkeys(tuple(each) for each in usable)]


def fired_among(examples: list[str], program: Path) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        file.write(f'target datalayout = "e-p:{POINTER_BITS}:{POINTER_BITS}"\n' + "".join(examples))
        file.flush()
        run = subprocess.run([program, file.name], stdout=subprocess.PIPE, text=True)
    if run.returncode:
        sys.exit(1)
    return run.stdout.split()


def unfired_of_one_kind(rules: list[Json], program: Path, pool: Executor) -> list[Json]:
    """Each round gives every rule that has not fired yet another example."""
    solver = Solver()
    tries = {rule["name"]: [(each, plain) for each in usable_widths(rule) for plain in (True, False)] for rule in rules}

    def next_example(rule: Json) -> str:
        widths, is_plain = tries[rule["name"]].pop(0)
        return find_example(rule, widths, solver, is_plain)

    while hopeful := [rule for rule in rules if tries[rule["name"]]]:
        fired = fired_among(list(pool.map(next_example, hopeful)), program)
        rules = [rule for rule in rules if rule["name"] not in fired]
    return rules


def unfired_rules(rules: list[Json], program: Path, jobs: int) -> list[Json]:
    with ThreadPoolExecutor(jobs) as pool:
        groups = ([rule for rule in rules if rule["kind"] == kind] for kind in ("combine", "trim", "expand"))
        return [rule for group in groups for rule in unfired_of_one_kind(group, program, pool)]
