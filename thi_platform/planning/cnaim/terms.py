"""What every step shares: the inputs, the classes of unit, the tables of bins and the rule that combines factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from thi_platform.domain.fleet import Bools, Floats, Ints

CLASSES = ("11kv", "20kv", "33kv", "66kv", "132kv")
KV_11, KV_20, KV_33, KV_66, KV_132 = range(len(CLASSES))
BEST_SCORE, WORST_SCORE = 0.5, 10.0
_DIVIDER = 1.5


@dataclass(frozen=True)
class Bins:
    """Each bin includes its upper bound, and the last has none.

    >>> Bins((1, 5), (1.35, 1.1, 1)).of(np.array([1, 1.1, 9, np.nan])).tolist()
    [1.35, 1.1, 1.0, 1.0]
    """

    bounds: tuple[float, ...]
    results: tuple[float, ...]

    def of(self, values: Floats, unknown: float = 1) -> Floats:
        return np.where(np.isnan(values), unknown, np.take(self.results, np.searchsorted(self.bounds, values)))


def under(bound: float) -> float:
    """The bound of a bin that stops just short of it."""
    return float(np.nextafter(bound, -np.inf))


def by_choice(choice: Floats, results: Sequence[float], unknown: float = 1) -> Floats:
    return np.take(np.array([*results, unknown], float), np.where(np.isnan(choice), -1, choice).astype(int))


# A voltage that Great Britain does not use takes the nearest class.
_CLASS_BY_KV = Bins((15, 26, 47, 93), tuple(range(len(CLASSES))))


@dataclass(frozen=True)
class Inputs:
    """Each input is (units,), with NaN for unknown. A choice is its position among the item's words, a flag 0 or 1."""

    count: int
    known: Mapping[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.known[name] if name in self.known else np.full(self.count, np.nan)

    def lacks(self, name: str) -> Bools:
        return np.isnan(self[name])

    def filled(self, name: str, default: ArrayLike) -> Floats:
        return np.where(self.lacks(name), default, self[name])

    def changed(self, **values: Floats) -> Self:
        return replace(self, known={**self.known, **values})

    def without(self, *names: str) -> Self:
        return replace(self, known={name: values for name, values in self.known.items() if name not in names})

    def at(self, units: Ints) -> Self:
        return replace(self, count=len(units), known={name: values[units] for name, values in self.known.items()})

    @cached_property
    def voltage_class(self) -> Ints:
        return _CLASS_BY_KV.of(self["rated_kv"], KV_33).astype(int)

    @cached_property
    def is_hv(self) -> Bools:
        """CNAIM's HV is 6.6 to 20 kV."""
        return self.voltage_class <= KV_20


def combine(factors: Sequence[Floats], most: Ints | int, divider: float = _DIVIDER) -> Floats:
    """The maximum and multiple increment (MMI): the worst factor, plus a share of up to `most` - 1 others (6.7.2).

    >>> combine([np.array([factor]) for factor in (1.2, 1, 1.1, 1.02, 0.9)], 4, divider=2).round(6).tolist()
    [1.26]
    """
    if len(factors) == 1:
        return factors[0]
    rising = np.sort(np.stack(factors, axis=1))
    others = np.maximum(rising[:, -2::-1] - 1, 0) * (np.arange(2, len(factors) + 1) <= np.reshape(most, (-1, 1)))
    worsened = rising[:, -1] + others.sum(axis=1) / divider
    return np.where(rising[:, -1] > 1, worsened, rising[:, 0] + (rising[:, 1] - 1) / divider)


@dataclass(frozen=True)
class Modifier:
    """What some evidence does to a score: it multiplies it, and sets a least value, the collar."""

    factor: Floats
    collar: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self], most: Ints | int) -> Self:
        return cls(combine([part.factor for part in parts], most), np.maximum.reduce([part.collar for part in parts]))

    def where(self, chosen: Bools, other: Self) -> Self:
        return type(self)(np.where(chosen, self.factor, other.factor), np.where(chosen, self.collar, other.collar))
