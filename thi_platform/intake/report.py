"""The account of one file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

MOST_LISTED = 200
ISSUES_SHOWN = 5


@dataclass
class FileReport:
    """rows = accepted + merged + skipped + refused."""

    name: str
    status: Literal["loaded", "refused", "duplicate", "withdrawn", "previewed"] = "loaded"
    error: str | None = None
    file_id: int | None = None
    rows: int = 0
    accepted: int = 0
    merged: int = 0
    skipped: int = 0
    refused: int = 0
    values_set_aside: int = 0
    why_skipped: Counter[str] = field(default_factory=Counter)
    read_as: dict[str, str] = field(default_factory=dict)
    """By header."""
    ignored: dict[str, str] = field(default_factory=dict)
    """Why each column, test or sheet was not read."""
    checks: Counter[str] = field(default_factory=Counter)
    """Failures of each expectation that was run."""
    first_issues: list[dict[str, Any]] = field(default_factory=list)

    def settle(self, accepted: int) -> None:
        """Of the rows that were used, those that gave no new sample or unit joined another."""
        self.accepted, self.merged = accepted, self.merged - accepted
