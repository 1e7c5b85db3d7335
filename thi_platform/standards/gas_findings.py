"""The floors that the main tank's gases set, and how soon each unit needs a look."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.components import MONITOR
from thi_platform.domain.findings import Finding, Grades, Texts, floor_of
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, pick, to_dates
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_BAD
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.domain.state import State
from thi_platform.standards.examination import Examination
from thi_platform.standards.gas import GASES, TDCG, TREATMENTS, GasRecord, Reading, Total
from thi_platform.standards.gas_diagnosis import diagnose, ratio_of
from thi_platform.standards.gas_limits import ACETYLENE, CONDITIONS, HIGH_RISK_GASES, GasLimits
from thi_platform.standards.hold import holds, treated_while_faulty
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import CUSTOM_SOURCE
from thi_platform.wording.findings import sentences
from thi_platform.wording.phrases import choose, or_null

# When to resample is for the work list to say.
_BY_FLOOR = (
    *("",) * BAD,
    "Plan electrical tests to find the fault",
    "Consider taking the unit out of service until the fault is found",
)
_HELD = "The hold ends with a second clean sample a month after the first, or a clearance if the fault was repaired"
_ARCING = "Look for arcing, which rising acetylene points to"
_FAST = "Be ready to take the unit out of service: it is gassing fast"
_GASSING_COLUMNS = ("gassing", "gassing_is_urgent", "gas_urgency", "gassing_on")


def examine_gas(fleet: Fleet, state: State, limits: UnitLimits) -> Examination:
    """A monitor and the laboratory are judged apart, since they seldom agree, and the worse of the two counts."""
    if MONITOR not in fleet.values:
        return _examine(GasRecord(fleet, state, limits))

    def of_rows(rows: Bools) -> GasRecord:
        kept = {gas: np.where(rows, fleet.values[gas], np.nan) for gas in fleet.values.keys() & {*GASES, TDCG}}
        return GasRecord(replace(fleet, values=fleet.values | kept), state, limits)

    by_monitor = fleet.values[MONITOR] == 1
    laboratory = of_rows(~by_monitor)
    # Two laboratory samples since a monitor fell silent replace it.
    last_read = fleet.last_row(by_monitor)
    second_last = pick(fleet.previous_row(laboratory.has_result), fleet.last_row(laboratory.has_result))
    monitor = of_rows(by_monitor & ~(second_last > last_read)[fleet.unit])
    return _worse(_examine(laboratory), _examine(monitor), last_read > fleet.last_row(laboratory.has_result))


def _worse(one: Examination, other: Examination, other_is_newer: Bools) -> Examination:
    floors = [floor_of(len(other_is_newer), examination.findings) for examination in (one, other)]
    urgency = [examination.columns["gas_urgency"] for examination in (one, other)]
    more_urgent = urgency[1] > urgency[0]
    leads = (floors[1] > floors[0]) | (floors[1] == floors[0]) & (
        more_urgent | other_is_newer & (urgency[1] == urgency[0])
    )
    columns = {
        name: pd.Series(column)
        .mask(more_urgent if name in _GASSING_COLUMNS else leads, pd.Series(other.columns[name]))
        .values
        for name, column in one.columns.items()
    }
    columns["gas_hold"] = one.columns["gas_hold"] | other.columns["gas_hold"]
    return Examination(one.findings + other.findings, columns, np.where(leads, other.action, one.action), one.ladders)


def _examine(record: GasRecord) -> Examination:
    count = len(record.fleet)
    everyone, newest = np.arange(count), record.fleet.last_row(record.has_result)
    readings = record.readings(everyone, newest)
    total = record.total(everyone, newest, readings)
    co2_co = ratio_of(readings["co2_ppm"], readings["co_ppm"])
    monoxide = readings["co_ppm"]
    may_be_rising = monoxide.is_rising | monoxide.has_no_past & (monoxide.value > monoxide.against.table2)
    burns_paper = may_be_rising & (co2_co < record.limits.get("rules.paper_co2_co", everyone))
    floor = np.max([total.floor, MODERATE * burns_paper, *(reading.floor for reading in readings.values())], axis=0)

    findings, gassing, gassing_on = [], np.full(count, "", object), np.full(count, np.nan)
    for gas, reading in readings.items():
        of_paper = burns_paper & (gas == "co_ppm")
        is_gassing = reading.is_gassing | of_paper & reading.is_rising
        gassing_on = np.fmax(gassing_on, np.where(is_gassing, reading.day, np.nan))
        for finding in _gas_findings(record, reading, of_paper, co2_co, floor < BAD):
            findings.append(finding)
            if (active := is_gassing[finding.unit]).any():
                # Acetylene ends up before the gases of the cooler faults.
                earlier = gassing[finding.unit[active]]
                gassing[finding.unit[active]] = sentences(finding)[active] + np.where(earlier == "", "", " " + earlier)
    held = _hold_findings(record, floor < BAD)
    findings += [_total_finding(record, total, floor < BAD), *held, _treatment_finding(record)]

    # Laboratories round to 1 ppm, so acetylene within Table 2 often steps up and down by itself.
    acetylene = readings[ACETYLENE]
    arcing = acetylene.is_gassing & (acetylene.value > acetylene.against.table2)
    fast = np.max([reading.fast.floor for reading in readings.values()], axis=0)
    urgency = np.select(
        [gassing == "", (floor == VERY_BAD) | (fast == BAD), arcing | (floor == BAD) | (fast == MODERATE)],
        [Severity.NONE, Severity.CRITICAL, Severity.HIGH],
        Severity.MEDIUM,
    )
    is_held = floor_of(count, held) == MODERATE
    columns = diagnose(record, readings, total) | {
        "gassing": or_null(gassing),
        "gassing_is_urgent": urgency >= Severity.HIGH,
        "gas_urgency": urgency,
        "gassing_on": to_dates(gassing_on),
        "gas_hold": is_held,
        "awaits_clean_sample": is_held & (floor < MODERATE),
    }
    action = choose(_BY_FLOOR, floor)
    action[is_held & (floor < MODERATE)] = _HELD
    action[arcing & (floor == MODERATE)] = _ARCING
    action[(fast == BAD) & (floor == BAD)] = _FAST
    return Examination(findings, columns, action, partial(_ladders, record, readings, total))


def _ladders(record: GasRecord, readings: dict[str, Reading], total: Total) -> list[Ladder]:
    """An imputed gas stands for a result on the day of the unit's newest sample, after its last measured one."""
    fleet, everyone = record.fleet, np.arange(len(record.fleet))
    context = record.context(everyone, fleet.last_row(fleet.is_sample))
    treated_on = fleet.last_event(*TREATMENTS)
    ladders = [total.ladder]
    for gas, reading in readings.items():
        previous = np.where(reading.day >= treated_on, reading.value, np.nan)
        ladders.append(GasLimits(gas, everyone, *context, previous, record.limits, reading.against.is_sensor).ladder())
    return ladders


