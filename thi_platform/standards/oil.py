"""The oil's class, by voltage and test method."""

from typing import Any

import numpy as np

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.grades import GOOD, MODERATE
from thi_platform.domain.measurements import in_family
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.domain.state import State
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import IEEE_VOLTAGE_CLASSES, VOLTAGE_CLASSES
from thi_platform.wording.phrases import category

# A test has one or more methods, each with its own limits.
OIL_TESTS = {
    "breakdown": in_family("breakdown"),
    "water": ("water_ppm",),
    "acidity": ("acidity_mgkoh_g",),
    "loss": in_family("loss"),
    "ift": ("ift_mn_m",),
    "resistivity": ("resistivity_gohm_m",),
}
OIL_CLASSES = ("good", "fair", "poor", "very poor")
POOR = OIL_CLASSES.index("poor")
# Resistivity says what the dissipation factor says, so it is not a second poor test.
COUNTED_TESTS = tuple(test for test in OIL_TESTS if test != "resistivity")
# When these fail, the oil may flash over. The others mean that it is ageing.
_DIELECTRIC = ("breakdown", "water")
BY_IEEE_CLASS = ("bdv_d1816_1mm_kv", "bdv_d1816_2mm_kv")


def rated_kv(fleet: Fleet) -> Floats:
    """NaN where the nameplate has no rating."""
    rating = fleet.units["rated_kv"].to_numpy(float, na_value=np.nan)
    return np.where(rating > 0, rating, np.nan)


def voltage_class(fleet: Fleet, limits: UnitLimits, by_ieee: bool = False) -> Ints:
    """Positions in VOLTAGE_CLASSES, or in IEEE_VOLTAGE_CLASSES. An unknown rating takes the lowest."""
    key, rating = "rules.ieee_class_kv" if by_ieee else "rules.class_kv", rated_kv(fleet)
    middle, top = (limits.get(key, np.arange(len(fleet)), edge) for edge in (0, 1))
    return (rating > middle).astype(int) + (rating >= top if by_ieee else rating > top)


def examine_oil(fleet: Fleet, state: State, limits: UnitLimits) -> Examination:
    everyone, iec_class = np.arange(len(fleet)), voltage_class(fleet, limits)
    voltage = dict.fromkeys(BY_IEEE_CLASS, voltage_class(fleet, limits, by_ieee=True))
    has_no_margin = rated_kv(fleet) > limits.get("rules.dielectric_kv", everyone)

    def limit(name: str, kind: str) -> Floats:
        return limits.get(f"{name}.{kind}", everyone, voltage.get(name, iec_class))

    def classes_of(name: str) -> Ladder:
        poor = limit(name, "poor")
        return Ladder(name, {GOOD: poor, MODERATE: np.round(poor * limits.get(f"{name}.very_poor_times", everyone), 6)})

    def floors_of(test: str, name: str) -> Ladder:
        poor, very_poor = classes_of(name).rungs.values()
        return Ladder(name, {GOOD: poor, MODERATE: np.where(has_no_margin & (test in _DIELECTRIC), poor, very_poor)})

    classes = {test: np.full(len(fleet), -1) for test in OIL_TESTS}
    results = []
    for test, methods in OIL_TESTS.items():
        # A newer result by any method replaces the older ones, or a change of method would fix a floor for ever.
        newest = np.fmax.reduce([state.last_day[name] for name in methods])
        for name in (name for name in methods if name in fleet.values):
            value, steps = np.where(state.last_day[name] == newest, state.last[name], np.nan), classes_of(name)
            rank = np.where((past := steps.floor(value)) > 1, past, steps.past(value, limit(name, "good")))
            judged = ~np.isnan(value) & ~np.isnan(steps.rungs[GOOD])
            classes[test] = np.maximum(classes[test], np.where(judged, rank, -1))
            results.append((test, steps, value, past))

    poor_tests = np.sum([classes[test] >= POOR for test in COUNTED_TESTS], axis=0)
    several = poor_tests >= limits.get("rules.poor_oil_tests", everyone)
    findings = []
    for test, steps, value, past in results:
        name, unit = steps.name, np.flatnonzero(past > 1)
        is_very, is_alone_enough = past[unit] == MODERATE, floors_of(test, name).floor(value)[unit] == MODERATE
        counted = several[unit] & (test in COUNTED_TESTS)
        times = limits.get(
            f"{name}.alert_times" if f"{name}.alert_times" in limits else f"{name}.very_poor_times", unit
        )
        is_alarming = steps.past(value[unit], np.round(steps.rungs[GOOD][unit] * times, 6))
        needs_a_look = is_alarming | has_no_margin[unit] & (test in _DIELECTRIC)
        alert = np.select([is_alarming & (test in _DIELECTRIC), needs_a_look], [Severity.HIGH, Severity.MEDIUM], 0)
        names = IEEE_VOLTAGE_CLASSES if name in voltage else VOLTAGE_CLASSES
        facts = {
            "poor": np.where(is_very, steps.rungs[GOOD][unit], np.nan),
            "poor_tests": poor_tests[unit] * counted,
            "over_kv": np.where(is_alone_enough & ~is_very, limits.get("rules.dielectric_kv", unit), np.nan),
        }
        findings.append(
            Finding(
                Rule.POOR_OIL,
                name,
                unit,
                np.where(counted | is_alone_enough, MODERATE, GOOD).astype(np.int8),
                state.last_day[name][unit],
                value[unit],
                steps.limit_at(past[unit], unit),
                limits.source(f"{name}.poor", unit, names, voltage.get(name, iec_class)[unit]),
                steps.excess(value, unit),
                facts=facts,
                alert=alert,
            )
        )

    columns: dict[str, Any] = {
        "voltage_class": category(VOLTAGE_CLASSES, iec_class),
        "oil_class": category(OIL_CLASSES, np.max(list(classes.values()), axis=0)),
        **{f"{test}_class": category(OIL_CLASSES, rank) for test, rank in classes.items()},
    }
    return Examination(
        findings,
        columns,
        # The work list words the cure, and its time.
        np.full(len(fleet), "", object),
        lambda: [floors_of(test, name) for test in COUNTED_TESTS for name in OIL_TESTS[test]],
    )
