"""What tap changers, bushings and windings add to a full night."""

from typing import Any

import pandas as pd

from benchmarks.fleets import LAST_SAMPLE, THI, simulated_home
from thi_platform.simulation.components import simulate_components

UNITS = 100_000


def run(seed: int, units: int = UNITS) -> list[dict[str, Any]]:
    with simulated_home(units, seed) as home:
        home.night()
        without = home.full_night()
        unit_ids = pd.Series([unit_id for (unit_id,) in home.query("SELECT unit_id FROM thi.units ORDER BY 1")])
        loading = home.timed(THI, "ingest", *simulate_components(unit_ids, seed, LAST_SAMPLE).write(home.settings.home))
        home.settle()
        night = home.full_night()
        ((readings,),) = home.query("SELECT count(*) FROM thi.readings WHERE component <> 'main tank'")
    return [
        {
            "work": f"A full night with components, {units:,} units",
            "ours_seconds": night.seconds,
            "peer": "the same with main tanks alone",
            "peer_seconds": without.seconds,
            "target": None,
            "note": f"{readings:,} samples and readings, loaded in {loading.seconds:.0f} s; {night.peak_mb:,.0f} MB",
        }
    ]
