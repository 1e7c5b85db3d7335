"""The windings, by the worst reading of each test."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from thi_platform.domain.components import ComponentKind
from thi_platform.domain.electrical import REDUCED_TO
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.rules import Rule
from thi_platform.standards.component_history import (
    KEY,
    History,
    Measure,
    Verdicts,
    as_finding,
    past_limits,
    worst_of_each,
)
from thi_platform.standards.electrical_readings import doubtful, not_judged, readings_of
from thi_platform.standards.ladder import UnitLimits
from thi_platform.standards.winding_measures import measures_of

ACTIONS = {
    GOOD: "Repeat the test of {} that is on watch at the next outage",
    MODERATE: "Repeat the abnormal test of {}, and plan the repair that it points to",
    BAD: "Repeat the abnormal test of {} now, and inspect the unit inside before relying on it",
}
# A figure that a file may also give for the whole unit has the same limits either way.
_RUNGS = {
    name: {GOOD: f"{name}.watch", BAD if CATALOGUE[name].is_grave else MODERATE: f"{name}.abnormal"}
    for name in REDUCED_TO
} | {
    name: {floor: f"winding.{name}.{step}" for floor, step in steps.items()}
    for name, steps in {
        "tip_up_pct": {GOOD: "watch"},
        "core_resistance_mohm": {GOOD: "watch"},
        "capacitance_change_pct": {MODERATE: "abnormal"},
        "resistance_change_pct": {MODERATE: "abnormal"},
        "resistance_spread_pct": {MODERATE: "abnormal", BAD: "critical"},
    }.items()
}
_LOW_IS_WORSE = ("insulation_resistance_mohm", "core_resistance_mohm", "polarisation_index")


def examine(history: History, limits: UnitLimits) -> Verdicts:
    measures, readings = measures_of(readings_of(history))
    findings = doubtful(readings)
    for name in dict.fromkeys(measure.name for measure in measures):
        rows = pd.concat([measure.rows.assign(rule=measure.rule) for measure in measures if measure.name == name])
        found = past_limits(rows, limits, _RUNGS[name], low_is_worse=name in _LOW_IS_WORSE)
        # A reading that is off its nameplate and off its neighbours is one finding.
        found = found.sort_values("excess", kind="stable").drop_duplicates([*KEY, "series"], keep="last")
        for rule, worst in worst_of_each(found).groupby("rule"):
            findings.append(as_finding(Rule(str(rule)), name, worst))
    judged = pd.concat([readings[readings["doubt"] != ""], *(measure.rows for measure in measures)])
    return Verdicts([*findings, *not_judged(readings, judged)], judged[KEY].drop_duplicates(), measures)


def with_winding_results(fleet: Fleet, measures: Sequence[Measure] | None = None) -> Fleet:
    """For the models: each test's worst standing reading becomes the unit's result, on the day of its newest one.

    Give it the `measures` if the fleet has been examined already.
    """
    history = History.of(fleet, ComponentKind.WINDING)
    if measures is None:
        measures = [] if history.samples.empty else measures_of(readings_of(history))[0]
    parts = []
    for name in REDUCED_TO.keys() & {measure.name for measure in measures}:
        rows = pd.concat([measure.rows[["unit", "day", "value"]] for measure in measures if measure.name == name])
        worst = rows.groupby("unit", as_index=False).agg(
            {"day": "max", "value": "min" if name in _LOW_IS_WORSE else "max"}
        )
        parts.append(worst.assign(**{name: worst["value"].clip(upper=CATALOGUE[name].high)}).drop(columns="value"))
    if not parts:
        return fleet
    own = pd.DataFrame({"unit": fleet.unit, "day": fleet.day, **fleet.values})
    days = pd.concat([own, *parts]).groupby(["unit", "day"])
    merged = days.max()
    for name in merged.columns.intersection(_LOW_IS_WORSE):
        merged[name] = days[name].min()
    unit, day = (merged.index.get_level_values(name).to_numpy(np.int64) for name in ("unit", "day"))
    values = {str(name): merged[name].to_numpy(float) for name in merged}
    # Or a result that an evaluation hides could be worked out again.
    others = fleet.others[~fleet.others["component"].isin(history.known["component"])]
    return replace(fleet, unit=unit, day=day, values=values, others=others)
