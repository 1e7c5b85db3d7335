"""One new file on a small fleet, from `thi run` to its grade, beside merely importing the libraries that it needs."""

import statistics
import sys
from typing import Any

from benchmarks.fleets import simulated_home

UNITS, REPEATS = 300, 5
_IMPORTS = "import dagster, dagster_postgres, pandas, psycopg, pyarrow"


def run(seed: int) -> list[dict[str, Any]]:
    with simulated_home(UNITS, seed) as home:
        home.night()
        ours = statistics.median(home.night(home.news_file(0.02, seed + repeat)).seconds for repeat in range(REPEATS))
        imports = statistics.median(home.timed(sys.executable, "-c", _IMPORTS).seconds for _ in range(REPEATS))
    return [
        {
            "work": f"One new file, {UNITS} units",
            "ours_seconds": ours,
            "peer": "importing Dagster, pandas and psycopg",
            "peer_seconds": imports,
            "target": None,
            "note": f"the median of {REPEATS}",
        }
    ]
