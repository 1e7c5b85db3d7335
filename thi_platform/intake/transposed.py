"""Reports with one column a sample, turned into tables with one row a sample."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import MOST_COLUMNS, Sheet, in_blocks
from thi_platform.intake.dates import is_date
from thi_platform.intake.header_row import has_data, target_of
from thi_platform.intake.headers import NOT_A_RESULT, recognise
from thi_platform.intake.measures import unit_named
from thi_platform.intake.profile import Profile
from thi_platform.intake.spelling import squashed

_LABELS_WITHIN = 4
_FEWEST_TESTS = 2
_SEVERAL_REPORTS = (
    "It has one column a sample, and several reports under one another. Give each unit a sheet of its own, or "
    "transpose the table."
)


def transposed(sheet: Sheet, top: list[list[str]], profile: Profile) -> Sheet | None:
    """None unless the `top` rows are such a report's. Each new row takes the number of the column that it was."""
    if (labels := _label_column(top, profile)) is None:
        return None
    rows: list[list[str]] = []
    for block in sheet.blocks():
        if len(rows) + len(block) > MOST_COLUMNS:
            raise ThiError(_SEVERAL_REPORTS)
        rows += map(block.row, range(len(block)))
    columns = [list(column) for column in zip_longest(*filter(None, rows), fillvalue="")]
    tests = [at for at, label in enumerate(columns[labels]) if target_of(label, profile) in CATALOGUE]
    asides = {at: role for at in range(len(columns)) if at != labels and (role := _aside(columns[at], tests))}
    samples = [
        at for at in range(labels + 1, len(columns)) if at not in asides and has_data([columns[at][t] for t in tests])
    ]
    lines = [
        _top_line(list(cells), labels, samples, profile)
        if row < tests[0]
        else (
            _described(cells[labels], {role: cells[at] for at, role in asides.items()}),
            [cells[at] for at in samples],
        )
        for row, cells in enumerate(zip(*columns, strict=True))
    ]
    lines += _ids_beside_the_labels(columns[:labels], tests, len(samples), profile)
    headers, values = zip(*lines, strict=True)
    # One report under another would give the second unit's results to the first.
    named = Counter(squashed(header) for header in headers if target_of(header, profile) in ("unit_id", "sampled_on"))
    if max(named.values(), default=0) > 1 or len(tests) >= 2 * len({columns[labels][at] for at in tests}):
        raise ThiError(_SEVERAL_REPORTS)
    table = [(0, headers), *zip((at + 1 for at in samples), zip(*values, strict=True), strict=True)]
    return replace(sheet, blocks=partial(in_blocks, table)) if samples else None


def _label_column(top: list[list[str]], profile: Profile) -> int | None:
    """The column that names a test in each row, with results to its right."""
    for at in range(_LABELS_WITHIN):
        is_test = [
            len(row) > at and target_of(row[at], profile) in CATALOGUE and has_data(row[at + 1 :]) for row in top
        ]
        tests = [row for row, found in zip(top, is_test, strict=True) if found]
        # A date beside each test means one row a result.
        if len({row[at] for row in tests}) >= _FEWEST_TESTS and not all(any(map(is_date, row)) for row in tests):
            return at
    return None


def _ids_beside_the_labels(
    columns: list[list[str]], tests: list[int], count: int, profile: Profile
) -> list[tuple[str, list[str]]]:
    """A line for each id in a column such as "Transformer"."""
    return [
        (heading, [unit] * count)
        for column in columns
        if target_of(heading := column[tests[0] - 1], profile) == "unit_id"
        for unit in {column[at] for at in tests} - {""}
        if not unit_named(unit)
    ]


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


def _top_line(cells: list[str], labels: int, samples: list[int], profile: Profile) -> tuple[str, list[str]]:
    """The header that a row above the tests gives, and its value for each sample."""
    header, values = cells[labels], [cells[at] for at in samples]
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
