"""What each technique saves: how much the programs grow when Thimble leaves it out."""

from dataclasses import replace
from statistics import geometric_mean

from bench.builds import Settings, builds_of
from bench.corpus import Program
from bench.measures import code_bytes
from bench.tables import print_heading, print_row
from testbed.process import in_parallel

# Names that --disable takes.
TECHNIQUES = """
    inline measured-callees trials
    allocation-plans exchange-registers reduce-pressure folded-frames join-accesses improve-compares convert-ifs
    exact-clobbers resident short-calls
    reuse-values shared-bases embed-constants joint-layout
    merge-blocks merge-tails hoist-moves outline fold-functions
    place-blocks gather-blocks route-branches
""".split()


def _sizes(programs: list[Program], settings: Settings) -> list[int]:
    return list(in_parallel(lambda program: code_bytes(builds_of(program, settings))[0], programs))


def print_shares(programs: list[Program], settings: Settings) -> None:
    print_heading(f"Growth in code bytes, {settings.target.name} -{settings.level}", "Without", ["mean", "most"])
    sizes = _sizes(programs, settings)
    for technique in TECHNIQUES:
        without = replace(settings, thimble_flags=(*settings.thimble_flags, f"--disable={technique}"))
        ratios = [grown / size for grown, size in zip(_sizes(programs, without), sizes)]
        print_row(technique, [f"{ratio - 1:.1%}" for ratio in (geometric_mean(ratios), max(ratios))])
