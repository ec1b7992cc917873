"""Whether a debugger shows the true values of variables in optimized code.

Csmith's programs get calls of `probe` between their statements. gdb stops at each, and reads the integer variables of
all frames. A value may be unknown, but one that is shown should equal that in clang's unoptimized build. clang's
optimized build is scored too, and the campaign passes unless Thimble shows a larger share of wrong values.
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

from testbed.cache import cached_file, cached_text
from testbed.campaigns import campaign
from testbed.campaigns.csmith import CsmithCase
from testbed.debugger import debug
from testbed.paths import BUILD, ROOT
from testbed.process import in_parallel
from testbed.toolchain import Source, compile_bitcode, link

PROBE = ROOT / "testbed/runtime/probe.c"
SCRIPT = PROBE.with_suffix(".gdb")
# Array initializers are left alone: their counters have other names.
STATEMENT = re.compile(r"(?<=[;{}/]\n) +(?=if \(|return |for \([glp]_)")
FOLDER = BUILD / "campaigns/variables"

# By stop, function and variable.
Values = dict[str, str]


def probed_source(case: campaign.Case) -> Source:
    plain = case.source()

    def add_probes(path: Path) -> None:
        generator = random.Random(case.name)
        text = STATEMENT.sub(lambda match: match[0] + "probe(); " * generator.randrange(2), plain.path.read_text())
        path.write_text("void probe(void); " + text)

    path = cached_file(f"sources/probed/{case.name}.c", [plain.path, STATEMENT.pattern], add_probes)
    return Source(f"probed/{case.name}", path, (*plain.flags, "-g"))


def read_values(case: campaign.Case, compiled: Path, name: str) -> Values:
    program = FOLDER / f"{case.label}.{name}"
    link(
        case.target,
        [compiled, Source("probe", PROBE).peer_object("gcc", case.target, "O2", "-g")],
        program,
        is_position_independent=False,
        keeps_debug_information=True,
    )
    return dict(re.findall(r"^value (.*) (\S+)$", debug(program, [f"source {SCRIPT}"]), re.MULTILINE))


def clang_values(case: campaign.Case, level: str) -> Values:
    compiled = probed_source(case).peer_object("clang", case.target, level)
    name = f"values/{case.target.name}-{level}/{case.name}"
    return dict(
        json.loads(cached_text(name, [compiled, SCRIPT], lambda: json.dumps(read_values(case, compiled, level))))
    )


def score(shown: Values, truth: Values) -> Counter[str]:
    values = ((shown.get(key, "unknown"), value) for key, value in truth.items())
    return Counter("right" if ours == value else "unknown" if ours == "unknown" else "wrong" for ours, value in values)


def score_case(case: campaign.Case, lists_wrong_values: bool) -> tuple[Counter[str], Counter[str]]:
    try:
        case.expected_output()
    except campaign.DoesNotCount:
        return Counter(), Counter()
    compiled = FOLDER / f"{case.label}.o"
    compiled.parent.mkdir(parents=True, exist_ok=True)
    compile_bitcode("thimble", probed_source(case).bitcode(case.target, case.level), compiled, case.target, case.level)
    truth, shown = clang_values(case, "O0"), read_values(case, compiled, "elf")
    for key, value in truth.items():
        if lists_wrong_values and shown.get(key, "unknown") not in (value, "unknown"):
            print(f"{case.label}: stop {key} is {value}, not {shown[key]}")
    return score(shown, truth), score(clang_values(case, case.level), truth)


def add_options(parser: argparse.ArgumentParser) -> None:
    campaign.add_seed_options(parser, "O2,Oz", 20)


def main(options: argparse.Namespace) -> int:
    cases = campaign.seeded_cases(CsmithCase, options)
    scores = list(in_parallel(lambda case: score_case(case, bool(options.names)), cases, options.jobs))
    shares = []
    for name, column in zip(("thimble", "clang"), zip(*scores)):
        total: Counter[str] = sum(column, Counter())
        shares.append(total["wrong"] / max(total["right"] + total["wrong"], 1))
        counts = ", ".join(f"{total[kind]} {kind}" for kind in ("right", "unknown", "wrong"))
        print(f"{name}: {counts} ({shares[-1]:.2%} of those shown)")
    return int(shares[0] > shares[1])
