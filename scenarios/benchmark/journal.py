"""The finished episodes of an evaluation, kept so that it can resume."""

import json
from pathlib import Path
from typing import NamedTuple

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import check_format

JOURNAL_FORMAT = 1


class Result(NamedTuple):
    """One finished episode."""

    scenario: str
    policy: str
    seed: int
    fingerprint: str
    metrics: dict[str, float]

    @property
    def name(self) -> tuple[str, str, int]:
        """What tells it from the others in a table."""
        return self.scenario, self.policy, self.seed


def read_journal(path: Path) -> list[Result]:
    """Return the latest result of each episode in the file; none if there is no file."""
    results = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            record = json.loads(line)
        except ValueError:
            continue  # A kill cut this line short, so its episode runs again.
        try:
            check_format(record.pop("format"), JOURNAL_FORMAT)
            result = Result(**record)
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{path} is not a journal of episodes") from None
        results[result.name] = result
    return list(results.values())


def append_journal(path: Path, result: Result) -> None:
    """Add one result. It starts its own line, whatever a kill left at the file's end."""
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps({"format": JOURNAL_FORMAT, **result._asdict()}))
