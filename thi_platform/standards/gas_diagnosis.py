"""What the gases say beside their floors: the IEEE status, the fault type and the weighted gas factor."""

from typing import Any

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, pick, to_dates
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.standards import duval
from thi_platform.standards.gas import GASES, TDCG, GasRecord, Reading, Total
from thi_platform.standards.gas_limits import ACETYLENE
from thi_platform.standards.limits import AGE_BANDS, PRESERVATIONS
from thi_platform.wording.phrases import category

_POINT_COLUMNS = ("triangle_ch4_pct", "triangle_c2h4_pct", "triangle_c2h2_pct", "pentagon_x", "pentagon_y")
_GAS_LISTS = [
    ", ".join(CATALOGUE[gas].title for bit, gas in enumerate(GASES) if flags >> bit & 1)
    for flags in range(1 << len(GASES))
]


def diagnose(record: GasRecord, readings: dict[str, Reading], total: Total) -> dict[str, Any]:
    """Columns of the diagnostics table. `readings` and `total` are every unit's newest."""
    everyone, newest = np.arange(len(record.fleet)), record.fleet.last_row(record.has_result)
    status, unconfirmed = _status(record, readings)
    breathing, band = record.context(everyone, newest)
    tested = newest >= 0
    bounds = np.array([record.limits.get(f"{TDCG}.conditions", everyone, column) for column in range(3)])
    return {
        "dga_status": status,
        "rise_unconfirmed": unconfirmed,
        "o2_n2_ratio": record.ratio(everyone, newest).round(4),
        "preservation": category(PRESERVATIONS, breathing, tested),
        "age_band": category(AGE_BANDS, band, tested),
        "above_table1": _listed([reading.above_table1 for reading in readings.values()]),
        "above_table2": _listed([reading.value > reading.against.table2 for reading in readings.values()]),
        "above_table3": _listed([reading.rise_is_high for reading in readings.values()]),
        "above_table4": _listed([reading.rate.is_high for reading in readings.values()]),
        **{f"{gas}_year": reading.rate.ppm_year.round(2) for gas, reading in readings.items()},
        "tdcg_ppm": total.value,
        "tdcg_condition": np.where(np.isnan(total.value), np.nan, 1 + (total.value > bounds).sum(axis=0)),
        **_fault_types(record, readings),
        **_gas_factor(record, readings),
    }


def _status(record: GasRecord, readings: dict[str, Reading]) -> tuple[Floats, Bools]:
    """The DGA status of IEEE C57.104-2019, and whether a rise inside Table 1 still awaits confirmation."""
    gases = readings.values()
    above1 = np.any([gas.above_table1 for gas in gases], axis=0)
    above2 = np.any([gas.value > gas.against.table2 for gas in gases], axis=0)
    fast = np.any([gas.rate.is_high for gas in gases], axis=0)
    rising = ~above1 & (fast | np.any([gas.rise_is_high for gas in gases], axis=0))
    confirmed = np.any([gas.confirms_rise for gas in gases], axis=0)

    unit = np.flatnonzero(rising)
    newest = np.max([gas.row[unit] for gas in gases], axis=0)
    for name, before in record.readings(unit, newest - 1).items():
        now = readings[name]
        follows = now.previous_day[unit] == before.day
        confirmed[unit] |= (
            follows & (now.rise_is_high | now.rate.is_high)[unit] & (before.rise_is_high | before.rate.is_high)
        )

    status = np.select([above2 | above1 & fast, above1 | confirmed], [3.0, 2.0], 1.0)
    tested = np.any([gas.row >= 0 for gas in gases], axis=0)
    return np.where(tested, status, np.nan), rising & ~confirmed


def _listed(flags: list[Bools]) -> Any:
    bits = sum(flag.astype(int) << bit for bit, flag in enumerate(flags))
    return category(_GAS_LISTS, np.asarray(bits), np.asarray(bits) > 0)


def ratio_of(top: Reading, bottom: Reading) -> Floats:
    """NaN unless the two are of one sample."""
    return np.round(top.value / np.where((top.row == bottom.row) & (bottom.value > 0), bottom.value, np.nan), 3)


def _fault_types(record: GasRecord, readings: dict[str, Reading]) -> dict[str, Any]:
    """Ratios mean something only between gases of one sample, and only once a fault gas is abnormal."""
    fleet = record.fleet
    faulty_since = np.min([np.where(readings[gas].floor > 1, readings[gas].row, np.inf) for gas in FAULT_GASES], axis=0)
    unit = np.flatnonzero(faulty_since < np.inf)

    def sample_with(gases: tuple[str, ...]) -> tuple[Floats, Any]:
        """Its gases for each faulty unit, and its date for every unit."""
        rows = fleet.last_row(np.all([~np.isnan(fleet.column(gas)) for gas in gases], axis=0))
        rows = np.where(rows >= faulty_since, rows, -1)
        return np.array([pick(fleet.column(gas), rows[unit]) for gas in gases]), to_dates(pick(fleet.day, rows))

    (three, triangle_on), (five, pentagon_on) = sample_with(duval.TRIANGLE_GASES), sample_with(duval.PENTAGON_GASES)
    lines = np.array([record.limits.get("duval.ethylene", unit, line) for line in range(3)])
    first, is_mineral = duval.triangle(three, lines), record.limits.is_mineral[unit]
    zones = {
        "duval_triangle": first,
        "duval_pentagon": np.where(is_mineral, duval.pentagon(five), -1),
        **{name: np.where(is_mineral, zone, -1) for name, zone in duval.finer_zones(first, five).items()},
    }
    columns: dict[str, Any] = {}
    for name, zone in zones.items():
        codes = np.full(len(fleet), -1)
        codes[unit] = zone
        columns[name] = category(duval.ZONES, codes)
    points = np.full((len(_POINT_COLUMNS), len(fleet)), np.nan)
    points[:, unit] = np.vstack([duval.triangle_point(three), duval.pentagon_point(five)]).round(2)
    return {
        **columns,
        **dict(zip(_POINT_COLUMNS, points, strict=True)),
        "triangle_on": triangle_on,
        "pentagon_on": pentagon_on,
        "co2_co_ratio": ratio_of(readings["co2_ppm"], readings["co_ppm"]),
        "c2h2_h2_ratio": ratio_of(readings[ACETYLENE], readings["h2_ppm"]),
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
    grade = np.where(
        weights > 0,
        1 + sum(factor >= record.limits.get("gas_factor.grades", everyone, step) for step in range(4)),
        np.nan,
    )
    return {"gas_factor": factor.round(3), "gas_factor_grade": grade}
