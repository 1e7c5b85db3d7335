"""Simulated tap changers, bushings and windings, as the files that a laboratory and a test crew would send.

The tap changers' gases are set near the medians of one utility's 144 compartments. The rest follows no real data.
"""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Floats, to_dates, to_days

# The share of units with each type, its model, and the median CH4, C2H6, C2H4 and C2H2 of its switching compartment.
_TAP_CHANGERS = {
    "vacuum": (0.25, "Model V", (6, 3, 6, 0.4)),
    "resistive": (0.05, "Model R", (100, 25, 350, 1300)),
    "diverter": (0.08, "Model D", (80, 20, 214, 808)),
    "non-diverter": (0.17, "Model N", (350, 90, 900, 4176)),
}
_SELECTOR_PPM = (15, 10, 23, 6)
_GASES = ("ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm")
_COKING_PPM = np.array([2500, 1200, 12_000, 0])
_OIL_SAMPLES, _OUTAGES, _DAYS_BETWEEN_OUTAGES = 6, 2, 1400
_BUSHINGS, _PHASES, _TAPS = ("H1", "H2", "H3"), ("A", "B", "C"), (1, 9, 17)
TESTED_SHARE, FAULTY_SHARE, MISTYPED_SHARE = 0.3, 0.04, 0.002


@dataclass(frozen=True)
class SimulatedComponents:
    files: dict[str, pd.DataFrame]
    """By a name for each."""
    faults: pd.DataFrame
    """What no crew is told: `unit_id`, `component` and `fault`, as of the newest test."""

    def write(self, folder: Path) -> list[Path]:
        """A very small fleet may have no rows for a file."""
        paths = {folder / f"simulated-{name}.csv": rows for name, rows in self.files.items() if len(rows)}
        for path, rows in paths.items():
            rows.to_csv(path, index=False)
        return list(paths)


def simulate_components(unit_ids: pd.Series, seed: int, end: date = date(2025, 12, 31)) -> SimulatedComponents:
    rng, end_day = np.random.default_rng(seed), int(to_days(np.datetime64(end)))
    tested = unit_ids[rng.random(len(unit_ids)) < TESTED_SHARE]
    outages = pd.DataFrame({"unit_id": tested, "last": end_day - rng.integers(1, 700, len(tested))})
    outages = outages.merge(pd.DataFrame({"back": range(_OUTAGES)}), how="cross")
    outages["sampled_on"] = to_dates(outages.pop("last") - outages["back"] * _DAYS_BETWEEN_OUTAGES)
    made = {
        "tap-changers": _tap_changers(unit_ids, end_day, rng),
        "bushings": _bushings(outages, rng),
        "turns-ratio": _ratios(outages, rng),
        "winding-power-factor": _power_factors(outages, rng),
    }
    faults = pd.concat([rows.loc[rows["fault"] != "", ["unit_id", "part", "fault"]] for rows in made.values()])
    files = {name: rows.drop(columns=["back", "part", "fault"]) for name, rows in made.items()}
    return SimulatedComponents(files, faults.drop_duplicates().rename(columns={"part": "component"}))


def _trait(rows: pd.DataFrame, keys: list[str], draws: Floats) -> Floats:
    """One of `draws` for each different value of the keys, which stays with it for life."""
    return draws[rows.groupby(keys, sort=False).ngroup().to_numpy()]


def _is_faulty(rows: pd.DataFrame, keys: list[str], share: float, rng: np.random.Generator) -> np.ndarray:
    return (_trait(rows, keys, rng.random(len(rows))) < share) & (rows["back"] == 0).to_numpy()


def _typed(values: Floats, decimals: int, rng: np.random.Generator) -> Floats:
    """Now and then, with a minus sign that should not be there."""
    return np.where(rng.random(len(values)) < MISTYPED_SHARE, -values, values).round(decimals)


