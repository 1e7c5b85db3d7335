"""Reports with one column a sample, turned into tables with one row a sample."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import MOST_COLUMNS, Block, Sheet, in_blocks
from thi_platform.intake.dates import is_date
from thi_platform.intake.header_row import has_data, target_of
from thi_platform.intake.headers import NOT_A_RESULT, recognise
from thi_platform.intake.measures import unit_named
from thi_platform.intake.profile import Profile

_LABELS_WITHIN = 4
_FEWEST_TESTS = 2


def label_column(rows: list[list[str]], profile: Profile) -> int | None:
    """The column that names a test in each row, if these first rows are such a report's."""
    for at in range(_LABELS_WITHIN):
        named = [(target_of(row[at], profile), row[at + 1 :]) for row in rows if len(row) > at]
        tests = Counter(target for target, rest in named if target in CATALOGUE and has_data(rest))
        # With one row a result, the same tests come round again for the next sample.
        if len(tests) >= _FEWEST_TESTS and tests.total() < 2 * len(tests):
            return at
    return None


def transposed(sheet: Sheet, labels: int, profile: Profile) -> Sheet:
    """Each row takes the number of the column that it was."""
    rows: list[list[str]] = []
    for block in sheet.blocks():
        if len(rows) + len(block) > MOST_COLUMNS:
            raise ThiError(f"It has one column a sample, and more than {MOST_COLUMNS:,} rows. Transpose the table.")
        rows += map(block.row, range(len(block)))
    columns = [list(column) for column in zip_longest(*filter(None, rows), fillvalue="")]
    tests = [at for at, label in enumerate(columns[labels]) if target_of(label, profile) in CATALOGUE]
    asides = {at: role for at in range(len(columns)) if at != labels and (role := _aside(columns[at], tests))}
    samples = [
        at for at in range(labels + 1, len(columns)) if at not in asides and has_data([columns[at][t] for t in tests])
    ]
    headers = []
    for row, cells in enumerate(zip(*columns, strict=True)):
        header, values = _line(list(cells), labels, samples, row < tests[0], profile)
        if row >= tests[0] and header:
            header = _described(header, {role: cells[at] for at, role in asides.items()})
        headers.append(header)
        for at, value in zip(samples, values, strict=True):
            columns[at][row] = value
    if sum(target_of(header, profile) in CATALOGUE for header in headers) > 2 * len(set(headers)):
        raise ThiError("It has several reports with one column a sample. Give each a sheet of its own.")
    table = [(0, headers), *((at + 1, columns[at]) for at in samples)]

    def blocks() -> Iterator[Block]:
        return in_blocks(table)

    return replace(sheet, blocks=blocks)


def _aside(column: list[str], tests: list[int]) -> str | None:
    """What a column holds, if it is not a sample."""
    beside = [column[at] for at in tests if column[at]]
    headings = [recognise(cell) for cell in column[: tests[0]] if cell]
    if beside and 2 * sum(bool(unit_named(cell)) for cell in beside) >= len(beside):
        return "uom"
    if headings and headings[-1].target in ("method", "uom"):
        return headings[-1].target
    return (
        "limit" if headings and headings[-1].ignored == NOT_A_RESULT and not _is_earlier(column[: tests[0]]) else None
    )


def _is_earlier(top: list[str]) -> bool:
    """A column headed "Previous" is a sample if it has a date."""
    return any(map(is_date, top))


def _line(cells: list[str], labels: int, samples: list[int], is_top: bool, profile: Profile) -> tuple[str, list[str]]:
    """A row's header, and its value for each sample."""
    header, values = cells[labels], [cells[at] for at in samples]
    if not is_top:
        return header, values
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and ":" in filled[0]:
        filled = [part.strip() for part in filled[0].split(":", 1)]
    target = target_of(filled[0], profile) if filled else None
    if len(filled) == 2 and target not in (None, "sampled_on", "test") and recognise(filled[1]).target is None:
        # Said once, as the unit's id is, it holds for every sample.
        return filled[0], [filled[1]] * len(samples)
    if target_of(header, profile) in (None, "test") and values and all(map(is_date, values)):
        is_named = header and target_of(header, profile) is None
        return header if is_named and recognise(header).ignored == NOT_A_RESULT else "Date", values
    return ("" if target_of(header, profile) == "test" else header), values


def _described(header: str, asides: dict[str, str]) -> str:
    """With the method where it sets the limit, and with the unit of measure."""
    entry = CATALOGUE.get(recognise(header).target or "")
    method = asides.get("method", "") if entry and entry.family else ""
    unit = asides.get("uom", "") if entry and entry.unit and not entry.is_whole else ""
    return " ".join(filter(None, [header, method, unit.strip("-") and f"({unit})"]))
