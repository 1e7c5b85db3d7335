"""Opening a file as sheets. Its content decides the format, whatever its name says."""

import json
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.errors import ThiError
from thi_platform.intake import blocks
from thi_platform.intake.blocks import Block, Sheet, as_cell, check_width, in_blocks, numbers_as_cells
from thi_platform.intake.delimited import LONGEST_LINE, delimited_sheet, encoding_of, text_lines
from thi_platform.intake.profile import Profile
from thi_platform.intake.workbooks import xls_sheets, zipped_sheets

LARGEST_FILE_MB = 2048
# Unlike JSON Lines, a document is held in memory whole.
LARGEST_JSON_MB = 128

Record = dict[str, Any]


def check_file(path: Path) -> None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ThiError("It is not a file. Name the files themselves, or put them in the inbox.")
        path.open("rb").close()
    except OSError as error:
        raise ThiError(f"It cannot be opened: {error.strerror}.") from None
    if status.st_size > LARGEST_FILE_MB << 20:
        raise ThiError(f"It has {status.st_size >> 20:,} MB, and the limit is {LARGEST_FILE_MB:,} MB. Split it.")


@contextmanager
def open_sheets(path: Path, profile: Profile) -> Iterator[list[Sheet]]:
    with ExitStack() as stack:
        with _blamed_on_the_file():
            sheets = _sheets(path, profile, stack)
        yield [replace(sheet, blocks=partial(_guarded, sheet)) for sheet in sheets]


def _sheets(path: Path, profile: Profile, stack: ExitStack) -> list[Sheet]:
    with path.open("rb") as stream:
        start = stream.read(8)
    if start.startswith(b"PK\x03\x04"):
        return stack.enter_context(zipped_sheets(path))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return stack.enter_context(xls_sheets(path))
    if start.startswith(b"PAR1"):
        return [Sheet(None, partial(_parquet_blocks, path))]
    if start.startswith(b"%PDF"):
        raise ThiError("It is a PDF. Ask the laboratory for the same results as CSV or xlsx.")
    encoding = encoding_of(path, profile)
    with path.open(encoding=encoding, errors="replace") as text:
        first, _, rest = text.read(2 * LONGEST_LINE).removeprefix("\ufeff").strip().partition("\n")
    if not first:
        raise ThiError("The file is empty.")
    if first[0] == "{" and rest.lstrip().startswith("{") and not first.rstrip().endswith("["):
        return [_json_sheet(partial(_json_lines, path, encoding))]
    if re.match(r"\{|\[\s*\{", first + rest[:1000]):
        return [_json_sheet(partial(enumerate, _json_document(path, encoding), 1))]
    if re.match(r'\{\s*"|\[\s*\{', rest.lstrip()):
        raise ThiError("It is JSON under a line that is not. Remove the first line.")
    if first.lower().startswith(("<?xml", "<html", "<!doctype", "<table")):
        raise ThiError("It is an XML or HTML document. Open it in a spreadsheet, and save it as xlsx or CSV.")
    return [delimited_sheet(path, encoding, profile)]


@contextmanager
def _blamed_on_the_file() -> Iterator[None]:
    try:
        yield
    except ThiError:
        raise
    except Exception as error:
        # The readers of these formats meet damage with every kind of exception.
        raise ThiError(
            f"It is damaged, cut short or locked with a password ({str(error)[:200] or type(error).__name__}). "
            "Save or copy it again."
        ) from error


def _guarded(sheet: Sheet) -> Iterator[Block]:
    with _blamed_on_the_file():
        yield from sheet.blocks()


def _parquet_blocks(path: Path) -> Iterator[Block]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
        names = file.schema_arrow.names
        check_width(len(names), 1)
        size = min(blocks.BLOCK_ROWS, 2 * blocks.BLOCK_CELLS // len(names))
        # The names go on top as row 0, so that the records count from 1.
        number, above = 0, [[name] for name in names]
        for batch in file.iter_batches(size, use_threads=False):
            columns = zip(above, map(_as_cells, batch.columns), strict=True)
            block = Block.from_columns(number, [pa.concat_arrays([pa.array(a, pa.string()), b]) for a, b in columns])
            number, above = number + len(block), [[] for _ in names]
            yield block


def _as_cells(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return pa.array([as_cell(value) for value in column.to_pylist()], pa.string())
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return numbers_as_cells(column)
    return pc.replace_substring(column.cast(pa.string()), "\0", "\ufffd")


def _json_sheet(records: Callable[[], Iterable[tuple[int, Record]]]) -> Sheet:
    # A record may leave out what was not measured, so the columns are known only after a whole pass.
    names: dict[str, str] = {}
    for number, record in records():
        names.update(dict.fromkeys(record, ""))
        check_width(len(names), number)

    def read() -> Iterator[Block]:
        rows = ((number, [as_cell(record.get(name)) for name in names]) for number, record in records())
        return in_blocks(chain([(0, [as_cell(name) for name in names])], rows))

    return Sheet(None, read, point_is_decimal=True)


def _json_lines(path: Path, encoding: str) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(text_lines(path, encoding), 1):
        if line.strip():
            try:
                yield number, dict(_flattened(json.loads(line).items()))
            except (ValueError, AttributeError):
                raise ThiError(f"Line {number} is not one whole JSON object. Mend it or remove it.") from None


def _json_document(path: Path, encoding: str) -> list[Record]:
    if path.stat().st_size > LARGEST_JSON_MB << 20:
        raise ThiError(f"The limit for a JSON document is {LARGEST_JSON_MB} MB. Save it with one object a line.")
    try:
        return list(_leaves(_as_records(json.loads(path.read_text(encoding).removeprefix("\ufeff"))), {}))
    except json.JSONDecodeError as error:
        raise ThiError(f"It is not whole JSON: see line {error.lineno}. Mend it or copy it again.") from None


def _as_records(node: Any) -> Any:
    """A table may be written as one list for each column, or as its `columns` and the rows of its `data`."""
    if not isinstance(node, dict) or not all(isinstance(v, list) and not _has_objects(v) for v in node.values()):
        return node
    if {"columns", "data"} <= node.keys():
        return [dict(zip(node["columns"], row, strict=True)) for row in node["data"]]
    return [dict(zip(node, row, strict=True)) for row in zip(*node.values(), strict=True)]


def _leaves(node: Any, inherited: Record) -> Iterator[Record]:
    """One record for each innermost object of a list, with what the objects round it say, such as the unit's id."""
    if isinstance(node, list):
        for item in node:
            yield from _leaves(item, inherited)
    elif isinstance(node, dict):
        own = dict(_flattened(node.items()))
        lists = [own.pop(key) for key, value in list(own.items()) if isinstance(value, list) and _has_objects(value)]
        yield from _leaves(lists, inherited | own) if lists else [inherited | own]


def _has_objects(items: list[Any]) -> bool:
    return any(isinstance(item, dict) for item in items)


def _flattened(items: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for key, value in items:
        if isinstance(value, dict):
            yield from _flattened((f"{key} {inner}", item) for inner, item in value.items())
        else:
            yield key, value
