"""The one shape that every format is read into: sheets, as blocks of rows of text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Bools, Ints
from thi_platform.errors import ThiError

BLOCK_ROWS = 100_000
BLOCK_CELLS = 2_000_000
MOST_COLUMNS = 2_000
_BLANK = " \t\r\n\v\f\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff\x1a"

Cells: TypeAlias = pa.StringArray
"""Trimmed text, with '' for an empty cell and no nulls."""


@dataclass(frozen=True)
class Block:
    numbers: Ints
    """(rows,) as an editor or spreadsheet shows them."""
    widths: Ints
    """(rows,) cells in the row."""
    extents: Ints
    """(rows,) cells up to the last one that is filled."""
    column: Callable[[int], Cells]
    unfinished: int = 0
    """The number of a last line that has no line break."""
    is_delimited: bool = False
    """Whether a cell's column depends on counting separators."""

    @classmethod
    def from_rows(cls, numbers: Sequence[int], rows: Sequence[Sequence[str]]) -> Self:
        """Rows may differ in length, and cost only the cells that they have."""
        nested = pa.array(rows, pa.list_(pa.string()))
        offsets = nested.offsets.to_numpy()
        starts, widths = offsets[:-1], np.diff(offsets)
        cells = pa.concat_arrays([_trimmed(nested.values), pa.array([""])])
        last_filled = np.maximum.accumulate(np.where(filled(cells), np.arange(1, len(cells) + 1), 0))
        extents = np.where(widths > 0, np.maximum(last_filled[offsets[1:] - 1] - starts, 0), 0)
        column = cache(lambda index: cells.take(np.where(index < widths, starts + index, len(cells) - 1)))
        return cls(np.asarray(numbers, np.int64), widths, extents, column)

    @classmethod
    def from_columns(cls, first_number: int, columns: Sequence[pa.Array]) -> Self:
        cells, count = [_trimmed(column) for column in columns], len(columns[0])
        extents = np.zeros(count, np.int32)
        for index, column in enumerate(cells):
            extents[filled(column)] = index + 1
        numbers, widths = np.arange(count) + first_number, np.full(count, len(cells))
        return cls(numbers, widths, extents, lambda index: cells[index] if index < len(cells) else blanks(count))

    def __len__(self) -> int:
        return len(self.numbers)

    def where(self, chosen: Bools) -> Self:
        if chosen.all():
            return self
        rows = np.flatnonzero(chosen)
        # Dropping only the header is the usual case, and needs no copy.
        unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        column = cache(lambda at: self.column(at).slice(rows[0], len(rows)) if unbroken else self.column(at).take(rows))
        return replace(
            self, numbers=self.numbers[rows], widths=self.widths[rows], extents=self.extents[rows], column=column
        )

    def row(self, position: int) -> list[str]:
        return [self.column(index)[position].as_py() for index in range(self.extents[position])]


@dataclass(frozen=True)
class Sheet:
    name: str | None
    blocks: Callable[[], Iterator[Block]]
    """Each call reads from the top."""
    point_is_decimal: bool = False
    """Whether the format itself says so, as when commas separate the cells."""
    is_hidden: bool = False
    serial_offset: int = 0
    """Days to add to a date that is written as a number, in a workbook that counts them from 1904."""


def _trimmed(cells: pa.Array) -> Cells:
    return pc.utf8_trim(cells.fill_null(""), _BLANK)


def blanks(count: int) -> Cells:
    return pa.repeat("", count)


def filled(cells: Cells) -> Bools:
    return pc.binary_length(cells).to_numpy() > 0


def matching(cells: Cells, pattern: str) -> Bools:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def distinct(cells: Cells) -> tuple[list[str], Ints]:
    """The different texts, and which of them each cell holds. Laboratory columns repeat themselves."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def translated(cells: Cells, meaning: Callable[[str], Any], dtype: Any) -> Any:
    """(rows,) `meaning` of each cell, asked once for each different text."""
    texts, which = distinct(cells)
    return np.array([meaning(text) for text in texts], dtype)[which]


def as_cell(value: object) -> str:
    """A typed value as text. The exponent marks a true number, whose point can be no thousands separator."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return "" if math.isnan(value) else str(value)
        text = str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
        return text + "e0" if "." in text and "e" not in text else text
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value).replace("\0", "\ufffd")


def numbers_as_cells(numbers: pa.Array) -> Cells:
    """What `as_cell` makes of each of these floats or decimals."""
    text = numbers.cast(pa.string())
    has_exponent = pc.match_substring(text, "e", ignore_case=True)
    needs_mark = pc.and_not(pc.match_substring(text, "."), has_exponent)
    text = pc.if_else(needs_mark, pc.binary_join_element_wise(text, "e0", ""), text)
    if not pc.any(has_exponent).as_py():
        return text
    # Arrow gives a long serial number an exponent.
    is_whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 1e16))
    return pc.coalesce(pc.if_else(is_whole, numbers, None).cast(pa.int64()).cast(pa.string()), text)


def as_typed(cells: Cells) -> Cells:
    """Without the mark that `as_cell` puts on numbers."""
    if not pc.any(pc.ends_with(cells, "e0")).as_py():
        return cells
    return pc.replace_substring_regex(cells, r"^(-?\d+\.\d+)e0$", r"\1")


def in_blocks(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Block]:
    """From numbered rows. Blank ones are dropped."""
    numbers: list[int] = []
    held: list[Sequence[str]] = []
    cells = 0
    for number, row in rows:
        if not any(row):
            continue
        check_width(len(row), number)
        numbers.append(number)
        held.append(row)
        cells += len(row)
        # Cells are Python strings here, several times the size of Arrow's.
        if cells >= BLOCK_CELLS // 4 or len(held) >= BLOCK_ROWS:
            yield Block.from_rows(numbers, held)
            numbers, held, cells = [], [], 0
    if held:
        yield Block.from_rows(numbers, held)


def check_width(width: int, number: int) -> None:
    if width > MOST_COLUMNS:
        raise ThiError(
            f"Row {number} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Remove the unused ones."
        )
