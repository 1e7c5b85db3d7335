"""What the dissolved gases say of each unit now: its IEEE status, its fault type and the floors that they set."""

from functools import partial
from typing import Any

import numpy as np

from thi_platform.domain.findings import Finding, Grades, Texts
from thi_platform.domain.fleet import Bools, Floats, Ints, pick, to_dates
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_BAD
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.domain.rules import Rule
from thi_platform.standards import duval
from thi_platform.standards.examination import Examination
from thi_platform.standards.gas import ACETYLENE, GASES, TDCG, TREATMENTS, GasLimits, GasRecord, Reading, Total
from thi_platform.standards.hold import Hold, holds, treated_while_faulty
from thi_platform.standards.ladder import Ladder
from thi_platform.standards.limits import AGE_BANDS, CUSTOM_SOURCE, PRESERVATIONS
from thi_platform.wording.findings import sentences
from thi_platform.wording.phrases import category, choose, or_null

_ACTIONS = (
    "",
    "Resample the gas within a month to confirm the rise",
    "Sample the gas every six months",
    "Resample the gas within a month and follow the trend",
    "Resample the gas within a week, and plan electrical tests to find the fault",
    "Resample the gas at once, and consider taking the unit out of service until the fault is found",
    "Take a second gas sample a month after the clean one, or record a clearance if the fault was repaired",
    "Resample the gas within a week: rising acetylene points to arcing",
)
_NO_ACTION, _CONFIRM, _HELD, _ARCING = 0, 1, 6, 7
_POINT_COLUMNS = ("triangle_ch4_pct", "triangle_c2h4_pct", "triangle_c2h2_pct", "pentagon_x", "pentagon_y")
_GAS_FACTOR_BOUNDS = (1.2, 1.5, 2, 3)
_CONDITIONS = tuple(f"top of condition {number}" for number in (1, 2, 3))
_GAS_LISTS = [
    ", ".join(CATALOGUE[gas].title for bit, gas in enumerate(GASES) if flags >> bit & 1)
    for flags in range(1 << len(GASES))
]


def examine_gas(record: GasRecord) -> Examination:
    everyone = np.arange(len(record.fleet))
    newest = record.fleet.last_row(record.has_result)
    readings = record.readings(everyone, newest)
    total = record.total(everyone, newest, readings)
    floor = np.max([total.floor, *(reading.floor for reading in readings.values())], axis=0)

    findings = [*map(_gas_finding, readings.values()), _total_finding(record, total)]
    gassing = np.full(len(everyone), "", object)
    # Acetylene first, then down to the gases of the coolest faults.
    for finding, reading in reversed(list(zip(findings, readings.values(), strict=False))):
        active = reading.is_gassing[finding.unit]
        gassing[finding.unit[active]] += sentences(finding)[active] + " "
    is_gassing = gassing != ""
    gassing[is_gassing] = [text[:-1] for text in gassing[is_gassing]]

    # Laboratories round to 1 ppm, so acetylene within Table 2 often steps up and down by itself.
    acetylene = readings[ACETYLENE]
    arcing = acetylene.is_gassing & (acetylene.value > acetylene.against.table2)

    held = np.zeros(len(everyone), bool)
    standing, furthest = holds(record), np.zeros(len(everyone))
    for hold in standing:
        np.maximum.at(furthest, hold.unit, hold.times_limit)
    for hold in standing:
        is_worst = (hold.times_limit == furthest[hold.unit]) & ~held[hold.unit]
        findings.append(_hold_finding(hold, is_worst & (floor[hold.unit] < BAD)))
        held[findings[-1].unit] = True
    findings.append(_treatment_finding(record))

    status, unconfirmed = _status(record, readings)
    breathing, band = record.context(everyone, newest)
    tested = newest >= 0
    bounds = np.array([record.limits.get(f"{TDCG}.conditions", everyone, column) for column in range(3)])
    columns = {
        "dga_status": status,
        "rise_unconfirmed": unconfirmed,
        "o2_n2_ratio": record.ratio(everyone, newest).round(4),
        "preservation": category(PRESERVATIONS, breathing, tested),
        "age_band": category(AGE_BANDS, band, tested),
        "above_table1": _listed([reading.above_table1 for reading in readings.values()]),
        "above_table2": _listed([reading.value > reading.against.table2 for reading in readings.values()]),
        "above_table3": _listed([reading.rise_is_high for reading in readings.values()]),
        "above_table4": _listed([reading.rate_is_high for reading in readings.values()]),
        **{f"{gas}_year": reading.rate.round(2) for gas, reading in readings.items()},
        "tdcg_ppm": total.value,
        "tdcg_condition": np.where(np.isnan(total.value), np.nan, 1 + (total.value > bounds).sum(axis=0)),
        "gassing": or_null(gassing),
        "gassing_is_urgent": arcing | is_gassing & (floor >= BAD),
        "gas_urgency": np.select([~is_gassing, floor == VERY_BAD, arcing | (floor >= BAD)], [0, 4, 3], 2),
        "gassing_on": to_dates(np.fmax.reduce([np.where(r.is_gassing, r.day, np.nan) for r in readings.values()])),
        "gas_hold": held,
        "awaits_clean_sample": held & (floor < MODERATE),
        **_fault_types(record, readings),
        **_gas_factor(record, readings),
    }
    action = np.select([arcing & (floor == MODERATE), floor > 1], [_ARCING, floor], _NO_ACTION)
    action = np.select([held & (floor < MODERATE), unconfirmed & (floor == 1)], [_HELD, _CONFIRM], action)
    return Examination(findings, columns, choose(_ACTIONS, action), partial(_ladders, record, readings, total))


