"""Many small files in the inbox, and withdrawing the first of a year of cumulative exports."""

import os
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.fleets import LAST_SAMPLE, THI, Home, simulated_home
from thi_platform.simulation.fleet import simulate

SMALL_FILES, EXPORTS, UNITS = 2_000, 365, 200
_LOAD_THE_INBOX = """
from thi_platform.settings import load_settings
from thi_platform.workflows.loading import load_pending
assert not any(report.error for report in load_pending(load_settings()))
"""
_PEER = """
import pathlib, pandas, sqlalchemy
from thi_platform.hosting.database import address
from thi_platform.settings import load_settings
settings = load_settings()
engine = sqlalchemy.create_engine("postgresql+psycopg://", connect_args=address(settings))
for path in sorted(settings.inbox.iterdir()):
    frame = pandas.read_csv(path, parse_dates=["sampled_on"])
    types = dict.fromkeys(frame.columns[2:], sqlalchemy.Double)
    frame.to_sql("plain", engine, index=False, if_exists="append", dtype=types)
"""


def _drop(home: Home, number: int, rows: pd.DataFrame) -> None:
    home.settings.inbox.mkdir(exist_ok=True)
    rows.to_csv(path := Path(home.settings.inbox, f"{number:04}.csv"), index=False)
    os.utime(path, (1e9 + number,) * 2)


def _samples(count: int, seed: int) -> pd.DataFrame:
    samples = simulate(UNITS, seed, samples=-(-count // UNITS), end=LAST_SAMPLE).samples
    return (
        samples.filter(regex="unit_id|sampled_on|_ppm$").dropna(subset="h2_ppm").sort_values("sampled_on").head(count)
    )


def small_files(seed: int, files: int = SMALL_FILES) -> dict[str, Any]:
    with simulated_home(0, seed) as home:
        samples = _samples(2 * files, seed).head(files)
        for number in range(files):
            _drop(home, number, samples.iloc[[number]])
        ours, peer = (home.timed(sys.executable, "-c", script) for script in (_LOAD_THE_INBOX, _PEER))
        if home.query("SELECT count(*) FROM thi.inspections") != home.query("SELECT count(*) FROM plain"):
            raise RuntimeError("thi and the peer stored different rows")
    return {
        "work": f"{files:,} files of one sample each in the inbox",
        "ours_seconds": ours.seconds,
        "peer": "`read_csv` and `to_sql`, with no validation",
        "peer_seconds": peer.seconds,
        "target": None,
        "note": f"{ours.seconds / files * 1000:.0f} ms a file, imports included",
    }


def withdrawal(seed: int, exports: int = EXPORTS) -> list[dict[str, Any]]:
    """The first export is said again by the second. The second has a row that no other has, so all are searched."""
    samples, rows = _samples(1_000 + 2 * exports, seed), []
    stray = samples.head(1).assign(sampled_on=samples["sampled_on"].min() - timedelta(days=1))
    with simulated_home(0, seed) as home:
        for number in range(exports):
            export = samples.head(len(samples) - 2 * (exports - 1 - number))
            _drop(home, number, pd.concat([export, stray]) if number == 1 else export)
        loading = home.timed(sys.executable, "-c", _LOAD_THE_INBOX)
        for file_id, case, left in ((1, "that the next one repeats", 1), (2, "with a row that no other has", 0)):
            home.settle()
            ours = home.timed(THI, "files", "withdraw", str(file_id))
            if home.query("SELECT count(*) FROM thi.inspections") != [(len(samples) + left,)]:
                raise RuntimeError(f"Withdrawing file {file_id} lost or kept the wrong samples")
            rows.append(
                {
                    "work": f"Withdrawing an early export {case}",
                    "ours_seconds": ours.seconds,
                    "peer": f"Loading the {exports} cumulative exports",
                    "peer_seconds": loading.seconds,
                    "target": 1,
                    "note": "Whole processes",
                }
            )
    return rows


def run(seed: int) -> list[dict[str, Any]]:
    return [small_files(seed), *withdrawal(seed)]
