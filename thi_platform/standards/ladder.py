"""Each unit's limits as arrays, and the one comparison that turns a value into a floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from thi_platform.domain.findings import Grades, Texts
from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.fluids import FLUIDS, MINERAL
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.standards.limits import PRESERVATIONS, Limits


class UnitLimits:
    """Looks limits up for many units at once. `unit` is always an array of positions in the fleet."""

    def __init__(self, limits: Limits, units: pd.DataFrame) -> None:
        self.fluid = np.maximum(pd.Index(FLUIDS).get_indexer(units["fluid"]), 0)
        self.is_mineral = self.fluid == FLUIDS.index(MINERAL)
        self.is_sealed = (units["preservation"] == "sealed").to_numpy(bool)
        self.shares_oil = units.reindex(columns=["tap_changer_shares_oil"]).isin([True]).to_numpy()[:, 0]
        self._sets = [limits.in_force(fluid) for fluid in FLUIDS]
        self._set_of = self.fluid.copy()
        if limits.user.units:
            for position in np.flatnonzero(units["unit_id"].isin(limits.user.units.keys())):
                self._set_of[position] = len(self._sets)
                self._sets.append(limits.in_force(FLUIDS[self.fluid[position]], units["unit_id"].iat[position]))

    def get(self, key: str, unit: Ints, column: Ints | int = 0) -> Floats:
        table = np.array([limits[key].figures for limits in self._sets])
        if isinstance(column, int) and (table[:, column] == table[0, column]).all():
            return np.full(len(unit), table[0, column])
        return table[self._set_of[unit], column]

    def __contains__(self, key: str) -> bool:
        return key in self._sets[0]

    def is_custom(self, key: str, unit: Ints) -> Bools:
        return np.array([limits[key].is_custom for limits in self._sets])[self._set_of[unit]]

    def source(self, key: str, unit: Ints, classes: Sequence[str] = ("",), column: Ints | int = 0) -> Texts:
        """Where each unit's limit comes from. A shipped one adds the name of its class, if `classes` has one."""
        named = [
            [f"{limit.source}, {name}" if name and not limit.is_custom else limit.source for name in classes]
            for limit in (limits[key] for limits in self._sets)
        ]
        return np.array(named, object)[self._set_of[unit], column]

    def by_preservation(self, key: str, unit: Ints, breathing: Bools, column: Ints | int = 0) -> Floats:
        table = np.array([[limits[f"{key}.{kind}"].figures for kind in PRESERVATIONS] for limits in self._sets])
        return table[self._set_of[unit], breathing.view(np.int8), column]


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
