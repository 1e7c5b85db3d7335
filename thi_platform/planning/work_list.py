"""Every task of a set of units. Due dates count from samples, so no unit is scored again because time has passed."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.assessment.grade import Assessment
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.findings import Grades
from thi_platform.domain.fleet import Fleet, Floats, Ints, to_dates
from thi_platform.domain.grades import BAD, MODERATE
from thi_platform.domain.tasks import LOW, MEDIUM, TEST_OF_PANEL, Task
from thi_platform.planning import routine
from thi_platform.planning.actions import component_actions, orders_of, unit_actions
from thi_platform.planning.closing import after_work
from thi_platform.planning.remedies import alert_severities, from_findings
from thi_platform.planning.sampling import from_the_laboratory, gas_samples
from thi_platform.planning.schedule import Schedule, day_numbers, draft
from thi_platform.wording.missing import tests_to_name
from thi_platform.wording.phrases import each, joined

_TASKS = pd.Index(list(Task), dtype=object)
_PANELS = np.array([next((panel for panel, test in TEST_OF_PANEL.items() if test == task), None) for task in Task])
# Keeps a task below those of the next urgency.
_WORST_FRACTION = 0.999


@dataclass(frozen=True)
class WorkList:
    tasks: pd.DataFrame
    """One row for each unit in service, component and task, indexed by the unit's position."""
    summary: dict[str, Any]
    """Columns of the scores: the action and the next test that agree with the tasks, and the dates that age."""
    components: pd.DataFrame
    """The assessment's, with actions that agree with the tasks."""


def plan_work(
    fleet: Fleet,
    assessment: Assessment,
    scores: pd.DataFrame,
    outlook: pd.DataFrame,
    overrides: pd.DataFrame,
    work: pd.DataFrame,
    schedule: Schedule,
    today: int,
) -> WorkList:
    """`scores` are the assessment's after `overrides`, with `in_service`. `work` is from `closing.work_done`."""
    count, diagnostics, findings = len(fleet), assessment.findings.diagnostics, assessment.findings.rows
    gas_floor = _overridden(diagnostics["gas_floor"], np.arange(count), diagnostics["gas_sampled_on"], overrides)
    findings = findings.assign(
        floor=_overridden(findings["floor"], findings["unit"], findings["measured_on"], overrides),
        alert=alert_severities(findings, fleet.unread),
    )
    gas, overdue = gas_samples(assessment.findings, gas_floor, outlook, schedule, today)
    gas = from_the_laboratory(gas, fleet)
    drafts = [
        gas,
        from_findings(findings, diagnostics, routine.last_electrical_test(fleet, diagnostics), schedule, today),
        *_from_grades(assessment, scores, schedule, today),
        *routine.oil_and_furan(diagnostics, gas, schedule),
        *routine.components(fleet, schedule),
    ]
    rows = after_work(pd.concat(drafts, ignore_index=True), work, schedule)
    rows = rows[scores["in_service"].to_numpy(bool)[rows["unit"]]]

    tasks = _merged(rows)
    unit, is_gas = tasks.index.to_numpy(), (tasks["task"] == Task.SAMPLE_GAS) & (tasks["component"] == MAIN_TANK)
    chance = outlook["p_gas_fault_2y"].fillna(scores["health_index"]).to_numpy()
    weight = np.where(is_gas, chance[unit], scores["health_index"].to_numpy()[unit])
    tasks["priority"] = (tasks["urgency"] + weight.clip(0, _WORST_FRACTION)).round(4)
    tasks["ages_on"] = tasks["since"].where(tasks["urgency"] > LOW) + pd.Timedelta(days=schedule.old_after_days + 1)
    orders = orders_of(tasks, scores)
    summary = {
        "action": unit_actions(orders, scores),
        "next_test": _next_test(tasks, count)
        .fillna(scores["next_test"])
        .mask(scores["evidence"] == "insufficient", "gas"),
        "settling_test": scores["next_test"],
        "gas_due_on": tasks.loc[is_gas, "due_on"].reindex(range(count)),
        "gas_overdue_on": to_dates(overdue),
        "last_seen_on": to_dates(np.where(scores["in_service"], _last_seen(fleet, assessment, work), np.nan)),
    }
    return WorkList(tasks, summary, component_actions(orders, assessment.components))


def _overridden(floor: pd.Series, unit: Ints | pd.Series, measured_on: pd.Series, overrides: pd.DataFrame) -> Grades:
    """An engineer's grade stands in for the floors of the results that they had before them."""
    if overrides.empty:
        return floor.to_numpy()
    chosen = overrides.reindex(unit)
    covered = day_numbers(measured_on) <= day_numbers(chosen["covers_through"])
    return np.where(covered, np.fmin(floor, chosen["grade"].to_numpy(float)), floor).astype(np.int8)


