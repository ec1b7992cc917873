"""Prints a measure for each program, and its geometric means over the better peer, as a Markdown table."""

from collections.abc import Sequence
from statistics import geometric_mean

from bench.builds import Settings, builds_of
from bench.corpus import GROUPS, STUDIED, Program
from bench.measures import Measure
from testbed.process import Failure, in_parallel


def print_row(name: str, cells: Sequence[str]) -> None:
    print(f"| {name:<28} | {' | '.join(f'{cell:>11}' for cell in cells)} |", flush=True)


def print_heading(title: str, first_column: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(first_column, columns)
    print(f"|{'-' * 30}|" + f"{'-' * 12}:|" * len(columns))


def print_means(name: str, ratios: list[list[float]]) -> None:
    means = [f"{geometric_mean(column):.3f}" for column in zip(*ratios)]
    print_row(name, [*means, means[0]])


def print_measure(title: str, measure: Measure, programs: list[Program], settings: Settings) -> dict[str, float]:
    """Returns the ratio of each program that could be measured, under its label."""

    def attempt(program: Program) -> list[int] | Failure:
        try:
            return measure(builds_of(program, settings))
        except Failure as failure:
            return failure

    print_heading(f"{title}, {settings.target.name} -{settings.level}", "Program", [*settings.compilers, "ratio"])
    ratios: dict[str, list[list[float]]] = {group: [] for group in GROUPS}
    results, failures = {}, []
    for program, figures in zip(programs, in_parallel(attempt, programs)):
        if isinstance(figures, Failure):
            failures.append(f"{program.name}: {figures.summary}\n  $ {figures.command}")
            continue
        row = [figure / min(figures[1:]) for figure in figures]
        ratios[program.group].append(row)
        name = program.name + ("" if program.group == STUDIED else f" ({program.group})")
        results[name] = row[0]
        print_row(name, [*(f"{figure:,}" for figure in figures), f"{row[0]:.3f}"])
    for group, rows in ratios.items():
        if len(rows) > 1:
            print_means(f"Mean of {len(rows)} {group}", rows)
    for failure in failures:
        print(f"FAILED {failure}")
    return results
