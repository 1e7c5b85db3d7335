"""A simulated fleet as its files would really arrive: irregular, incomplete, late, and sometimes wrong."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import DAYS_PER_YEAR
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, FAULT_GASES, Panel, in_panel
from thi_platform.simulation.fleet import Simulated

_GASES = list(COMBUSTIBLE_GASES)
_OFTEN_UNTESTED: tuple[Panel, ...] = ("furan", "electrical", "inspection")
_WEEKS_WATCHED, _WEEKLY_SCATTER = 16, 0.08
_DAYS_MONITORED, _HOURS_BETWEEN_READINGS = 45, 6
# The standard deviation of a monitor's reading (ppm), and what it reads for acetylene where there is none.
_SENSOR_NOISE = dict(zip(COMBUSTIBLE_GASES, (3, 2, 2, 1.5, 0.3, 8), strict=True))
_ACETYLENE_OFFSET = 0.3
_LEFT_BY_DEGASSING, _YEARS_TO_RECOVER = 0.08, 3
_FILE_DAYS = 91


@dataclass(frozen=True)
class Habits:
    """How untidy a utility is. Each figure is a share of units, or for the last three of samples."""

    untested: tuple[Panel, ...] | None = None
    """The panels that it never tests. By default, each of the usual ones is left out by half of the fleets."""
    abandoned: float = 0.1
    degassed: float = 0.04
    weekly: float = 0.03
    monitored: float = 0.02
    blank_for_not_detected: float = 0.3
    late: float = 0.05
    corrected: float = 0.01
    unreadable: float = 0.003


@dataclass(frozen=True)
class Delivery:
    """One file."""

    arrives_on: date
    name: str
    rows: pd.DataFrame
    blank_is_zero: bool = False
    """Its laboratory leaves a gas blank when it finds none."""


@dataclass(frozen=True)
class Holdings:
    """All that a utility has measured, before any of it is mislaid or mistyped."""

    units: pd.DataFrame
    samples: pd.DataFrame
    """The laboratories'."""
    readings: pd.DataFrame
    """The monitors', several a day."""


def holdings(simulated: Simulated, seed: int, end: date, habits: Habits) -> Holdings:
    rng, last = np.random.default_rng(seed), pd.Timestamp(end)
    abandoned, degassed, weekly, monitored = (
        _some(simulated.units, share, rng)
        for share in (habits.abandoned, habits.degassed, habits.weekly, habits.monitored)
    )
    untested = habits.untested
    if untested is None:
        untested = tuple(panel for panel in _OFTEN_UNTESTED if rng.random() < 0.5)
    samples = simulated.samples.drop(columns=[name for panel in untested for name in in_panel(panel)], errors="ignore")
    samples = samples.dropna(subset=list(samples.filter(CATALOGUE)), how="all", ignore_index=True)
    samples = _degassed(_abandoned(samples, abandoned, rng), degassed, rng)
    newest = samples.dropna(subset=_GASES).drop_duplicates("unit_id", keep="last")
    newest = newest[~newest["unit_id"].isin(abandoned)].set_index("unit_id")
    watched = _watched(newest[newest.index.isin(weekly)], last, pd.Timedelta(weeks=1), _WEEKS_WATCHED, rng)
    watched[_GASES] = (watched[_GASES] * rng.lognormal(0, _WEEKLY_SCATTER, (len(watched), len(_GASES)))).round(1)
    # Nobody has told the equipment list what became of an abandoned unit.
    units = simulated.units.astype({"in_service": "boolean"})
    units["in_service"] = units["in_service"].mask(units["unit_id"].isin(abandoned))
    readings = _monitored(newest[newest.index.isin(monitored)], last, rng)
    return Holdings(units, pd.concat([samples, watched], ignore_index=True), readings)


def deliveries(held: Holdings, seed: int, end: date, habits: Habits, files: int) -> list[Delivery]:
    """In order of arrival, the last on `end`. Each laboratory sends its history, and then a file a quarter."""
    rng = np.random.default_rng(seed)
    days = [pd.Timestamp(end) - pd.Timedelta(days=_FILE_DAYS * back) for back in reversed(range(files))]
    sent = [Delivery(days[0].date(), "equipment.csv", held.units)]
    sent += _from_laboratories(held.samples, days, _some(held.units, habits.blank_for_not_detected, rng), habits, rng)
    return [*sent, Delivery(end, "monitors.csv", held.readings)] if len(held.readings) else sent


