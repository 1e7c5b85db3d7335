"""The paper's degree of polymerisation (DP), by Chendong's equation, from the worst furan on record."""

import numpy as np

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet, Floats, pick
from thi_platform.domain.grades import BAD, MODERATE, VERY_BAD
from thi_platform.domain.rules import Rule
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.wording.phrases import choose

FURAN = "furan_ppm"
NEW_PAPER_DP = 1200
_INTERCEPT, _SLOPE = 1.51, 0.0035
_ACTIONS = (
    *("",) * MODERATE,
    "Repeat the furan test, and avoid overloading the unit",
    "Limit the load, and plan a rewind or a replacement",
    "Replace or rewind the unit: its paper may not survive a through fault",
)


def polymerisation(furan_ppm: Floats) -> Floats:
    return (_INTERCEPT - np.log10(np.maximum(furan_ppm, furan_at(NEW_PAPER_DP)))) / _SLOPE


def furan_at(dp: Floats | float) -> Floats:
    return np.power(10, _INTERCEPT - _SLOPE * dp)


def examine_paper(fleet: Fleet, limits: UnitLimits) -> Examination:
    """New oil takes the furans away and leaves the paper as it was, so only a rewind starts the record again."""
    everyone, furan = np.arange(len(fleet)), fleet.column(FURAN)
    counts = ~np.isnan(furan) & (fleet.day >= fleet.last_event("rewind")[fleet.unit])
    worst = np.full(len(fleet), np.nan)
    np.fmax.at(worst, fleet.unit[counts], furan[counts])
    day, dp = pick(fleet.day, fleet.last_row(counts & (furan == worst[fleet.unit]))), polymerisation(worst)

    bounds = {grade: limits.get(f"{FURAN}.dp", everyone, VERY_BAD - grade) for grade in (MODERATE, BAD, VERY_BAD)}
    ladder = Ladder(FURAN, {grade: furan_at(bound) for grade, bound in bounds.items()})
    floor = ladder.floor(worst)
    unit = np.flatnonzero(floor > 1)
    facts = {"dp": dp[unit], "dp_limit": Ladder(FURAN, bounds).limit_at(floor[unit], unit)}
    finding = Finding(
        Rule.AGED_PAPER,
        FURAN,
        unit,
        floor[unit],
        day[unit],
        worst[unit],
        ladder.limit_at(floor[unit], unit),
        limits.source(f"{FURAN}.dp", unit),
        ladder.excess(worst, unit),
        facts=facts,
    )
    columns = {"worst_furan_ppm": worst, "dp": np.floor(dp.round(6))}
    return Examination([finding], columns, choose(_ACTIONS, floor), lambda: [ladder])
