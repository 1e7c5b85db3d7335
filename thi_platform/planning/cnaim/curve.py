"""How a score grows with the years, and the probability of failure that goes with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.planning.cnaim.terms import BEST_SCORE

END_OF_LIFE_SCORE, FORECAST_CAP = 5.5, 15
BANDS = ("HI1", "HI2", "HI3", "HI4", "HI5")
_BAND_STARTS = (3, 5.5, 6.5, 8)
# EQ 3 and T21. Every score up to FLAT_UP_TO has the same probability.
STEEPNESS, FLAT_UP_TO = 1.087, 4
K_BY_CLASS = (0.000078, 0.000078, 0.000454, 0.000454, 0.000454)
# Long-term risk sums this year and the next thirty.
LONG_TERM_YEARS = np.arange(31)
_OFGEMS_DISCOUNT_RATE = 0.035


def ageing_rate(expected_life: Floats) -> Floats:
    """β1 (EQ 5)."""
    return np.log(END_OF_LIFE_SCORE / BEST_SCORE) / expected_life


def initial_score(rate: Floats, age: Floats) -> Floats:
    """EQ 6."""
    return np.minimum(BEST_SCORE * np.exp(rate * age), END_OF_LIFE_SCORE)


def forecast_rate(score: Floats, rate: Floats, age: Floats) -> Floats:
    """β2: the rate that brought the unit to its score, up to twice β1 (EQ 10-11)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        seen = np.minimum(np.log(score / BEST_SCORE) / age, 2 * rate)
    return np.where(score > BEST_SCORE, seen, rate)


def ageing_reduction(score: Floats) -> Floats:
    """r (T216)."""
    return np.clip(1 + (score - 2) / 7, 1, 1.5)


@dataclass(frozen=True)
class Path:
    """A score now, and its yearly growth, β2 / r. Both are (units,)."""

    score: Floats
    growth: Floats

    @classmethod
    def of(cls, score: Floats, rate: Floats, age: Floats) -> Self:
        return cls(score, forecast_rate(score, rate, age) / ageing_reduction(score))

    def after(self, years: ArrayLike) -> Floats:
        """(units, years) EQ 12."""
        return np.minimum(self.score[:, None] * np.exp(np.outer(self.growth, np.asarray(years))), FORECAST_CAP)


def band(score: Floats) -> Ints:
    """The position in BANDS of a score that is not NaN."""
    return np.searchsorted(_BAND_STARTS, score, side="right")


def failure_curve(score: Floats) -> Floats:
    """The probability of failure in a year, over K."""
    x = STEEPNESS * np.maximum(score, FLAT_UP_TO)
    return 1 + x * (1 + x * (1 / 2 + x / 6))


def discounts(rate: float) -> Floats:
    """The present value of 1 in each of LONG_TERM_YEARS."""
    return np.power(1.0 + rate, -LONG_TERM_YEARS)


def long_term_weights(k: float) -> Floats:
    """The discounted count of failures for each band's typical score (T7, T239-240), as the risk matrix uses it."""
    typical = np.array([1.23, 4.25, 6, 7.25, 9])
    path = Path(typical, 0.03996492 / ageing_reduction(typical))
    return k * failure_curve(path.after(LONG_TERM_YEARS)) @ discounts(_OFGEMS_DISCOUNT_RATE)
