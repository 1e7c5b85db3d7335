"""Why each unit has its grade, in words: the limits that it is past, and the inputs that drove the models."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.findings import Texts
from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.grades import GRADES, MODERATE
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.state import State
from thi_platform.grading.inputs import columns, severities
from thi_platform.grading.model import GradingModel
from thi_platform.imputation.imputer import Belief
from thi_platform.standards.findings import Findings
from thi_platform.wording.phrases import amounts, choose, dates, each, joined

# An input that adds less than this to the expected grade is not worth naming.
LEAST_CONTRIBUTION = 0.1
MOST_DRIVERS = 3
_BY_GAPS = "Values that are imputed, not measured, make the grade worse than the measured ones do."


@dataclass(frozen=True)
class Verdict:
    model: GradingModel
    grade: Ints


def explain(
    grade: Ints, verdicts: Mapping[str, Verdict], state: State, belief: Belief, findings: Findings
) -> dict[str, Texts]:
    """The columns `reason`, `action`, `drivers` and `unfamiliar_inputs`. The last three are None where empty.

    `grade` is the main tank's own, and `tank_reason` gives its reason wherever a unit has other components.
    """
    count, sampled = len(grade), ~np.isnan(state.day)
    model_grades = np.array([verdict.grade for verdict in verdicts.values()])
    leader, model_grade = model_grades.argmax(axis=0), model_grades.max(axis=0)
    drivers, unfamiliar, by_model = (np.full(count, "", object) for _ in range(3))
    for position, (kind, verdict) in enumerate(verdicts.items()):
        rows = np.flatnonzero((leader == position) & sampled)
        inputs = _Inputs(verdict.model, state, belief, findings)
        drivers[rows] = inputs.drivers(rows)
        unfamiliar = np.where(unfamiliar == "", inputs.unfamiliar(), unfamiliar)
        rows = rows[model_grade[rows] > findings.tank_floor[rows]]
        opening = choose([f"The {kind} model gives grade {number}" for number in (0, *GRADES)], model_grade[rows])
        by_model[rows] = opening + np.where(drivers[rows] == "", ".", ", from " + drivers[rows] + ".")

    no_gas, has_others = np.isnan(state.gas_day), np.isin(np.arange(count), findings.components["unit"])
    has_others[findings.rows.loc[findings.rows["component"] != MAIN_TANK, "unit"]] = True
    lacking = ["", "No gas result is on record.", "No sample is on record.", "No sample of the main tank is on record."]

    def reason(floor: Ints, found: Texts, units: Bools) -> Texts:
        by_gaps = (grade > np.maximum(floor, model_grade)) & sampled
        parts = [
            choose(lacking, no_gas.astype(int) + ~sampled + (~sampled & has_others)),
            choose(["", _BY_GAPS], by_gaps),
            # What a model makes of a unit without gas results is no reassurance.
            np.where((no_gas & (grade < MODERATE)) | (model_grade <= floor), "", by_model),
            np.where((found == "") & sampled, "No measured value is past a limit.", found),
            findings.caveats,
        ]
        table = np.array(parts, object).T
        unit, place = np.nonzero((table != "") & units[:, None])
        return joined(count, unit, table[unit, place], " ")

    optional = {"action": findings.action, "drivers": drivers, "unfamiliar_inputs": unfamiliar}
    return {
        "reason": reason(findings.floor, findings.reason, np.ones(count, bool)),
        "tank_reason": reason(findings.tank_floor, findings.tank_reason, has_others),
        **{name: np.where(texts == "", None, texts) for name, texts in optional.items()},  # type: ignore[call-overload]
    }


class _Inputs:
    """One model's inputs, at their measured values or their imputed medians."""

    def __init__(self, model: GradingModel, state: State, belief: Belief, findings: Findings) -> None:
        self.model, self.state, self.belief = model, state, belief
        self.other_fluid = findings.has_own_oil_limits
        self.values = {name: np.fmax(state.value[name], belief.value[name]) for name in columns(model.inputs)}
        self.worst_on_record = findings.worst_furan > self.values.get("furan_ppm", np.inf)
        if "furan_ppm" in self.values:
            self.values["furan_ppm"] = np.fmax(self.values["furan_ppm"], findings.worst_furan)
        self.severity = severities(model.inputs, self.values)

    def unfamiliar(self) -> Texts:
        unit, position = np.nonzero(self.model.unfamiliar(self.severity).T)
        return joined(len(self.state.day), unit, choose([entry.title for entry in self.model.inputs], position), ", ")

    def drivers(self, rows: Ints) -> Texts:
        """'furan 5.53 ppm on 2012-01-01 (+1.8), water about 30 ppm, imputed (+0.3)'"""
        added = self.model.contributions(self.severity[:, rows]).astype(float).round(1).T
        for column, entry in enumerate(self.model.inputs):
            if any(CATALOGUE[name].by_fluid for name in entry.sources):
                # The model is given a typical mineral oil's value in its place, which says nothing of this unit.
                added[self.other_fluid[rows], column] = 0
        top = np.argsort(-added, axis=1, kind="stable")[:, :MOST_DRIVERS]
        added = np.take_along_axis(added, top, axis=1)
        row, place = np.nonzero(added >= LEAST_CONTRIBUTION)
        position, texts = top[row, place], np.full(len(row), "", object)
        for index in np.unique(position):
            here = np.flatnonzero(position == index)
            units, sources = rows[row[here]], self.model.inputs[index].sources
            scaled = [scale(self.values[name][units].astype(np.float32)) for name, scale in sources.items()]
            worst = np.nan_to_num(scaled, nan=-np.inf).argmax(axis=0)
            for source, name in enumerate(sources):
                texts[here[worst == source]] = self._quote(name, units[worst == source])
        return joined(len(rows), row, texts + each(added[row, place], lambda amount: f" (+{amount})"), ", ")

    def _quote(self, name: str, units: Ints) -> Texts:
        entry, values = CATALOGUE[name], self.values[name][units]
        worst = self.worst_on_record[units] & (name == "furan_ppm")
        imputed = self.belief.imputed[name][units] & ~worst
        dated = ~(imputed | worst | self.state.derived[name][units])
        shown: Floats = np.where(dated | worst, values, _two_figures(values))
        value = choose(["normal", "on watch", "abnormal"], values) if entry.is_verdict else amounts(name, shown)
        origin = choose(["", " imputed", " at its worst"], imputed + 2 * worst)
        origin[dated] = dates(self.state.last_day[name][units[dated]], " on ")
        return f"{entry.title} " + value + origin


def _two_figures(values: Floats) -> Floats:
    digits = 10.0 ** (1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-3)))).clip(min=0)
    return np.round(values * digits) / digits
