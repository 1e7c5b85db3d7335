"""A whole file, sheet by sheet and block by block, in memory that does not grow with its size."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Block, Cells, Sheet, filled, matching, translated
from thi_platform.intake.dates import ambiguous_date, orders_shown
from thi_platform.intake.formats import open_sheets
from thi_platform.intake.header_row import HEAD_ROWS, find_header, header_score
from thi_platform.intake.layout import Layout, lay_out
from thi_platform.intake.merge import gather_tests
from thi_platform.intake.numbers import ambiguous_number, marks_shown
from thi_platform.intake.profile import DateOrder, Profile
from thi_platform.intake.records import Conventions, read_records
from thi_platform.intake.report import ISSUES_SHOWN, MOST_LISTED, FileReport
from thi_platform.intake.rows import ISSUES, Rows
from thi_platform.intake.selection import refuse_misshapen
from thi_platform.intake.spelling import quoted, squashed

PROGRESS = logging.getLogger("thi.progress")
_PROGRESS_ROWS = 200_000
_NO_TABLE = (
    "No header names a measurement or a nameplate item. `thi ingest --dry-run` shows how each column is read, and "
    "docs/measurements.md lists the names that thi knows."
)


@dataclass(frozen=True)
class Batch:
    readings: pa.Table
    nameplates: pa.Table
    issues: pa.Table
    is_equipment_list: bool


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    layout: Layout
    header_number: int

    def blocks(self) -> Iterator[Block]:
        for block in self.sheet.blocks():
            if len(body := block.where((block.numbers > self.header_number) & (block.extents > 0))):
                yield body


def read_file(path: Path, profile: Profile, report: FileReport, refuse_rows: bool = False) -> Iterator[Batch]:
    """Keeps the account in `report`, with every used row counted as merged until `report.settle`."""
    with open_sheets(path, profile) as sheets:
        tables = _tables(sheets, profile, report)
        evidence = _Evidence(tables, profile)
        conventions = Conventions(evidence.mark, evidence.order, refuse_rows)
        for table in tables:
            for rows in _rows_of(table, profile, report):
                if table.sheet.is_text:
                    refuse_misshapen(rows)
                records = read_records(rows, conventions)
                issues = pa.concat_tables([ISSUES.empty_table(), *rows.issues]).sort_by("source_row")
                _account(report, rows, issues)
                report.checks.update(records.checks)
                readings = gather_tests(records.readings) if rows.layout.is_long else records.readings
                yield Batch(readings, records.nameplates, issues, not rows.layout.has_results)


def _tables(sheets: list[Sheet], profile: Profile, report: FileReport) -> list[Table]:
    wanted = {squashed(name) for name in profile.sheets}
    if missing := wanted - {squashed(sheet.name or "") for sheet in sheets}:
        raise ThiError(f"The profile names a sheet {quoted(min(missing))}, which the file does not have.")
    tables, doubts = [], []
    for sheet in sheets:
        label = f"sheet {sheet.name}"
        if wanted and squashed(sheet.name or "") not in wanted:
            report.ignored[label] = "left out by the profile"
            continue
        table = _table_in(sheet, profile)
        if table:
            _describe(table.layout, report)
        if table is None or not (table.layout.has_results or table.layout.is_equipment_list):
            report.ignored[label] = "no table of results or equipment"
            continue
        try:
            table.layout.check()
            tables.append(table)
        except ThiError as error:
            doubt = ThiError(f"Sheet {quoted(sheet.name)}: {error}") if sheet.name else error
            # Results with neither units nor dates, beside a proper table, are a legend or a table of limits.
            if table.layout.has_ids or table.layout.has_dates:
                raise doubt from None
            doubts.append(doubt)
            report.ignored[label] = "no units and no dates"
    report.ignored.pop("sheet None", None)
    if not tables:
        raise doubts[0] if doubts else ThiError(_NO_TABLE)
    return tables


def _table_in(sheet: Sheet, profile: Profile) -> Table | None:
    for block in islice((block for block in sheet.blocks() if block.extents.any()), 1):
        top = block.where((block.extents > 0) & (np.cumsum(block.extents > 0) <= HEAD_ROWS + 2))
        if found := find_header([top.row(at) for at in range(len(top))], top.numbers.tolist(), profile):
            headers, at = found
            below = top.where(np.arange(len(top)) > at)
            return Table(sheet, lay_out(headers, int(top.widths[at]), below, profile), int(top.numbers[at]))
    return None


def _rows_of(table: Table, profile: Profile, report: FileReport) -> Iterator[Rows]:
    """A header further down is followed, since its columns may be in another order."""
    layout = table.layout
    above: dict[int, str] = {}
    for block in table.blocks():
        position, start = np.arange(len(block)), 0
        headings = _headings(block, layout, profile)
        is_body = ~np.isin(position, headings)
        for at in [*headings, len(block)]:
            if at < len(block) and block.row(at) == layout.headers:
                continue
            if len(part := block.where(is_body & (position >= start) & (position < at))):
                yield Rows(_filled_down(part, layout, above), layout, table.sheet.name)
            if at < len(block):
                below = block.where((position > at) & (position <= at + HEAD_ROWS))
                layout, start = lay_out(block.row(at), int(block.widths[at]), below, profile), at
                layout.check()
                _describe(layout, report)
        if headings:
            report.rows += len(headings)
            report.skipped += len(headings)
            report.why_skipped["a repeated header"] += len(headings)


def _headings(block: Block, layout: Layout, profile: Profile) -> list[int]:
    place = layout.place
    cells = block.column(place.get("sampled_on", place.get("unit_id", 0)))
    wordy = np.flatnonzero(filled(cells) & ~matching(cells, r"\d\d"))
    named = wordy[translated(cells.take(wordy), lambda text: header_score([text], profile), bool)]
    return [int(at) for at in named if header_score(block.row(at), profile) >= min(3, len(place))]


def _filled_down(block: Block, layout: Layout, above: dict[int, str]) -> Block:
    """`above` carries each column's last text from one block to the next."""
    columns = {}
    for index in map(layout.column_named, layout.profile.fill_down):
        cells = block.column(index)
        columns[index] = pc.fill_null_forward(pc.if_else(filled(cells), cells, None)).fill_null(above.get(index, ""))
        above[index] = columns[index][-1].as_py()
    return replace(block, column=lambda index: columns[index] if index in columns else block.column(index))


