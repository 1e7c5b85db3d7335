"""Electrical tests, inspections, and any measurement with a `watch` limit: each is normal, on watch or abnormal."""

from dataclasses import replace

import numpy as np

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.measurements import ABNORMAL, CATALOGUE, NAMES, NORMAL, VERDICTS, WATCH, in_panel
from thi_platform.domain.rules import Rule
from thi_platform.domain.state import State
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.wording.phrases import category, choose

TESTS = in_panel("electrical") + in_panel("inspection")
_ACTIONS = (
    *("",) * GOOD,
    "Repeat the test that is on watch at the next outage",
    "Repeat the abnormal test, and plan the repair that it points to",
    "Repeat the abnormal test now, and inspect the unit inside before relying on it",
)


def examine_tests(fleet: Fleet, state: State, limits: UnitLimits) -> Examination:
    everyone = np.arange(len(fleet))
    tests = [name for name in NAMES if f"{name}.watch" in limits or (name in TESTS and CATALOGUE[name].is_verdict)]

    def ladder(name: str) -> Ladder:
        if CATALOGUE[name].is_verdict:
            watch, abnormal = (np.broadcast_to(verdict - 0.5, len(fleet)) for verdict in (WATCH, ABNORMAL))
        else:
            watch, abnormal = (limits.get(f"{name}.{kind}", everyone) for kind in ("watch", "abnormal"))
        return Ladder(name, {GOOD: watch, BAD if CATALOGUE[name].is_grave else MODERATE: abnormal})

    findings = []
    worst = np.ones(len(fleet), np.int8)
    classes = {panel: np.full(len(fleet), -1) for panel in ("electrical", "inspection")}
    for name in (name for name in tests if name in fleet.values):
        value, day, steps = state.last[name], state.last_day[name], ladder(name)
        floor = steps.floor(value)
        verdict = np.select([np.isnan(value), floor > GOOD, floor == GOOD], [-1, ABNORMAL, WATCH], NORMAL)
        worst = np.maximum(worst, floor)
        if (panel := CATALOGUE[name].panel) in classes:
            classes[panel] = np.maximum(classes[panel], verdict)

        unit = np.flatnonzero(floor > 1)
        finding = Finding(
            Rule.TESTERS_VERDICT,
            name,
            unit,
            floor[unit],
            day[unit],
            value[unit],
            source="the tester's verdict",
            excess=steps.excess(value, unit),
        )
        if not CATALOGUE[name].is_verdict:
            sources = (limits.source(f"{name}.{kind}", unit) for kind in ("watch", "abnormal"))
            limit, source = steps.limit_at(floor[unit], unit), np.where(floor[unit] == GOOD, *sources)
            finding = replace(finding, rule=Rule.TEST_LIMIT, limit=limit, source=source)
        findings.append(finding)

    columns = {f"{panel}_class": category(VERDICTS, verdict) for panel, verdict in classes.items()}
    return Examination(findings, columns, choose(_ACTIONS, worst), lambda: [ladder(name) for name in tests])
