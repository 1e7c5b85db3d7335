"""What the dissolved gases say of each unit now: its IEEE status, its fault type and the floors that they set."""

from functools import partial
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints, pick
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.standards import duval
from thi_platform.standards.gas import ACETYLENE, GASES, TDCG, TREATMENTS, GasLimits, GasRecord, Reading, Total
from thi_platform.standards.hold import Hold, holds, treated_while_faulty
from thi_platform.standards.ladder import Grades, Ladder
from thi_platform.standards.limits import AGE_BANDS, PRESERVATIONS
from thi_platform.wording.phrases import (
    Examination,
    Finding,
    Texts,
    amounts,
    category,
    choose,
    comparison,
    dates,
    each,
    measured,
    number,
    or_null,
)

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
_CONDITIONS = ("IEEE C57.104-2008, top of condition 2", "IEEE C57.104-2008, top of condition 3")
_TABLES = [
    f"IEEE C57.104-2019 Table {table}, {preservation}, age {band}"
    for table in (1, 2)
    for preservation in PRESERVATIONS
    for band in AGE_BANDS
]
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
        gassing[finding.unit[active]] += finding.text[active] + ". "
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
    limit, breathing = against.levels.limit_at(level, unit), against.breathing[unit]
    is_condition = (level >= BAD) & (limit != against.table2[unit])
    table = np.minimum(level, MODERATE) - GOOD
    position = (table * len(PRESERVATIONS) + breathing) * len(AGE_BANDS) + against.age_band[unit]
    source = choose([*_TABLES, *_CONDITIONS], np.where(is_condition, len(_TABLES) + level - BAD, position))
    custom = np.where(table == 0, _is_custom(against, "table1", unit), _is_custom(against, "table2", unit))
    if is_condition.any():
        custom = np.where(is_condition, against.limits.is_custom(f"{gas}.conditions", unit), custom)

    text = measured(gas, reading.value[unit], reading.day[unit]) + comparison(gas, limit, source, custom)
    if gas in FAULT_GASES:
        _add_trend(text, reading, unit, level)
    return Finding(gas, unit, reading.floor[unit], reading.day[unit], against.levels.excess(reading.value, unit), text)


def _is_custom(against: GasLimits, table: str, unit: Ints) -> Bools:
    sealed, breathing = (against.limits.is_custom(f"{against.gas}.{table}.{kind}", unit) for kind in PRESERVATIONS)
    return np.where(against.breathing[unit], breathing, sealed)


def _add_trend(text: Texts, reading: Reading, unit: Ints, level: Grades) -> None:
    against, gas = reading.against, reading.against.gas

    def allowed(table: str, limit: Floats, units: Ints, per: str) -> Texts:
        source = choose([f" (Table {table[-1]} allows ", " (your limits allow "], _is_custom(against, table, units))
        return source + each(limit[units], lambda value: f"{number(value)} ppm{per})" if value else "no rise)")

    active = (reading.value > against.active_above)[unit]
    first = active & np.isnan(against.previous[unit])
    text[first & (level < MODERATE)] += ", with no earlier result to show that it is stable"
    risen = unit[active & ~first]
    clause = amounts(gas, against.previous[risen], ", up from ") + dates(reading.previous_day[risen], " on ")
    if gas != ACETYLENE:
        clause += allowed("table3", against.table3, risen, " more")
    text[active & ~first] += clause
    fast = (reading.rate_is_high & reading.above_table1)[unit] & ~active
    speed = each(reading.rate[unit[fast]].round(1), lambda rate: f", and rose {number(rate)} ppm a year since ")
    speed += dates(reading.rate_since[unit[fast]])
    text[fast] += speed + allowed("table4", reading.table4, unit[fast], " a year")


def _total_finding(record: GasRecord, total: Total) -> Finding:
    unit = np.flatnonzero(total.floor > 1)
    grade = total.floor[unit]
    custom = record.limits.is_custom(f"{TDCG}.conditions", unit)
    text = (
        measured(TDCG, total.value[unit], total.day[unit])
        + choose(["", ", summing each gas's newest result,"], total.is_pieced[unit])
        + comparison(TDCG, total.ladder.limit_at(grade, unit), choose(_CONDITIONS, grade - MODERATE), custom)
    )
    return Finding(TDCG, unit, grade, total.day[unit], total.ladder.excess(total.value, unit), text)


def _hold_finding(hold: Hold, keep: Bools) -> Finding:
    unit, day = hold.unit[keep], hold.day[keep]
    text = measured(hold.gas, hold.value[keep], day) + amounts(
        hold.gas,
        hold.limit[keep],
        " was above the high-risk limit of ",
        ", so the grade is held at 3 until two clean samples a month apart, or a clearance",
    )
    return Finding(hold.gas, unit, np.full(len(unit), MODERATE, np.int8), day, np.zeros(len(unit)), text)


def _treatment_finding(record: GasRecord) -> Finding:
    events = treated_while_faulty(record)
    unit, day = events["unit"].to_numpy(), events["day"].to_numpy(float)
    text = each(events["kind"].to_numpy(object), lambda kind: f"The {kind.replace('_', ' ')}") + dates(
        day, " on ", " removed fault gas but not its cause, so the grade is 2 at best until a clearance"
    )
    return Finding(TDCG, unit, np.full(len(unit), GOOD, np.int8), day, np.zeros(len(unit)), text)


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
