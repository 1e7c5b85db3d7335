"""The account of one file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from thi_platform.intake.questions import Question

if TYPE_CHECKING:
    import pyarrow as pa

MOST_LISTED = 200
UNDECIDED = "undecided"
_CAUSES_SHOWN, _EXAMPLES_SHOWN = 12, 3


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
    relies_on_serials: bool = False
    """Whether any row has only a serial number for an id."""
    why_skipped: Counter[str] = field(default_factory=Counter)
    read_as: dict[str, str] = field(default_factory=dict)
    """By header."""
    ignored: dict[str, str] = field(default_factory=dict)
    """Why each column, test or sheet was not read."""
    checks: Counter[str] = field(default_factory=Counter)
    """Failures of each expectation that was run."""
    causes: Counter[str] = field(default_factory=Counter)
    """How many issues have each of the first few causes."""
    first_issues: list[dict[str, Any]] = field(default_factory=list)
    """A few examples of each of those."""
    issues: int = 0
    questions: list[dict[str, Any]] = field(default_factory=list)
    """As plain data, for the ledger. Those of a file that loaded are all optional."""
    draft_profile: str | None = None
    """For a file that was refused with questions: a profile with the answers left to fill in."""
    floors_lifted: int = 0
    """From how many units it lifted a floor of 4 or 5, by correcting or taking back a result."""
    lifted: list[str] = field(default_factory=list)
    """A sentence for each of the first of them."""

    @property
    def failed(self) -> bool:
        """Whether the file, or every row that could have been used, was refused."""
        return bool(self.error or (self.refused and not self.accepted + self.merged))

    def open_questions(self) -> list[Question]:
        return msgspec.convert(self.questions, list[Question])

    def add_questions(self, questions: Iterable[Question]) -> None:
        for asked in map(msgspec.to_builtins, questions):
            if asked not in self.questions and len(self.questions) < MOST_LISTED:
                self.questions.append(asked)

    def as_refused(self, error: str) -> "FileReport":
        """With what was learnt of its columns, and none of its counts."""
        kept = {name: getattr(self, name) for name in ("read_as", "ignored", "questions", "draft_profile")}
        return FileReport(self.name, "refused", error, self.file_id, **kept)

    def add_issues(self, issues: "pa.Table") -> None:
        import pyarrow.compute as pc

        self.issues += len(issues)
        for cause in issues["cause"].unique().to_pylist():
            if cause in self.causes or len(self.causes) < _CAUSES_SHOWN:
                found = issues.filter(pc.equal(issues["cause"], cause))
                self.first_issues += found.slice(0, max(_EXAMPLES_SHOWN - self.causes[cause], 0)).to_pylist()
                self.causes[cause] += len(found)

    def settle(self, accepted: int) -> None:
        """Of the rows that were used, those that gave no new sample or unit joined another."""
        # One row of a test sheet gives many readings.
        accepted = min(accepted, self.merged)
        self.accepted, self.merged = accepted, self.merged - accepted
