"""The floor under each unit's grade, with its reason, from measured values alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from thi_platform.domain import parts
from thi_platform.domain.components import EVIDENCE, MAIN_TANK, kind_of
from thi_platform.domain.findings import Finding, Grades, Texts, floor_of
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_dates
from thi_platform.domain.fluids import FLUIDS, OWN_OIL_LIMITS
from thi_platform.domain.grades import BAD, GOOD, MODERATE
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES, TEST_PANELS, Panel, in_panel
from thi_platform.domain.rules import Rule
from thi_platform.domain.state import State
from thi_platform.standards import duval
from thi_platform.standards.components import examine_components
from thi_platform.standards.electrical import TESTS, examine_tests
from thi_platform.standards.examination import Examination
from thi_platform.standards.gas import GASES, TDCG
from thi_platform.standards.gas_findings import examine_gas
from thi_platform.standards.gas_limits import ACETYLENE
from thi_platform.standards.ladder import Ladder, UnitLimits
from thi_platform.standards.limits import Limits
from thi_platform.standards.oil import COUNTED_TESTS, OIL_CLASSES, OIL_TESTS, POOR, examine_oil, rated_kv
from thi_platform.standards.oil_chemistry import examine_oil_chemistry
from thi_platform.standards.paper import FURAN, examine_paper
from thi_platform.standards.unread import examine_unread
from thi_platform.wording.findings import sentences
from thi_platform.wording.phrases import category, choose, each, joined, or_null

_OIL_TEST_OF = {name: test for test in COUNTED_TESTS for name in OIL_TESTS[test]}
FLOOR_COLUMNS = (*GASES, TDCG, *_OIL_TEST_OF, FURAN, *TESTS)
_PANEL_OF = {name: number for number, panel in enumerate(TEST_PANELS) for name in in_panel(panel)}
FINDINGS_IN_A_REASON = 3
_FLUID_CAVEATS = {
    "ester": "The kind of ester is not known, so it is judged as a natural ester from soybeans.",
    "other": "Not mineral oil: mineral oil's limits are applied, and may not suit this fluid.",
}
_TAP_CHANGER_HINT = (
    "Acetylene is high against hydrogen, as when the tap changer's gas reaches the main tank: if the two share oil or "
    "a conservator, say so with tap_changer_shares_oil."
)
_VOLTAGE_CAVEAT = "No voltage rating is known, so the oil is judged by the lowest class."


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
    _examinations: tuple[Examination, ...]
    _limits: UnitLimits

    @property
    def has_unread(self) -> Bools:
        return np.isin(np.arange(len(self.floor)), self.rows.loc[self.rows["rule"] == Rule.UNREAD, "unit"])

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
    rows = _as_rows(findings)
    reason, excess, summary = _summarise(rows, floor)
    tank_rows, tank_floor = rows[rows["component"] == MAIN_TANK], np.ones(count, np.int8)
    np.maximum.at(tank_floor, tank_rows["unit"].to_numpy(), tank_rows["floor"].to_numpy())
    action, has_others = _actions(subjects, floors), len(tank_rows) < len(rows)
    diagnostics = {
        **{f"{panel}_sampled_on": to_dates(_newest_day(state, panel)) for panel in TEST_PANELS},
        **columns,
        **{f"{subject}_floor": grades for subject, grades in tank_floors.items() if subject != "unread"},
        **summary,
        "components": _parts(unit_limits, findings, columns),
    }
    return Findings(
        floor,
        excess,
        reason,
        action,
        _caveats(fleet, unit_limits, columns, of_tank["gas"].findings),
        columns["worst_furan_ppm"],
        pd.DataFrame(diagnostics, copy=False),
        rows,
        tank_floor,
        _reason(count, tank_rows) if has_others else reason,
        _actions(of_tank, tank_floors) if has_others else action,
        components.rows,
        tuple(subjects.values()),
        unit_limits,
    )


def _newest_day(state: State, panel: Panel) -> Floats:
    if panel == "gas":
        return state.gas_day
    return np.fmax.reduce([state.last_day[name] for name in in_panel(panel)])


def _as_rows(findings: list[Finding]) -> pd.DataFrame:
    fields = {"measured_on": "day", "limit_value": "limit"}
    names = (
        "unit",
        "component",
        "measurement",
        "rule",
        "value",
        "limit_value",
        "source",
        "measured_on",
        "floor",
        "excess",
        "alert",
    )
    columns = {name: np.concatenate([finding.column(fields.get(name, name)) for finding in findings]) for name in names}
    columns["measured_on"] = to_dates(columns["measured_on"])
    columns["text"] = np.concatenate([sentences(finding) for finding in findings])
    order = np.lexsort((-columns["excess"], -columns["floor"], columns["unit"]))
    rows = pd.DataFrame(
        {
            name: pd.Series(column[order], dtype=object if column.dtype == object else None)
            for name, column in columns.items()
        }
    )
    return rows.assign(place=rows.index - rows["unit"].searchsorted(rows["unit"]))


def _reason(count: int, rows: pd.DataFrame) -> Texts:
    """Quotes each unit's worst findings."""
    unit = rows["unit"].to_numpy()
    total = np.bincount(unit, minlength=count)
    quoted = np.arange(len(unit)) - unit.searchsorted(unit) < FINDINGS_IN_A_REASON
    reason = joined(count, unit[quoted], rows["text"].to_numpy()[quoted], " ")
    more = total > FINDINGS_IN_A_REASON
    reason[more] += each(total[more] - FINDINGS_IN_A_REASON, lambda n: f" {n} more finding{'s' * (n > 1)}.")
    return reason