def _some(units: pd.DataFrame, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(units["unit_id"].to_numpy(), round(share * len(units)), replace=False)


def _turning_day(samples: pd.DataFrame, ids: np.ndarray, rng: np.random.Generator) -> pd.Series:
    """For each sample of those units, the day of one of its unit's samples. NaT for the others."""
    chosen = samples[samples["unit_id"].isin(ids)].sample(frac=1, random_state=rng).drop_duplicates("unit_id")
    return samples[["unit_id"]].join(chosen.set_index("unit_id")["sampled_on"], on="unit_id")["sampled_on"]


def _abandoned(samples: pd.DataFrame, ids: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    return samples[~(samples["sampled_on"] > _turning_day(samples, ids, rng))]


def _degassed(samples: pd.DataFrame, ids: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """With no record of it. The gas creeps back out of the paper, or the fault makes more."""
    years = (samples["sampled_on"] - _turning_day(samples, ids, rng)).dt.days / DAYS_PER_YEAR
    left = (1 - (1 - _LEFT_BY_DEGASSING) * np.exp(-years / _YEARS_TO_RECOVER)).where(years >= 0, 1)
    return samples.assign(**samples[_GASES].mul(left, axis=0).round(1))


def _watched(
    newest: pd.DataFrame, last: pd.Timestamp, step: pd.Timedelta, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The true gas at up to `count` times after each unit's newest sample. In a quarter, it doubles each year."""
    times = pd.DataFrame({"at": pd.date_range(end=last, periods=count, freq=step)})
    rows = (
        newest[["sampled_on", *_GASES]]
        .assign(is_rising=rng.random(len(newest)) < 0.25)
        .reset_index()
        .merge(times, how="cross")
    )
    rows = rows[rows["at"] >= rows["sampled_on"] + pd.Timedelta(days=1)]
    growth = 2 ** (rows["is_rising"] * (rows["at"] - rows["sampled_on"]).dt.days / DAYS_PER_YEAR)
    return pd.DataFrame({"unit_id": rows["unit_id"], "sampled_on": rows["at"], **rows[_GASES].mul(growth, axis=0)})


def _monitored(newest: pd.DataFrame, last: pd.Timestamp, rng: np.random.Generator) -> pd.DataFrame:
    """Each monitor has a gain of its own for each gas, and now and then loses a reading."""
    step = pd.Timedelta(hours=_HOURS_BETWEEN_READINGS)
    newest = newest.assign(**(newest[_GASES] * rng.lognormal(0, 0.12, (len(newest), len(_GASES)))))
    rows = _watched(newest, last, step, _DAYS_MONITORED * 24 // _HOURS_BETWEEN_READINGS, rng)
    rows["c2h2_ppm"] += _ACETYLENE_OFFSET
    noise = rng.normal(0, list(_SENSOR_NOISE.values()), (len(rows), len(_GASES)))
    rows[_GASES] = (rows[_GASES] + noise).clip(lower=0).round(1)
    return rows[rng.random(len(rows)) > 0.03]


def _from_laboratories(
    samples: pd.DataFrame, days: list[pd.Timestamp], leave_blanks: np.ndarray, habits: Habits, rng: np.random.Generator
) -> list[Delivery]:
    def drawn(share: float) -> np.ndarray:
        return rng.random(len(samples)) < share

    final = len(days) - 1
    turn = pd.DatetimeIndex(days).searchsorted(samples["sampled_on"])
    turn = np.minimum(turn + drawn(habits.late) * rng.integers(1, 4, len(samples)), final)
    blanks = samples["unit_id"].isin(leave_blanks).to_numpy()
    right = samples.assign(sampled_on=samples["sampled_on"].dt.strftime("%Y-%m-%d"), turn=turn, blanks=blanks)
    right[_GASES] = right[_GASES].mask((right[_GASES] == 0) & blanks[:, None])
    first = right.astype(dict.fromkeys(FAULT_GASES, object))
    slipped = drawn(habits.corrected) & (turn < final)
    first.loc[slipped, list(FAULT_GASES)] *= rng.choice([0.1, 10], (slipped.sum(), 1))
    for row in first.index[drawn(habits.unreadable) & first["c2h2_ppm"].notna()]:
        wrong_century = "29" + first.at[row, "sampled_on"][2:]
        slips = (("c2h2_ppm", "see remarks"), ("h2_ppm", "vial broke"), ("sampled_on", wrong_century))
        column, text = slips[rng.integers(len(slips))]
        first.at[row, column] = text
    kinds = {"results": first, "corrections": right[slipped].assign(turn=turn[slipped] + 1)}
    sent = [
        Delivery(
            days[at].date(),
            f"{'south' if blank else 'north'}-{kind}-{days[at]:%Y-%m}.csv",
            rows.drop(columns=["turn", "blanks"]),
            bool(blank),
        )
        for kind, frame in kinds.items()
        for (at, blank), rows in frame.groupby(["turn", "blanks"])
    ]
    return sorted(sent, key=lambda delivery: delivery.arrives_on)
