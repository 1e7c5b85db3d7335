"""Each unit's limits as arrays, and the one comparison that turns a value into a floor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.standards.limits import FLUIDS, Limits

Grades = NDArray[np.int8]


class UnitLimits:
    """Looks limits up for many units at once. `unit` is always an array of positions in the fleet."""

    def __init__(self, limits: Limits, units: pd.DataFrame) -> None:
        self.fluid = np.maximum(pd.Index(FLUIDS).get_indexer(units["fluid"]), 0)
        self._profiles = [limits.profile(fluid) for fluid in FLUIDS]
        self._profile_of = self.fluid.copy()
        if limits.user.units:
            for position in np.flatnonzero(units["unit_id"].isin(limits.user.units.keys())):
                self._profile_of[position] = len(self._profiles)
                self._profiles.append(limits.profile(FLUIDS[self.fluid[position]], units["unit_id"].iat[position]))

    def get(self, key: str, unit: Ints, column: Ints | int = 0) -> Floats:
        return np.array([profile.values[key] for profile in self._profiles])[self._profile_of[unit], column]

    def is_custom(self, key: str, unit: Ints) -> Bools:
        return np.array([key in profile.custom for profile in self._profiles])[self._profile_of[unit]]

    def by_preservation(self, key: str, unit: Ints, breathing: Bools, column: Ints | int = 0) -> Floats:
        table = np.array([[p.values[f"{key}.sealed"], p.values[f"{key}.breathing"]] for p in self._profiles])
        return table[self._profile_of[unit], breathing.view(np.int8), column]


@dataclass(frozen=True)
class Ladder:
    """The limits of one measurement: past `rungs[grade]`, the floor is at least that grade. NaN is no limit."""

    name: str
    rungs: dict[int, Floats]

    @property
    def high_is_worse(self) -> bool:
        return CATALOGUE[self.name].worse == "high"

    def past(self, values: Floats, limit: Floats) -> Bools:
        return values > limit if self.high_is_worse else values < limit

    def floor(self, values: Floats) -> Grades:
        floor = np.ones(values.shape, np.int8)
        for grade in sorted(self.rungs):
            floor[self.past(values, self.rungs[grade])] = grade
        return floor

    def limit_at(self, grades: Grades, where: Ints) -> Floats:
        """The rung that each of those units is past."""
        return np.select([grades == grade for grade in self.rungs], [rung[where] for rung in self.rungs.values()])

    def excess(self, values: Floats, where: Ints) -> Floats:
        """log10 of how far those units are past their first limit. It never falls as the value worsens."""
        first = (np.fmin if self.high_is_worse else np.fmax).reduce([rung[where] for rung in self.rungs.values()])
        step = CATALOGUE[self.name].resolution
        return np.abs(np.log10((values[where] + step) / (first + step)))