def _summarise(rows: pd.DataFrame, floor: Grades) -> tuple[Texts, Floats, dict[str, Any]]:
    """The reason, which quotes the worst findings, the excess, and the diagnostics that sum them all up."""
    count = len(floor)
    unit, grade, past, text = (rows[name].to_numpy() for name in ("unit", "floor", "excess", "text"))
    day = rows["measured_on"].to_numpy("M8[D]")
    panel = rows["measurement"].map(_PANEL_OF).fillna(TEST_PANELS.index("electrical")).to_numpy(int)
    of_others = (rows["component"] != MAIN_TANK).to_numpy()
    panel = np.where(of_others, each(rows["component"].to_numpy(), _evidence_of), panel).astype(int)
    listed = joined(count, unit, choose([f"{g}: " for g in range(6)], grade) + text, "\n")

    serious, worst, flagged = grade >= np.minimum(floor[unit], BAD), grade == floor[unit], rows["alert"].to_numpy()

    def newest(where: Bools) -> NDArray[np.datetime64]:
        days = np.full(count, "NaT", "M8[D]")
        np.fmax.at(days, unit[where], day[where])
        return days

    def most(values: NDArray[Any], where: Bools) -> Floats:
        found = np.zeros(count, values.dtype)
        np.maximum.at(found, unit[where], values[where])
        return found

    def leading(name: str, where: Bools) -> dict[str, Any]:
        """The component of the worst of these findings, and their panel: the gas if it is among them."""
        panels, component = np.full(count, len(EVIDENCE)), np.full(count, "", object)
        np.minimum.at(panels, unit[where], panel[where])
        owners, first = np.unique(unit[where], return_index=True)
        component[owners] = rows["component"].to_numpy()[where][first]
        return {
            f"{name}_panel": category(EVIDENCE, panels, panels < len(EVIDENCE)),
            f"{name}_component": or_null(component),
        }

    abnormal = (flagged > 0) & (grade < BAD)
    summary = {
        "findings": or_null(listed),
        "high_risk_findings": np.bincount(unit[grade >= BAD], minlength=count),
        "summed_excess": np.bincount(unit, past * (grade >= MODERATE), count).round(6),
        **leading("leading", serious & (grade > 1)),
        "newest_finding_on": newest(serious & (grade > 1)),
        "worst_finding_on": newest(worst),
        **leading("abnormal", abnormal),
        "abnormal": or_null(joined(count, unit[abnormal], text[abnormal], " ")),
        "abnormal_on": newest(abnormal),
        "abnormal_floor": most(grade, abnormal),
        "abnormal_severity": most(flagged, abnormal),
    }
    return _reason(count, rows), most(past, grade > 1).round(6), summary


def _evidence_of(component: str) -> int:
    return -1 if component == MAIN_TANK else EVIDENCE.index(kind_of(component))


def _actions(subjects: dict[str, Examination], floors: dict[str, Grades]) -> Texts:
    """What each subject asks for, the most pressing first."""
    actions = np.array([examination.action for examination in subjects.values()])
    order = np.argsort(-np.array(list(floors.values())), axis=0, kind="stable")
    actions = np.take_along_axis(actions, order, axis=0).T
    unit, place = np.nonzero(actions != "")
    return joined(len(actions), unit, actions[unit, place] + ".", " ")


def _caveats(fleet: Fleet, limits: UnitLimits, columns: dict[str, Any], findings: list[Finding]) -> Texts:
    acetylene = floor_of(len(fleet), [finding for finding in findings if finding.measurement == ACETYLENE])
    suggests_tap_changer = columns["c2h2_h2_ratio"] > limits.get("rules.tap_changer_c2h2_h2", np.arange(len(fleet)))
    holds = {
        **{text: limits.fluid == FLUIDS.index(fluid) for fluid, text in _FLUID_CAVEATS.items()},
        _VOLTAGE_CAVEAT: np.isnan(rated_kv(fleet)) & (columns["oil_class"].codes >= 0),
        _TAP_CHANGER_HINT: (acetylene >= MODERATE) & suggests_tap_changer & ~limits.shares_oil,
    }
    unit, which = np.nonzero(np.array(list(holds.values())).T)
    return joined(len(fleet), unit, choose(list(holds), which), " ")


def _parts(limits: UnitLimits, findings: list[Finding], columns: dict[str, Any]) -> pd.Categorical:
    by_zone = np.array([*(parts.BY_FAULT[name] for name in duval.ZONES), 0])
    figures = ("triangle", "pentagon", "triangle_4", "triangle_5", "pentagon_2")
    zones = {figure: columns[f"duval_{figure}"].codes for figure in figures}
    flags = by_zone[zones["triangle"]] | by_zone[zones["pentagon"]]
    # Stray gassing alone rules nothing out.
    typed = (flags > 0) & (flags != parts.OIL)
    by_ratio = typed & (columns["co2_co_ratio"] < limits.get("rules.paper_co2_co", np.arange(len(flags))))
    flags |= (by_ratio | np.any([zone == duval.ZONES.index("C") for zone in zones.values()], axis=0)) * parts.INSULATION
    for finding in (finding for finding in findings if finding.measurement in CATALOGUE):
        counts = (finding.column("floor") > 1) & (finding.column("component") == MAIN_TANK)
        if finding.measurement in (*FAULT_GASES, TDCG):
            counts &= ~typed[finding.unit]
        flags[finding.unit[counts]] |= CATALOGUE[finding.measurement].parts
    return category([parts.named(bits) for bits in range(1 << len(parts.Part))], flags, flags > 0)
