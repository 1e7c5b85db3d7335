"""The slips that laboratories really make, which give values that are possible and wrong. A doubt removes nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import DAYS_PER_YEAR, Floats, Ints
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.domain.state import AGE_TOLERANCE_YEARS
from thi_platform.intake.report import FileReport
from thi_platform.intake.rows import ISSUES
from thi_platform.intake.suspects import Suspect, as_unread, exchanged, looks_treated, rescaled
from thi_platform.intake.unread import UNREAD
from thi_platform.intake.validation import Expectation, unexpected

_GASES = (*COMBUSTIBLE_GASES, "co2_ppm", "o2_ppm", "n2_ppm")
_COMPARED = [n for n, entry in CATALOGUE.items() if n in _GASES or (entry.panel in ("oil", "furan") and entry.unit)]
# A slip concerns a whole column, so this many units show it as well as all do.
_UNITS_COMPARED = 300
# One unit's result may well jump thirtyfold. That of most of several units does not.
_SEVERAL, _FACTOR_FOR_SEVERAL, _FACTOR_FOR_FEW = 3, 30, 70
# Two gases show a swap only where they used to differ this much, and fit this much better the other way round.
_TELLING_FACTOR, _BETTER_FIT = 5, 4
# Oil holds several times as much of the second as of the first.
_LESSER = (("co_ppm", "co2_ppm"), ("o2_ppm", "n2_ppm"))
_MOST_OF_THE_LESSER = 1.5
_TDCG_ROUNDING_SHARE, _TDCG_ROUNDING_PPM = 0.1, 3


@dataclass(frozen=True)
class Known:
    """What was on record before the file."""

    years_built: Callable[[list[str]], dict[str, int]] = field(default=lambda units: {})
    earlier: Callable[[list[str], list[int], Sequence[str]], list[tuple]] = field(default=lambda *asked: [])
    """For units, days and measurements: a few samples from before each day, oldest first, each as the unit's position
    and the values."""


@dataclass(frozen=True)
class _Doubt:
    expectation: Expectation
    figures: Floats
    """What the expectation judges."""
    rows: Ints
    """The reading of each figure."""
    column: str
    cause: str
    beside: tuple[str, Floats] | None = None
    """For each figure, the value that the reading was compared with, and its name."""
    suspects: Callable[[], list[Suspect]] = list
    """What the doubted columns would hold, if the expectation fails."""


def find_slips(readings: pa.Table, nameplates: pa.Table, known: Known, report: FileReport) -> tuple[pa.Table, pa.Table]:
    """The issues, which are entered in `report` too, and as unread results the values that may be too good."""
    readings = readings.filter(pc.and_not(pc.equal(readings["component"], MAIN_TANK), readings["excluded"]))
    if not len(readings):
        return ISSUES.empty_table(), UNREAD.empty_table()
    sheet = _Sheet(readings)
    doubts = [*_short_sums(sheet), *_against_the_year(sheet, nameplates, known), *_against_history(sheet, known)]
    failures = unexpected({doubt.expectation: doubt.figures for doubt in doubts})
    report.checks.update({expectation.name: int(failed.sum()) for expectation, failed in failures.items()})
    upheld = [doubt for doubt in doubts if failures[doubt.expectation].any()]
    found = [sheet.issues(doubt, failures[doubt.expectation]) for doubt in upheld]
    report.add_issues(issues := pa.concat_tables([ISSUES.empty_table(), *found]))
    return issues, as_unread(readings, [suspect for doubt in upheld for suspect in doubt.suspects()])


class _Sheet:
    def __init__(self, readings: pa.Table) -> None:
        encoded = readings["unit_id"].combine_chunks().dictionary_encode()
        self.readings, self.ids, self.unit = readings, encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        self.day = readings["sampled_on"].cast(pa.int32()).to_numpy()
        self.rows = np.arange(len(readings))
        self.values = {name: readings[name].to_numpy() for name in readings.column_names if name in CATALOGUE}

    def issues(self, doubt: _Doubt, failed: np.ndarray) -> pa.Table:
        """One for each unit, at the last of its rows that failed."""
        at = np.flatnonzero(failed)[::-1]
        at = np.sort(at[np.unique(self.unit[doubt.rows[at]], return_index=True)[1]])
        rows = self.readings.take(doubt.rows[at])
        texts = [f"{value:.10g}" if type(value) is float else str(value) for value in rows[doubt.column].to_pylist()]
        if doubt.beside:
            name, others = doubt.beside
            texts = [f"{text} ({name} {other:.6g})" for text, other in zip(texts, others[at], strict=True)]
        same = {
            "scope": "unit",
            "source_column": doubt.column,
            "cause": doubt.cause,
            "check_name": doubt.expectation.check,
        }
        columns = {name: pa.repeat(str(text), len(at)) for name, text in same.items()}
        columns |= {name: rows[name] for name in ("sheet", "source_row", "unit_id")}
        return pa.table(columns | {"raw_text": texts}, schema=ISSUES)


def _short_sums(sheet: _Sheet) -> Iterator[_Doubt]:
    if "tdcg_ppm" in sheet.values and (gases := [sheet.values[n] for n in COMBUSTIBLE_GASES if n in sheet.values]):
        total = np.nansum(gases, axis=0)
        surplus = sheet.values["tdcg_ppm"] + _TDCG_ROUNDING_PPM - total * (1 - _TDCG_ROUNDING_SHARE)
        cause = "TDCG is under the sum of its gases. The gases count; ask the laboratory which is right."
        expectation = Expectation("tdcg_ppm covers its gases", Check.TDCG, low=0)
        yield _Doubt(expectation, surplus, sheet.rows, "tdcg_ppm", cause, ("their sum is", total))


def _against_the_year(sheet: _Sheet, nameplates: pa.Table, known: Known) -> Iterator[_Doubt]:
    years = known.years_built(sheet.ids)
    if "year_built" in nameplates.column_names:
        said = zip(nameplates["unit_id"].to_pylist(), nameplates["year_built"].to_pylist(), strict=True)
        years |= {unit: year for unit, year in said if year}
    if not years:
        return
    built = np.array([years.get(unit, np.nan) for unit in sheet.ids], float)[sheet.unit]
    age = 1970 + (sheet.day + 1) / DAYS_PER_YEAR - built
    cause = "The sample is from before the unit was built: a date is wrong, or the id has passed to a new unit."
    expectation = Expectation("sampled_on follows year_built", Check.BUILT, low=0)
    yield _Doubt(expectation, age, sheet.rows, "sampled_on", cause, ("built", built))
    if "age_years" in sheet.values:
        cause = "The age disagrees with the year built. The year built counts."
        expectation = Expectation("age_years agrees with year_built", Check.AGE, high=AGE_TOLERANCE_YEARS)
        gap = np.abs(sheet.values["age_years"] - (age - 0.5))
        yield _Doubt(expectation, gap, sheet.rows, "age_years", cause, ("built", built))


def _against_history(sheet: _Sheet, known: Known) -> Iterator[_Doubt]:
    if not (names := [name for name in _COMPARED if name in sheet.values]):
        return
    rows, new, old = (dict(zip(names, matrix.T, strict=True)) for matrix in _last_two(sheet, names, known))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = {name: np.where((new[name] > 0) & (old[name] > 0), new[name] / old[name], np.nan) for name in names}
        is_treated = looks_treated(new, old, {name for name in names if (ratios[name] < 1 / _FACTOR_FOR_SEVERAL).any()})
        for name, ratio in ratios.items():
            is_few = np.isfinite(ratio).sum() < _SEVERAL
            factor = _FACTOR_FOR_FEW if is_few else _FACTOR_FOR_SEVERAL
            # In one or two units, a leap of a fault gas is far likelier to be a fault.
            high = None if is_few and name in FAULT_GASES else factor
            expectation = Expectation(f"{name} keeps its scale", Check.SCALE, 1 / factor, high, "median")
            cause = (
                f"{CATALOGUE[name].title} is far from the same units' earlier results, as with ppb for ppm or a "
                "fraction for percent. It counts as it stands. If so, reload the file with the right unit."
            )
            is_explained = is_few and is_treated and CATALOGUE[name].panel == "gas"
            suspects = list if is_explained else partial(rescaled, name, sheet.values[name], ratio)
            yield _Doubt(expectation, ratio, rows[name], name, cause, ("before:", old[name]), suspects)
        gases = [name for name in names if name in _GASES]
        now, then = ({name: np.log1p(side[name]) for name in gases} for side in (new, old))
        for one, other in combinations(gases, 2):
            straight = np.abs(now[one] - then[one]) + np.abs(now[other] - then[other])
            crossed = np.abs(now[one] - then[other]) + np.abs(now[other] - then[one])
            fit = np.where(
                np.abs(then[one] - then[other]) > np.log(_TELLING_FACTOR), straight / (crossed + 0.1), np.nan
            )
            expectation = Expectation(f"{one} is not {other}", Check.SWAP, high=_BETTER_FIT, of="median")
            suspects = partial(exchanged, one, other, sheet.values)
            yield _Doubt(expectation, fit, rows[one], one, _swapped(one, other), ("before:", old[one]), suspects)
        for one, other in _LESSER:
            if {one, other} <= {*gases}:
                ratio = np.where((rows[one] == rows[other]) & (new[other] > 0), new[one] / new[other], np.nan)
                expectation = Expectation(f"{one} is under {other}", Check.SWAP, high=_MOST_OF_THE_LESSER, of="median")
                yield _Doubt(expectation, ratio, rows[one], one, _swapped(one, other), (f"{other} is", new[other]))


def _swapped(one: str, other: str) -> str:
    return (
        f"{CATALOGUE[one].title} and {CATALOGUE[other].title} seem to have changed places. They count as they stand. "
        "If they have, map both under [columns] in a profile and reload the file."
    )


def _last_two(sheet: _Sheet, names: list[str], known: Known) -> tuple[Ints, Floats, Floats]:
    """(units, names) the row of each unit's newest result, that result, and the one before it."""
    chosen = np.flatnonzero(sheet.unit < _UNITS_COMPARED)
    chosen = chosen[np.lexsort((sheet.day[chosen], sheet.unit[chosen]))]
    ids, columns = sheet.ids[:_UNITS_COMPARED], np.arange(len(names))
    start = np.searchsorted(sheet.unit[chosen], np.arange(len(ids) + 1))
    values = np.column_stack([sheet.values[name][chosen] for name in names])
    latest = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(chosen))[:, None]))
    newest = latest[start[1:] - 1]
    before = np.where(newest > 0, latest[np.maximum(newest - 1, 0), columns], -1)
    new, old = (np.where(at >= start[:-1, None], values[at, columns], np.nan) for at in (newest, before))
    for unit, *stored in known.earlier(ids, sheet.day[chosen[start[1:] - 1]].tolist(), names):
        found = np.array(stored, float)
        old[unit] = np.where(np.isnan(found), old[unit], found)
    return chosen[newest], new, old
