"""Simulated fleets graded by schemes that think unlike the model's prior.

Each fleet has gas and oil results and its units' ages, and no electrical test or inspection at all. A fifth of its
units have no furan result. A grader sees the reported values, takes a missing one for sound, and slips by one grade
for one unit in ten.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.measurements import in_panel
from thi_platform.domain.state import current_state
from thi_platform.grading.labelled import Labelled, labelled_records
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

Values = Mapping[str, Floats]
SLIPS = 0.1


def _level(value: Floats, *limits: float) -> Ints:
    """How many of the limits a result is past."""
    return (value[:, None] > limits).sum(axis=1)


def weighted_sum(values: Values) -> Ints:
    """Points for each of seven tests, weighted and cut into bands, as in most utilities' health indices."""
    points = (
        3 * _level(values["furan_ppm"], 0.05, 0.15, 0.5)
        + 2 * _level(values["co_ppm"], 150, 300, 600)
        + 2 * _level(-values["ift_mn_m"], -36, -30, -24)
        + 2 * _level(values["h2_ppm"], 15, 50, 150)
        + _level(values["c2h4_ppm"], 5, 20, 100)
        + _level(values["water_ppm"], 10, 20, 30)
        + _level(values["acidity_mgkoh_g"], 0.03, 0.08, 0.15)
    )
    return 1 + _level(points, 5, 10, 15, 20)


def two_thresholds(values: Values) -> Ints:
    """The worse of two tests, each with hard limits."""
    return 1 + np.maximum(_level(values["ch4_ppm"], 10, 25, 60, 200), _level(values["water_ppm"], 15, 22, 30))


def age_rule(values: Values) -> Ints:
    """A grade for each band of age, and one more for oil of low tension."""
    return 1 + _level(values["age_years"], 15, 30, 42) + _level(-values["ift_mn_m"], -28)


GRADERS: dict[str, Callable[[Values], Ints]] = {
    "weighted sum": weighted_sum,
    "two thresholds": two_thresholds,
    "age rule": age_rule,
}


def graded_by(grader: Callable[[Values], Ints], units: int, seed: int) -> Labelled:
    """One condition grade for each unit."""
    fleet, random = simulate(units, seed, samples=1, graded=1.0).fleet(), np.random.default_rng(seed)
    never = (*in_panel("electrical"), *in_panel("inspection"))
    values = {name: column for name, column in fleet.values.items() if name not in never}
    values["furan_ppm"] = np.where(random.random(len(fleet.day)) < 0.2, np.nan, values["furan_ppm"])
    values["age_years"] = random.uniform(1, 55, units).round()[fleet.unit]
    grade = grader(current_state(replace(fleet, values=values), 90).value)
    slip = random.choice([-1, 0, 1], len(grade), p=[SLIPS / 2, 1 - SLIPS, SLIPS / 2])
    values["condition_grade"] = np.clip(grade + slip, 1, 5).astype(float)[fleet.unit]
    return labelled_records(replace(fleet, values=values), Imputer.untrained(), "condition", 90)
