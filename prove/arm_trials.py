"""Runs each instruction that the selection rules use under QEMU, on seeded operands, and compares prove/arm.py."""

import argparse
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import arm, selection
from .__main__ import ROOT, load_rules
from .smt import Script, all_of, choose, number
from .solver import Solver

EDGES = (0, 1, 31, 32, 33, 255, 256, 0x7FFF, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)

# After the results: r a register, o the result's old value, i a byte, n 1 to 31, h a shift, k a kind of shift by the
# register after it, f a bit field, s a shift for saturation, and b a rotation by bytes.
SHAPES = {"UBFX": "rf", "SBFX": "rf", "BFI": "orf", "BFC": "of", "SSAT": "nrs", "USAT": "nrs"}
SHAPES |= dict.fromkeys(("CLZ", "RBIT", "REV", "REV16", "REVSH"), "r")
SECOND_OPERANDS = {"IMMEDIATE": "i", "REGISTER": "r", "SHIFTED": "rh", "SHIFTED_BY_REGISTER": "rkr"}


@dataclass
class Trial:
    opcode: str
    sets_flags: bool
    condition: int  # 0 for always
    flags: int
    registers: list[int]  # r0 and r1 take the results
    inputs: list[int]
    text: str


def shape_of(opcode: str) -> str:
    if match := arm.FORM.fullmatch(opcode):
        second = "n" if match[1] in arm.SHIFTS and match[2] == "IMMEDIATE" else SECOND_OPERANDS[match[2]]
        return second if match[1] in ("MOV", "MVN") else "r" + second
    if "XT" in opcode:
        return "rrb" if "XTA" in opcode else "rb"
    return SHAPES.get(opcode, "rrr" if "MLA" in opcode or opcode == "MLS" else "rr")


def draw_immediate(letter: str, chance: random.Random) -> tuple[list[int], str]:
    kind, amount = chance.choice((0, 2) if letter == "s" else range(4)), chance.randint(1, 31)
    if letter in "hs":
        return [kind << 8 | amount], f", {arm.SHIFTS[kind]} #{amount}"
    if letter == "k":
        return [kind << 8], f", {arm.SHIFTS[kind]}"
    if letter == "f":
        low = chance.randint(0, 32 - amount)
        return [low, amount], f", #{low}, #{amount}"
    value = {"i": chance.randrange(256), "n": amount, "b": 8 * kind}[letter]
    return [value], f", ror #{value}" if letter == "b" else f", #{value}"


def draw_trial(opcode: str, chance: random.Random) -> Trial:
    registers = [chance.choice((chance.choice(EDGES), chance.getrandbits(32))) for _ in range(5)]
    count, shape = arm.result_count(opcode), shape_of(opcode)
    sets_flags = bool(arm.FORM.fullmatch(opcode) and count and chance.getrandbits(1))
    condition = chance.randrange(15) if count == 1 and not sets_flags else 0
    inputs, text, free = [], "".join(f", r{index}" for index in range(count)), 2
    for previous, letter in zip(" " + shape, shape):
        if letter in "ro":
            inputs.append(registers[free if letter == "r" else 0])
            text += f"{'' if previous == 'k' else ','} r{free}" if letter == "r" else ""
            free += letter == "r"
        else:
            values, spelling = draw_immediate(letter, chance)
            inputs, text = inputs + values, text + spelling
    suffix = arm.CONDITIONS[condition - 1] if condition else ""
    text = f"{f'it {suffix}; ' * bool(condition)}{opcode.split('_')[0]}{'s' * sets_flags}{suffix}{text[1:]}".lower()
    return Trial(opcode, sets_flags, condition, chance.randrange(16), registers, inputs, text)


def run_on_qemu(trials: list[Trial], target: str, thimble: Path) -> list[list[int]]:
    """r0, r1 and the flags after each trial."""
    processor = ".cpu cortex-m4\n.thumb\n.thumb_func" if target == "m4" else ".cpu cortex-a9\n.arm"
    lines = [".syntax unified", ".globl main", ".type main, %function", processor, "main: push {r4, lr}"]
    for trial in trials:
        lines += [f"mov r0, #{trial.flags << 28}", "msr apsr_nzcvq, r0"]
        lines += [f"movw r{n}, #{word & 0xFFFF}; movt r{n}, #{word >> 16}" for n, word in enumerate(trial.registers)]
        lines += [trial.text, "bl show"]
    lines += ["movs r0, #0", "pop {r4, pc}", "show: mrs r3, apsr", "lsrs r3, #28", "mov r2, r1", "mov r1, r0"]
    lines += ["adr r0, format", "b printf", ".p2align 2", 'format: .asciz "%u %u %u\\n"', '.section .note.GNU-stack,""']
    triple = "thumbv7em-none-eabihf" if target == "m4" else "armv7a-linux-gnueabihf"
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "trials.s"), Path(folder, "trials.o")
        source.write_text("\n".join(lines) + "\n")
        subprocess.run([thimble, "as", f"--target={triple}", source, "-o", output], check=True)
        command = [sys.executable, "-m", "testbed", "run", target, str(output)]
        printed = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [[int(word) for word in line.split()] for line in printed.splitlines()]


def agrees(trial: Trial, outcome: list[int], solver: Solver) -> bool:
    script = Script()
    machine = arm.Machine(script, number(trial.flags, 4))
    holds = machine.holds(number(trial.condition, 4)) if trial.condition else "true"
    results = machine.execute(trial.opcode, [number(value, 32) for value in trial.inputs], trial.sets_flags)
    same = [choose(holds, result, old).equals(new) for result, old, new in zip(results, trial.registers, outcome)]
    script.assume(all_of(*same, *machine.requirements, machine.flags.equals(outcome[2])))
    return solver.ask("\n".join(script.lines), "qfbv", 1) == "sat"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m prove.arm_trials", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--count", type=int, default=12, help="trials of each instruction (default: 12)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules = load_rules(arguments.build / "generate_rules", ROOT / "src/arch/arm/lower/rules")
    steps = [step for rule in rules if selection.is_on_integers(rule) for step in rule["steps"]]
    opcodes = sorted({step["spelling"] for step in steps if step["kind"] == "machine"})
    chance, solver = random.Random(arguments.seed), Solver()
    faults = 0
    for target in ("m4", "a9"):
        chosen = [opcode for opcode in opcodes if opcode.endswith("BY_REGISTER") == (target == "a9")]
        trials = [draw_trial(opcode, chance) for opcode in chosen for _ in range(arguments.count)]
        for trial, outcome in zip(trials, run_on_qemu(trials, target, arguments.build / "thimble"), strict=True):
            if not agrees(trial, outcome, solver):
                faults += 1
                print(f"{trial} gives {outcome}")
    print(f"{len(opcodes)} instructions, {arguments.count} trials each: {faults} disagree")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
