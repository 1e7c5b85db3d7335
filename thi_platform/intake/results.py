"""The results in a block, whether it has one row a sample or one row a result."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.blocks import Cells, distinct, filled, matching
from thi_platform.intake.columns import read_column
from thi_platform.intake.context import NUMBER, temperature_question
from thi_platform.intake.gas_columns import gas_questions
from thi_platform.intake.headers import ENTRIES, NEVER_DROPPED, NOT_A_RESULT, Meaning, interpret, recognise
from thi_platform.intake.layout import asked_if_risky
from thi_platform.intake.lexicon import MAPPED
from thi_platform.intake.measures import conversion, unit_named
from thi_platform.intake.numbers import MarkFinder
from thi_platform.intake.profile import IGNORE, Profile, line_for
from thi_platform.intake.questions import Question, UnansweredError, lines_for
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.words import MISSING

_BETWEEN = "\x1f"
_UNREAD_TEST = 'The test was not read. Under [columns] in a profile, map it or set it to "ignore".'
_GOOD_LOSS_AT_ANY_TEMPERATURE_PCT = 0.5


def read_block(rows: Rows, find_mark: MarkFinder, refuse_rows: bool) -> dict[str, Result]:
    """With `refuse_rows`, an open question costs the rows that it concerns and not the whole file."""
    layout, results = rows.layout, {}
    signs = {meaning.qualifies: index for index, meaning in enumerate(layout.meanings) if meaning.qualifies}
    questions = []
    for index, meaning in enumerate(layout.meanings):
        if meaning.question:
            # An empty column raises no question.
            if not (has_figure := matching(rows.block.column(index), r"\d") & rows.live).any():
                continue
            if not (meaning.question.optional or refuse_rows):
                questions.append(meaning.question)
            elif meaning.target in CATALOGUE:
                rows.ask(meaning.question, has_figure, index)
            else:
                rows.questions.append(meaning.question)
        elif meaning.target in ENTRIES:
            cells = _live(rows, index)
            if meaning.target in signs:
                cells = _signed(cells, rows.block.column(signs[meaning.target]))
            if meaning.unit_column is not None:
                cells = _with_units(cells, rows.block.column(meaning.unit_column))
            if filled(cells).any():
                values = read_column(cells, meaning.target, meaning, layout.profile, find_mark)
                results[meaning.target] = Result(values.numbers, index, values.qualifiers)
                questions += filter(None, [None if refuse_rows else _asked_of_values(meaning, values.numbers)])
    if layout.is_long:
        questions += _read_tests(rows, results, find_mark, refuse_rows)
    if not refuse_rows:
        questions += gas_questions(rows, results, find_mark)
    if questions:
        raise UnansweredError(*dict.fromkeys(questions))
    return results


def _asked_of_values(meaning: Meaning, numbers: Floats) -> Question | None:
    return temperature_question(meaning) if (numbers > _GOOD_LOSS_AT_ANY_TEMPERATURE_PCT).any() else None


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


def _with_units(cells: Cells, units: Cells) -> Cells:
    """With the units of measure of another column put behind."""
    return pc.if_else(matching(cells, r"\d$") & filled(units), pc.binary_join_element_wise(cells, units, " "), cells)


def _read_tests(rows: Rows, results: dict[str, Result], find_mark: MarkFinder, refuse_rows: bool) -> list[Question]:
    """Returns the questions for which the whole file must wait."""
    layout, place = rows.layout, rows.layout.place
    cells = _live(rows, place["value"])
    if "qualifier" in place:
        cells = _signed(cells, rows.cells("qualifier"))
    described = pc.binary_join_element_wise(*map(rows.cells, ("test", "method", "uom")), _BETWEEN)
    kinds, which = distinct(described)
    order = np.argsort(which, kind="stable")
    unknown, is_unread = np.zeros((2, len(cells)), bool)
    in_doubt: list[tuple[Meaning, Question, Bools]] = []
    for kind, members in zip(kinds, np.split(order, np.cumsum(np.bincount(which))[:-1]), strict=True):
        members = members[rows.live[members] & ~rows.is_electrical[members]]
        test, method, uom = kind.split(_BETWEEN)[:3]
        if not len(members) or not test:
            continue
        meaning = _meaning_of_test(test, method, uom or layout.meanings[place["value"]].unit or "", layout.profile)
        if meaning.question:
            in_doubt.append((meaning, meaning.question, _mask(members, len(cells))))
        elif meaning.target in CATALOGUE:
            values = read_column(cells.take(members), meaning.target, meaning, layout.profile, find_mark)
            if not refuse_rows and (asked := _asked_of_values(meaning, values.numbers)):
                in_doubt.append((meaning, asked, _mask(members, len(cells))))
                continue
            result = results.setdefault(meaning.target, Result(np.full(len(cells), np.nan), place["value"]))
            result.numbers[members] = values.numbers
            if values.qualifiers is not None:
                earlier = pa.nulls(len(cells), pa.string()) if result.qualifiers is None else result.qualifiers
                result.qualifiers = pc.replace_with_mask(earlier, _mask(members, len(cells)), values.qualifiers)
        else:
            unknown[members] = True
            rows.ignored_tests[meaning.header] = meaning.ignored
            if meaning.ignored != NOT_A_RESULT and line_for(layout.profile.columns, test) != IGNORE:
                is_unread[members] = True
    # A doubt costs only its own rows, unless they are all that the file has of a fault gas or of furan.
    blocking, has_figure = [], matching(cells, r"\d")
    for meaning, question, where in in_doubt:
        name = meaning.target or meaning.resembles
        if name in NEVER_DROPPED and name not in results and not refuse_rows and (where & has_figure).any():
            blocking.append(question)
        elif (where & has_figure).any():
            rows.questions.append(replace(question, optional=True))
        rows.refuse(where & has_figure, question.text if refuse_rows else str(question), place["value"])
    if refuse_rows:
        rows.refuse(unknown, "The test is not one that thi knows.", place["test"])
    rows.note_units(is_unread & matching(cells, NUMBER), _UNREAD_TEST, place["test"], Check.LEFT_OUT)
    rows.skip(unknown, "a test that is not read")
    rows.refuse(
        ~filled(rows.cells("test")) & matching(cells, r"\d"), "It has a value and names no test.", place["value"]
    )
    return blocking


def _mask(members: np.ndarray, count: int) -> Bools:
    mask = np.zeros(count, bool)
    mask[members] = True
    return mask


def _meaning_of_test(test: str, method: str, uom: str, profile: Profile) -> Meaning:
    alone = interpret(test, profile)
    entry = CATALOGUE.get(alone.target or "")
    if entry and entry.family == "breakdown" and (gap := re.fullmatch(r"(?i)kv ?/ ?(2[.,]5 ?mm)", uom)):
        method, uom = method or gap[1], "kV"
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
    if unit and conversion(unit, entry) is None and line_for(profile.units, test):
        unit = None
    if unit is None and not line_for(profile.units, test):
        choices = (*lines_for(test, filter(unit_named, [entry.unit]), "units"), *lines_for(test, [IGNORE], "columns"))
        return replace(alone, question=Question(f"{quoted(test)} is in {quoted(uom)}, an unknown unit.", choices, test))
    return interpret(name, profile, test, unit=unit)
