"""What risk adds to a night, and a plan's time, each beside a full night on the same simulated fleet."""

import time
from typing import Any

from benchmarks.fleets import AS_OF, THI, Home, simulated_home
from thi_platform.hosting.database import connect
from thi_platform.planning.costs import load_costs
from thi_platform.store import risks
from thi_platform.store.fleet import unit_keys
from thi_platform.store.runs import begin_run
from thi_platform.store.totals import count_in
from thi_platform.workflows.risk import graded_batches, risk_rows

UNITS = 100_000
# A year, for each unit of the fleet: about 1% of the price of a new one.
BUDGET_FOR_A_UNIT = 6_000
_PLAN = "SELECT risk_removed / bound, (SELECT count(*) FROM thi.replacement_plan) FROM thi.plans"


def run(seed: int, units: int = UNITS) -> list[dict[str, Any]]:
    with simulated_home(units, seed) as home:
        home.night()
        night = {"peer": "a full night", "peer_seconds": home.full_night().seconds}
        home.settle()
        plan = home.timed(THI, "plan", "--budget", str(BUDGET_FOR_A_UNIT * units), "--years", "10")
        ((of_bound, jobs),) = home.query(_PLAN)
        top = _query_seconds(home, "SELECT * FROM thi.unit_risk ORDER BY risk_per_year DESC LIMIT 50")
        forecast = _query_seconds(home, "SELECT year, sum(risk_per_year) FROM thi.risk_forecast GROUP BY year")
        risk = _risk_seconds(home)
    reading = f"the 50 riskiest take {top * 1000:.0f} ms to read, and the sum of every forecast {forecast:.1f} s"
    planned = f"{jobs:,} jobs, {of_bound:.2%} of the solver's bound, {plan.peak_mb:,.0f} MB"
    return [
        {"work": f"Risk and its forecast, {units:,} units", "ours_seconds": risk, "target": 10, "note": reading}
        | night,
        {"work": f"A ten-year plan, {units:,} units", "ours_seconds": plan.seconds, "target": 0.5, "note": planned}
        | night,
    ]


def _query_seconds(home: Home, query: str) -> float:
    with connect(home.settings) as db:
        started = time.perf_counter()
        db.execute(query).fetchall()
        return time.perf_counter() - started


def _risk_seconds(home: Home) -> float:
    """On one thread: working out each row, writing it, and replacing the last. A night has the samples at hand."""
    seconds, costs = 0.0, load_costs()
    with connect(home.settings) as db:
        run_id = begin_run(db, "benchmark", AS_OF, None)
        for fleet, scores in graded_batches(db, AS_OF, unit_keys(db)):
            started = time.perf_counter()
            risks.write_risks(
                db, run_id, risk_rows(fleet, scores, AS_OF, costs).assign(unit_key=fleet.units["unit_key"])
            )
            seconds += time.perf_counter() - started
        started = time.perf_counter()
        count_in(db, run_id)
        risks.delete_earlier(db, run_id)
        return seconds + time.perf_counter() - started