def _gas_findings(
    record: GasRecord, reading: Reading, of_paper: Bools, co2_co: Floats, no_worse_gas: Bools
) -> list[Finding]:
    """One finding for each unit in which the gas sets a floor, under the rule that says most."""
    against, gas, floor = reading.against, reading.against.gas, np.maximum(reading.floor, MODERATE * of_paper)
    is_fast = (reading.fast.floor > 1) & ~of_paper
    # With no earlier result, nothing shows that a high level is old and stable.
    alarming = (_is_unproved(reading) | of_paper & ~reading.is_rising) & no_worse_gas & ~against.shares_oil
    is_arcing = alarming & (gas == ACETYLENE) & (reading.value > against.table2)
    alert = np.select([is_arcing, alarming], [Severity.HIGH, Severity.MEDIUM], Severity.NONE)
    found = []
    for rule, where in (
        (Rule.GAS_LEVEL, (floor > 1) & ~is_fast & ~of_paper),
        (Rule.FAST_GAS_RISE, is_fast),
        (Rule.PAPER_GASSING, of_paper),
    ):
        if len(unit := np.flatnonzero(where)) or rule == Rule.GAS_LEVEL:
            limit, source = _highest_limit(reading, unit)
            facts = _facts(record, reading, unit, (gas in FAULT_GASES) or rule == Rule.PAPER_GASSING)
            facts |= {"co2_co": co2_co[unit], "co2_co_limit": record.limits.get("rules.paper_co2_co", unit)}
            excess = np.where(reading.above_table1[unit], against.levels.excess(reading.value, unit), 0)
            found.append(
                Finding(
                    rule,
                    gas,
                    unit,
                    floor[unit].astype(np.int8),
                    reading.day[unit],
                    reading.value[unit],
                    limit,
                    source,
                    excess,
                    facts=facts,
                    alert=alert[unit],
                )
            )
    return found


def _is_unproved(reading: Reading) -> Bools:
    counts = reading.against.gas in HIGH_RISK_GASES
    return counts & reading.has_no_past & (reading.floor == MODERATE) & ~reading.is_gassing & ~reading.has_dropped


