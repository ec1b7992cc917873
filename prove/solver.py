"""Runs Z3. Its effort is counted in its own steps, so that a busy machine gives the same answers."""

import re
import subprocess
import threading

from .smt import Split
from .strategies import Strategy, as_bits, cases_of, restated, strays_of

STEPS = 1_000_000  # for each unit of effort


class Solver:
    def __init__(self) -> None:
        self.local = threading.local()

    def run(self, script: str, tactic: str, effort: float, afterward: str = "") -> str:
        if not hasattr(self.local, "z3"):
            self.local.z3 = subprocess.Popen(["z3", "-in"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        z3 = self.local.z3
        check = f"(set-option :rlimit {int(effort * STEPS)}) (check-sat-using {tactic}) (set-option :rlimit 0)"
        z3.stdin.write(f'(push)\n{script}\n{check} {afterward} (pop) (echo "end")\n')
        z3.stdin.flush()
        lines = []
        while (line := z3.stdout.readline()) != "end\n":
            if not line:
                raise RuntimeError("z3 stopped")
            lines.append(line)
        return "".join(lines).strip()

    def stop(self) -> None:
        """What Z3 builds up for arithmetic or for a hard question would slow every later one."""
        if hasattr(self.local, "z3"):
            self.local.z3.communicate()
            del self.local.z3

    def ask(self, script: str, tactic: str, effort: float) -> str:
        """Gives sat, unsat or unknown."""
        if getattr(self.local, "tactic", tactic) != tactic and self.local.tactic == "smt":
            self.stop()
        self.local.tactic = tactic
        answer = self.run(script, tactic, effort)
        if answer == "unknown" or "resource limit" in answer or "canceled" in answer:
            self.stop()
            return "unknown"
        if answer not in ("sat", "unsat"):
            raise RuntimeError(f"z3 says: {answer}")
        return answer

    def refute(self, premises: str, denial: str, splits: tuple[Split, ...], strategy: Strategy) -> tuple[str, str]:
        """Whether the premises allow the denial. With the answer sat comes a script that is satisfiable."""
        splits = splits[: strategy.depth]
        for case in cases_of(f"{premises}\n{denial}", splits):
            answer = self.ask(*restated(case, strategy.theory), strategy.effort)
            if answer != "unsat":
                return answer if strategy.theory == "bits" else "unknown", case
        for stray in strays_of(splits):
            # Often the premises alone rule it out, and the rest would only distract.
            questions = [as_bits(f"{premises}\n{stray}"), as_bits(f"{premises}\n{stray}\n{denial}")]
            if not any(self.ask(*question, strategy.effort) == "unsat" for question in questions):
                return "unknown", ""
        return "unsat", ""

    def model(self, script: str, effort: float) -> dict[str, str]:
        """The variables' values if the script is satisfiable, and otherwise none."""
        names = re.findall(r"declare-const (\|[^|{]*\|)", script)
        answer = self.run(*as_bits(script), effort, f"(get-value (true {' '.join(names)}))")
        pairs = re.findall(r"\(\|?([^|()]+?)\|? (#[xb]\w+|true|false|[\d.]+|\([-/][^\n]*\))\)", answer)
        return {name: value.replace("#", "0") for name, value in pairs} if answer.startswith("sat") else {}

    def example(self, script: str, effort: float) -> str:
        shown = [(name, value) for name, value in self.model(script, effort).items() if "false" != value != name]
        return ", ".join(name if value == "true" else f"{name} = {value}" for name, value in shown)