def _tap_changers(unit_ids: pd.Series, end_day: int, rng: np.random.Generator) -> pd.DataFrame:
    shares = [share for share, _, _ in _TAP_CHANGERS.values()]
    kind = rng.choice([*_TAP_CHANGERS, ""], len(unit_ids), p=[*shares, 1 - sum(shares)])
    last = end_day - rng.integers(1, 340, len(unit_ids))
    fitted = pd.DataFrame({"unit_id": unit_ids, "tap_changer_type": kind, "last": last})[kind != ""]
    fitted["tap_changer_model"] = [_TAP_CHANGERS[name][1] for name in fitted["tap_changer_type"]]
    has_two = fitted["tap_changer_type"] == "diverter"
    rows = pd.concat(
        [
            fitted.assign(component=np.where(has_two, "diverter", "tap changer")),
            fitted[has_two].assign(component="selector"),
        ]
    ).merge(pd.DataFrame({"back": range(_OIL_SAMPLES)}), how="cross")
    count, keys = len(rows), ["unit_id", "component"]
    medians = np.array([_TAP_CHANGERS[name][2] for name in rows["tap_changer_type"]], float).reshape(-1, len(_GASES))
    medians[rows["component"] == "selector"] = _SELECTOR_PPM
    # Every gas grows with the number of operations, so their ratios scatter far less than they do.
    duty = np.exp(0.6 * _trait(rows, keys, rng.standard_normal(count)) + rng.normal(0, 0.3, count))
    is_coking = _is_faulty(rows, keys, FAULTY_SHARE, rng) & (rows["tap_changer_type"] != "vacuum").to_numpy()
    heat = np.outer(is_coking * np.exp(rng.normal(0.5, 0.6, count)), _COKING_PPM)
    gases = (medians * duty[:, None] + heat) * np.exp(rng.normal(0, 0.15, medians.shape))
    return rows.assign(
        sampled_on=to_dates(rows["last"] - 365 * rows["back"]),
        **dict(zip(_GASES, gases.round().T, strict=True)),
        water_ppm=np.where(rng.random(count) < 0.6, rng.lognormal(np.log(25), 0.35, count).round(), np.nan),
        part=rows["component"],
        fault=np.where(is_coking, "coking", ""),
    ).drop(columns="last")


def _bushings(outages: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    rows = outages.merge(pd.DataFrame({"Bushing": _BUSHINGS}), how="cross")
    count, keys = len(rows), ["unit_id", "Bushing"]
    loss, capacitance = (_trait(rows, keys, rng.uniform(low, high, count)) for low, high in ((0.22, 0.38), (250, 550)))
    is_wet, is_shorted = (_is_faulty(rows, keys, FAULTY_SHARE / 6, rng) for _ in range(2))
    wetting, shorting = np.where(is_wet, rng.uniform(2, 5, count), 1), 1 + is_shorted * rng.uniform(0.07, 0.2, count)
    columns = {
        "Nameplate PF (%)": loss.round(2),
        "PF (%)": _typed(loss * wetting * rng.lognormal(0, 0.06, count), 2, rng),
        "Nameplate capacitance (pF)": capacitance.round(),
        "Capacitance (pF)": _typed(capacitance * shorting * rng.lognormal(0, 0.006, count), 1, rng),
    }
    fault = np.select([is_wet, is_shorted], ["wet insulation", "shorted layers"], "")
    return rows.assign(**columns, part="bushing " + rows["Bushing"], fault=fault)


def _ratios(outages: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A hand-kept sheet, with a column for each tap and phase."""
    count = len(outages)
    nominal, is_shorted = (
        _trait(outages, ["unit_id"], rng.choice([3.0, 5.0, 8.66], count)),
        _is_faulty(outages, ["unit_id"], FAULTY_SHARE / 4, rng),
    )
    columns = {}
    for tap in _TAPS:
        calculated = columns[f"Calculated ratio tap {tap}"] = (nominal * (1.1 - 0.0125 * (tap - 1))).round(4)
        for phase in _PHASES:
            error = rng.normal(0, 0.0006, count) - 0.012 * is_shorted * (phase == "B")
            columns[f"Ratio tap {tap} {phase}"] = _typed(calculated * (1 + error), 4, rng)
    return outages.assign(**columns, part="winding", fault=np.where(is_shorted, "shorted turns", ""))


def _power_factors(outages: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A test set's export, with one row a reading."""
    rows = outages.merge(pd.DataFrame({"Mode": ("CH", "CL", "CHL")}), how="cross")
    count, keys = len(rows), ["unit_id", "Mode"]
    is_wet = _is_faulty(rows, ["unit_id"], FAULTY_SHARE / 4, rng)
    loss = _trait(rows, keys, rng.uniform(0.2, 0.4, count)) * np.where(is_wet, 6, 1) * rng.lognormal(0, 0.06, count)
    capacitance = _trait(rows, keys, rng.uniform(2000, 9000, count)) * rng.lognormal(0, 0.005, count)
    columns = {"Test kV": 10, "PF (%)": _typed(loss, 2, rng), "Capacitance (pF)": capacitance.round()}
    return rows.assign(**columns, part="winding", fault=np.where(is_wet, "wet insulation", ""))
