"""Each unit's risk: CNAIM as published, and beside it the same curve at the score that the unit's grade demands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.planning.assumed import assumed_bits
from thi_platform.planning.cnaim import consequence, curve, health
from thi_platform.planning.cnaim.terms import BEST_SCORE, Bins, Inputs
from thi_platform.planning.costs import Costs

# CNAIM's own collars for a warning sign and for substantial deterioration, and its cap.
_FAULT_SCORE = 8
SCORE_OF_GRADE = Bins((2, 3, 4), (BEST_SCORE, 5.5, _FAULT_SCORE, 10))
# A handful of units says little of what an average one is like, and a lone bad unit would be given the average rate.
# So a smaller fleet is made up to this size with units of a typical relative risk.
SMALLEST_FLEET, TYPICAL_RELATIVE_RISK = 50, 2.0


@dataclass(frozen=True)
class Risk:
    """Every array is (units,), unless it is by year."""

    inputs: Inputs
    grade: Floats
    costs: Costs

    @cached_property
    def main(self) -> health.Health:
        return health.main_transformer(self.inputs)

    @cached_property
    def tap(self) -> health.Health:
        return health.tap_changer(self.inputs)

    @cached_property
    def cnaim_score(self) -> Floats:
        """NaN with no age."""
        return np.maximum(self.main.score, np.nan_to_num(self.tap.score))

    @cached_property
    def least(self) -> curve.Path:
        """What the grade and CNAIM's collars demand, which needs no age.

        From a fault it grows at the normal rate of ageing. A mere warning sign is not taken to get worse.
        """
        tap_collar = np.where(health.has_tap_changer(self.inputs), self.tap.collar, BEST_SCORE)
        score = np.maximum.reduce([SCORE_OF_GRADE.of(self.grade, BEST_SCORE), self.main.collar, tap_collar])
        return curve.Path(score, np.where(score >= _FAULT_SCORE, self.main.rate / curve.ageing_reduction(score), 0))

    def scores(self, years: ArrayLike) -> Floats:
        """(units, years) the highest of the two components' scores and the least one, that many years on."""
        return np.fmax.reduce([path.after(years) for path in (self.main.path, self.tap.path, self.least)])

    def yearly(self, years: ArrayLike) -> Floats:
        """(units, years) the money at risk in each year."""
        return (self.k * self.consequence)[:, None] * curve.failure_curve(self.scores(years))

    @cached_property
    def k(self) -> Floats:
        return np.take(curve.K_BY_CLASS, self.inputs.voltage_class)

    def reference(self, amount: str) -> Floats:
        return np.take(self.costs.by_class(amount), self.inputs.voltage_class)

    @cached_property
    def replacement_cost(self) -> Floats:
        return self.inputs.filled("replacement_cost", self.reference("replacement"))

    @cached_property
    def factors(self) -> dict[str, dict[str, Floats]]:
        """Ofgem's financial cost is a share of a new unit's price, so a unit's own price replaces its type factor."""
        factors = consequence.factors(self.inputs)
        own = self.inputs["replacement_cost"] / self.reference("replacement")
        factors["financial"]["type"] = np.where(np.isnan(own), factors["financial"]["type"], own)
        return factors

    @cached_property
    def parts(self) -> dict[str, Floats]:
        return {part: self.reference(part) * np.prod([*each.values()], axis=0) for part, each in self.factors.items()}

    @cached_property
    def consequence(self) -> Floats:
        return np.sum(list(self.parts.values()), axis=0)

    @cached_property
    def reference_consequence(self) -> Floats:
        return np.sum([self.reference(part) for part in consequence.PARTS], axis=0)

    def rows(self, in_service: Bools) -> pd.DataFrame:
        """The columns of the table of risks."""
        score = self.scores([0])[:, 0]
        on_curve = curve.failure_curve(score)
        paths = {"main": self.main.path, "tap": self.tap.path, "least": self.least}
        return pd.DataFrame(
            {
                "in_service": in_service,
                "grade": np.nan_to_num(self.grade),
                "voltage_class": self.inputs.voltage_class,
                "age_years": self.main.age,
                "expected_life_years": self.main.expected_life,
                "initial_score": self.main.initial_score,
                "condition_factor": self.main.condition.factor * self.main.reliability.factor,
                "collar": self.main.collar,
                **{f"{name}_score": path.score for name, path in paths.items()},
                **{f"{name}_growth": np.where(np.isnan(p.score), np.nan, p.growth) for name, p in paths.items()},
                "band": np.where(np.isnan(self.cnaim_score), 0, curve.band(self.cnaim_score) + 1),
                "criticality": consequence.criticality(self.consequence, self.reference_consequence) + 1,
                **self.parts,
                "reference_consequence": self.reference_consequence,
                "replacement_cost": self.replacement_cost,
                "relative_risk": on_curve / curve.failure_curve(np.zeros(1)),
                "risk_per_year": self.k * on_curve * self.consequence * in_service,
                "assumed": assumed_bits(self.inputs),
            },
            copy=False,
        )


def major_failure_scale(base_rate: float, units: int, relative_risk: float) -> float:
    """What turns a relative risk into a yearly probability, given the sum over that many units in service.

    >>> major_failure_scale(0.006, 100, 300)
    0.002
    """
    missing = max(SMALLEST_FLEET - units, 0)
    return base_rate * (units + missing) / (relative_risk + missing * TYPICAL_RELATIVE_RISK)
