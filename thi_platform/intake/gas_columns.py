"""Doubts about a table's gas columns that only their figures raise. Each would make an arcing unit look healthy."""

from collections.abc import Iterator

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.intake.columns import read_column
from thi_platform.intake.headers import ALL_GASES, READ_INSTEAD
from thi_platform.intake.numbers import MarkFinder
from thi_platform.intake.profile import IGNORE
from thi_platform.intake.questions import Line, Question, lines_for
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.spelling import quoted

DANGER = {name: prior.danger for name in FAULT_GASES if (prior := CATALOGUE[name].prior) and prior.danger}
# In percent of the oil's volume these stay under such figures. In ppm, even freshly degassed oil has more.
_MOST_IN_PERCENT = {"co2_ppm": 3, "n2_ppm": 12}
_MOST_COMBUSTIBLE_IN_PERCENT, _FEWEST_COMBUSTIBLES = 1, 4


def gas_questions(rows: Rows, results: dict[str, Result], find_mark: MarkFinder) -> Iterator[Question]:
    meanings = rows.layout.meanings
    gases = {name: result for name, result in results.items() if name in (*COMBUSTIBLE_GASES, *_MOST_IN_PERCENT)}
    has_unit = "uom" in rows.layout.place or any(meanings[result.column].unit for result in gases.values())
    if not has_unit and _look_like_percent({name: result.numbers for name, result in gases.items()}):
        doubt = "The gases have no unit of measure, and their figures are too small for ppm."
        if not rows.layout.profile.units.get(ALL_GASES):
            yield Question(doubt, lines_for(ALL_GASES, ("vol %", "ppm"), "units"))
    for index, meaning in enumerate(meanings):
        name = meaning.resembles
        if name in DANGER and name in results and meaning.ignored.endswith(READ_INSTEAD):
            read = results[name]
            other = read_column(rows.block.column(index), name, meaning, rows.layout.profile, find_mark).numbers
            if (rows.live & (other >= DANGER[name]) & ~(read.numbers >= DANGER[name])).any():
                doubt = (
                    f"{quoted(meaning.header)} shows dangerous gas where {quoted(meanings[read.column].header)} does "
                    "not. Which is to be left out?"
                )
                choices = tuple(Line(f"#{at + 1}", IGNORE, "columns") for at in (read.column, index))
                yield Question(doubt, choices, meaning.header)


def _look_like_percent(gases: dict[str, Floats]) -> bool:
    found = {name: values[values > 0] for name, values in gases.items() if (values > 0).any()}
    if not any((values % 1).any() for values in found.values()):
        return False
    if background := found.keys() & _MOST_IN_PERCENT.keys():
        return all(np.median(found[name]) < _MOST_IN_PERCENT[name] for name in background)
    is_small = all(np.median(values) < _MOST_COMBUSTIBLE_IN_PERCENT for values in found.values())
    return is_small and (len(found) >= _FEWEST_COMBUSTIBLES or ("co_ppm" in found and len(found) > 1))
