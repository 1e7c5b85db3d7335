"""Whether a fleet's newest results have moved together, as they do when a laboratory changes a method or a unit."""

import numpy as np

from thi_platform.domain.fleet import Fleet, pick
from thi_platform.domain.measurements import CATALOGUE, NAMES

FEWEST_UNITS = 20
RECENT_DAYS = 180
# Ageing moves no measurement this far across a whole fleet between two rounds of sampling.
DRIFT_FACTOR = 2.5


def drifted(fleet: Fleet) -> dict[str, float]:
    """The median ratio of a unit's newest result to its previous one, for each measurement where that is large."""
    ratios = {}
    for name in NAMES:
        entry = CATALOGUE[name]
        if name not in fleet.values or entry.is_verdict or entry.low < 0:
            continue
        values = fleet.values[name] + entry.resolution
        known = ~np.isnan(values)
        newest = fleet.last_row(known & (fleet.day >= fleet.day.max() - RECENT_DAYS))
        newest = newest[newest >= 0]
        change = values[newest] / pick(values, fleet.previous_row(known)[newest])
        change = change[~np.isnan(change)]
        if len(change) >= FEWEST_UNITS:
            ratios[name] = float(np.median(change))
    return {name: round(ratio, 3) for name, ratio in ratios.items() if max(ratio, 1 / ratio) > DRIFT_FACTOR}
