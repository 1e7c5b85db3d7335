"""Workbooks, with each cell as it is shown."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cache, partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from thi_platform.errors import ThiError
from thi_platform.intake import blocks
from thi_platform.intake.blocks import Block, Cells, Sheet, as_cell, check_width, in_blocks, numbers_as_cells
from thi_platform.intake.workbook_marks import PERCENT, BookMarks, ods_marks, telling_format, xlsb_marks, xlsx_marks

LARGEST_UNPACKED_MB = 1024
_DAYS_FROM_1900_TO_1904 = 1462
_MARKS = {"xl/workbook.xml": xlsx_marks, "xl/workbook.bin": xlsb_marks, "content.xml": ods_marks}
# So few that a header or a stray word leaves most of a column to the quick conversion of plain numbers.
_ROWS_CONVERTED_AT_ONCE = 2000

Rows = Iterator[tuple[int, list[Any]]]
"""Counted from 0."""


def _shown(value: object, number_format: str | None) -> object:
    if not number_format or type(value) not in (int, float):
        return value
    number = float(value)  # type: ignore[arg-type]
    if number_format == PERCENT:
        return as_cell(round(number * 100, 12)) + "%"
    return str(int(number)).zfill(len(number_format)) if number.is_integer() else value


@contextmanager
def zipped_sheets(path: Path) -> Iterator[list[Sheet]]:
    """Of xlsx (strict or not), xlsb and ods."""
    with ZipFile(path) as archive, path.open("rb") as stream:
        main_part = next((part for part in _MARKS if part in archive.namelist()), None)
        if main_part is None:
            raise ThiError("It is an archive or a document, not a workbook. Unpack it, or save it as xlsx or CSV.")
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_MB << 20:
            raise ThiError(
                f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB. Save its sheets as CSV."
            )
        with CalamineWorkbook.from_filelike(stream) as book:
            marks = _MARKS[main_part](archive)
            # A sheet is parsed whole, so its text is kept for the next pass.
            read = cache(lambda name: list(_blocks(_rows(book, name, marks, main_part.endswith("workbook.xml")))))
            yield [
                Sheet(
                    sheet.name,
                    partial(lambda name: iter(read(name)), sheet.name),
                    is_hidden=sheet.visible != SheetVisibleEnum.Visible,
                    serial_offset=_DAYS_FROM_1900_TO_1904 * marks.counts_from_1904,
                )
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]


def _rows(book: CalamineWorkbook, name: str, book_marks: BookMarks, knows_merges: bool) -> Rows:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise ThiError(f"Sheet {name} has a cell far outside its table. Clear it, or save the table as CSV.") from None
    if sheet.start is None or sheet.end is None:
        return iter(())
    check_width(sheet.end[1] + 1, sheet.start[0] + 1)
    marks, margin = book_marks.of_sheet(name), [None] * sheet.start[1]
    spans = sheet.merged_cell_ranges if knows_merges else None

    def rows() -> Rows:
        for number, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
            if cells.count(None) == len(cells) and number not in marks.formulas:
                continue
            row: list[Any] = margin + cells
            for column, number_format in marks.formats.get(number, {}).items():
                row[column] = _shown(row[column], number_format)
            for column, formula in marks.formulas.get(number, {}).items():
                row += [None] * (column + 1 - len(row))
                row[column] = formula
            yield number, row

    return _unmerged(rows(), marks.merges + [(top, end, column) for (top, column), (end, _) in spans or ()])


def _unmerged(rows: Rows, spans: Iterable[tuple[int, int, int]]) -> Rows:
    """A cell merged downwards, such as a unit's id beside its samples, speaks for each row that it spans.

    `spans` has each merged cell's first row, last row and column.
    """
    starting: dict[int, list[tuple[int, int]]] = {}
    for first, last, column in spans:
        if last > first:
            starting.setdefault(first, []).append((column, last))
    running: dict[int, tuple[int, Any]] = {}
    for number, cells in rows:
        if running or number in starting:
            running = {column: merge for column, merge in running.items() if merge[0] >= number}
            for column, (_, value) in running.items():
                cells += [None] * (column + 1 - len(cells))
                cells[column] = value
            running |= {at: (last, cells[at]) for at, last in starting.get(number, ()) if at < len(cells)}
        yield number, cells


def _blocks(rows: Rows) -> Iterator[Block]:
    numbers: list[int] = []
    pieces: list[list[Cells]] = []
    while True:
        taken = list(islice(rows, min(_ROWS_CONVERTED_AT_ONCE, blocks.BLOCK_ROWS)))
        if taken:
            numbers += [number + 1 for number, _ in taken]
            pieces.append(list(map(_as_cells, zip_longest(*(cells for _, cells in taken)))))
        width = max(map(len, pieces), default=0)
        if pieces and (not taken or len(numbers) >= min(blocks.BLOCK_ROWS, blocks.BLOCK_CELLS // width)):
            padded = (piece + [blocks.blanks(len(piece[0]))] * (width - len(piece)) for piece in pieces)
            block = Block.from_columns(0, [pa.concat_arrays(column) for column in zip(*padded, strict=True)])
            yield replace(block, numbers=np.array(numbers), widths=block.extents)
            numbers, pieces = [], []
        if not taken:
            return


def _as_cells(values: Sequence[Any]) -> Cells:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pc.replace_substring(pa.array(values, pa.string()), "\0", "\ufffd")
    if kinds == {float}:
        return numbers_as_cells(pa.array(values, pa.float64()))
    if kinds == {date}:
        return pa.array(values, pa.date32()).cast(pa.string())
    return pa.array([as_cell(value.value if type(value) is CellError else value) for value in values], pa.string())


@contextmanager
def xls_sheets(path: Path) -> Iterator[list[Sheet]]:
    """The old format is read by xlrd, which gives its number formats."""
    import xlrd

    def read(index: int) -> Iterator[Block]:
        sheet = book.sheet_by_index(index)
        rows = ((at, list(map(value, sheet.row(at)))) for at in range(sheet.nrows))
        spans = ((top, end - 1, column) for top, end, column, _ in sheet.merged_cells)
        filled = ((at, cells) for at, cells in rows if any(cell != "" for cell in cells))
        return in_blocks((at + 1, list(map(as_cell, cells))) for at, cells in _unmerged(filled, spans))

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment if cell.value >= 1 else moment.time()
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _shown(cell.value, telling_format(number_format and number_format.format_str))

    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True) as book:
        offset = _DAYS_FROM_1900_TO_1904 * book.datemode
        yield [
            Sheet(sheet.name, partial(read, at), is_hidden=bool(sheet.visibility), serial_offset=offset)
            for at, sheet in enumerate(book.sheets())
        ]
