"""The probability of a gas fault: a logistic model of each gas crossing a level, combined and then calibrated."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from thi_platform.artefacts import Artefact
from thi_platform.domain.fleet import Floats
from thi_platform.outlook.cases import HORIZON_YEARS
from thi_platform.outlook.history import GASES, LIMITS, History, scaled

# The weights of these are never negative, so more gas or a longer horizon never lowers a forecast.
RISING_TERMS = ("level", "level_near", "mean", "mean_near", "peak", "peak_near", "rise", "second_year")
TERMS = (*RISING_TERMS, "no_earlier_result", "height", *GASES)
# Keeps the logarithm of a distance finite at the level itself.
_NEAREST = 0.15
# No record earns certainty either way.
_LEAST, _MOST = 0.0005, 0.98


def terms(history: History, years: int, times_limit: float = 1.0) -> list[Floats]:
    """Each of TERMS as (units, gases), for crossing `times_limit` times the fault's level within `years`."""
    target = scaled(LIMITS * times_limit)
    columns: list[Any] = []
    for level in (history.level, history.mean, history.peak):
        distance = np.maximum(target - level, 0)
        columns += [-distance, -np.log(distance + _NEAREST)]
    columns += [history.rise, years - 1, np.isnan(history.earlier_ppm)]
    columns += [np.log(times_limit), *np.eye(len(GASES))]
    return [np.broadcast_to(column, history.level.shape) for column in columns]


@dataclass(frozen=True)
class Forecaster:
    weights: Floats
    """(terms,)"""
    calibration: Floats
    """The slope and the intercept that take the log odds of any crossing to those of a fault."""

    @classmethod
    def from_artefact(cls, artefact: Artefact) -> Self:
        return cls(artefact.arrays["weights"], artefact.arrays["calibration"])

    @property
    def artefact(self) -> Artefact:
        return Artefact({"terms": TERMS}, {"weights": self.weights, "calibration": self.calibration})

    def hazards(self, history: History) -> Floats:
        """(horizons, units, gases) minus the logarithm of the chance that the gas stays within its limit."""
        first = sum(weight * term for weight, term in zip(self.weights, terms(history, 1), strict=True))
        later = self.weights[TERMS.index("second_year")] * (np.array(HORIZON_YEARS) - 1)
        return np.logaddexp(0, first + later[:, None, None])

    def log_odds(self, history: History) -> Floats:
        """(horizons, units) of any gas crossing its limit, were the gases independent."""
        return np.log(np.expm1(self.hazards(history).sum(axis=2)))

    def predict(self, history: History) -> Floats:
        """(horizons, units) NaN for a unit that has no gas sample, or whose newest is a fault already."""
        slope, intercept = self.calibration
        # SciPy's expit would add a tenth to a small fleet's night, by its import.
        chance = np.exp(-np.logaddexp(0, -slope * self.log_odds(history) - intercept)).clip(_LEAST, _MOST)
        return np.where(history.is_fault | np.isnan(history.day), np.nan, chance)
