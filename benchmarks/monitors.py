"""A fleet in which every unit has an online monitor: its memory, and a day's new readings beside a full night."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.fleets import LAST_SAMPLE, THI, Home, load, simulated_home
from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.simulation.fleet import simulate

UNITS, DAYS, MOST_MB = 2_000, 3 * 365, 1_500
_UNITS_PER_FILE, _SENSOR_SCATTER = 500, 0.03
_GASES = [*COMBUSTIBLE_GASES, "co2_ppm"]


def readings(units: int, seed: int, last: date, days: int, first: int = 1) -> pd.DataFrame:
    """Each monitor wanders about one simulated sample's gases."""
    rng, samples = np.random.default_rng(seed), simulate(units, seed, samples=1, first=first).samples
    level = samples[_GASES].fillna(samples[_GASES].median()).to_numpy()[:, None]
    shape = (units, days, len(_GASES))
    drift = rng.normal(0, 0.005, shape).cumsum(axis=1)
    ppm = level * np.exp(drift - drift[:, -1:] + rng.normal(0, _SENSOR_SCATTER, shape))
    return pd.DataFrame(ppm.reshape(-1, len(_GASES)).round(1), columns=_GASES).assign(
        unit_id=samples["unit_id"].to_numpy().repeat(days),
        sampled_on=np.tile(pd.date_range(end=last, periods=days), units),
        source="monitor",
    )


def add_monitors(home: Home, seed: int, last: date, days: int) -> None:
    for start in range(0, home.units, _UNITS_PER_FILE):
        count = min(_UNITS_PER_FILE, home.units - start)
        load(home.settings, readings(count, seed + start, last, days, start + 1), f"monitors-{last}-{start}")
    home.settle()


def run(seed: int, units: int = UNITS) -> list[dict[str, Any]]:
    with simulated_home(units, seed) as home:
        add_monitors(home, seed, LAST_SAMPLE, DAYS)
        timings = {"the first night": home.night(), "a full night": home.full_night()}
        add_monitors(home, seed, LAST_SAMPLE + timedelta(days=1), 1)
        day = home.night()
        timings |= {
            f"`thi {name}`": home.timed(THI, *name.split()) for name in ("train", "report", "plan --budget 1e7")
        }
    peaks = ", ".join(f"{name} {timing.peak_mb:,.0f} MB" for name, timing in timings.items())
    if max(timing.peak_mb for timing in timings.values()) > MOST_MB:
        raise AssertionError(f"More than {MOST_MB:,} MB: {peaks}")
    work = {"work": f"A day's readings of {units:,} monitors", "ours_seconds": day.seconds, "note": peaks}
    return [work | {"peer": "a full night", "peer_seconds": timings["a full night"].seconds, "target": 10}]
