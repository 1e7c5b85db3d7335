"""Saying, unit by unit, what was left out that may matter: columns that look like results, and dangerous gas."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import filled, matching
from thi_platform.intake.context import NUMBER
from thi_platform.intake.gas_columns import DANGER
from thi_platform.intake.headers import (
    NEVER_DROPPED,
    NOT_A_RESULT,
    NOT_RECOGNISED,
    OTHER_TEST,
    PERHAPS_NOT_A_RESULT,
    Meaning,
)
from thi_platform.intake.layout import Layout
from thi_platform.intake.numbers import MarkFinder
from thi_platform.intake.questions import Line, Question
from thi_platform.intake.results import read_block
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.toa4 import is_toa4
from thi_platform.intake.validation import Expectation, unexpected

_UNITS_OF_NO_RESULT = (None, "kV", "V", "MVA", "kVA", "years", "°C", "°F")
_UNREAD_COLUMN = (
    'The column looks like a test result, and was not read. Under [columns] in a profile, map it or set it to "ignore".'
)
# Fewer results than this may well have no zero among them.
_FEWEST_RESULTS = 5


def note_unread_columns(rows: Rows) -> None:
    layout = rows.layout
    if not layout.has_results or is_toa4(layout.headers):
        return
    follows_a_result = False
    for index, meaning in enumerate(layout.meanings):
        if meaning.target or meaning.question or not _looks_like_a_result(meaning, layout, follows_a_result):
            follows_a_result = meaning.target in CATALOGUE
            continue
        cells = rows.block.column(index)
        is_number = matching(cells, NUMBER)
        if follows_a_result := bool(2 * is_number.sum() >= filled(cells).sum()):
            rows.note_units(is_number, _UNREAD_COLUMN, index, Check.LEFT_OUT)


def _looks_like_a_result(meaning: Meaning, layout: Layout, follows_a_result: bool) -> bool:
    if meaning.ignored in (NOT_A_RESULT, PERHAPS_NOT_A_RESULT):
        return meaning.resembles in NEVER_DROPPED and meaning.resembles not in layout.place
    is_unknown = meaning.ignored == NOT_RECOGNISED and (follows_a_result or meaning.unit not in _UNITS_OF_NO_RESULT)
    return bool(meaning.resembles or meaning.ignored == OTHER_TEST or is_unknown)


def dangerous(values: dict[str, Floats]) -> dict[str, Bools]:
    return {name: values[name] >= level for name, level in DANGER.items() if name in values}


def with_dangerous_gas(readings: pa.Table) -> list[str]:
    """The units whose main tank has it, those with acetylene first."""
    gases = {name: readings[name].to_numpy() for name in DANGER if name in readings.column_names}
    of_main_tank = pc.equal(readings["component"], MAIN_TANK).to_numpy()
    high = [readings["unit_id"].filter(is_high & of_main_tank) for is_high in dangerous(gases).values()]
    return list(dict.fromkeys(unit for units in reversed(high) for unit in units.unique().to_pylist()))


def note_dangerous_skips(rows: Rows, find_mark: MarkFinder) -> None:
    """Call it once every row has its fate."""
    for why, skipped in rows.left_out.items():
        again = Rows(rows.block.where(skipped), rows.layout, rows.sheet)
        again.unit_ids, results = rows.unit_ids.filter(pa.array(skipped)), {}
        with suppress(ThiError):
            results = read_block(again, find_mark, refuse_rows=True)
        again.issues, named = [], np.zeros(len(again.block), bool)
        for name, is_high in reversed(dangerous({name: found.numbers for name, found in results.items()}).items()):
            cause = f"A sample with dangerous gas was skipped: {why}."
            again.note("unit", is_high & ~named, cause, results[name].column, Check.LEFT_OUT)
            named |= is_high
        rows.issues += again.issues


def check_blank_gases(rows: Rows, measured: dict[str, Result]) -> dict[str, int]:
    """A laboratory that never writes 0 may leave a gas blank when it finds none. Returns the failures."""
    gases = {name: measured[name] for name in COMBUSTIBLE_GASES if name in measured}
    if rows.layout.is_long or len(gases) < 2:
        return {}
    analysed = rows.live & np.any([~np.isnan(result.numbers) for result in gases.values()], axis=0)
    blanks = {name: analysed & ~filled(rows.cells(name)) for name in gases.keys() & FAULT_GASES}
    suspects = {
        Expectation(f"{name} has a zero if it has blanks", Check.BLANKS, high=0, of="min"): name
        for name, blank in sorted(blanks.items())
        if blank.any() and analysed.sum() >= _FEWEST_RESULTS
    }
    failures = unexpected({expectation: gases[name].numbers for expectation, name in suspects.items()})
    doubt = "A gas has blanks beside other gases and never a zero, so a blank may mean not detected."
    question = Question(doubt, (Line("blank_gas", "not detected"),), optional=True)
    counts = {}
    for expectation, name in suspects.items():
        counts[expectation.name] = int(blanks[name].sum() * failures[expectation].any())
        if counts[expectation.name]:
            rows.ask(question, blanks[name], gases[name].column, Check.BLANKS)
    return counts
