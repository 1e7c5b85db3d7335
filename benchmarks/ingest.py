"""`thi ingest` beside `read_csv` and `to_sql`. `python -m benchmarks.ingest` times a workbook and shows memory."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.fleets import LAST_SAMPLE, NEWS, SAMPLES, THI, Home, simulated_home
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.hosting.database import address
from thi_platform.intake.preview import preview
from thi_platform.intake.profile import Profile
from thi_platform.simulation.fleet import simulate
from thi_platform.store.analyst import as_url

ROWS, NEW_ROWS = 1_000_000, 1_000
_UNITS_AT_ONCE = 25_000
_PEER = """
import sys, pandas, sqlalchemy
engine = sqlalchemy.create_engine(open(sys.argv[2]).read().replace("postgresql:", "postgresql+psycopg:"))
pandas.read_csv(sys.argv[1], parse_dates=["sampled_on"]).to_sql("plain", engine, index=False, chunksize=10_000)
"""


def _samples(seed: int, long: bool) -> Iterator[pd.DataFrame]:
    first, columns = 1, None
    while True:
        samples = simulate(_UNITS_AT_ONCE, seed + first, samples=SAMPLES, end=LAST_SAMPLE, first=first).samples
        columns = samples.columns if columns is None else columns
        samples, first = samples.reindex(columns=columns), first + _UNITS_AT_ONCE
        if long:
            results = samples.set_index(["unit_id", "sampled_on"]).rename_axis(columns="test").stack().dropna()
            samples = results.rename("value").reset_index()
        yield samples


def _append(path: Path, frame: pd.DataFrame) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.set_column(1, "sampled_on", table["sampled_on"].cast(pa.date32()))
    with path.open("ab") as stream:
        csv.write_csv(table, stream, csv.WriteOptions(include_header=not stream.tell(), quoting_style="none"))


def _export(path: Path, rows: int, seed: int, long: bool = False) -> pd.DataFrame:
    """Writes a simulated laboratory's export, and returns some later samples of its units."""
    frames = _samples(seed, long)
    while rows:
        _append(path, frame := next(frames).head(rows))
        rows -= len(frame)
    return frame.drop_duplicates("unit_id").head(NEW_ROWS).assign(sampled_on=pd.Timestamp(NEWS))


def _check_agreement(home: Home, columns: list[str]) -> None:
    row = ", ".join(["unit_id", "sampled_on::date", *(f"{name}::float8" for name in columns if name in CATALOGUE)])
    digest = f"SELECT count(*), sum(hashtextextended(ROW({row})::text, 0)) FROM "
    if (ours := home.query(digest + "thi.inspections")) != (theirs := home.query(digest + "plain")):
        raise RuntimeError(f"thi stored {ours} and the peer {theirs}")


def run(seed: int, rows: int = ROWS) -> list[dict[str, Any]]:
    with simulated_home(0, seed) as home:
        path, url = home.settings.home / "export.csv", home.settings.home / "url"
        news = _export(path, rows, seed)
        url.write_text(as_url(address(home.settings)))
        ours = home.timed(THI, "ingest", path)
        home.settle()
        peer = home.timed(sys.executable, "-c", _PEER, path, url)
        _check_agreement(home, list(news))
        home.settle()
        _append(path, news)
        again = home.timed(THI, "ingest", path)
        if f"{len(news):,} accepted, {rows:,} merged" not in again.output:
            raise RuntimeError(again.output)
    common = {"peer": "`read_csv` and `to_sql`, with no validation", "peer_seconds": peer.seconds}
    return [
        common
        | {
            "work": f"`thi ingest`, {rows:,} rows of {news.shape[1]} columns",
            "ours_seconds": ours.seconds,
            "target": 2,
            "note": "Whole processes; both stored the same rows",
        },
        common
        | {
            "work": f"The same export again, with {len(news):,} new rows",
            "ours_seconds": again.seconds,
            "target": None,
            "note": "Only the new rows are stored; the peer would write all of them again",
        },
    ]


def workbook(seed: int = 0, rows: int = 200_000) -> None:
    """Reading and checking only, in processor time."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        next(_samples(seed, long=False)).head(rows).to_excel(path, index=False, engine="xlsxwriter")
        start = time.process_time()
        read = preview(path, Profile())[0].rows
        print(f"A workbook of {read:,} rows: {read / (time.process_time() - start):,.0f} rows a second")


def memory(seed: int = 0) -> None:
    print("| Form | Rows | Seconds | Peak MB | Again, with new rows: seconds | Peak MB |\n|---|---|---|---|---|---|")
    for long in (False, True):
        for rows in (250_000, 2_000_000):
            with simulated_home(0, seed) as home:
                path = home.settings.home / "export.csv"
                news = _export(path, rows, seed, long)
                first = home.timed(THI, "ingest", path)
                _append(path, news)
                both = (first, home.timed(THI, "ingest", path))
            figures = " | ".join(f"{timing.seconds:.1f} | {timing.peak_mb:,.0f}" for timing in both)
            print(f"| One row a {'result' if long else 'sample'} | {rows:,} | {figures} |", flush=True)


if __name__ == "__main__":
    workbook()
    memory()
