"""A campaign whose one case is small enough to reduce in a test."""

import argparse
import sys
from pathlib import Path

from testbed.campaigns import campaign
from testbed.process import Failure
from testbed.targets import TARGETS


class ChecksumCase(campaign.Case):
    def bitcode(self) -> Path:
        return Path(__file__).with_name("checksum.ll")

    def counts(self, failure: Failure) -> bool:
        return True


parser = argparse.ArgumentParser()
campaign.add_options(parser, "O2")
sys.exit(campaign.Campaign("checksum", parser.parse_args()).run([ChecksumCase("only", TARGETS["m4"], "O2")]))
