"""A whole file, sheet by sheet and block by block, in memory that does not grow with its size."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.errors import ThiError
from thi_platform.intake.asking import draft_profile, every_question
from thi_platform.intake.blocks import Cells, Sheet, filled
from thi_platform.intake.dates import OrderFinder
from thi_platform.intake.formats import open_sheets
from thi_platform.intake.merge import gather_tests
from thi_platform.intake.monitors import with_series_by_cadence
from thi_platform.intake.numbers import MarkFinder, ambiguous_number, marks_shown
from thi_platform.intake.omissions import with_dangerous_gas
from thi_platform.intake.profile import Profile
from thi_platform.intake.questions import UnansweredError
from thi_platform.intake.records import Conventions, read_records
from thi_platform.intake.report import MOST_LISTED, FileReport
from thi_platform.intake.rows import ISSUES, Rows
from thi_platform.intake.selection import refuse_misshapen
from thi_platform.intake.tables import Table, find_tables, rows_of

PROGRESS = logging.getLogger("thi.progress")
_PROGRESS_ROWS = 100_000
_HIDDEN = "A hidden sheet has dangerous gas, and was left out. To load it, unhide it or list it in a profile's sheets."


@dataclass(frozen=True)
class Batch:
    readings: pa.Table
    nameplates: pa.Table
    issues: pa.Table
    is_equipment_list: bool
    serials: list[str]
    """The ids that are only serial numbers."""
    unread: pa.Table

    def with_owners(self, owners: dict[str, str]) -> Self:
        """`owners` gives the true ids of some of `serials`."""
        serials, ids = pa.array(owners), pa.array(owners.values())

        def renamed(table: pa.Table) -> pa.Table:
            found = ids.take(pc.index_in(table["unit_id"], serials))
            if "serial_number" in table.column_names:
                # Or the match would vouch for itself once the file that it rests on is withdrawn.
                unmatched = pc.if_else(found.is_null(), table["serial_number"], None)
                table = table.drop_columns("serial_number").append_column("serial_number", unmatched)
            return table.drop_columns("unit_id").append_column("unit_id", pc.coalesce(found, table["unit_id"]))

        readings, nameplates, issues, unread = map(renamed, (self.readings, self.nameplates, self.issues, self.unread))
        return replace(self, readings=readings, nameplates=nameplates, issues=issues, unread=unread)


def read_file(path: Path, profile: Profile, report: FileReport, refuse_rows: bool = False) -> Iterator[Batch]:
    """Keeps the account in `report`, with every used row counted as merged until `report.settle`.

    With `refuse_rows`, the rows are strangers to each other, and nothing that one holds may cost another.
    """
    try:
        with open_sheets(path, profile) as sheets:
            try:
                yield from _batches(sheets, profile, report, refuse_rows)
                yield from _warnings_of_hidden_sheets(sheets, profile, report)
            except UnansweredError as first:
                asked = every_question(
                    lambda trial, scratch: (batch.readings for batch in _batches(sheets, trial, scratch, refuse_rows)),
                    profile,
                    first,
                )
                report.questions, report.draft_profile = [], draft_profile(profile, asked.questions)
                report.add_questions(asked.questions)
                raise asked from None
    except ThiError:
        raise
    except Exception as error:
        # One strange file in the inbox must not stop every night that follows.
        raise ThiError(f"thi failed on it, and that is a fault of thi: {repr(error)[:200]}") from error


def _batches(sheets: list[Sheet], profile: Profile, report: FileReport, refuse_rows: bool) -> Iterator[Batch]:
    tables = find_tables(sheets, profile, report)
    orders = OrderFinder(lambda: _columns(tables, dates=True))
    conventions = Conventions(_mark_finder(tables), orders, refuse_rows, sheets[0].serial_offset)
    for table in tables:
        for rows in rows_of(table, profile, report, one_header=refuse_rows):
            refuse_misshapen(rows)
            records = read_records(rows, conventions)
            issues = pa.concat_tables([ISSUES.empty_table(), *rows.issues]).sort_by("source_row")
            _account(report, rows, issues)
            _note_unheaded(rows, report)
            report.checks.update(records.checks)
            readings = gather_tests(records.readings) if rows.layout.is_long else records.readings
            readings = with_series_by_cadence(readings, rows)
            report.relies_on_serials |= bool(records.serials)
            yield Batch(
                readings, records.nameplates, issues, not rows.layout.has_results, records.serials, records.unread
            )


def _warnings_of_hidden_sheets(sheets: list[Sheet], profile: Profile, report: FileReport) -> Iterator[Batch]:
    """Most hold an example, and are rightly left out. The batches have nothing but issues."""
    for sheet in (sheet for sheet in sheets if sheet.is_hidden and not profile.sheets):
        with suppress(ThiError):
            for batch in _batches([replace(sheet, is_hidden=False)], profile, FileReport(report.name), False):
                same = {"scope": "unit", "sheet": sheet.name, "cause": _HIDDEN, "check_name": Check.LEFT_OUT.value}
                units = with_dangerous_gas(batch.readings)
                issues = pa.Table.from_pylist([same | {"unit_id": unit, "raw_text": unit} for unit in units], ISSUES)
                report.add_issues(issues)
                yield Batch(batch.readings[:0], batch.nameplates[:0], issues, False, [], batch.unread[:0])


def _note_unheaded(rows: Rows, report: FileReport) -> None:
    headers, block = rows.layout.headers, rows.block
    for index in range(min(int(block.extents[rows.live].max(initial=0)), MOST_LISTED)):
        is_used = index in rows.layout.place.values() or (index < len(headers) and headers[index])
        if not is_used and (filled(block.column(index)) & rows.live).any():
            report.ignored[f"#{index + 1}"] = "no header"


def _account(report: FileReport, rows: Rows, issues: pa.Table) -> None:
    before = report.rows
    report.rows += len(rows.block)
    report.merged += int(rows.live.sum())
    report.skipped += rows.skipped.total()
    report.why_skipped += rows.skipped
    report.refused += rows.refused
    report.values_set_aside += rows.values_set_aside
    report.ignored.update(islice(rows.ignored_tests.items(), max(MOST_LISTED - len(report.ignored), 0)))
    report.add_issues(issues)
    report.add_questions(rows.questions)
    if before // _PROGRESS_ROWS < report.rows // _PROGRESS_ROWS:
        PROGRESS.info("%s: %s rows read", report.name, f"{report.rows:,}")


def _columns(tables: list[Table], dates: bool) -> Iterator[Cells]:
    for table in tables:
        place = table.layout.place
        names = ["sampled_on"] if dates else [*table.layout.results, "value"]
        electrical = table.layout.electrical.readings if table.layout.electrical and not dates else ()
        for block in table.blocks():
            yield from map(block.column, [*(place[name] for name in names if name in place), *electrical])


def _mark_finder(tables: list[Table]) -> MarkFinder:
    """The decimal mark that the column proves, or else the rest of the file, which is searched only then."""

    @cache
    def in_file() -> set[str]:
        return {mark for cells in _columns(tables, dates=False) for mark in marks_shown(pc.unique(cells))}

    def find(cells: Cells, text: str) -> str:
        marks = marks_shown(cells) or in_file()
        if len(marks) == 1:
            return min(marks)
        if not marks and tables[0].sheet.point_is_decimal:
            return "."
        raise ambiguous_number(text)

    return find
