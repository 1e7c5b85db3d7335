"""Choosing the posterior draws to store, in an order whose every prefix stands for the whole posterior."""

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.posterior import Posterior

STORED_DRAWS = 512
_MOST_CANDIDATES = 4000


def thinned(posterior: Posterior, severity: Floats) -> Posterior:
    """Herding: each next draw is the one whose predictions at `severity` best cancel the error of those before it."""
    pool = posterior[:: -(-len(posterior) // _MOST_CANDIDATES)]
    count = len(pool)
    errors = pool.cumulative(severity[:, :, None], count).reshape(-1, count)
    errors = errors - errors.mean(axis=1, keepdims=True)
    overlap = errors.T @ errors
    # Going by direction alone favours neither central nor outlying draws, so the spread between draws is kept.
    lengths = np.sqrt(overlap.diagonal()) + 1e-12
    agreement = np.zeros(count)
    order = []
    for _ in range(min(STORED_DRAWS, count)):
        order.append(int(np.argmin(agreement / lengths)))
        agreement += overlap[order[-1]]
        agreement[order[-1]] = np.inf
    return pool[np.array(order)]
