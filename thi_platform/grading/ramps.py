"""The models' features. Each follows one input's severity over a stretch, and is flat outside it."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints


class Ramps(NamedTuple):
    """Every array is (ramps,). A short ramp is a threshold, and one from 0 without an end is the severity itself."""

    input: Ints
    start: Floats
    length: Floats

    @classmethod
    def of(cls, rows: Iterable[Iterable[float]]) -> Self:
        """From a row of (input, start, length) for each ramp."""
        position, start, length = np.array(list(rows), np.float32).reshape(-1, 3).T
        return cls(position.astype(int), start, length)

    @classmethod
    def straight(cls, ceilings: Iterable[float]) -> Self:
        """Each input as it is, up to its ceiling."""
        return cls.of((position, 0, ceiling) for position, ceiling in enumerate(ceilings))

    @property
    def rows(self) -> Floats:
        return np.column_stack(self)

    def joined(self, other: Self) -> Self:
        return self.of([*self.rows, *other.rows])

    def cut(self, at: Floats) -> tuple[Self, Ints, Bools]:
        """Cut in two at each input's severity `at`: the pieces, the ramp that each came from, and which lie below."""
        lower = np.clip(at[self.input] - self.start, 0, self.length)
        upper = np.column_stack([self.input, self.start + lower, self.length - lower])
        pieces = np.vstack([self._replace(length=lower).rows, upper])
        kept = np.flatnonzero(pieces[:, 2] > 0)
        return self.of(pieces[kept]), kept % len(lower), kept < len(lower)

    def __call__(self, severity: Floats) -> Floats:
        """(..., inputs, records) to (..., ramps, records)."""
        # NumPy is twice as quick with whole rows as it is with a column that it must broadcast.
        start, end = (
            edge[:, None].repeat(severity.shape[-1], axis=1) for edge in (self.start, self.start + self.length)
        )
        features = severity.take(self.input, axis=-2)
        np.minimum(np.maximum(features, start, out=features), end, out=features)
        features -= start
        return features