def _from_grades(assessment: Assessment, scores: pd.DataFrame, schedule: Schedule, today: int) -> list[pd.DataFrame]:
    """A test where a missing one could show a high risk, and a review where a grade is worse than any finding."""
    since, grade = np.nan_to_num(assessment.state.day, nan=today), scores["grade"].to_numpy(float)
    risk, panel = scores["p_high_risk"].to_numpy(), scores["next_test"]
    unit = np.flatnonzero(
        (risk >= schedule.possible_risk_probability) & (grade < BAD) & panel.notna() & scores["override_id"].isna()
    )
    imputed = assessment.belief.imputed
    tests = [tests_to_name(panel.iat[i], [name for name in imputed if imputed[name][i]]) for i in unit]
    why = each((risk[unit] * 100).round(), lambda percent: f"It would settle a {percent:.0f}% chance of grade 4 or 5.")
    task = [TEST_OF_PANEL[name] for name in panel.iloc[unit]]
    doubts = draft(unit, task, since[unit], schedule.medium_due_days, MEDIUM, why, tests=tests)

    unit = np.flatnonzero((grade >= MODERATE) & (grade > scores["limits_grade"]))
    urgency = np.where(grade[unit] >= BAD, grade[unit] - 1, LOW).astype(int)
    why = scores["reason"].to_numpy(object)[unit]
    return [doubts, draft(unit, Task.REVIEW, since[unit], schedule.days_at(urgency), urgency, why)]


def _last_seen(fleet: Fleet, assessment: Assessment, work: pd.DataFrame) -> Floats:
    """(units,) the last day on which any sample or work showed that the unit was there."""
    seen = assessment.state.day.copy()
    for rows, column in ((fleet.others, "day"), (work, "done")):
        np.fmax.at(seen, rows["unit"].to_numpy(int), rows[column].to_numpy(float))
    return seen


def _merged(drafts: pd.DataFrame) -> pd.DataFrame:
    """Of the drafts of one task, the most urgent and then the soonest stands, with all the tests that they name."""
    component, names = pd.factorize(drafts["component"])
    task, due = _TASKS.get_indexer(drafts["task"]), (drafts["since"] + drafts["days"]).to_numpy()
    key = (drafts["unit"].to_numpy() * len(names) + component) * len(_TASKS) + task
    order = np.lexsort((due, -drafts["urgency"].to_numpy(), key))
    _, first, group, sizes = np.unique(key[order], return_index=True, return_inverse=True, return_counts=True)
    leading, named = order[first], drafts["tests"].to_numpy()[order]
    tests, several = named[first], (sizes[group] > 1) & (named != "")
    together = joined(len(first), group[several], named[several], ", ")
    tests[sizes > 1] = each(together[sizes > 1], _once_each)
    columns = {
        "component": pd.Categorical.from_codes(component[leading], names),
        "task": pd.Categorical.from_codes(task[leading], list(map(str, Task))),
        "since": to_dates(drafts["since"].to_numpy()[leading]),
        "due_on": to_dates(due[leading]),
        "urgency": drafts["urgency"].to_numpy()[leading],
        "why": drafts["why"].to_numpy()[leading],
        "tests": np.where(tests == "", None, tests),
    }
    return pd.DataFrame(columns, drafts["unit"].to_numpy()[leading])


def _once_each(tests: str) -> str:
    """A test that is named with its method stands for the same test without one.

    >>> _once_each("breakdown (D1816, 1 mm), breakdown (D1816, 2 mm), water, water, breakdown, acidity")
    'breakdown (D1816, 1 mm), breakdown (D1816, 2 mm), water, acidity'
    """
    names = dict.fromkeys(re.split(r", (?![^(]*\))", tests))
    return ", ".join(name for name in names if f"{name} (" not in tests)


def _next_test(tasks: pd.DataFrame, count: int) -> pd.Series:
    """The panel of each unit's most urgent test, if it has one that is more than routine."""
    panel, urgency = _PANELS[tasks["task"].cat.codes], tasks["urgency"]
    tests = tasks.assign(panel=panel, calm=-urgency)[pd.notna(panel) & (urgency >= LOW)]
    first = tests.sort_values(["calm", "due_on"], kind="stable")["panel"]
    return first[~first.index.duplicated()].reindex(range(count)).astype("str")