def _ladders(record: GasRecord, readings: dict[str, Reading], total: Total) -> list[Ladder]:
    """An imputed gas stands for a result on the day of the unit's newest sample, after its last measured one."""
    fleet, everyone = record.fleet, np.arange(len(record.fleet))
    context = record.context(everyone, fleet.last_row(fleet.is_sample))
    treated_on = fleet.last_event(*TREATMENTS)
    ladders = [total.ladder]
    for gas, reading in readings.items():
        previous = np.where(reading.day >= treated_on, reading.value, np.nan)
        ladders.append(GasLimits(gas, everyone, *context, previous, record.limits).ladder())
    return ladders


def _status(record: GasRecord, readings: dict[str, Reading]) -> tuple[Floats, Bools]:
    """The DGA status of IEEE C57.104-2019, and whether a rise inside Table 1 still awaits confirmation."""
    gases = readings.values()
    above1 = np.any([gas.above_table1 for gas in gases], axis=0)
    above2 = np.any([gas.value > gas.against.table2 for gas in gases], axis=0)
    fast = np.any([gas.rate_is_high for gas in gases], axis=0)
    rising = ~above1 & (fast | np.any([gas.rise_is_high for gas in gases], axis=0))
    confirmed = np.any([gas.confirms_rise for gas in gases], axis=0)

    unit = np.flatnonzero(rising)
    newest = np.max([gas.row[unit] for gas in gases], axis=0)
    for name, before in record.readings(unit, newest - 1).items():
        now = readings[name]
        follows = now.previous_day[unit] == before.day
        confirmed[unit] |= (
            follows & (now.rise_is_high | now.rate_is_high)[unit] & (before.rise_is_high | before.rate_is_high)
        )

    status = np.select([above2 | above1 & fast, above1 | confirmed], [3.0, 2.0], 1.0)
    tested = np.any([gas.row >= 0 for gas in gases], axis=0)
    return np.where(tested, status, np.nan), rising & ~confirmed


def _listed(flags: list[Bools]) -> Any:
    bits = sum(flag.astype(int) << bit for bit, flag in enumerate(flags))
    return category(_GAS_LISTS, np.asarray(bits), np.asarray(bits) > 0)


def _gas_finding(reading: Reading) -> Finding:
    against, gas = reading.against, reading.against.gas
    unit = np.flatnonzero(reading.floor > 1)
    level: Grades = against.levels.floor(reading.value)[unit]
    limit = against.levels.limit_at(level, unit)
    source = np.where(level == GOOD, *(_table_source(against, table, unit) for table in ("table1", "table2")))
    if (by_condition := (level >= BAD) & (limit != against.table2[unit])).any():
        steps = level[by_condition] - MODERATE
        source[by_condition] = against.limits.source(f"{gas}.conditions", unit[by_condition], _CONDITIONS, steps)
    active = (reading.value > against.active_above)[unit] & (gas in FAULT_GASES)
    first = np.isnan(against.previous[unit])
    facts = {
        "unproved": active & first & (level < MODERATE),
        "risen": active & ~first,
        "fast": (reading.rate_is_high & reading.above_table1)[unit] & ~active & (gas in FAULT_GASES),
        **{name: getattr(against, name)[unit] for name in ("previous", "table3")},
        **{name: getattr(reading, name)[unit] for name in ("previous_day", "rate", "rate_since", "table4")},
        **{f"own_{table}": _table_source(against, table, unit) == CUSTOM_SOURCE for table in ("table3", "table4")},
    }
    excess = against.levels.excess(reading.value, unit)
    return Finding(
        Rule.GAS_LEVEL,
        gas,
        unit,
        reading.floor[unit],
        reading.day[unit],
        reading.value[unit],
        limit,
        source,
        excess,
        facts=facts,
    )


