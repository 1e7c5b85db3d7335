"""The final grade: both models and the floors, applied draw by draw to each unit's imputed state."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from thi_platform.assessment.components import component_rows
from thi_platform.assessment.distribution import DECIMALS, above_floor, median_grade, summarise
from thi_platform.assessment.doubt import Doubt, doubt_of_old_floors
from thi_platform.assessment.reasons import Verdict, explain
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_dates
from thi_platform.domain.grades import GRADES, MODERATE
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS
from thi_platform.domain.state import State, current_state
from thi_platform.grading.inputs import columns, severities
from thi_platform.grading.model import GradingModel
from thi_platform.grading.reading import believe, with_worst_furan
from thi_platform.imputation.imputer import Belief, Imputer
from thi_platform.standards.findings import FLOOR_COLUMNS, Findings, examine
from thi_platform.standards.hold import without_cleared_gases
from thi_platform.standards.limits import Limits
from thi_platform.standards.winding import with_winding_results

DRAWS = 256
# Unit-draws in a tile: its arrays stay in the processor's cache.
_TILE = 288 * DRAWS


@dataclass(frozen=True)
class Models:
    imputer: Imputer
    ageing: GradingModel
    condition: GradingModel | None = None

    @property
    def graders(self) -> dict[str, GradingModel]:
        return {"ageing": self.ageing} | ({"condition": self.condition} if self.condition else {})

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for model in self.graders.values() for name in columns(model.inputs)))


@dataclass(frozen=True)
class Assessment:
    scores: pd.DataFrame
    """One row for each unit of the fleet, in its order."""
    state: State
    belief: Belief
    findings: Findings
    components: pd.DataFrame


@dataclass(frozen=True)
class _Averages:
    """Over draws. Cumulative probabilities are (4, units)."""

    final: Floats
    by_model: dict[str, Floats]
    panel_doubt: Floats
    model_doubt: Floats


def assess(fleet: Fleet, models: Models, limits: Limits, window_days: int, draws: int = DRAWS) -> Assessment:
    fleet = without_cleared_gases(fleet)
    state = current_state(fleet, window_days)
    findings = examine(fleet, state, limits)
    if (reduced := with_winding_results(fleet, findings.measures)) is not fleet:
        fleet, state = reduced, current_state(reduced, window_days)
    model_state, belief = believe(fleet, state, models.imputer, models.columns, window_days)
    averages = _average(models, belief, findings, draws)

    # The other components come in only here, so that they cannot move the main tank's own grade.
    tank_grade = median_grade(np.maximum.accumulate(averages.final.round(DECIMALS)))
    scores = summarise(above_floor(averages.final[..., None], findings.floor[:, None])[..., 0], findings.excess)
    grade = scores["grade"].astype(int)
    no_gas = np.isnan(state.gas_day)
    gaps = _gaps(belief, models.columns, len(fleet))
    evidence = np.where(no_gas, 0, np.where(gaps.any(axis=0), 1, 2))
    unfloored = np.minimum.reduce(list(averages.by_model.values()))
    doubt = averages.panel_doubt + doubt_of_old_floors(unfloored, findings.diagnostics)
    next_test = _next_test(doubt, _gaps(belief, (*models.columns, *FLOOR_COLUMNS), len(fleet)), no_gas)
    verdicts = {
        kind: Verdict(model, median_grade(averages.by_model[kind].astype(np.float64).round(DECIMALS)))
        for kind, model in models.graders.items()
    }
    model_grades = {f"{kind}_grade": np.where(np.isnan(state.day), np.nan, v.grade) for kind, v in verdicts.items()}
    explained = explain(tank_grade, verdicts, model_state, belief, findings)
    components = component_rows(findings, _vouched(tank_grade, no_gas), explained.pop("tank_reason"))
    frame = pd.DataFrame(
        {
            **scores,
            "grade": _vouched(grade, no_gas),
            "condition_grade": np.nan,
            **model_grades,
            "limits_grade": findings.floor,
            "evidence": pd.array(["insufficient", "partial", "complete"], "str").take(evidence),
            "next_test": next_test,
            "label_value": averages.model_doubt.round(DECIMALS),
            "last_sampled_on": to_dates(state.day),
            "last_gas_on": to_dates(state.gas_day),
            **explained,
        }
    )
    return Assessment(frame, state, belief, findings, components)


def _vouched(grade: Ints, no_gas: Bools) -> Floats:
    """Without a gas result nothing can vouch for a unit, though other tests can still condemn it."""
    return np.where(no_gas & (grade < MODERATE), np.nan, grade)


def _average(models: Models, belief: Belief, findings: Findings, draws: int) -> _Averages:
    count = len(findings.floor)
    learnt = [name for name in FLOOR_COLUMNS if name in belief.learnt and belief.learnt[name].any()]
    names = tuple(dict.fromkeys((*models.columns, *learnt)))
    doubt = Doubt(belief.noise(draws), (*models.columns, *FLOOR_COLUMNS), draws)
    shape = (len(GRADES) - 1, count)
    by_model: dict[str, Floats] = {kind: np.empty(shape) for kind in models.graders}
    out = _Averages(np.empty(shape), by_model, np.empty((len(TEST_PANELS), count)), np.empty(count))

    # Units with the same gaps share a tile, and what none of them lacks is computed once instead of once a draw.
    order = np.lexsort(_gaps(belief, names, count)[::-1])
    step = max(_TILE // draws, 1)
    for rows in np.split(order, range(step, count, step)):
        values = belief.draws(rows, names, draws)
        guessed = {name: np.where(belief.learnt[name][rows, None], values[name], np.nan) for name in learnt
                   if belief.learnt[name][rows].any()}  # fmt: skip
        floor = findings.tank_floor[rows, None]
        if guessed:
            floor = np.maximum(floor, findings.floor_of_draws(rows, guessed))
        values = with_worst_furan(values, findings.worst_furan[rows])
        each = {kind: m.cumulative(severities(m.inputs, values), draws) for kind, m in models.graders.items()}
        # The models share inputs, so the worse of the two is their minimum, not their product.
        worse = np.minimum(each["ageing"], each["condition"]) if models.condition else each["ageing"]
        final = above_floor(worse, floor)
        out.final[:, rows] = final.mean(axis=2)
        for kind, cumulative in each.items():
            out.by_model[kind][:, rows] = cumulative.mean(axis=2)
        out.panel_doubt[:, rows] = doubt.by_panel(final.sum(axis=0))
        out.model_doubt[rows] = doubt.of_model(each["ageing"].sum(axis=0))
    return out


def _gaps(belief: Belief, names: tuple[str, ...], count: int) -> Bools:
    """(panels + 1, units): whether any of `names` is imputed, in each of TEST_PANELS and then outside them."""
    gaps = np.zeros((len(TEST_PANELS) + 1, count), bool)
    for name in belief.imputed.keys() & names:
        panel = CATALOGUE[name].panel
        gaps[TEST_PANELS.index(panel) if panel in TEST_PANELS else -1] |= belief.imputed[name]
    return gaps


def _next_test(panel_doubt: Floats, gaps: Bools, no_gas: Bools) -> pd.api.extensions.ExtensionArray:
    testable = gaps[:-1]
    best: Ints = np.where(testable, panel_doubt.round(9), -np.inf).argmax(axis=0)
    choice = np.where(no_gas, TEST_PANELS.index("gas"), np.where(testable.any(axis=0), best, -1))
    return pd.array(TEST_PANELS, "str").take(choice, allow_fill=True)
