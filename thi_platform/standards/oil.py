"""The oil's class, by voltage and test method."""

from typing import Any

import numpy as np

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.grades import GOOD, MODERATE
from thi_platform.domain.measurements import in_family
from thi_platform.domain.rules import Rule
from thi_platform.domain.state import State
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import VOLTAGE_CLASSES
from thi_platform.wording.phrases import category, choose

# A test has one or more methods, each with its own limits.
OIL_TESTS = {
    "breakdown": in_family("breakdown"),
    "water": ("water_ppm",),
    "acidity": ("acidity_mgkoh_g",),
    "loss": in_family("loss"),
    "ift": ("ift_mn_m",),
}
OIL_CLASSES = ("good", "fair", "poor", "very poor")
POOR = OIL_CLASSES.index("poor")
POOR_TESTS_FOR_MODERATE = 2
_CLASS_TOPS_KV = (72.5, 170)
# Times the poor limit, and the words for it.
_VERY_POOR = {"breakdown": (2 / 3, "two thirds of"), "ift": (1 / 2, "half")}
_VERY_POOR_OTHERWISE = (2, "twice")


def rated_kv(fleet: Fleet) -> Floats:
    """NaN where the nameplate has no rating."""
    rating = fleet.units["rated_kv"].to_numpy(float, na_value=np.nan)
    return np.where(rating > 0, rating, np.nan)


def voltage_class(rating: Floats) -> Ints:
    """Positions in VOLTAGE_CLASSES. An unknown rating takes the lowest."""
    return np.digitize(np.nan_to_num(rating), _CLASS_TOPS_KV, right=True)


def examine_oil(fleet: Fleet, state: State, limits: UnitLimits) -> Examination:
    everyone, voltage = np.arange(len(fleet)), voltage_class(rated_kv(fleet))

    def ladder(test: str, name: str) -> Ladder:
        poor = limits.get(f"{name}.poor", everyone, voltage)
        times, _ = _VERY_POOR.get(test, _VERY_POOR_OTHERWISE)
        return Ladder(name, {GOOD: poor, MODERATE: np.round(poor * times, 9)})

    classes = {test: np.full(len(fleet), -1) for test in OIL_TESTS}
    failed = []
    for test, methods in OIL_TESTS.items():
        # A newer result by any method replaces the older ones, or a change of method would fix a floor for ever.
        newest = np.fmax.reduce([state.last_day[name] for name in methods])
        for name in (name for name in methods if name in fleet.values):
            value, steps = np.where(state.last_day[name] == newest, state.last[name], np.nan), ladder(test, name)
            floor = steps.floor(value)
            rank = np.where(floor > 1, floor, steps.past(value, limits.get(f"{name}.good", everyone, voltage)))
            judged = ~np.isnan(value) & ~np.isnan(steps.rungs[GOOD])
            classes[test] = np.maximum(classes[test], np.where(judged, rank, -1))
            failed.append((test, steps, value, floor))

    poor_tests = np.sum([rank >= POOR for rank in classes.values()], axis=0)
    findings = []
    for test, steps, value, floor in failed:
        name, unit = steps.name, np.flatnonzero(floor > 1)
        several = poor_tests[unit] >= POOR_TESTS_FOR_MODERATE
        very = choose(["", _VERY_POOR.get(test, _VERY_POOR_OTHERWISE)[1]], floor[unit] == MODERATE)
        findings.append(
            Finding(
                Rule.POOR_OIL,
                name,
                unit,
                np.where(several, MODERATE, floor[unit]).astype(np.int8),
                state.last_day[name][unit],
                value[unit],
                steps.rungs[GOOD][unit],
                limits.source(f"{name}.poor", unit, VOLTAGE_CLASSES, voltage[unit]),
                steps.excess(value, unit),
                facts={"very": very, "poor_tests": poor_tests[unit] * several},
            )
        )

    columns: dict[str, Any] = {
        "voltage_class": category(VOLTAGE_CLASSES, voltage),
        "oil_class": category(OIL_CLASSES, np.max(list(classes.values()), axis=0)),
        **{f"{test}_class": category(OIL_CLASSES, rank) for test, rank in classes.items()},
    }
    return Examination(
        findings,
        columns,
        choose(["", "Treat the oil, then test it again"], poor_tests > 0),
        lambda: [ladder(test, name) for test, methods in OIL_TESTS.items() for name in methods],
    )
