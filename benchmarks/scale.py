"""From 10,000 units to a million: a full night, a night with 1% news, a quiet night, and what an analyst asks."""

import statistics
import sys
import time
from dataclasses import dataclass
from typing import Any

from benchmarks.fleets import THI, Home, Timing, simulated_home
from benchmarks.workbench import page_seconds
from thi_platform.hosting.database import connect

SMALL, LARGE, HUGE = 10_000, 100_000, 1_000_000
NEWS_SHARE = 0.01
_UNIT = "SIM-5000"
_QUERIES = {
    "One unit's row": f"SELECT * FROM thi.fleet_health WHERE unit_id = '{_UNIT}'",
    "The worst twenty": "SELECT * FROM thi.fleet_health ORDER BY health_index DESC LIMIT 20",
    "The likeliest high risks": "SELECT * FROM thi.fleet_health ORDER BY p_high_risk DESC LIMIT 20",
    "The most money at risk": "SELECT * FROM thi.unit_risk ORDER BY risk_per_year DESC LIMIT 20",
    "The most pressing alerts": "SELECT * FROM thi.open_alerts ORDER BY priority DESC LIMIT 20",
    "The worst outlooks": "SELECT * FROM thi.unit_outlook ORDER BY p_gas_fault_2y DESC NULLS LAST LIMIT 20",
    "The most pressing tasks": "SELECT * FROM thi.work_list ORDER BY priority DESC LIMIT 20",
    "The tasks due first": "SELECT * FROM thi.work_list ORDER BY due_on LIMIT 20",
}
_LIGHT_COMMANDS = (("--help",), ("sql", _QUERIES["One unit's row"]), ("explain", _UNIT), ("alerts",), ("status",))
_OTHER_COMMANDS = (
    "report", "record suggest", "files", "train", "work", "work --samples 100", f"explain {_UNIT} --risk",
    "evaluate outlook", "export {home}/fleet.xlsx", "backup {home}",
)  # fmt: skip
_COMPARED_VIEWS = (
    "fleet_health", "unit_inputs", "unit_diagnostics", "open_alerts", "unit_outlook", "work_list", "findings",
    "component_health",
)  # fmt: skip


@dataclass(frozen=True)
class Size:
    first: Timing
    full: Timing
    query_seconds: dict[str, float]


def run(seed: int, units: int = HUGE) -> list[dict[str, Any]]:
    """The commands that read the whole fleet are timed up to LARGE."""
    sizes, other_seconds, rows = {}, {}, []
    for size in sorted({SMALL, min(LARGE, units), units}):
        with simulated_home(size, seed) as home:
            first = home.night()
            home.settle()
            news = home.night(home.news_file(NEWS_SHARE, seed))
            after_news = _checksums(home)
            full = home.full_night()
            if _checksums(home) != after_news:
                raise AssertionError(f"At {size:,} units, a night of news and a full night gave different tables.")
            home.settle()
            queries = {name: _query_seconds(home, text) for name, text in _QUERIES.items()}
            sizes[size] = Size(first, full, queries | page_seconds(home, _UNIT))
            if size <= LARGE:
                other_seconds[size] = {name: _command_seconds(home, name) for name in _OTHER_COMMANDS}
            if size == units:
                quiet = f"loading the file is included; identical tables; with no news, {home.night().seconds:.1f} s"
                work = f"A night when {NEWS_SHARE:.0%} of {size:,} units have news"
                rows += [_row(work, "thi's full night", news.seconds, full.seconds, 10, quiet), *_light_commands(home)]

    small, huge, large = sizes[SMALL], sizes[units], max(other_seconds)
    peak = f"the largest process, training included, {max(huge.first.peak_mb, huge.full.peak_mb):,.0f} MB"
    in_step = small.full.seconds * units / SMALL
    rows.append(_row(f"A full night, {units:,} units", f"as many in {SMALL:,}s", huge.full.seconds, in_step, 1, peak))
    for name, seconds in huge.query_seconds.items():
        rows.append(_row(f"{name}, {units:,} units", f"the same at {SMALL:,}", seconds, small.query_seconds[name], 0.5))
    for name, seconds in other_seconds[large].items():
        work = f"`thi {name}`, {large:,} units"
        rows.append(_row(work, f"the same at {SMALL:,}", seconds, other_seconds[SMALL][name], None))
    return rows


def _command_seconds(home: Home, command: str) -> float:
    return home.timed(THI, *(word.format(home=home.settings.home) for word in command.split())).seconds


def _row(work: str, peer: str, ours: float, theirs: float, target: float | None, note: str = "") -> dict[str, Any]:
    return {"work": work, "peer": peer, "ours_seconds": ours, "peer_seconds": theirs, "target": target, "note": note}


def _checksums(home: Home) -> list[Any]:
    """Of every row and column of each view, but the run's id."""
    without_run = "regexp_replace(v::text, ',\\d+\\)$', '')"
    texts = {view: without_run if view == "fleet_health" else "v::text" for view in _COMPARED_VIEWS}
    return [home.query(f"SELECT count(*), sum(hashtext({text})) FROM thi.{view} v") for view, text in texts.items()]


def _query_seconds(home: Home, query: str) -> float:
    """The median, planned afresh each time."""
    times = []
    with connect(home.settings) as db:
        for _ in range(300):
            started = time.perf_counter()
            found = db.execute(query, prepare=False).fetchall()
            times.append(time.perf_counter() - started)
    if not found:
        raise AssertionError(f"No rows: {query}")
    return statistics.median(times)


def _light_commands(home: Home) -> list[dict[str, Any]]:
    def median(*command: str) -> float:
        return statistics.median(home.timed(*command).seconds for _ in range(9))

    pandas = median(sys.executable, "-c", "import pandas")
    return [
        _row(f"`thi {command[0]}`, {home.units:,} units", "`import pandas`", median(THI, *command), pandas, 1)
        for command in _LIGHT_COMMANDS
    ]
