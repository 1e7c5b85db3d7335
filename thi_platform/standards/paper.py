"""The paper's degree of polymerisation (DP): measured, or from the worst furan on record that can be believed."""

from dataclasses import dataclass

import numpy as np

from thi_platform.domain.findings import Finding, Grades, floor_of
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, pick, to_dates
from thi_platform.domain.grades import BAD, MODERATE, VERY_BAD
from thi_platform.domain.paper import furan_at, polymerisation
from thi_platform.domain.rules import Rule
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.wording.phrases import choose

FURAN, DP = "furan_ppm", "dp"
_ACTIONS = (
    *("",) * MODERATE,
    "Repeat the furan test, and avoid overloading the unit",
    "Limit the load, and plan a rewind or a replacement",
    "Replace or rewind the unit: its paper may not survive a through fault",
)
_UNCONFIRMED = "Limit the load, and test the furan now to confirm the state of the paper: one result is not proof"
_DOUBTFUL = "Repeat the furan test. If the oil was changed after the high result, record that"


@dataclass(frozen=True)
class _Worst:
    """Each unit's worst result among some rows. Arrays are (units,)."""

    row: Ints
    value: Floats
    day: Floats


def _worst(fleet: Fleet, name: str, rows: Bools) -> _Worst:
    values, worst = fleet.column(name), np.full(len(fleet), np.nan)
    (np.fmin if name == DP else np.fmax).at(worst, fleet.unit[rows], values[rows])
    row = fleet.last_row(rows & (values == worst[fleet.unit]))
    return _Worst(row, worst, pick(fleet.day, row))


def examine_paper(fleet: Fleet, limits: UnitLimits) -> Examination:
    """New oil takes the furans away and leaves the paper as it was, so only a rewind starts the record again."""
    everyone, position, furan = np.arange(len(fleet)), np.arange(len(fleet.day)), fleet.column(FURAN)
    since_rewind = fleet.day >= fleet.last_event("rewind")[fleet.unit]
    has_furan, has_dp = since_rewind & ~np.isnan(furan), since_rewind & ~np.isnan(fleet.column(DP))

    def count(rows: Bools) -> Ints:
        return np.bincount(fleet.unit[rows], minlength=len(fleet))

    is_upgraded = (fleet.units["paper_type"] == "upgraded").to_numpy(bool)
    times = np.where(is_upgraded, np.fmax(limits.get(f"{FURAN}.upgraded_times", everyone), 1), 1)
    by_dp = Ladder(
        DP, {grade: limits.get(f"{FURAN}.dp", everyone, VERY_BAD - grade) for grade in (MODERATE, BAD, VERY_BAD)}
    )
    by_furan = Ladder(FURAN, {grade: furan_at(bound) / times for grade, bound in by_dp.rungs.items()})
    share = limits.get("rules.furan_agreement", everyone)

    def is_alone(result: _Worst) -> Bools:
        return count(has_furan & (furan >= (share * result.value)[fleet.unit])) == 1

    # A lone high result between lower ones is in doubt. Without an earlier one, an unrecorded oil change is as likely.
    highest = _worst(fleet, FURAN, has_furan)
    changes = fleet.events[
        (fleet.events["kind"] == "oil_change") & (fleet.events["day"] > highest.day[fleet.events["unit"]])
    ]
    changed_on = np.full(len(fleet), np.inf)
    np.minimum.at(changed_on, changes["unit"].to_numpy(), changes["day"].to_numpy())
    is_later = has_furan & (position > highest.row[fleet.unit]) & (fleet.day < changed_on[fleet.unit])
    is_between = (count(is_later) > 0) & (count(has_furan & (position < highest.row[fleet.unit])) > 0)
    is_doubtful = is_alone(highest) & is_between & (by_furan.floor(highest.value) > 1)
    # A retest that is low too settles the matter.
    is_disproved = is_doubtful & (count(is_later) > 1)
    has_furan &= ~(is_doubtful[fleet.unit] & (position == highest.row[fleet.unit]))

    believed, measured = _worst(fleet, FURAN, has_furan), _worst(fleet, DP, has_dp)
    floors = {FURAN: by_furan.floor(believed.value), DP: by_dp.floor(measured.value)}
    bad_samples = count(has_dp & (fleet.column(DP) < by_dp.rungs[MODERATE][fleet.unit]))
    is_confirmed = {FURAN: ~is_alone(believed) | (floors[DP] >= BAD), DP: (bad_samples > 1) | (floors[FURAN] >= BAD)}

    def finding(rule: Rule, ladder: Ladder, result: _Worst, floor: Grades, where: Bools) -> Finding:
        unit, past = np.flatnonzero(where), ladder.floor(result.value)
        facts = {
            "dp": polymerisation((result.value * times)[unit]),
            "dp_limit": by_dp.limit_at(past[unit], unit),
            "times": times[unit],
            "later": pick(furan, fleet.last_row(is_later)[unit]),
        }
        excess = 0.0 if rule == Rule.DOUBTFUL_FURAN else ladder.excess(result.value, unit)
        return Finding(
            rule,
            ladder.name,
            unit,
            floor[unit],
            result.day[unit],
            result.value[unit],
            ladder.limit_at(past[unit], unit),
            limits.source(f"{FURAN}.dp", unit),
            excess,
            facts=facts,
        )

    doubt = finding(
        Rule.DOUBTFUL_FURAN, by_furan, highest, np.full(len(fleet), MODERATE, np.int8), is_doubtful & ~is_disproved
    )
    aged, unconfirmed = [], []
    for ladder, result in ((by_furan, believed), (by_dp, measured)):
        floor = floors[ladder.name]
        is_unproved = (floor >= BAD) & ~is_confirmed[ladder.name]
        aged.append(finding(Rule.AGED_PAPER, ladder, result, floor, (floor > 1) & ~is_unproved))
        unconfirmed.append(finding(Rule.UNCONFIRMED_PAPER, ladder, result, floor, is_unproved))

    proved = floor_of(len(fleet), aged)
    action = choose(_ACTIONS, proved)
    action[doubt.unit[proved[doubt.unit] <= MODERATE]] = _DOUBTFUL
    action[floor_of(len(fleet), unconfirmed) > proved] = _UNCONFIRMED
    estimate = polymerisation(believed.value * times)
    is_measured = ~np.isnan(measured.value) & ~(estimate < measured.value)
    columns = {
        "worst_furan_ppm": believed.value,
        "dp": np.floor(np.where(is_measured, measured.value, estimate).round(6)),
        "dp_on": to_dates(np.where(is_measured, measured.day, believed.day)),
    }
    return Examination([*aged, *unconfirmed, doubt], columns, action, lambda: [by_furan])
