"""The floor under each unit's grade, with its reason, from measured values alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.findings import Grades, Texts, floor_of
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_dates
from thi_platform.domain.fluids import FLUIDS, OWN_OIL_LIMITS
from thi_platform.domain.grades import GOOD, MODERATE
from thi_platform.domain.measurements import TEST_PANELS, Panel, in_panel
from thi_platform.domain.state import State
from thi_platform.standards.component_history import Measure
from thi_platform.standards.components import examine_components
from thi_platform.standards.electrical import TESTS, examine_tests
from thi_platform.standards.examination import Examination
from thi_platform.standards.gas import GASES, TDCG
from thi_platform.standards.gas_findings import examine_gas
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import Limits
from thi_platform.standards.oil import COUNTED_TESTS, OIL_CLASSES, OIL_TESTS, POOR, examine_oil
from thi_platform.standards.oil_chemistry import examine_oil_chemistry
from thi_platform.standards.paper import FURAN, examine_paper
from thi_platform.standards.pointers import caveats_of, parts_pointed_to
from thi_platform.standards.summary import as_rows, reason_of, summarise
from thi_platform.standards.unread import examine_unread
from thi_platform.wording.phrases import joined

_OIL_TEST_OF = {name: test for test in COUNTED_TESTS for name in OIL_TESTS[test]}
FLOOR_COLUMNS = (*GASES, TDCG, *_OIL_TEST_OF, FURAN, *TESTS)


@dataclass(frozen=True)
class Findings:
    """Every array is (units,). Text is '' where there is nothing to say."""

    floor: Grades
    excess: Floats
    """About log10 of how far the unit is past its limits, which ranks it within its grade."""
    reason: Texts
    action: Texts
    caveats: Texts
    worst_furan: Floats
    diagnostics: pd.DataFrame
    rows: pd.DataFrame
    """One for each finding, sorted by `unit` and then the worst first."""
    tank_floor: Grades
    tank_reason: Texts
    tank_action: Texts
    """As `floor`, `reason` and `action`, without the other components."""
    components: pd.DataFrame
    measures: list[Measure]
    _examinations: tuple[Examination, ...]
    _limits: UnitLimits

    @property
    def has_own_oil_limits(self) -> Bools:
        return np.isin(self._limits.fluid, [FLUIDS.index(fluid) for fluid in OWN_OIL_LIMITS])

    @cached_property
    def _ladders(self) -> dict[str, Ladder]:
        return {ladder.name: ladder for examination in self._examinations for ladder in examination.ladders()}

    @cached_property
    def _poor_oil(self) -> dict[str, np.ndarray]:
        return {test: self.diagnostics[f"{test}_class"].isin(OIL_CLASSES[POOR:]).to_numpy() for test in COUNTED_TESTS}

    def floor_of_draws(self, rows: Ints, draws: Mapping[str, Floats]) -> Grades:
        """(rows, count or 1) the main tank's floor in each draw, never under the measured one. NaN sets none."""
        measured = self.tank_floor[rows]
        floor = np.repeat(measured[:, None], max((draw.shape[1] for draw in draws.values()), default=1), axis=1)
        poor_oil: dict[str, np.ndarray] = {}
        for name in draws.keys() & self._ladders.keys():
            ladder, draw = self._ladders[name], draws[name]
            extreme = (np.fmax if ladder.high_is_worse else np.fmin).reduce(draw, axis=1)
            if np.isnan(extreme).all():
                continue
            for grade, rung in ladder.rungs.items():
                limit = rung[rows].astype(draw.dtype)
                counts_as_poor = grade == GOOD and name in _OIL_TEST_OF
                # Most draws are nowhere near most limits, so only rows whose worst draw is past one are compared.
                open_to_it = measured < (MODERATE if counts_as_poor else grade)
                chosen = np.flatnonzero(ladder.past(extreme, limit) & open_to_it)
                if not len(chosen):
                    continue
                past = ladder.past(draw[chosen], limit[chosen, None])
                floor[chosen] = np.maximum(floor[chosen], past.view(np.int8) * np.int8(grade))
                if counts_as_poor:
                    poor_oil.setdefault(_OIL_TEST_OF[name], np.zeros(floor.shape, bool))[chosen] |= past
        if poor_oil:
            tests = np.array([poor[rows, None] for poor in self._poor_oil.values()]).sum(axis=0).astype(np.int8)
            for test, poor in poor_oil.items():
                tests = tests + (poor & ~self._poor_oil[test][rows, None])
            np.maximum(
                floor,
                (tests >= self._limits.get("rules.poor_oil_tests", rows)[:, None]).view(np.int8) * np.int8(MODERATE),
                out=floor,
            )
        return floor


def examine(fleet: Fleet, state: State, limits: Limits) -> Findings:
    count, unit_limits = len(fleet), UnitLimits(limits, fleet.units)
    subjects = {
        "gas": examine_gas(fleet, state, unit_limits),
        "test": examine_tests(fleet, state, unit_limits),
        "unread": examine_unread(fleet),
        "paper": examine_paper(fleet, unit_limits),
        "oil": examine_oil(fleet, state, unit_limits) + examine_oil_chemistry(fleet, state, unit_limits),
    }
    of_tank, components = dict(subjects), examine_components(fleet, unit_limits)
    subjects |= components.examinations
    floors = {subject: floor_of(count, examination.findings) for subject, examination in subjects.items()}
    tank_floors = {subject: floors[subject] for subject in of_tank}
    floor = np.max(list(floors.values()), axis=0)
    findings = [finding for examination in subjects.values() for finding in examination.findings]
    columns = {name: column for examination in subjects.values() for name, column in examination.columns.items()}
    rows = as_rows(findings)
    reason, excess, summary = summarise(rows, floor)
    tank_rows, tank_floor = rows[rows["component"] == MAIN_TANK], np.ones(count, np.int8)
    np.maximum.at(tank_floor, tank_rows["unit"].to_numpy(), tank_rows["floor"].to_numpy())
    action, has_others = _actions(subjects, floors), len(tank_rows) < len(rows)
    diagnostics = {
        **{f"{panel}_sampled_on": to_dates(_newest_day(state, panel)) for panel in TEST_PANELS},
        **columns,
        **{f"{subject}_floor": grades for subject, grades in tank_floors.items() if subject != "unread"},
        **summary,
        "components": parts_pointed_to(unit_limits, findings, columns),
    }
    return Findings(
        floor,
        excess,
        reason,
        action,
        caveats_of(fleet, unit_limits, columns, of_tank["gas"].findings),
        columns["worst_furan_ppm"],
        pd.DataFrame(diagnostics, copy=False),
        rows,
        tank_floor,
        reason_of(count, tank_rows) if has_others else reason,
        _actions(of_tank, tank_floors) if has_others else action,
        components.rows,
        components.measures,
        tuple(subjects.values()),
        unit_limits,
    )


def _newest_day(state: State, panel: Panel) -> Floats:
    if panel == "gas":
        return state.gas_day
    return np.fmax.reduce([state.last_day[name] for name in in_panel(panel)])


def _actions(subjects: dict[str, Examination], floors: dict[str, Grades]) -> Texts:
    """What each subject asks for, the most pressing first."""
    actions = np.array([examination.action for examination in subjects.values()])
    order = np.argsort(-np.array(list(floors.values())), axis=0, kind="stable")
    actions = np.take_along_axis(actions, order, axis=0).T
    unit, place = np.nonzero(actions != "")
    return joined(len(actions), unit, actions[unit, place] + ".", " ")