def _table_source(against: GasLimits, table: str, unit: Ints) -> Texts:
    sealed, breathing = (
        against.limits.source(
            f"{against.gas}.{table}.{kind}", unit, [f"{kind}, age {band}" for band in AGE_BANDS], against.age_band[unit]
        )
        for kind in PRESERVATIONS
    )
    return np.where(against.breathing[unit], breathing, sealed)


def _total_finding(record: GasRecord, total: Total) -> Finding:
    unit = np.flatnonzero(total.floor > 1)
    grade = total.floor[unit]
    source = record.limits.source(f"{TDCG}.conditions", unit, _CONDITIONS, grade - GOOD)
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
        facts={"is_pieced": total.is_pieced[unit]},
    )


def _hold_finding(hold: Hold, keep: Bools) -> Finding:
    return Finding(
        Rule.GAS_HOLD, hold.gas, hold.unit[keep], MODERATE, hold.day[keep], hold.value[keep], hold.limit[keep]
    )


def _treatment_finding(record: GasRecord) -> Finding:
    events = treated_while_faulty(record)
    unit, day = events["unit"].to_numpy(), events["day"].to_numpy(float)
    return Finding(Rule.TREATED_WHILE_FAULTY, TDCG, unit, GOOD, day, facts={"kind": events["kind"].to_numpy(object)})


def _fault_types(record: GasRecord, readings: dict[str, Reading]) -> dict[str, Any]:
    """Ratios mean something only between gases of one sample, and only once a fault gas is above Table 1."""
    fleet = record.fleet
    faulty_since = np.min([np.where(readings[g].above_table1, readings[g].row, np.inf) for g in FAULT_GASES], axis=0)
    unit = np.flatnonzero(faulty_since < np.inf)

    def sample_with(gases: tuple[str, ...]) -> Floats:
        rows = fleet.last_row(np.all([~np.isnan(fleet.column(gas)) for gas in gases], axis=0))[unit]
        return np.array([pick(fleet.column(gas), np.where(rows >= faulty_since[unit], rows, -1)) for gas in gases])

    def ratio(top: str, bottom: str) -> Floats:
        usable = (readings[top].row == readings[bottom].row) & (readings[bottom].value > 0)
        return np.round(readings[top].value / np.where(usable, readings[bottom].value, np.nan), 3)

    triangle, pentagon = np.full((2, len(fleet)), -1)
    three, five = sample_with(duval.TRIANGLE_GASES), sample_with(duval.PENTAGON_GASES)
    triangle[unit], pentagon[unit] = duval.triangle(three), duval.pentagon(five)
    points = np.full((len(_POINT_COLUMNS), len(fleet)), np.nan)
    points[:, unit] = np.vstack([duval.triangle_point(three), duval.pentagon_point(five)]).round(2)
    return {
        "duval_triangle": category(duval.ZONES, triangle),
        "duval_pentagon": category(duval.ZONES, pentagon),
        **dict(zip(_POINT_COLUMNS, points, strict=True)),
        "co2_co_ratio": ratio("co2_ppm", "co_ppm"),
        "c2h2_h2_ratio": ratio(ACETYLENE, "h2_ppm"),
    }


def _gas_factor(record: GasRecord, readings: dict[str, Reading]) -> dict[str, Floats]:
    """Jahromi's weighted mean of a score from 1 to 6 for each gas that was measured."""
    everyone = np.arange(len(record.fleet))
    points, weights = np.zeros((2, len(everyone)))
    for gas, reading in readings.items():
        score = 1 + sum(reading.value > record.limits.get(f"{gas}.scores", everyone, step) for step in range(5))
        weight = np.where(reading.row >= 0, np.fmax(record.limits.get(f"{gas}.weight", everyone), 0), 0)
        points += score * weight
        weights += weight
    factor = points / np.where(weights > 0, weights, np.nan)
    grade = np.where(weights > 0, 1 + np.digitize(factor, _GAS_FACTOR_BOUNDS), np.nan)
    return {"gas_factor": factor.round(3), "gas_factor_grade": grade}
