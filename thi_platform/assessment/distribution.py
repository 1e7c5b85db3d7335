"""From a distribution over the five grades to a grade, its probabilities and the health index."""

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import BAD, GRADES, PROBABILITY_COLUMNS

DECIMALS = 4
_QUANTILES = {"health_index_low": 0.05, "health_index": 0.5, "health_index_high": 0.95}
_LOWER_GRADES = np.array(GRADES[:-1], np.int8)[:, None, None]


def above_floor(cumulative: Floats, floor: Ints) -> Floats:
    """Moves the probability under each draw's floor up to it. Shapes (4, units, draws) and (units, draws)."""
    return cumulative * (floor <= _LOWER_GRADES)


def median_grade(cumulative: Floats) -> Ints:
    """(4, units) to (units,). The median is monotone in the distribution, which the mode is not. A tie goes worse."""
    return 1 + (cumulative <= 0.5).sum(axis=0)


def summarise(cumulative: Floats, excess: Floats) -> dict[str, Floats | Ints]:
    """`cumulative` is P(grade <= 1..4), (4, units). `excess` is how far each unit is past its limits."""
    count = cumulative.shape[1]
    inner = np.maximum.accumulate(cumulative.astype(np.float64).round(DECIMALS).clip(0, 1))
    edges = np.vstack([np.zeros(count), inner, np.ones(count)])
    probabilities = np.diff(edges, axis=0).round(DECIMALS)
    return {
        "grade": median_grade(inner),
        **dict(zip(PROBABILITY_COLUMNS, probabilities, strict=True)),
        "p_high_risk": probabilities[BAD - 1 :].sum(axis=0).round(DECIMALS),
        **{name: _index(edges, level, excess) for name, level in _QUANTILES.items()},
    }


def _index(edges: Floats, level: float, excess: Floats) -> Floats:
    """A quantile, with each grade's probability spread over its fifth of the scale.

    Excess bends the position within a fifth upwards and never out of it, so the index agrees with the grade.
    """
    band = (edges[1:-1] <= level).sum(axis=0)
    below, above = (edges[band + step, np.arange(len(band))] for step in (0, 1))
    position = ((level - below) / (above - below)) ** (1 / (1 + excess))
    margin = 10.0 ** (1 - DECIMALS)
    return ((band + position.clip(margin, 1 - margin)) / len(GRADES)).round(DECIMALS + 2)
