"""Excel workbooks. A cell formatted as a percentage holds a hundredth of what it shows, so formats are read too."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Sheet, as_cell, in_blocks

LARGEST_UNPACKED_MB = 1024
# These are held in memory whole, unlike the sheets.
LARGEST_SHARED_PART_MB = 64

Rows = Iterator[tuple[int, list[str]]]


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
        last = _last_filled_row(source)
    for number, row in enumerate(sheet.iter_rows(max_row=last), 1):
        cells = ["" if cell.value is None else _cell(cell.value, cell.number_format) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _last_filled_row(xml: IO[bytes]) -> int | None:
    """Found in the raw XML, since parsing a million formatted but empty rows takes a minute. None if unsure."""
    row_start = re.compile(rb"<(?:\w+:)?row\b[^>]*>")
    last, rest = b'r="1"', b""
    while chunk := xml.read(1 << 20):
        text = rest + chunk
        value = max(text.rfind(b"v>"), text.rfind(b"is>"))
        starts = row_start.findall(text, 0, max(value, 0))
        last = starts[-1] if starts else last
        # A row may begin in one chunk and have its first value in the next.
        rest = text[max(text.rfind(b"row r="), len(text) - (1 << 20), 16) - 16 :]
    number = re.search(rb"\br=[\"'](\d+)", last)
    return int(number[1]) if number else None


@contextmanager
def xls_sheets(path: Path) -> Iterator[list[Sheet]]:
    import xlrd

    def rows(index: int) -> Rows:
        sheet = book.sheet_by_index(index)
        for number in range(sheet.nrows):
            yield number + 1, [text(cell) for cell in sheet.row(number)]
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
