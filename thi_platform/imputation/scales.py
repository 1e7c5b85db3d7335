"""The scale on which each measurement is imputed, and the quantiles that describe a forecast on it."""

from functools import cache
from statistics import NormalDist

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE

# A forecast is its quantiles ("knots") at these standard normal scores, joined by straight lines. That shape can be
# skewed, heavy-tailed, or piled up at zero as acetylene is.
SCORES = np.array([-2.8, -2.2, -1.645, -0.8, 0, 0.8, 1.645, 2.2, 2.8])
LEVELS = np.array([NormalDist().cdf(score) for score in SCORES])
LOW, MEDIAN, HIGH = 2, 4, 6
"""Positions of the 5%, 50% and 95% knots."""

TDCG, RATE, AGE = "tdcg_ppm", "tdcg_rate_ppm_day", "age_years"
_LINEAR = frozenset({"oil_temperature_c", AGE} | {name for name, entry in CATALOGUE.items() if entry.is_verdict})


def to_scale(name: str, value: Floats) -> Floats:
    """Logarithmic, but for verdicts, age, temperature and what can be negative."""
    entry = CATALOGUE[name]
    if name in _LINEAR:
        return value
    return np.arcsinh(value / entry.resolution) if entry.low < 0 else np.log(value + entry.resolution)


def from_scale(name: str, scaled: Floats, step: float = 0) -> Floats:
    """A physically possible value, rounded to `step` as a laboratory would report it."""
    entry = CATALOGUE[name]
    low, high = _bounds(name)
    value = scaled.clip(low, high)
    if name not in _LINEAR and entry.low < 0:
        value = np.sinh(value) * entry.resolution
    elif name not in _LINEAR:
        np.exp(value, out=value)
        value -= entry.resolution
    if step == 1:
        np.rint(value, out=value)
    elif step:
        value *= 1 / step
        np.rint(value, out=value)
        value /= 1 / step
    if not entry.is_verdict:
        value.clip(entry.low, entry.high, out=value)
        # Adding zero turns -0.0 into 0.0.
        value += 0
    return value


@cache
def _bounds(name: str) -> list[float]:
    return to_scale(name, np.array([CATALOGUE[name].low, CATALOGUE[name].high], float)).tolist()


def interval(name: str, knots: Floats, step: float) -> Floats:
    """(cells, 3) the lowest reportable value in the 90% interval, the median, and the highest."""
    summary = from_scale(name, knots[:, [LOW, MEDIAN, HIGH]], step)
    if not CATALOGUE[name].is_verdict:
        # Rounded to the nearest step, the ends of a narrow interval would take in far more than 90%.
        low, high = (from_scale(name, knots[:, [LOW, HIGH]]) / step).round(6).T
        summary[:, 0] = np.minimum(np.ceil(low) / (1 / step), summary[:, 1])
        summary[:, 2] = np.maximum(np.floor(high) / (1 / step), summary[:, 1])
    return summary


def reporting_step(name: str, seen: Floats | None = None) -> float:
    """The catalogue's resolution if nearly all of the results `seen` are multiples of it, else a tenth of it."""
    entry = CATALOGUE[name]
    if entry.is_verdict:
        return 1
    if seen is not None:
        steps = seen[seen > 0] / entry.resolution
        if np.isclose(steps, np.rint(steps), rtol=0, atol=1e-3).sum() >= 0.9 * len(steps):
            return entry.resolution
    return entry.resolution / 10
