"""A whole file, sheet by sheet and block by block, in memory that does not grow with its size."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Block, Cells, Sheet, filled, matching, translated
from thi_platform.intake.dates import OrderFinder
from thi_platform.intake.formats import open_sheets
from thi_platform.intake.header_row import HEAD_ROWS, find_header, header_score, is_another_header, with_second_row
from thi_platform.intake.layout import Layout, lay_out
from thi_platform.intake.merge import gather_tests
from thi_platform.intake.monitors import with_series_by_cadence
from thi_platform.intake.numbers import MarkFinder, ambiguous_number, marks_shown
from thi_platform.intake.profile import Profile
from thi_platform.intake.records import Conventions, read_records
from thi_platform.intake.report import MOST_LISTED, UNDECIDED, FileReport
from thi_platform.intake.rows import ISSUES, Rows
from thi_platform.intake.selection import refuse_misshapen
from thi_platform.intake.spelling import quoted, squashed

PROGRESS = logging.getLogger("thi.progress")
_PROGRESS_ROWS = 100_000
_NO_TABLE = (
    "No header names a measurement or a nameplate item. `thi ingest --dry-run` shows how each column is read, and "
    "docs/measurements.md lists the names that thi knows. If each sample is a column, transpose the table."
)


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


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    layout: Layout
    header_number: int
    head: list[list[str]]
    """The rows down to the last one of the header, which a printed report repeats on every page."""

    def blocks(self) -> Iterator[Block]:
        for block in self.sheet.blocks():
            if len(body := block.where((block.numbers > self.header_number) & (block.extents > 0))):
                yield body


def read_file(path: Path, profile: Profile, report: FileReport, refuse_rows: bool = False) -> Iterator[Batch]:
    """Keeps the account in `report`, with every used row counted as merged until `report.settle`.

    With `refuse_rows`, the rows are strangers to each other, and nothing that one holds may cost another.
    """
    try:
        yield from _batches(path, profile, report, refuse_rows)
    except ThiError:
        raise
    except Exception as error:
        # One strange file in the inbox must not stop every night that follows.
        raise ThiError(f"thi failed on it, and that is a fault of thi: {repr(error)[:200]}") from error


def _batches(path: Path, profile: Profile, report: FileReport, refuse_rows: bool) -> Iterator[Batch]:
    with open_sheets(path, profile) as sheets:
        tables = _tables(sheets, profile, report)
        orders = OrderFinder(lambda: _columns(tables, dates=True))
        conventions = Conventions(_mark_finder(tables), orders, refuse_rows)
        for table in tables:
            for rows in _rows_of(table, profile, report, one_header=refuse_rows):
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
        table = _table_in(sheet, profile.for_sheet(sheet.name or ""))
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
            layout = lay_out(headers, int(top.widths[at]), below, profile)
            return Table(sheet, layout, int(top.numbers[at]), [top.row(above) for above in range(at + 1)])
    return None


def _rows_of(table: Table, profile: Profile, report: FileReport, one_header: bool) -> Iterator[Rows]:
    """A header further down is followed, since its columns may be in another order."""
    layout = table.layout
    above: dict[int, str] = {}
    for block in table.blocks():
        position, start = np.arange(len(block)), 0
        headings = [] if one_header else _headings(block, layout, profile)
        is_body = ~np.isin(position, headings)
        for at in [*headings, len(block)]:
            is_repeat = at < len(block) and block.row(at) in table.head
            if is_repeat and layout is table.layout:
                continue
            if len(part := block.where(is_body & (position >= start) & (position < at))):
                yield Rows(_filled_down(part, layout, above), layout, table.sheet.name)
            if at < len(block):
                layout, start, above = table.layout if is_repeat else _layout_at(block, at, layout.profile), at, {}
                _describe(layout, report)
        if headings:
            report.rows += len(headings)
            report.skipped += len(headings)
            report.why_skipped["a repeated header"] += len(headings)


def _layout_at(block: Block, at: int, profile: Profile) -> Layout:
    position = np.arange(len(block))
    below = block.where((position > at) & (position <= at + HEAD_ROWS))
    headers = with_second_row(block.row(at), below.row(0), profile) if len(below) else None
    layout = lay_out(headers or block.row(at), int(block.widths[at]), below, profile)
    layout.check()
    return layout


def _headings(block: Block, layout: Layout, profile: Profile) -> list[int]:
    place = layout.place
    cells = block.column(place.get("sampled_on", place.get("unit_id", 0)))
    wordy = np.flatnonzero(filled(cells) & ~matching(cells, r"\d\d"))
    named = wordy[translated(cells.take(wordy), lambda text: header_score([text], profile), bool)]
    return [int(at) for at in named if is_another_header(block.row(at), layout.is_long, profile)]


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
            report.read_as[header] = UNDECIDED + meaning.question
        elif meaning.target:
            converted = f", converted from {meaning.unit}" if meaning.convert.factor != 1 else ""
            report.read_as[header] = meaning.target + converted
        elif meaning.qualifies:
            report.read_as[header] = f"the qualifiers of {meaning.qualifies}"
        elif meaning.header:
            report.ignored[header] = meaning.ignored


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
