"""Lists as an Excel workbook, with typed cells, filters and frozen headings."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import IO, Any

import xlsxwriter

from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.listings import EXPORTED
from thi_platform.store.paging import Column, Selection, one_snapshot, stream_rows

SHEET_ROWS = 1_048_575
_NUMBER_FORMATS = {"date": "yyyy-mm-dd", "percent": "0.0%", "money": "#,##0", "integer": "0"}
_WIDTHS = {"prose": 80, "words": 30, "text": 20, "unit": 18, "word": 18, "money": 14, "date": 12}


def write_workbook(settings: Settings, stream: IO[bytes], selections: Sequence[Selection] = ()) -> dict[str, int]:
    """A sheet for each selection, or for every row of the main lists. Returns the rows written, by sheet."""
    written = {}
    with (
        connect(settings) as db,
        one_snapshot(db),
        tempfile.TemporaryDirectory(prefix="thi-") as folder,
        xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        for selection in selections or [Selection(listing) for listing in EXPORTED]:
            listing, rows = selection.listing, stream_rows(db, selection)
            # A list that is longer than a sheet goes on in the next.
            for part in count(1):
                name = listing.title if part == 1 else f"{listing.title} {part}"
                written[name] = _write_sheet(book, name, listing.columns, islice(rows, SHEET_ROWS))
                if (following := next(rows, None)) is None:
                    break
                rows = chain([following], rows)
    return written


def _write_sheet(book: Any, name: str, columns: Sequence[Column], rows: Iterator[tuple[Any, ...]]) -> int:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#14283c"})
    formats = [book.add_format({"num_format": _NUMBER_FORMATS.get(column.kind, "General")}) for column in columns]
    for place, column in enumerate(columns):
        sheet.set_column(place, place, max(_WIDTHS.get(column.kind, 0), len(column.title) + 4))
        sheet.write_string(0, place, column.title, heading)
    last = 0
    for last, row in enumerate(rows, 1):
        for place, (column, value) in enumerate(zip(columns, row, strict=True)):
            if column.kind in ("word", "words") and value:
                value = (", ".join(value) if column.kind == "words" else value).replace("_", " ")
            if isinstance(value, str):
                _write_text(sheet, last, place, value)
            elif value not in (None, []):
                sheet.write(last, place, value, formats[place])
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, last, len(columns) - 1)
    sheet.repeat_rows(0)
    return last


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    """Never as a formula, a number or a link."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
