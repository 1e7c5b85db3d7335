"""Excel workbooks. A cell formatted as a percentage holds a hundredth of what it shows, so formats are read too."""

import html
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Sheet, as_cell, in_blocks

LARGEST_UNPACKED_MB = 1024
# These are held in memory whole, unlike the sheets.
LARGEST_SHARED_PART_MB = 64
_MOST_UNCALCULATED_ROWS = 10_000
# Programs other than spreadsheets write these. Read as blanks, they would pass for results that were not measured.
_UNCALCULATED = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"(?: s="\d+")?><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')

Rows = Iterator[tuple[int, list[str]]]
Merges = dict[int, list[tuple[int, int]]]
"""By first row, each merged cell's column and last row."""


@lru_cache(maxsize=256)
def _is_percent(number_format: str | None) -> bool:
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format or "")


def _cell(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        if _is_percent(number_format):
            return as_cell(round(value * 100.0, 12)) + "%"
        # An id such as 00123 is often the number 123 with a format that pads it.
        if number_format and not number_format.strip("0") and value == int(value):
            return str(int(value)).zfill(len(number_format))
    return as_cell(value)


@contextmanager
def xlsx_sheets(path: Path) -> Iterator[list[Sheet]]:
    import openpyxl

    with path.open("rb") as stream, warnings.catch_warnings():
        # It warns of every feature that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with zipfile.ZipFile(stream) as archive:
            _check_parts(archive.infolist())
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        yield [Sheet(sheet.title, partial(lambda s: in_blocks(_xlsx_rows(s)), sheet)) for sheet in book.worksheets]


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    if not any(part.filename.startswith("xl/") and part.filename.endswith("workbook.xml") for part in parts):
        raise ThiError("It is an archive or a document, not an xlsx workbook. Unpack it, or save it as xlsx or CSV.")
    shared = [part.file_size for part in parts if part.filename.endswith(".xml") and "sheets/" not in part.filename]
    if sum(part.file_size for part in parts) > LARGEST_UNPACKED_MB << 20 or max(shared) > LARGEST_SHARED_PART_MB << 20:
        raise ThiError(
            f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB, or holds more than "
            f"{LARGEST_SHARED_PART_MB} MB of text. Save its sheets as CSV."
        )


def _xlsx_rows(sheet: Any) -> Rows:
    # The size that a sheet claims is often wrong, in either direction.
    sheet.reset_dimensions()
    with sheet._get_source() as source:
        last, merges, formulas = _survey(source)

    def rows() -> Rows:
        for number, row in enumerate(sheet.iter_rows(max_row=last), 1):
            cells = ["" if cell.value is None else _cell(cell.value, cell.number_format) for cell in row]
            for column, formula in formulas.get(number, {}).items():
                cells[column : column + 1] = [formula]
            while cells and not cells[-1]:
                cells.pop()
            yield number, cells

    return _unmerged(rows(), merges)


def _unmerged(rows: Rows, merges: Merges) -> Rows:
    """A cell merged downwards, such as a unit's id beside its samples, speaks for each row that it spans."""
    running: dict[int, tuple[int, str]] = {}
    for number, cells in rows:
        running = {column: merge for column, merge in running.items() if merge[0] >= number}
        for column, (_, text) in running.items() if any(cells) else ():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        running |= {column: (last, cells[column]) for column, last in merges.get(number, ()) if column < len(cells)}
        yield number, cells


def _survey(xml: IO[bytes]) -> tuple[int | None, Merges, dict[int, dict[int, str]]]:
    """The last filled row (None if unsure), the merged cells, and by row and column the formulas never calculated.

    They are found in the raw XML, since parsing a million formatted but empty rows takes a minute.
    """
    from openpyxl.utils import column_index_from_string

    merged: set[tuple[bytes, ...]] = set()
    formulas: dict[int, dict[int, str]] = {}
    row_start = re.compile(rb"<(?:\w+:)?row\b[^>]*>")
    last, rest = b'r="1"', b""
    while chunk := xml.read(1 << 20):
        text = rest + chunk
        value = max(text.rfind(b"v>"), text.rfind(b"is>"))
        starts = row_start.findall(text, 0, max(value, 0))
        last = starts[-1] if starts else last
        merged.update(re.findall(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"', text))
        for at, row, formula in _UNCALCULATED.findall(text) if b"</f>" in text else ():
            formulas.setdefault(int(row), {})[column_index_from_string(at.decode()) - 1] = "=" + html.unescape(
                formula.decode()
            )
        if len(formulas) > _MOST_UNCALCULATED_ROWS:
            raise ThiError("Its formulas have no saved values. Open it in a spreadsheet and save it again.")
        # A row may begin in one chunk and have its first value in the next.
        rest = text[max(text.rfind(b"row r="), len(text) - (1 << 20), 16) - 16 :]
    number = re.search(rb"\br=[\"'](\d+)", last)
    merges = _downwards((int(top), int(end), column_index_from_string(at.decode()) - 1) for at, top, end in merged)
    return max([int(number[1]), *formulas]) if number else None, merges, formulas


def _downwards(spans: Iterable[tuple[int, int, int]]) -> Merges:
    """From each merged cell's first row, last row and column."""
    merges: Merges = {}
    for first, last, column in spans:
        if last > first:
            merges.setdefault(first, []).append((column, last))
    return merges


@contextmanager
def xls_sheets(path: Path) -> Iterator[list[Sheet]]:
    import xlrd

    def rows(index: int) -> Rows:
        sheet = book.sheet_by_index(index)
        merges = _downwards((top + 1, end, column) for top, end, column, _ in sheet.merged_cells)
        yield from _unmerged(((at + 1, list(map(text, sheet.row(at)))) for at in range(sheet.nrows)), merges)
        book.unload_sheet(index)

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return as_cell(moment if cell.value >= 1 else moment.time())
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _cell(cell.value, number_format and number_format.format_str)
        return as_cell(cell.value)

    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True) as book:
        yield [Sheet(name, partial(lambda i: in_blocks(rows(i)), at)) for at, name in enumerate(book.sheet_names())]
