"""The results in a block, whether it has one row a sample or one row a result."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Bools
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Cells, distinct, filled, matching
from thi_platform.intake.columns import read_column
from thi_platform.intake.headers import ENTRIES, MAPPED, NOT_A_RESULT, Meaning, interpret, recognise
from thi_platform.intake.layout import asked_if_risky
from thi_platform.intake.measures import unit_named
from thi_platform.intake.numbers import MarkFinder
from thi_platform.intake.profile import Profile, line_for
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.words import MISSING

_BETWEEN = "\x1f"


def read_block(rows: Rows, find_mark: MarkFinder, refuse_rows: bool) -> dict[str, Result]:
    """With `refuse_rows`, an open question costs the rows that it concerns and not the whole file."""
    layout, results = rows.layout, {}
    signs = {meaning.qualifies: index for index, meaning in enumerate(layout.meanings) if meaning.qualifies}
    for index, meaning in enumerate(layout.meanings):
        if meaning.question:
            # An empty column raises no question.
            if (matching(rows.block.column(index), r"\d") & rows.live).any():
                raise ThiError(f"{quoted(meaning.header)} {meaning.question}.")
        elif meaning.target in ENTRIES:
            cells = _live(rows, index)
            if meaning.target in signs:
                cells = _signed(cells, rows.block.column(signs[meaning.target]))
            if filled(cells).any():
                values = read_column(cells, meaning.target, meaning, layout.profile, find_mark)
                results[meaning.target] = Result(values.numbers, index, values.qualifiers)
    if layout.is_long:
        _read_tests(rows, results, find_mark, refuse_rows)
    return results


def _live(rows: Rows, index: int) -> Cells:
    cells = rows.block.column(index)
    return cells if rows.live.all() else pc.if_else(rows.live, cells, "")


def _signed(cells: Cells, signs: Cells) -> Cells:
    """With the qualifiers of another column put in front."""
    bare = ~matching(cells, "^[<>≤≥]")
    below, above = (
        matching(signs, f"(?i)^({pattern})$") & bare for pattern in ("<=?|≤|lt|u|n\\.?d\\.?|bdl", ">=?|≥|gt")
    )
    has_figure = matching(cells, r"\d")
    prefix = pa.array(np.where(below & has_figure, "<", np.where(above & has_figure, ">", "")), pa.string())
    return pc.if_else(below & ~filled(cells), "ND", pc.binary_join_element_wise(prefix, cells, ""))


def _read_tests(rows: Rows, results: dict[str, Result], find_mark: MarkFinder, refuse_rows: bool) -> None:
    layout, place = rows.layout, rows.layout.place
    cells = _live(rows, place["value"])
    if "qualifier" in place:
        cells = _signed(cells, rows.cells("qualifier"))
    described = pc.binary_join_element_wise(*map(rows.cells, ("test", "method", "uom")), _BETWEEN)
    kinds, which = distinct(described)
    order = np.argsort(which, kind="stable")
    unknown = np.zeros(len(cells), bool)
    for kind, members in zip(kinds, np.split(order, np.cumsum(np.bincount(which))[:-1]), strict=True):
        members = members[rows.live[members] & ~rows.is_electrical[members]]
        test, method, uom = kind.split(_BETWEEN)[:3]
        if not len(members) or not test:
            continue
        meaning = _meaning_of_test(test, method, uom or layout.meanings[place["value"]].unit or "", layout.profile)
        if meaning.question:
            if not refuse_rows and matching(cells.take(members), r"\d").any():
                raise ThiError(f"The test {quoted(meaning.header)} {meaning.question}.")
            cause = f"The test {meaning.question.partition(': ')[0]}."
            rows.refuse(_mask(members, len(cells)), cause, place["test"])
        elif meaning.target in CATALOGUE:
            values = read_column(cells.take(members), meaning.target, meaning, layout.profile, find_mark)
            result = results.setdefault(meaning.target, Result(np.full(len(cells), np.nan), place["value"]))
            result.numbers[members] = values.numbers
            if values.qualifiers is not None:
                earlier = pa.nulls(len(cells), pa.string()) if result.qualifiers is None else result.qualifiers
                result.qualifiers = pc.replace_with_mask(earlier, _mask(members, len(cells)), values.qualifiers)
        else:
            unknown[members] = True
            rows.ignored_tests[meaning.header] = meaning.ignored
    if refuse_rows:
        rows.refuse(unknown, "The test is not one that thi knows.", place["test"])
    rows.skip(unknown, "a test that is not read")
    rows.refuse(
        ~filled(rows.cells("test")) & matching(cells, r"\d"), "It has a value and names no test.", place["value"]
    )


def _mask(members: np.ndarray, count: int) -> Bools:
    mask = np.zeros(count, bool)
    mask[members] = True
    return mask


def _meaning_of_test(test: str, method: str, uom: str, profile: Profile) -> Meaning:
    alone = interpret(test, profile)
    entry = CATALOGUE.get(alone.target or "")
    if entry is None and (alone.resembles or not method):
        return asked_if_risky(alone)
    # A method matters only where it sets the limit, or names the test.
    name = (
        f"{test} {method}"
        if method and (entry is None or entry.family) and not line_for(profile.columns, test)
        else test
    )
    if interpret(name, profile).target is None:
        name = test
    unit = unit_named(uom)
    # Water in "% saturation", or a gas in ppm a day, is another quantity.
    if (together := recognise(f"{test} ({uom})")).ignored == NOT_A_RESULT and alone.rank != MAPPED:
        return together
    if entry is None or not entry.unit or entry.is_whole or (not unit and squashed(uom) in MISSING):
        return interpret(name, profile, test, unit=unit if entry is None else None)
    if unit is None and not line_for(profile.units, test):
        line = f'{quoted(test)} = "{entry.unit}"'
        return replace(
            alone,
            question=f"is in {quoted(uom)}, an unknown unit: put a line such as {line} under [units] in a profile",
        )
    return interpret(name, profile, test, unit=unit)
