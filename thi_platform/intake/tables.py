"""The tables in a file's sheets: where each begins, and how its columns are read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Block, Sheet, filled, matching, translated
from thi_platform.intake.components import component_named
from thi_platform.intake.header_row import HEAD_ROWS, find_header, header_score, is_another_header, with_second_row
from thi_platform.intake.layout import Layout, lay_out
from thi_platform.intake.profile import Profile
from thi_platform.intake.questions import Line, Question, UnansweredError
from thi_platform.intake.report import UNDECIDED, FileReport
from thi_platform.intake.rows import Rows
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.transposed import transposed
from thi_platform.intake.words import TAP_CHANGER

_NO_TABLE = (
    "No header names a measurement or a nameplate item. `thi ingest --dry-run` shows how each column is read, and "
    "docs/measurements.md lists the names that thi knows. Map others under [columns] in a profile, and if the "
    "letters look wrong, name the file's encoding there, such as cp1251."
)


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    layout: Layout
    header_number: int
    head: list[list[str]]
    """The rows down to the last one of the header, which a printed report repeats on every page."""
    top: Block
    """The first rows under it."""

    def blocks(self) -> Iterator[Block]:
        for block in self.sheet.blocks():
            if len(body := block.where((block.numbers > self.header_number) & (block.extents > 0))):
                yield body


def find_tables(sheets: list[Sheet], profile: Profile, report: FileReport) -> list[Table]:
    wanted = {squashed(name) for name in profile.sheets}
    if missing := wanted - {squashed(sheet.name or "") for sheet in sheets}:
        raise ThiError(f"The profile names a sheet {quoted(min(missing))}, which the file does not have.")
    tables, doubts = [], []
    for sheet in sheets:
        label = f"sheet {sheet.name}"
        if wanted and squashed(sheet.name or "") not in wanted:
            report.ignored[label] = "left out by the profile"
            continue
        if not wanted and sheet.is_hidden:
            report.ignored[label] = "hidden"
            continue
        table = _table_in(sheet, profile.for_sheet(sheet.name or ""))
        if table:
            _describe(table.layout, report)
        if table is None or not (table.layout.has_results or table.layout.is_equipment_list):
            report.ignored[label] = "no table of results or equipment"
            continue
        try:
            table.layout.check(table.top, sheet.name)
            _check_title(table)
            tables.append(table)
        except UnansweredError as doubt:
            # Results with neither units nor dates, beside a proper table, are a legend or a table of limits.
            if table.layout.has_ids or table.layout.has_dates:
                raise
            doubts.append(doubt)
            report.ignored[label] = "no units and no dates"
    report.ignored.pop("sheet None", None)
    if not tables:
        raise doubts[0] if doubts else ThiError(_NO_TABLE)
    return tables


def _check_title(table: Table) -> None:
    """A title such as "OLTC oil analysis" does not say whether it speaks for every row."""
    layout = table.layout
    if layout.profile.component or layout.place.keys() & {"apparatus", "compartment"} or not layout.has_results:
        return
    for title in (" ".join(row).strip() for row in table.head[:-1] if sum(map(bool, row)) == 1):
        if re.match(TAP_CHANGER, title) and layout.electrical is None:
            doubt = (
                f"The rows under the title {quoted(title)} may be a tap changer's. Unless all of them are, add a "
                "Compartment column that says which."
            )
            raise UnansweredError(Question(doubt, (Line("component", component_named(title) or "tap changer"),)))


def _table_in(sheet: Sheet, profile: Profile) -> Table | None:
    top = _top_of(sheet)
    rows = [top.row(at) for at in range(len(top))] if top else []
    table = _headed(sheet, top, rows, profile) if top else None
    if table and (table.layout.is_long or len(table.layout.results) > 1 or table.layout.electrical):
        return table
    if not profile.header_row and (turned := transposed(sheet, rows, profile)) and (top := _top_of(turned)):
        return _headed(turned, top, [top.row(0)], profile)
    return table


def _top_of(sheet: Sheet) -> Block | None:
    block = next((block for block in sheet.blocks() if block.extents.any()), None)
    return block and block.where((block.extents > 0) & (np.cumsum(block.extents > 0) <= HEAD_ROWS + 2))


def _headed(sheet: Sheet, top: Block, rows: list[list[str]], profile: Profile) -> Table | None:
    if not (found := find_header(rows, top.numbers.tolist(), profile)):
        return None
    headers, at = found
    below = top.where(np.arange(len(top)) > at)
    layout = lay_out(headers, int(top.widths[at]), below, profile)
    return Table(sheet, layout, int(top.numbers[at]), rows[: at + 1], below)


def rows_of(table: Table, profile: Profile, report: FileReport, one_header: bool) -> Iterator[Rows]:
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
    layout.check(below)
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
            report.read_as[header] = UNDECIDED
        elif meaning.target:
            converted = f", converted from {meaning.unit}" if meaning.convert.factor != 1 else ""
            report.read_as[header] = meaning.target + converted
        elif meaning.qualifies:
            report.read_as[header] = f"the qualifiers of {meaning.qualifies}"
        elif meaning.header:
            report.ignored[header] = meaning.ignored
