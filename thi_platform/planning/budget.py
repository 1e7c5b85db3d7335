"""Which units to sample when only so many samples can be afforded."""

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.tasks import HIGH

# The outlook says nothing of later days.
_LONGEST_WAIT_DAYS = 730
# For a unit with no forecast: it is faulty already, or has never been sampled.
_UNKNOWN_CHANCE = 0.5


def best_first(p_1y: Floats, waited_days: Floats, pressing: Floats, unconfirmed: Bools) -> Ints:
    """Positions, in the order in which samples are best spent.

    `pressing` is the priority of a sample that is due, and 0 for others. Those of high urgency or more come first.
    The rest follow by hazard times the square of the wait, which is how long a fault that has begun can be expected to
    have gone unseen. The chance of a fault alone would spend nearly everything on a few units, and find faults no
    sooner than a fixed round. Units that may no longer be in service come last.
    """
    hazard = -np.log1p(-np.nan_to_num(p_1y, nan=_UNKNOWN_CHANCE))
    unseen = hazard * np.fmin(waited_days, _LONGEST_WAIT_DAYS).clip(0) ** 2
    return np.lexsort((-unseen, -np.where(pressing >= HIGH, pressing, 0), unconfirmed))
