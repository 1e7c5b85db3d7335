"""The one fixed set of well-spread normal numbers behind every unit's draws."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, NAMES
from thi_platform.imputation.scales import TDCG

# The first dimensions of a lattice are the best spread, so they go to what moves a grade most.
ORDER = tuple(dict.fromkeys(("furan_ppm", *COMBUSTIBLE_GASES, "acidity_mgkoh_g", "water_ppm", TDCG, *NAMES)))
GAS_CORRELATION = 0.4
_CANDIDATES = 64


def prior_correlation(order: tuple[str, ...] = ORDER) -> Floats:
    """The combustible gases rise together, and the rest are independent."""
    gas = np.isin(order, COMBUSTIBLE_GASES)
    return np.maximum(GAS_CORRELATION * np.outer(gas, gas), np.eye(len(order)))


def correlated_normals(correlation: Floats, order: tuple[str, ...], count: int) -> dict[str, Floats]:
    """(count,) for each measurement. Each takes every one of `count` evenly spaced quantiles once."""
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
    mixed = np.linalg.cholesky(correlation) @ quantiles[_lattice(len(order), count)]
    ranks = mixed.round(9).argsort(axis=1, kind="stable").argsort(axis=1)
    return dict(zip(order, quantiles[ranks], strict=True))


@lru_cache(maxsize=8)
def _lattice(dimensions: int, count: int) -> np.ndarray:
    """(dimensions, count) ranks: a shifted rank-1 lattice, built component by component.

    SciPy has Sobol points, but importing them adds half a second to every night, and they would move the scores of
    every stored imputer.
    """
    points = np.arange(count)
    coprime = np.flatnonzero(np.gcd(points[: count // 2 + 1], count) == 1)
    candidates = np.outer(coprime[:: max(1, len(coprime) // _CANDIDATES)], points) % count
    fraction = candidates / count
    discrepancy = 2 * np.pi**2 * (fraction**2 - fraction + 1 / 6)
    product, rows = np.ones(count), []
    for dimension in range(dimensions):
        best = (discrepancy @ product).round(6).argmin()
        product *= 1 + 0.15 * 0.95**dimension * discrepancy[best]
        # Without a shift, the first draw would be the extreme of every measurement at once.
        rows.append((candidates[best] + int(count * (dimension * 0.6180339887 % 1))) % count)
    return np.array(rows)
