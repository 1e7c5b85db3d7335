"""The ways in which results go missing. Each hides known values in the newest sample of each case."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from thi_platform.domain.fleet import Bools, Fleet, Floats, pick
from thi_platform.domain.measurements import CATALOGUE, NAMES, TEST_PANELS
from thi_platform.imputation.history import results


@dataclass(frozen=True)
class Cells:
    """Completely at random (MCAR)."""

    rate: float

    def __call__(self, values: Mapping[str, Floats], rng: np.random.Generator) -> dict[str, Bools]:
        return {name: ~np.isnan(value) & (rng.random(len(value)) < self.rate) for name, value in values.items()}


@dataclass(frozen=True)
class HighValues:
    """Not at random (MNAR): the chance rises with the value's rank, from none to twice `rate`."""

    rate: float

    def __call__(self, values: Mapping[str, Floats], rng: np.random.Generator) -> dict[str, Bools]:
        ranks = {name: rankdata(value, nan_policy="omit") - 0.5 for name, value in values.items()}
        return {
            name: rng.random(len(rank)) * np.isfinite(rank).sum() < 2 * self.rate * rank for name, rank in ranks.items()
        }


@dataclass(frozen=True)
class Panel:
    """At random given the test (MAR): one of the sample's panels was not ordered."""

    def __call__(self, values: Mapping[str, Floats], rng: np.random.Generator) -> dict[str, Bools]:
        known = {name: ~np.isnan(value) for name, value in values.items()}
        panel = {name: TEST_PANELS.index(CATALOGUE[name].panel) for name in values}
        tested = np.zeros((len(TEST_PANELS), len(next(iter(values.values())))), bool)
        for name in values:
            tested[panel[name]] |= known[name]
        chosen = (tested * rng.random(tested.shape)).argmax(axis=0)
        return {name: known[name] & (chosen == panel[name]) for name in values}


@dataclass(frozen=True)
class Named:
    """The published failure cases: these measurements, in every case."""

    names: tuple[str, ...]

    def __call__(self, values: Mapping[str, Floats], rng: np.random.Generator) -> dict[str, Bools]:
        return {name: ~np.isnan(values[name]) for name in self.names if name in values}


Hiding = Cells | HighValues | Panel | Named
SCENARIOS: dict[str, Hiding] = {
    "20% of cells": Cells(0.2),
    "50% of cells": Cells(0.5),
    "one panel": Panel(),
    "high values": HighValues(0.2),
}
FAILURE_CASES: dict[str, Hiding] = {
    "C2H2": Named(("c2h2_ppm",)),
    "CH4, C2H4 and C2H6": Named(("ch4_ppm", "c2h4_ppm", "c2h6_ppm")),
}


def newest_results(cases: Fleet) -> dict[str, Floats]:
    """(cases,) each test result in the newest sample: what there is to hide."""
    row = cases.last_row(cases.is_sample)
    tests = [name for name in NAMES if name in cases.values and CATALOGUE[name].panel in TEST_PANELS]
    return {name: pick(results(cases, name), row) for name in tests}
