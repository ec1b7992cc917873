"""python3 -m testbed COMMAND: runs a campaign, or one program."""

import argparse
import importlib
import resource
import sys

from testbed.process import Failure

COMMANDS = {
    "run": "testbed.run",
    "board": "testbed.boards",
    "same-code": "testbed.same_code",
    "miscompiled": "testbed.miscompiled",
    "gdb": "testbed.debugger",
    "torture": "testbed.campaigns.torture",
    "csmith": "testbed.campaigns.csmith",
    "ir": "testbed.campaigns.ir",
    "stress": "testbed.campaigns.stress",
    "corpus": "testbed.campaigns.corpus",
    "soak": "testbed.campaigns.soak",
    "abi": "testbed.campaigns.abi",
    "loops": "testbed.campaigns.loops",
    "jumps": "testbed.campaigns.jumps",
    "variables": "testbed.campaigns.variables",
    "fuzz": "testbed.campaigns.fuzz",
    "vectors": "testbed.campaigns.vectors",
    "neon": "testbed.campaigns.neon",
    "round-trip": "testbed.campaigns.round_trip",
    "compile": "testbed.campaigns.compile_files",
    "assembly": "testbed.campaigns.assembly",
    "encodings": "testbed.campaigns.encodings",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m testbed")
    parser.add_argument("command", choices=COMMANDS)
    command = parser.parse_args(sys.argv[1:2]).command
    module = importlib.import_module(COMMANDS[command])
    parser = argparse.ArgumentParser(prog=f"{parser.prog} {command}", description=module.__doc__)
    module.add_options(parser)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        return int(module.main(parser.parse_args(sys.argv[2:])))
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1


sys.exit(main())
