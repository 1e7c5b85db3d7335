"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import charset_normalizer
import pyarrow as pa
from pyarrow import csv as arrow_csv

from thi_platform.errors import ThiError
from thi_platform.intake import blocks
from thi_platform.intake.blocks import Block, Sheet, check_width
from thi_platform.intake.header_row import HEAD_ROWS, header_score
from thi_platform.intake.profile import Profile

DELIMITERS = ",;\t|"
LONGEST_LINE = 1 << 20
_BLOCK_CHARACTERS = 12 << 20
_GROUP = 50
# A file is passed over several times. A small one is parsed only once.
_KEPT_BYTES = 1 << 20
_SAMPLE_BYTES = 4 << 20
# Given a free choice, the detector takes short Western files for one of dozens of look-alike code pages.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb2312"]
_NOT_TEXT = (
    "It is not a table that thi can read: CSV, TSV, xlsx, xls, xlsb, ods, Parquet or JSON. If it is text in a rare "
    "encoding, name that with --encoding, or save the file as UTF-8."
)


def encoding_of(path: Path, profile: Profile) -> str:
    if profile.encoding:
        return profile.encoding
    with path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0] if b"\0" not in sample else sample
    # The detector goes by how natural the text looks, and finds Chinese in good UTF-8.
    if b"\0" not in sample and sample.decode(errors="ignore").encode() == sample:
        return "utf-8"
    best = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1).best()
    if best is None:
        raise ThiError(_NOT_TEXT)
    return "gb18030" if best.encoding == "gb2312" else best.encoding


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    return chain.from_iterable(_line_groups(path, encoding))


def _line_groups(path: Path, encoding: str) -> Iterator[list[str]]:
    """Lines are handled in groups, so that no Python code runs for each one."""
    with path.open(encoding=encoding, newline="") as stream:
        try:
            yield from _checked_lines(stream)
        except UnicodeError:
            raise ThiError(
                f"Part of it is not {encoding} text. Name its encoding with --encoding (cp1252, say), or save it as "
                "UTF-8."
            ) from None


def _checked_lines(stream: TextIO) -> Iterator[list[str]]:
    lines = iter(partial(stream.readline, LONGEST_LINE), "")
    group = [line.removeprefix("\ufeff") for line in islice(lines, 1)]
    while group:
        if "\0" in "".join(group):
            raise ThiError(_NOT_TEXT)
        if max(map(len, group)) >= LONGEST_LINE - 1:
            raise ThiError(f"A line is longer than the limit of {LONGEST_LINE:,} characters, so this is not a table.")
        yield group
        group = list(islice(lines, _GROUP))


def delimited_sheet(path: Path, encoding: str, profile: Profile) -> Sheet:
    head = [line[:20_000] for line in islice(text_lines(path, encoding), HEAD_ROWS)]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)) for line in head]
        scores = [header_score(row, profile) for row in rows if len(row) > 1]
        return max(scores, default=0), sum(map(len, rows))

    delimiter = max(DELIMITERS, key=merit)

    def read() -> Iterator[Block]:
        return _blocks(text_lines(path, encoding), delimiter)

    kept = list(read()) if path.stat().st_size < _KEPT_BYTES else None
    return Sheet(None, partial(iter, kept) if kept else read, delimiter == ",")


def _blocks(lines: Iterator[str], delimiter: str) -> Iterator[Block]:
    number = 1
    while taken := _take(lines, delimiter):
        # Arrow's reader costs more to start than Python's takes over a few lines.
        block, used = _regular(taken, delimiter, number) if len(taken) > _GROUP else None, len(taken)
        if block is None:
            block, used = _irregular(taken, lines, delimiter, number)
        number += used
        unfinished = 0 if taken[-1].endswith(("\n", "\r")) else int(block.numbers[-1])
        yield replace(block, unfinished=unfinished, is_delimited=True)


def _take(lines: Iterator[str], delimiter: str) -> list[str]:
    taken: list[str] = []
    characters = cells = 0
    while group := list(islice(lines, min(_GROUP, blocks.BLOCK_ROWS - len(taken)))):
        taken += group
        characters += len(text := "".join(group))
        cells += text.count(delimiter)
        if characters > _BLOCK_CHARACTERS or cells > blocks.BLOCK_CELLS:
            break
    return taken


def _regular(lines: list[str], delimiter: str, first: int) -> Block | None:
    """Arrow's fast reader, for lines that each hold one row of the same width."""
    text = "".join(lines)
    if '"' in text and (f'{delimiter} "' in text or lines[-1].count('"') % 2):
        return None
    width = len(next(csv.reader([lines[0].rstrip("\r\n")[: csv.field_size_limit()]], delimiter=delimiter))) or 1
    check_width(width, first)
    names = [str(index) for index in range(width)]
    content = text.encode()
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(lines):
        return None
    return Block.from_columns(first, [column.combine_chunks() for column in table.columns])


def _irregular(lines: list[str], later: Iterator[str], delimiter: str, first: int) -> tuple[Block, int]:
    """The rows that start in `lines`, and the count of lines used, which a quoted cell may draw from `later`."""
    reader = csv.reader(chain(lines, later), delimiter=delimiter, skipinitialspace=True)
    numbers: list[int] = []
    rows: list[list[str]] = []
    while (start := reader.line_num) < len(lines):
        unclosed = f"A quotation mark on line {first + start} is never closed. Close it or remove it."
        try:
            row = next(reader)
        except csv.Error:
            raise ThiError(unclosed) from None
        if reader.line_num > start + 1 and _swallows_rows(row, delimiter, max(map(len, rows[-5:]), default=len(row))):
            raise ThiError(unclosed)
        check_width(len(row), first + start)
        numbers.append(first + start)
        rows.append(row)
    return Block.from_rows(numbers, rows), reader.line_num


def _swallows_rows(row: list[str], delimiter: str, width: int) -> bool:
    """Whether a cell of several lines holds what looks like another row, and not a remark."""
    inner = [line for cell in row for line in cell.splitlines()[1:]]
    return any(line.count(delimiter) >= max(width - 1, 2) and re.search(r"\d", line) for line in inner)