def _highest_limit(reading: Reading, unit: Ints) -> tuple[Floats, Texts]:
    """The highest level that the gas is past, with its source. Within Table 1, the level that makes its rise fast."""
    against, gas, value = reading.against, reading.against.gas, reading.value[unit]
    level: Grades = against.levels.floor(reading.value)[unit]
    allowance = np.where(level >= MODERATE, against.allowance[unit], 0)
    past_table2 = value > (against.table2 + against.allowance)[unit]
    limit = np.where(
        level >= BAD,
        against.levels.limit_at(level, unit),
        np.where(past_table2, against.table2[unit] + allowance, against.table1[unit]),
    )
    source = np.where(past_table2, against.source("table2", unit), against.source("table1", unit))
    if (by_condition := (level >= BAD) & (limit > against.table2[unit] + allowance)).any():
        steps = level[by_condition] - MODERATE
        source[by_condition] = against.limits.source(f"{gas}.conditions", unit[by_condition], CONDITIONS, steps)
    source[allowance > 0] += ", on top of what the tap changer accounts for"
    source[against.is_sensor[unit] & (limit == against.limits.get(f"{gas}.accuracy", unit))] = "a monitor's accuracy"
    if (within := ~(value > limit)).any():
        fast = reading.fast
        limit[within] = (fast.start + fast.limit * (reading.day - fast.start_day))[unit[within]]
        source[within] = against.limits.source(f"{gas}.fast", unit[within])
    return limit, source


def _facts(record: GasRecord, reading: Reading, unit: Ints, trend_counts: bool) -> dict[str, Any]:
    against, rate, history, index = reading.against, reading.rate, reading.history, reading.index[unit]
    active = (reading.value > against.active_above)[unit] & trend_counts
    is_first, last = np.isnan(against.previous[unit]), history.previous(index)
    is_lower = reading.value[unit] < pick(history.values, last)
    arrays = {
        "past_a_level": reading.above_table1,
        "previous": against.previous,
        "previous_day": reading.previous_day,
        "table3": against.table3,
        "rate": rate.ppm_year,
        "rate_since": rate.since,
        "rate_results": rate.results,
        "table4": rate.table4,
        "fast_from": reading.fast.start,
        "fast_since": reading.fast.start_day,
        "fast_limit": reading.fast.limit,
    }
    return {name: array[unit] for name, array in arrays.items()} | {
        "unproved": _is_unproved(reading)[unit],
        "risen": active & ~is_first,
        "has_rate": (rate.is_high & reading.above_table1)[unit] & (~active | against.is_sensor[unit]) & trend_counts,
        "has_fallen": reading.is_level_or_lower[unit] & is_lower,
        "is_confirmed": ~(reading.is_level_or_lower | against.is_sensor)[unit] & is_lower,
        "last": pick(history.values, last),
        "last_day": pick(history.days, last),
        "is_median": history.values[index] != history.raw[index],
        "by_scatter": (against.table3 == against.noise)[unit],
        "by_monitor": record.fleet.column(MONITOR)[reading.row[unit]] == 1,
        "blanks": record.samples_after(unit, reading.row[unit]),
        **{f"own_{table}": against.source(table, unit) == CUSTOM_SOURCE for table in ("table3", "table4")},
    }


def _total_finding(record: GasRecord, total: Total, no_worse_gas: Bools) -> Finding:
    unit = np.flatnonzero(total.floor > 1)
    grade = total.floor[unit]
    source = record.limits.source(f"{TDCG}.conditions", unit, CONDITIONS, grade - GOOD)
    is_first = (record.samples_after(unit, record.fleet.start[unit] - 1) == 1) & no_worse_gas[unit]
    return Finding(
        Rule.GAS_TOTAL,
        TDCG,
        unit,
        grade,
        total.day[unit],
        total.value[unit],
        total.ladder.limit_at(grade, unit),
        source,
        total.ladder.excess(total.value, unit),
        facts={"first_day": total.first_day[unit], "last_day": total.last_day[unit]},
        alert=is_first * Severity.MEDIUM,
    )


def _hold_findings(record: GasRecord, has_fallen: Bools) -> list[Finding]:
    """For each unit, of the gas that was furthest past its limit."""
    standing, furthest = holds(record), np.zeros(len(record.fleet))
    for hold in standing:
        np.maximum.at(furthest, hold.unit, hold.times_limit)
    found, is_open = [], has_fallen.copy()
    for hold in standing:
        keep = (hold.times_limit == furthest[hold.unit]) & is_open[hold.unit]
        is_open[hold.unit[keep]] = False
        found.append(
            Finding(
                Rule.GAS_HOLD, hold.gas, hold.unit[keep], MODERATE, hold.day[keep], hold.value[keep], hold.limit[keep]
            )
        )
    return found


def _treatment_finding(record: GasRecord) -> Finding:
    events = treated_while_faulty(record)
    unit, day = events["unit"].to_numpy(), events["day"].to_numpy(float)
    return Finding(Rule.TREATED_WHILE_FAULTY, TDCG, unit, GOOD, day, facts={"kind": events["kind"].to_numpy(object)})
