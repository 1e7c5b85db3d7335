"""One new file on a small fleet, from `thi run` to its grade: with the service up, beside the same command alone."""

import statistics
from typing import Any

from benchmarks.fleets import THI, Home, simulated_home
from tests.waiting import eventually
from thi_platform.hosting.control import Service

UNITS, REPEATS = 300, 5


def _seconds(home: Home, seed: int) -> float:
    return statistics.median(home.night(home.news_file(0.02, seed + repeat)).seconds for repeat in range(REPEATS))


def run(seed: int) -> list[dict[str, Any]]:
    with simulated_home(UNITS, seed) as home:
        home.night()
        alone = _seconds(home, seed)
        try:
            home.timed(THI, "up")
            # `thi up` does not wait for the standby process to finish its imports.
            eventually((home.settings.home / "service" / "standby.sock").exists)
            served = _seconds(home, seed + REPEATS)
        finally:
            Service(home.settings).stop()
    return [
        {
            "work": f"One new file, {UNITS} units, with `thi up` running",
            "ours_seconds": served,
            "peer": "the same without the service",
            "peer_seconds": alone,
            "target": 2,
            "note": f"the median of {REPEATS}",
        }
    ]
