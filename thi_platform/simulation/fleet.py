"""A simulated fleet as a utility would see it: nameplates, and laboratory results with their scatter and gaps."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, to_dates, to_days
from thi_platform.domain.grades import GRADES
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.simulation.physics import FAULTS, Truth, Visits, true_condition

# The chance that a visit includes the panel.
PANEL_SHARES = {"gas": 0.96, "oil": 0.62, "furan": 0.72, "electrical": 0.08, "inspection": 0.08}
# The standard deviation of the logarithm of a repeated test.
_SCATTER = {
    "h2_ppm": 0.55, "o2_ppm": 0.5, "n2_ppm": 0.17, "water_ppm": 0.38, "bdv_d877_kv": 0.16, "bdv_d1816_2mm_kv": 0.25,
    "ift_mn_m": 0.08, "colour": 0.08, "df_25c_pct": 0.6, "furan_ppm": 0.4, "acidity_mgkoh_g": 0.2,
}  # fmt: skip
_GAS_SCATTER, _ELECTRICAL_SCATTER, _GRADER_SCATTER = 0.22, 0.1, 0.03
_REPORTED_STEP = {"furan_ppm": 0.001, "acidity_mgkoh_g": 0.001, "df_25c_pct": 0.001, "ift_mn_m": 0.1}
_HYDROGEN_DETECTION_PPM = 2
_UNITS_PER_STATION = 4


@dataclass(frozen=True)
class Simulated:
    units: pd.DataFrame
    """An equipment list."""
    samples: pd.DataFrame
    """One row a sample, in the input columns."""
    truth: pd.DataFrame
    """What no laboratory sees, for each sample: `fault`, `ageing_index`, `ageing_grade` and `condition_grade`."""

    def fleet(self) -> Fleet:
        return Fleet.from_frames(self.samples, self.units)


def simulate(
    units: int,
    seed: int,
    *,
    samples: int = 12,
    end: date = date(2025, 12, 31),
    graded: float = 0.0,
    first: int = 1,
) -> Simulated:
    """`samples` visits for each unit, the last before `end`, with ids that count from `first`.

    A share `graded` of the units has a full inspection, with an engineer's grades, on one of its last three visits.
    """
    rng = np.random.default_rng(seed)
    end_day = int(to_days(np.datetime64(end)))
    visits, year_built = _visits(units, samples, end_day, rng)
    truth = true_condition(visits, end_day, rng)
    equipment = _equipment(year_built, first, rng)
    keys = {"unit_id": equipment["unit_id"].array.take(visits.unit), "sampled_on": to_dates(visits.day)}

    inspected = np.zeros(len(visits.day), bool)
    chosen = np.flatnonzero(rng.random(units) < graded)
    inspected[(chosen + 1) * samples - 1 - rng.integers(min(3, samples), size=len(chosen))] = True
    reported = _laboratory(visits, truth, inspected, rng)
    if graded:
        ageing, condition = (
            np.where(inspected, index + rng.normal(0, _GRADER_SCATTER, len(index)), np.nan).clip(0, 1).round(3)
            for index in (truth.ageing_index, truth.condition_index)
        )
        reported |= {"ageing_index": ageing, "ageing_grade": _grade(ageing), "condition_grade": _grade(condition)}

    hidden = {
        "fault": pd.Categorical.from_codes(truth.fault, list(FAULTS)),
        "ageing_index": truth.ageing_index,
        "ageing_grade": _grade(truth.ageing_index),
        "condition_grade": _grade(truth.condition_index),
    }
    return Simulated(equipment, pd.DataFrame(keys | reported), pd.DataFrame(keys | hidden))


def _grade(index: Floats) -> Floats:
    return np.minimum(np.floor(index * len(GRADES)) + 1, len(GRADES))


def _visits(units: int, samples: int, end_day: int, rng: np.random.Generator) -> tuple[Visits, Floats]:
    """Yearly rounds, with early resamples, and a few units that the rounds have forgotten."""
    gaps = np.where(
        rng.random((units, samples)) < 0.2,
        rng.uniform(20, 180, (units, samples)),
        rng.normal(365, 35, (units, samples)),
    )
    gaps[:, 0] = np.where(rng.random(units) < 0.04, rng.uniform(500, 1500, units), rng.uniform(1, 340, units))
    day = (end_day - np.cumsum(gaps.astype(np.int64), axis=1))[:, ::-1]
    year = 1970 + day / DAYS_PER_YEAR
    year_built = np.floor(year[:, 0] - rng.uniform(1, 50, units))
    unit = np.repeat(np.arange(units), samples)
    return Visits(unit, day.ravel(), year.ravel() - year_built[unit] - 0.5, units), year_built


def _equipment(year_built: Floats, first: int, rng: np.random.Generator) -> pd.DataFrame:
    count = len(year_built)
    number = pd.Series(np.arange(first, first + count))
    return pd.DataFrame(
        {
            "unit_id": "SIM-" + number.astype(str).str.zfill(4),
            "station": "Station " + ((number - 1) // _UNITS_PER_STATION + 1).astype(str),
            "maker": rng.choice([f"Maker {letter}" for letter in "ABCDE"], count),
            "year_built": pd.array(np.where(rng.random(count) < 0.1, np.nan, year_built), dtype="Int64"),
            "rated_kv": rng.choice([23.9, 69.0, 161.0, 230.0], count, p=[0.15, 0.55, 0.25, 0.05]),
            "fluid": "mineral",
            "in_service": rng.random(count) < 0.95,
            "criticality": rng.choice(GRADES, count, p=[0.1, 0.25, 0.4, 0.2, 0.05]),
        }
    )


def _laboratory(visits: Visits, truth: Truth, inspected: Bools, rng: np.random.Generator) -> dict[str, Floats]:
    rows = len(visits.day)
    done = {panel: inspected | (rng.random(rows) < share) for panel, share in PANEL_SHARES.items()}
    done["gas"] |= ~np.logical_or.reduce(list(done.values()))
    # The laboratory changed its breakdown method, and seldom measures the loss factor.
    new_method = visits.day > np.quantile(visits.day, 0.6)
    only = {
        "bdv_d877_kv": ~new_method,
        "bdv_d1816_2mm_kv": new_method,
        "df_25c_pct": inspected | (rng.random(rows) < 0.035),
    }
    # A syringe that lets gas out lets every gas out.
    handling = rng.normal(0, 0.2, rows)
    reported = {}
    for name, value in truth.values.items():
        entry = CATALOGUE[name]
        if not entry.is_verdict:
            is_gas = entry.panel == "gas"
            noise = rng.normal(0, _SCATTER.get(name, _GAS_SCATTER if is_gas else _ELECTRICAL_SCATTER), rows)
            step = _REPORTED_STEP.get(name, entry.resolution)
            value = value * np.exp(noise + handling * (is_gas and entry.worse == "high"))
            value = (np.round(value / step) * step).round(3).clip(entry.low, entry.high)
        if name == "h2_ppm":
            value = np.where(value <= _HYDROGEN_DETECTION_PPM, 0, value)
        reported[name] = np.where(done[entry.panel] & only.get(name, True), value, np.nan)
    return reported
