"""A block of rows while it is being read: what becomes of each row, and why."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.intake.blocks import Block, Cells, as_typed, blanks
from thi_platform.intake.components import WINDING, component_named
from thi_platform.intake.layout import Layout
from thi_platform.intake.questions import Question

LONGEST_QUOTE = 200
ISSUES = pa.schema(
    {
        "scope": pa.string(),
        "sheet": pa.string(),
        "source_row": pa.int32(),
        "source_column": pa.string(),
        "unit_id": pa.string(),
        "raw_text": pa.string(),
        "cause": pa.string(),
        "check_name": pa.string(),
    }
)


@dataclass
class Result:
    """One measurement's or nameplate item's values in a block, and where they came from."""

    numbers: Floats
    """(rows,) NaN where there is none."""
    column: int
    qualifiers: pa.Array | None = None


@dataclass
class Rows:
    block: Block
    layout: Layout
    sheet: str | None
    unit_ids: Cells = field(init=False)
    components: Cells = field(init=False)
    live: Bools = field(init=False)
    """Neither skipped nor refused so far."""
    was_refused: Bools = field(init=False)
    is_electrical: Bools = field(init=False)
    """Whether the row holds readings of bushings or windings."""
    skipped: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, Bools] = field(default_factory=dict)
    """By the reason, the samples that were skipped on purpose."""
    questions: list[Question] = field(default_factory=list)
    refused: int = 0
    values_set_aside: int = 0
    ignored_tests: dict[str, str] = field(default_factory=dict)
    issues: list[pa.Table] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.unit_ids = blanks(len(self.block))
        self.live = np.ones(len(self.block), bool)
        self.was_refused = ~self.live
        self.is_electrical = ~self.live
        whole_file = component_named(self.layout.profile.component or "")
        self.components = pa.repeat(MAIN_TANK if whole_file in (None, WINDING) else whole_file, len(self.block))

    def cells(self, name: str) -> Cells:
        place = self.layout.place.get(name)
        return blanks(len(self.block)) if place is None else self.block.column(place)

    def skip(self, where: Bools, why: str) -> None:
        if count := int((where & self.live).sum()):
            self.skipped[why] += count
            self.live &= ~where

    def leave_out(self, where: Bools, why: str) -> None:
        """Skips rows that may hold results."""
        if (where := where & self.live).any():
            self.left_out[why] = where | self.left_out.get(why, False)
            self.skip(where, why)

    def refuse(self, where: Bools, cause: str, column: int | None = None) -> None:
        self.refused += self.note("row", where, cause, column)
        self.was_refused |= where & self.live
        self.live &= ~where

    def set_aside(self, result: Result, where: Bools, cause: str) -> None:
        self.values_set_aside += self.note("value", where, cause, result.column, Check.POSSIBLE)
        result.numbers[where] = np.nan

    def ask(self, question: Question, where: Bools, column: int, check: Check = Check.LEFT_OUT) -> None:
        """For a question that costs these rows a value at most."""
        self.questions.append(replace(question, optional=True))
        self.note_units(where, question.text, column, check)

    def note_units(self, where: Bools, cause: str, column: int, check: Check) -> None:
        """Once for each unit, at the last of its rows."""
        rows = np.flatnonzero(where & self.live)[::-1]
        units = self.unit_ids.take(rows).dictionary_encode().indices.to_numpy()
        is_last = np.zeros_like(where)
        is_last[rows[np.unique(units, return_index=True)[1]]] = True
        self.note("unit", is_last, cause, column, check)

    def note(self, scope: str, where: Bools, cause: str, column: int | None, check: Check | None = None) -> int:
        rows = np.flatnonzero(where & self.live)
        if not len(rows):
            return 0

        def taken(cells: Cells) -> Cells:
            return pc.utf8_slice_codeunits(cells.take(rows), 0, LONGEST_QUOTE)

        same = {"scope": scope, "sheet": self.sheet, "cause": cause, "source_column": None, "raw_text": None}
        same["check_name"] = check and check.value
        own = {"source_row": self.block.numbers[rows], "unit_id": taken(self.unit_ids)}
        if column is not None:
            same["source_column"] = self.layout.headers[column][:LONGEST_QUOTE]
            own["raw_text"] = as_typed(taken(self.block.column(column)))
        repeated = {name: pa.repeat(pa.scalar(text, pa.string()), len(rows)) for name, text in same.items()}
        self.issues.append(pa.table(repeated | own, schema=ISSUES))
        return len(rows)
