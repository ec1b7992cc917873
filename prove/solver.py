"""Runs Z3, and remembers its answers by the text of the question, so that only changed rules are proved again."""

import hashlib
import itertools
import re
import subprocess
import threading
from pathlib import Path

from .arithmetic import as_arithmetic
from .encoder import INTEGER_PREDICATES

STEPS = 1_000_000  # Z3's own, for each unit of effort, so that a busy machine gives the same answers
FIRST_EFFORT = 0.3
PATIENCE = 10_000  # milliseconds for each unit, as Z3 does not count the steps of nonlinear arithmetic


def tactic_for(script: str) -> str:
    return "qfnra" if " Real)" in script else "qffpbv" if "to_fp" in script else "qfbv"


class Solver:
    def __init__(self, cache: Path, effort: int) -> None:
        self.effort = effort
        self.lock = threading.Lock()
        self.local = threading.local()
        cache.parent.mkdir(parents=True, exist_ok=True)
        self.log = cache.open("a+", buffering=1)
        self.log.seek(0)
        self.answers = dict(line.split() for line in self.log if len(line.split()) == 2)

    def run(self, script: str, tactic: str, effort: float, afterward: str = "") -> str:
        if not hasattr(self.local, "z3"):
            self.local.z3 = subprocess.Popen(["z3", "-in"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        z3 = self.local.z3
        check = (
            f"(set-option :rlimit {int(effort * STEPS)}) (check-sat-using (try-for {tactic} {int(effort * PATIENCE)}))"
        )
        z3.stdin.write(f'(push)\n{script}\n{check} (set-option :rlimit 0) {afterward} (pop) (echo "end")\n')
        z3.stdin.flush()
        lines = []
        while (line := z3.stdout.readline()) != "end\n":
            if not line:
                raise RuntimeError("z3 stopped")
            lines.append(line)
        return "".join(lines).strip()

    def ask(self, script: str, tactic: str, effort: float) -> str:
        answer = self.run(script, tactic, effort)
        if "resource limit" in answer or "canceled" in answer:
            return "unknown"
        if answer not in ("sat", "unsat", "unknown"):
            raise RuntimeError(f"z3 says: {answer}")
        return answer

    def decide(self, script: str) -> str:
        """Most questions fall to a short try with bits. Of the rest, many are easy as arithmetic."""
        tactic = tactic_for(script)
        answer = self.ask(script, tactic, FIRST_EFFORT)
        if not self.effort:
            return answer
        if answer == "unknown" and tactic == "qfbv" and self.is_refuted_as_arithmetic(script):
            return "unsat"
        return self.ask(script, tactic, self.effort) if answer == "unknown" else answer

    def is_refuted_as_arithmetic(self, script: str) -> bool:
        """Each choice of integer predicates is asked apart."""
        predicates = re.findall(r"\(declare-const (\|predicate \w+\|) \(_ BitVec 4\)\)", script)
        for choice in itertools.product(INTEGER_PREDICATES, repeat=len(predicates)):
            case = script
            for name, value in zip(predicates, choice):
                case = case.replace(
                    f"(declare-const {name} (_ BitVec 4))", f"(define-fun {name} () (_ BitVec 4) (_ bv{value} 4))"
                )
            question = as_arithmetic(case)
            if (
                self.ask(question, "qfnia" if re.search(r"\(\* n\d+ n", question) else "smt", self.effort / 4)
                != "unsat"
            ):
                return False
        return True

    def check(self, script: str) -> str:
        """Gives sat, unsat or unknown."""
        key = hashlib.sha256(script.encode()).hexdigest()[:32]
        known = self.answers.get(key, "")
        if known in ("sat", "unsat") or (known and int(known.removeprefix("unknown")) >= self.effort):
            return known.rstrip("0123456789")
        answer = self.decide(script)
        with self.lock:
            self.log.write(f"{key} {answer}{self.effort if answer == 'unknown' else ''}\n")
        return answer

    def model(self, script: str) -> dict[str, str]:
        """The variables' values if the script is satisfiable, and otherwise none."""
        names = re.findall(r"declare-const (\|[^|{]*\|)", script)
        answer = self.run(
            script, tactic_for(script), self.effort + FIRST_EFFORT, f"(get-value (true {' '.join(names)}))"
        )
        pairs = re.findall(r"\(\|?([^|()]+?)\|? (#[xb]\w+|true|false|[\d.]+|\([-/][^\n]*\))\)", answer)
        return {name: value.replace("#", "0") for name, value in pairs} if answer.startswith("sat") else {}

    def example(self, script: str) -> str:
        shown = [(name, value) for name, value in self.model(script).items() if "false" != value != name]
        return ", ".join(name if value == "true" else f"{name} = {value}" for name, value in shown)
