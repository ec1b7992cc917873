"""python3 -m bench [COMMAND] [PROGRAM]...: measures Thimble beside clang and GCC.

  all        every figure below, on every target (the default)
  size       code bytes, at -Oz unless told
  cycles     model cycles on m4 and executed instructions elsewhere, at -O2 unless told
  schedule   llvm-mca's cycles for the hot blocks, on m7 or a9
  whole      whole-program bytes, beside the peers' link-time optimization
  image      bytes of the linked workload, with a section for each function and unused sections dropped
  shares     how much the code grows without each technique for size
  speed      compile time, beside LLVM's time from the cache and as a multiple from IR text; peak memory; two threads
  interfaces SAMPLE...: the time of -S, -g, opt, as, dis and the rest on C, C++ and Rust, beside LLVM's tools
  debug      with -g: variable coverage, valid DWARF and unchanged code; `speed -g` gives the time
  stack      the depth that each workload reaches, beside the bound of `thimble report`
  projects   PROJECT...: CPU time of whole builds by configure and CMake
  scaling    SHAPE...: how time and memory grow with generated inputs
  kernels    executed instructions of small loops, on a9 at -O3 unless told; see one by `show kernels NAME`
  instructions  FOLDER: what -O2 leaves of its .ll files, beside opt
  counts     FOLDER: the loops of its .ll files whose trip count is found, beside opt
  gaps       the functions that lose the most bytes, or with --cycles the most cycles
  show       PROGRAM FUNCTION: the compilers' code side by side, with --cycles also how often each line ran
"""

import argparse
import shlex
import signal
import sys
from pathlib import Path

from bench import debug, functions, interfaces, measures, projects, schedules, shares, speed, stack, suites
from bench.builds import Settings
from bench.chart import chart
from bench.corpus import FIRMWARE, UNSTUDIED, Program, kernels, programs
from bench.tables import print_measure
from testbed.process import Failure
from testbed.targets import LEVELS, TARGETS
from testbed.toolchain import PIPELINES

SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = "all size cycles schedule whole image speed debug stack projects scaling kernels gaps show".split()
    commands += ["shares", "interfaces", *suites.SUITES]
    parser.add_argument("command", nargs="?", default="all", choices=commands, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-t", dest="target", choices=[name for name in TARGETS if TARGETS[name].is_arm])
    parser.add_argument("-O", dest="level", choices=[level[1] for level in LEVELS])
    parser.add_argument("-g", dest="has_debug_information", action="store_true", help="for speed")
    parser.add_argument("--pipeline", choices=PIPELINES, default="thimble", help="cross Thimble with LLVM")
    parser.add_argument("--flags", default="", help="for Thimble, as in --flags=--verify")
    parser.add_argument("--sections", action="store_true", help="compile with " + " ".join(SECTION_FLAGS))
    parser.add_argument("--studied", action="store_true", help="leave out the unstudied programs")
    parser.add_argument("--cycles", action="store_true", help="for gaps and show")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many functions gaps lists")
    parser.add_argument("--size", type=int, default=50_000, metavar="N", help="instructions, for scaling")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the ratios for m4, as SVG")
    options = parser.parse_intermixed_args()
    if options.command == "show":
        if len(options.names) != 2:
            parser.error("show takes a program and a function")
        options.function = options.names.pop()
    is_about_kernels = "kernels" in (options.command, *options.names)
    options.target = options.target or ("a9" if is_about_kernels else "m4")
    if options.command == "stack" and not TARGETS[options.target].is_bare_metal:
        parser.error("stack needs a bare-metal target, whose images hold all their code")
    options.level = options.level or ("3" if is_about_kernels else None)
    return options


def chosen_programs(command: str, options: argparse.Namespace, settings: Settings) -> list[Program]:
    if options.names == ["kernels"]:
        return [kernels()]
    left_out = [UNSTUDIED] if options.studied or command in ("gaps", "show") else []
    if options.cycles or command not in ("size", "shares", "gaps", "show"):
        left_out.append(FIRMWARE)
    will_run = options.cycles or command in ("cycles", "schedule", "whole", "stack")
    corpus = programs(settings.target, will_run and (settings.level in ("Os", "Oz") or settings.target.name == "m0"))
    known = {program.name: program for program in corpus if program.group not in left_out}
    if not set(options.names) <= set(known):
        raise SystemExit(f"choose from {', '.join(known)}")
    return [known[name] for name in options.names or known]


def run_command(
    command: str, options: argparse.Namespace, settings: Settings, panels: dict[str, dict[str, float]]
) -> bool:
    if command == "scaling":
        return speed.print_scaling(options.names, options.size, settings)
    if command == "interfaces":
        interfaces.print_interfaces(options.names)
        return True
    if command == "projects":
        projects.print_build_times(options.names)
        return True
    if command in suites.SUITES:
        return suites.print_suite(command, options.names)
    if command == "kernels":
        functions.print_kernels(kernels(), settings)
        return True
    chosen = chosen_programs(command, options, settings)
    tables = {
        "size": ("Code bytes", measures.code_bytes),
        "cycles": (settings.cost_name.capitalize(), measures.cycles),
        "schedule": ("Cycles by llvm-mca", schedules.rated_cycles),
        "whole": ("Whole-program bytes", measures.whole_program_bytes),
        "image": ("Image bytes", measures.image_bytes),
    }
    if command in tables:
        title, measure = tables[command]
        ratios = print_measure(title, measure, chosen, settings)
        if settings.target.name == "m4":
            panels[f"{title}, -{settings.level}"] = ratios
        return len(ratios) == len(chosen)
    if command == "debug":
        return debug.print_coverage(chosen, settings)
    if command == "stack":
        return stack.print_depths(chosen, settings)
    if command == "shares":
        shares.print_shares(chosen, settings)
        return True
    if command == "speed":
        if options.has_debug_information:
            chosen = [debug.with_debug_information(program) for program in chosen]
        speed.print_speed(chosen, settings, reuses_llvm_times=options.command != "all")
        if chosen[0].name == "duktape":
            speed.print_memory(chosen[0], settings)
            speed.print_threads(chosen[0], settings)
    elif command == "gaps":
        functions.print_gaps(chosen, settings, options.cycles, options.top)
    else:
        functions.print_side_by_side(chosen[0], options.function, settings, options.cycles)
    return True


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    options = parse_options()
    is_about_time = options.cycles or options.command in ("cycles", "schedule", "speed", "debug", "scaling")
    steps = [(options.command, options.target, "O" + (options.level or ("2" if is_about_time else "z")))]
    if options.command == "all":
        steps = [("speed", "m4", "O2"), ("size", "m4", "Oz"), ("size", "m0", "Oz"), ("whole", "m4", "Oz")]
        steps += [("cycles", target, "O2") for target in ("m4", "m0", "a9", "a9t")]
        steps.append(("kernels", "a9", "O3"))
    flags = tuple(shlex.split(options.flags))
    section_flags = SECTION_FLAGS if options.sections or options.command == "image" else ()
    panels: dict[str, dict[str, float]] = {}
    results = [
        run_command(command, options, Settings(TARGETS[target], level, options.pipeline, flags, section_flags), panels)
        for command, target, level in steps
    ]
    if options.chart:
        options.chart.write_text(chart(panels))
    return 0 if all(results) else 1


try:
    sys.exit(main())
except Failure as failure:
    sys.exit(str(failure))
