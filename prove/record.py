"""The record of what has been proved, which is committed, so that only new and changed rules need Z3."""

import hashlib
import json
from pathlib import Path

from .claims import claims_of
from .encoder import Json

HEADING = "# Written by `make prove`: each proved rule's kind, name and digest, and the widths at which it times out.\n"

Record = dict[str, list[str]]  # from a rule's key to those widths


def key_of(rule: Json) -> str:
    """It changes with the rule and with the meaning that the prover gives it, but not with its place."""
    text = json.dumps({field: value for field, value in rule.items() if field not in ("file", "line")})
    questions = [[claim.premises, *claim.conclusions] for claim in claims_of(rule, [32])]
    return f"{rule['kind']} {rule['name']} {hashlib.sha256(f'{text}{questions}'.encode()).hexdigest()[:12]}"


def read_record(path: Path) -> Record:
    rows = [line.split() for line in path.read_text().splitlines()[1:]] if path.exists() else []
    return {" ".join(row[:3]): row[3:] for row in rows}


def write_record(path: Path, record: Record) -> None:
    path.write_text(HEADING + "".join(" ".join((key, *record[key])) + "\n" for key in sorted(record)))
