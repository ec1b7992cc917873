"""Runs Z3, and remembers its answers by the text of the question, so that only changed rules are proved again."""

import hashlib
import re
import subprocess
import threading
from pathlib import Path


def with_check(script: str) -> str:
    tactic = "qfnra" if " Real)" in script else "qffpbv" if "to_fp" in script else "qfbv"
    return f"{script}\n(check-sat-using {tactic})"


class Solver:
    def __init__(self, cache: Path, effort: int) -> None:
        """`effort` is in Z3's own steps, so that a busy machine gives the same answers."""
        self.effort = effort
        self.lock = threading.Lock()
        self.local = threading.local()
        cache.parent.mkdir(parents=True, exist_ok=True)
        self.log = cache.open("a+", buffering=1)
        self.log.seek(0)
        self.answers = dict(line.split() for line in self.log if len(line.split()) == 2)

    def run(self, script: str) -> str:
        if not hasattr(self.local, "z3"):
            self.local.z3 = subprocess.Popen(
                ["z3", "-in", f"rlimit={self.effort}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        z3 = self.local.z3
        z3.stdin.write(f'(push)\n{script}\n(pop)\n(echo "end")\n')
        z3.stdin.flush()
        lines = []
        while (line := z3.stdout.readline()) != "end\n":
            if not line:
                raise RuntimeError("z3 stopped")
            lines.append(line)
        return "".join(lines)

    def check(self, script: str) -> str:
        """Gives sat, unsat or unknown."""
        key = hashlib.sha256(script.encode()).hexdigest()[:32]
        known = self.answers.get(key, "")
        if known in ("sat", "unsat") or known == f"unknown{self.effort}":
            return known.rstrip("0123456789")
        answer = self.run(with_check(script)).strip()
        if "resource limit" in answer or "canceled" in answer:
            answer = "unknown"
        if answer not in ("sat", "unsat", "unknown"):
            raise RuntimeError(f"z3 says: {answer}")
        with self.lock:
            self.log.write(f"{key} {answer}{self.effort if answer == 'unknown' else ''}\n")
        return answer

    def example(self, script: str) -> str:
        """The variables' values in a script that is satisfiable."""
        names = [name for name in re.findall(r"declare-const (\|[^|]*\|)", script) if "{" not in name]
        answer = self.run(f"{with_check(script)}\n(get-value ({' '.join(names)}))")
        pairs = re.findall(r"\(\|?([^|()]+?)\|? (#[xb]\w+|true|false|[\d.]+|\([-/][^\n]*\))\)", answer)
        shown = [(name, value.replace("#", "0")) for name, value in pairs if value != "false"]
        return ", ".join(name if value == "true" else f"{name} = {value}" for name, value in shown)
