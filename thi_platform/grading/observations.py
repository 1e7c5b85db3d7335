"""Labels as the likelihood reads them: each is a stretch of the grade scale."""

from typing import NamedTuple, Self

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.grading.network import CLASSES

CELLS = 4
"""To a grade. An index is trusted to 0.05."""


class Objective(NamedTuple):
    """The weights of the three log likelihoods: each part's own (equation 21) and the fused one's (equation 20)."""

    wide: float
    deep: float
    fused: float


# The parts count in full, as in the paper. With less, fifty labels leave the model far less sure than it should be.
OBJECTIVES = {"wide": Objective(1.0, 0.0, 0.0), "deep": Objective(0.0, 1.0, 0.0), "joint": Objective(1.0, 1.0, 0.5)}


class Observations(NamedTuple):
    severity: Floats
    """(inputs, records) with each imputed input at its mean."""
    doubt: Floats
    """(inputs, records) the variance of each imputed severity."""
    low: Floats
    high: Floats
    """(records,) grade k is the stretch from k - 1 to k."""
    weight: Floats

    @classmethod
    def of(
        cls,
        severity: Floats,
        grade: Ints,
        index: Floats | float = np.nan,
        weight: float = 1.0,
        doubt: Floats | float = 0.0,
    ) -> Self:
        """An index narrows the stretch to one cell of its grade. One that lies outside its grade is ignored."""
        place = np.round(np.multiply(index, CLASSES), 6)
        narrowed = (place >= grade - 1) & (place <= grade)
        cell = np.minimum(np.floor(place * CELLS) / CELLS, grade - 1 / CELLS)
        low, high = np.where(narrowed, cell, grade - 1), np.where(narrowed, cell + 1 / CELLS, grade)
        return cls(severity, np.broadcast_to(doubt, severity.shape), low, high, np.full(len(grade), weight))

    def joined(self, other: Self) -> Self:
        return type(self)(*(np.concatenate(pair, axis=-1) for pair in zip(self, other, strict=True)))