def _describe(layout: Layout, report: FileReport) -> None:
    for index, meaning in enumerate(layout.meanings):
        header = meaning.header or f"#{index + 1}"
        if meaning.question:
            report.read_as[header] = f"undecided: it {meaning.question}"
        elif meaning.target:
            converted = f", converted from {meaning.unit}" if meaning.convert.factor != 1 else ""
            report.read_as[header] = meaning.target + converted
        elif meaning.qualifies:
            report.read_as[header] = f"the qualifiers of {meaning.qualifies}"
        elif meaning.header:
            report.ignored[header] = meaning.ignored


def _account(report: FileReport, rows: Rows, issues: pa.Table) -> None:
    before = report.rows
    report.rows += len(rows.block)
    report.merged += int(rows.live.sum())
    report.skipped += rows.skipped.total()
    report.why_skipped += rows.skipped
    report.refused += rows.refused
    report.values_set_aside += rows.values_set_aside
    report.ignored.update(islice(rows.ignored_tests.items(), max(MOST_LISTED - len(report.ignored), 0)))
    report.first_issues += issues.slice(0, ISSUES_SHOWN - len(report.first_issues)).to_pylist()
    if before // _PROGRESS_ROWS < report.rows // _PROGRESS_ROWS:
        PROGRESS.info("%s: %s rows read", report.name, f"{report.rows:,}")


class _Evidence:
    """The decimal mark and date order that the file itself proves. It is searched only if a cell is in doubt."""

    def __init__(self, tables: list[Table], profile: Profile) -> None:
        self._tables, self._profile = tables, profile

    def _columns(self, dates: bool) -> Iterator[Cells]:
        for table in self._tables:
            layout = table.layout
            names = ["sampled_on"] if dates else [*layout.results, "value"]
            for block in table.blocks():
                yield from (block.column(layout.place[name]) for name in names if name in layout.place)

    @cached_property
    def _marks(self) -> set[str]:
        return {mark for cells in self._columns(dates=False) for mark in marks_shown(pc.unique(cells))}

    @cached_property
    def _orders(self) -> dict[str, str]:
        return {order: text for cells in self._columns(dates=True) for order, text in orders_shown(cells).items()}

    def mark(self, cells: Cells, text: str) -> str:
        if self._profile.decimal:
            return self._profile.decimal
        if len(marks := marks_shown(cells)) != 1:
            marks = marks or self._marks
        if len(marks) == 1:
            return min(marks)
        if not marks and self._tables[0].sheet.point_is_decimal:
            return "."
        raise ambiguous_number(text)

    def order(self, text: str) -> DateOrder:
        if len(self._orders) != 1:
            raise ambiguous_date(text, self._orders)
        return "dmy" if "dmy" in self._orders else "mdy"
