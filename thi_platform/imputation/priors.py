"""What to assume of a measurement that the fleet has too little of to learn from."""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, MostlyZero, Typical
from thi_platform.imputation.scales import HIGH, LEVELS, LOW, MEDIAN, SCORES, to_scale

# The share of the population's variance by which a unit's next result differs from its last one.
REPEAT_VARIANCE = 0.15
DRIFT_VARIANCE_PER_YEAR = 0.04


@dataclass(frozen=True)
class PopulationPrior:
    knots: Floats
    """Quantiles across the population, on the measurement's scale."""
    danger: float | None
    mostly_zero: bool = False

    @property
    def spread(self) -> float:
        return float(self.knots[HIGH] - self.knots[LOW]) / (2 * SCORES[HIGH])


@cache
def population(name: str) -> PopulationPrior:
    """The catalogue's prior as quantiles."""
    entry = CATALOGUE[name]
    match entry.prior:
        case MostlyZero(share, top, danger):
            first, last = to_scale(name, np.array([entry.resolution / 2, top]))
            first_score, last_score = NormalDist().inv_cdf(1 - share), NormalDist().inv_cdf(0.99)
            slope = (last - first) / (last_score - first_score)
            return PopulationPrior(first + (SCORES - first_score) * slope, danger, mostly_zero=True)
        case Typical(low, median, high, danger):
            low, median, high = to_scale(name, np.array([low, median, high], float))
            reach = np.where(SCORES < 0, median - low, high - median)
            return PopulationPrior(median + SCORES / SCORES[HIGH] * reach, danger)
    low, high = to_scale(name, np.array([entry.low, entry.high], float))
    return PopulationPrior(low + LEVELS * (high - low), None)


def prior_knots(name: str, last: Floats, years: Floats) -> Floats:
    """(cells, knots) centred on the unit's `last` result from `years` ago, or the population's where that is NaN."""
    prior = population(name)
    variance = np.minimum(REPEAT_VARIANCE + DRIFT_VARIANCE_PER_YEAR * years, 1)
    own = to_scale(name, last)[:, None] + (prior.spread * np.sqrt(variance))[:, None] * SCORES
    # A spread around zero would make a unit that has tested clean look worse than one that was never tested.
    unknown = np.isnan(last) | (prior.mostly_zero & (last == 0))
    return np.where(unknown[:, None], prior.knots, own)


def is_dangerous(name: str, value: Floats) -> np.ndarray:
    danger = population(name).danger
    return np.zeros(len(value), bool) if danger is None else _worse(name) * (value - danger) >= 0


def no_better_than(name: str, knots: Floats, value: Floats) -> Floats:
    """Forecasts moved, where need be, so that the median is as bad as `value`. NaN moves nothing."""
    sign = _worse(name)
    target = sign * to_scale(name, value)[:, None]
    shift = np.fmax(target - sign * knots[:, [MEDIAN]], 0)
    # The worse half is only lifted to the target: moving it too would invent a tail far beyond any measurement.
    return sign * np.where(sign * SCORES <= 0, sign * knots + shift, np.fmax(sign * knots, target))


def unremarkable(name: str, knots: Floats) -> Floats:
    """Forecasts moved, where need be, so that the median is out of the population's best 5% and worst 10%."""
    scores = (_worse(name) or 1) * np.array([SCORES[LOW], NormalDist().inv_cdf(0.9)])
    median = knots[:, [MEDIAN]]
    return knots + (median.clip(*np.sort(np.interp(scores, SCORES, population(name).knots))) - median)


def _worse(name: str) -> int:
    return {"high": 1, "low": -1, "neither": 0}[CATALOGUE[name].worse]
