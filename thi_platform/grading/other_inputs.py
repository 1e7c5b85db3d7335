"""What else a model may read: every measurement that has a bad direction, and that its own inputs leave out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.measurements import CATALOGUE, MEASUREMENTS
from thi_platform.grading.inputs import INPUTS, Linear, ModelInput, Singles, columns
from thi_platform.imputation.priors import population
from thi_platform.imputation.scales import HIGH, LOW, to_scale


@dataclass(frozen=True)
class Ranged:
    """Linear on the measurement's own, mostly logarithmic, scale. A model stores the two ends that it was taught."""

    name: str
    new: float
    limit: float

    def __call__(self, value: Singles) -> Singles:
        return Linear(self.new, self.limit)(to_scale(self.name, value))


def other_inputs(kind: str) -> tuple[ModelInput, ...]:
    """Each has no weight until labels give it one. The methods of one test make one input."""
    taken = columns(INPUTS[kind])
    tests: dict[str, dict[str, tuple[float, float]]] = {}
    for entry in MEASUREMENTS:
        if entry.worse != "neither" and entry.name not in taken:
            low, high = population(entry.name).knots[[LOW, HIGH]]
            best, worst = (low, high) if entry.worse == "high" else (high, low)
            # Severity 0 lies well beyond the healthy end, so that a grader's threshold among good units can be seen.
            ends = np.round([2 * best - worst, worst], 4).tolist()
            tests.setdefault(entry.family or entry.name, {})[entry.name] = ends
    return tuple(other_input(name, ends) for name, ends in tests.items())


def other_input(name: str, ends: Mapping[str, Any]) -> ModelInput:
    """`ends` gives each source's values at severities 0 and 1, on its scale."""
    sources = {source: Ranged(source, *pair) for source, pair in ends.items()}
    return ModelInput(name, CATALOGUE[next(iter(ends))].title, sources, weight=0, onset=0)


def ends_of(entry: ModelInput) -> dict[str, list[float]]:
    return {name: [scale.new, scale.limit] for name, scale in entry.sources.items() if isinstance(scale, Ranged)}
