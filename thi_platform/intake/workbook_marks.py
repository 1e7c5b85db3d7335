"""What a workbook says of its cells beside their values, which the fast reader does not give.

A cell formatted as a percentage holds a hundredth of what it shows, an id such as 00123 is often the number 123 with a
format that pads it, and a program other than a spreadsheet leaves its formulas uncalculated.
"""

import posixpath
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

PERCENT = "0%"
_BUILT_IN_FORMATS = {9: PERCENT, 10: PERCENT}
# Record types of the binary format, [MS-XLSB] 2.3.
_ROW, _FORMAT, _STYLE, _PROPERTIES, _SHEET, _MERGE, _CELL_STYLES = 0, 44, 47, 153, 156, 176, 617
_NUMBERS = (2, 5, 9)


@dataclass
class Marks:
    """Rows and columns count from 0."""

    formats: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, the number formats that change what a number means."""
    formulas: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, those that were never calculated."""
    merges: list[tuple[int, int, int]] = field(default_factory=list)
    """First row, last row and column."""


@dataclass(frozen=True)
class BookMarks:
    of_sheet: Callable[[str], Marks]
    counts_from_1904: bool = False


@lru_cache(maxsize=256)
def telling_format(number_format: str | None) -> str | None:
    """PERCENT, the zeros of a format that pads, or None for a format that shows the number itself."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format or ""):
        return PERCENT
    return number_format if re.fullmatch("00+", number_format or "") else None


def _telling_styles(format_ids: list[int], custom: dict[int, str]) -> dict[int, str]:
    formats = (telling_format((_BUILT_IN_FORMATS | custom).get(number)) for number in format_ids)
    return {style: found for style, found in enumerate(formats) if found}


def _related_parts(archive: ZipFile, workbook: str) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read(f"xl/_rels/{workbook}.rels"))
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/")
        for link in links
    }


def _walk(xml: IO[bytes], start: Callable[[str, dict[str, str]], None], text: Callable[[str], None]) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartElementHandler, parser.CharacterDataHandler = True, start, text
    parser.ParseFile(xml)


def xlsx_marks(archive: ZipFile) -> BookMarks:
    book, parts = ElementTree.fromstring(archive.read("xl/workbook.xml")), _related_parts(archive, "workbook.xml")
    styles = {}
    if "xl/styles.xml" in archive.namelist():
        sheet = ElementTree.fromstring(archive.read("xl/styles.xml"))
        custom = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in sheet.iterfind("{*}numFmts/{*}numFmt")}
        styles = _telling_styles([int(xf.get("numFmtId", 0)) for xf in sheet.iterfind("{*}cellXfs/{*}xf")], custom)

    def is_set(element: str, flag: str) -> bool:
        return any(found.get(flag) in ("1", "true") for found in book.iterfind(f"{{*}}{element}"))

    def of_sheet(name: str) -> Marks:
        entry = next(entry for entry in book.iterfind("{*}sheets/{*}sheet") if entry.get("name") == name)
        part = parts[next(value for key, value in entry.items() if key.endswith("}id"))]
        with archive.open(part) as xml:
            if not styles and not _has_formulas(xml):
                return Marks()
            xml.seek(0)
            return _xlsx_cells(xml, styles, is_set("calcPr", "fullCalcOnLoad"))

    return BookMarks(of_sheet, is_set("workbookPr", "date1904"))


def _has_formulas(xml: IO[bytes]) -> bool:
    """Far quicker than parsing, which most sheets are thus spared."""
    tail = b""
    while chunk := xml.read(1 << 20):
        if b"f>" in tail + chunk:
            return True
        tail = chunk[-1:]
    return False


def _xlsx_cells(xml: IO[bytes], styles: dict[int, str], asks_for_calculation: bool) -> Marks:
    marks, by_text = Marks(), {str(style): shown for style, shown in styles.items()}
    formulas: dict[tuple[int, int], dict[str, str]] = {}
    row, passed, cell, inside = -1, 0, {"r": ""}, ""
    pieces: dict[str, str] | None = None

    def place() -> tuple[int, int]:
        # A cell that gives no address follows the one before it.
        return row, _column_number(cell.get("r", "").rstrip("0123456789")) if "r" in cell else passed - 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, passed, cell, inside, pieces
        inside = tag if len(tag) == 1 else tag.rpartition(":")[2]
        if inside == "c":
            cell, passed, pieces = attributes, passed + 1, None
        elif inside == "v" and cell.get("s") in by_text:
            marks.formats.setdefault(row, {})[place()[1]] = by_text[cell["s"]]
        elif inside == "row":
            row, passed = int(attributes.get("r", row + 2)) - 1, 0
        elif inside == "f" and cell.get("t") != "str":
            pieces = formulas[place()] = {"f": "", "v": ""}

    def text(content: str) -> None:
        if pieces and inside in pieces:
            pieces[inside] += content.strip()

    _walk(xml, start, text)
    # Some programs save 0 for every formula, and ask the spreadsheet to work them out when it opens the file.
    is_unworked = asks_for_calculation and all(found["v"] in ("", "0") for found in formulas.values())
    for (number, column), found in formulas.items():
        if is_unworked or not found["v"]:
            marks.formulas.setdefault(number, {})[column] = "=" + found["f"]
    return marks


@lru_cache(maxsize=2048)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def xlsb_marks(archive: ZipFile) -> BookMarks:
    parts, sheets, from_1904 = _related_parts(archive, "workbook.bin"), {}, False
    for kind, body in _records(archive, "xl/workbook.bin"):
        if kind == _SHEET:
            link = _wide_text(body, 8)
            sheets[_wide_text(body, 12 + 2 * len(link))] = parts[link]
        from_1904 |= kind == _PROPERTIES and bool(body[0] & 1)
    custom, format_ids = {}, []
    for kind, body in _records(archive, "xl/styles.bin") if "xl/styles.bin" in archive.namelist() else ():
        if kind == _FORMAT:
            custom[int.from_bytes(body[:2], "little")] = _wide_text(body, 2)
        elif kind == _STYLE:
            format_ids.append(int.from_bytes(body[2:4], "little"))
        elif kind == _CELL_STYLES:
            # Those before were the named styles, which no cell points to.
            format_ids.clear()
    styles = _telling_styles(format_ids, custom)

    def of_sheet(name: str) -> Marks:
        marks, row = Marks(), 0
        for kind, body in _records(archive, sheets[name]):
            if kind == _ROW:
                row = int.from_bytes(body[:4], "little")
            elif kind in _NUMBERS and (shown := styles.get(int.from_bytes(body[4:7], "little"))):
                marks.formats.setdefault(row, {})[int.from_bytes(body[:4], "little")] = shown
            elif kind == _MERGE:
                marks.merges.append(struct.unpack_from("<3I", body))
        return marks

    return BookMarks(of_sheet, from_1904)


def _records(archive: ZipFile, part: str) -> Iterator[tuple[int, bytes]]:
    """Each opens with its type and its size, in seven bits a byte."""
    content, at = archive.read(part), 0

    def number() -> int:
        nonlocal at
        found = shift = 0
        while True:
            byte, at = content[at], at + 1
            found, shift = found | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return found

    while at < len(content):
        kind, size = number(), number()
        yield kind, content[at : at + size]
        at += size


def _wide_text(body: bytes, at: int) -> str:
    return body[at + 4 : at + 4 + 2 * int.from_bytes(body[at : at + 4], "little")].decode("utf-16-le")


def ods_marks(archive: ZipFile) -> BookMarks:
    sheets: dict[str, Marks] = {}
    marks, rows, columns, cell = Marks(), range(0), range(0), dict[str, str]()

    def mark(table: dict[int, dict[int, str]], text: str) -> None:
        for row in rows:
            table.setdefault(row, {}).update(dict.fromkeys(columns, text))

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal marks, rows, columns, cell
        if tag == "table:table":
            marks, rows = sheets.setdefault(attributes.get("table:name", ""), Marks()), range(0)
        elif tag == "table:table-row":
            rows, columns = range(rows.stop, rows.stop + int(attributes.get("table:number-rows-repeated", 1))), range(0)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            cell = attributes
            columns = range(columns.stop, columns.stop + int(cell.get("table:number-columns-repeated", 1)))
            if cell.get("office:value-type") == "percentage":
                mark(marks.formats, PERCENT)
            if "table:formula" in cell and "office:value-type" not in cell:
                mark(marks.formulas, "=" + cell["table:formula"].partition("=")[2])
            if span := cell.get("table:number-rows-spanned"):
                marks.merges.append((rows.start, rows.start + int(span) - 1, columns.start))

    def text(content: str) -> None:
        if content[0] == "0" and content[1:].isdigit() and cell.get("office:value-type") == "float":
            mark(marks.formats, "0" * len(content))

    def of_sheet(name: str) -> Marks:
        if not sheets:
            with archive.open("content.xml") as xml:
                _walk(xml, start, text)
        return sheets[name]

    return BookMarks(of_sheet)
