"""A plan for one budget, beside doing nothing, two simple rules and other budgets."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.errors import InvalidError
from thi_platform.planning.causes import Work
from thi_platform.planning.jobs import POOR_SCORE, Appraisal
from thi_platform.planning.solver import NOT_DONE, Problem, fill, place_musts, solve, topped_up
from thi_platform.wording import plan as wording

OTHER_BUDGETS = (0.25, 0.5, 2, 4)
"""As multiples of the plan's."""


@dataclass(frozen=True)
class Plan:
    """Each frame has the columns of the table of that name."""

    units: pd.DataFrame
    holds: pd.DataFrame
    years: pd.DataFrame
    budgets: pd.DataFrame
    bound: float
    note: str


def problem_of(appraisal: Appraisal, budget: float) -> Problem:
    jobs = appraisal.jobs
    keys, unit = np.unique(jobs.unit_key, return_inverse=True)
    must = appraisal.units["must"].loc[keys].to_numpy(bool)
    return Problem(unit, jobs.cost, jobs.value, must, np.full(len(appraisal.fleet_risk), budget))


def best_plan(appraisal: Appraisal, budget: float, first_year: int, currency: str) -> Plan:
    problem = problem_of(appraisal, budget)
    musts = place_musts(problem)
    if musts is None:
        least = -problem.best_of_unit(-problem.cost)[problem.must]
        raise InvalidError(wording.musts_do_not_fit(least.tolist(), budget, len(problem.budget), currency))
    facts = appraisal.units.loc[appraisal.jobs.unit_key]
    rules = {
        "oldest first": _by_rule(problem, musts, facts["age"].fillna(-1).to_numpy(), facts["score"].to_numpy()),
        "worst first": _by_rule(problem, musts, facts["score"].to_numpy(), facts["risk_per_year"].to_numpy()),
    }
    solution = solve(problem, musts)
    schedule = topped_up(problem, max(solution.schedule, *rules.values(), key=problem.removed))
    bound = max(solution.bound, problem.removed(schedule))
    strategies = {"do nothing": problem.nothing(), **rules, "plan": schedule}
    years = pd.concat(
        _by_year(appraisal, problem, each).assign(strategy=name, year=first_year + np.arange(len(problem.budget)))
        for name, each in strategies.items()
    )
    cheapest = pd.Series(problem.cost).groupby(appraisal.jobs.unit_key).min()
    units = _chosen(appraisal, problem, schedule, first_year, currency)
    left = appraisal.units[(appraisal.units["score"] >= POOR_SCORE) & ~appraisal.units.index.isin(units["unit_key"])]
    holds = pd.DataFrame(
        {
            "unit_key": left.index,
            "risk_per_year": left["risk_per_year"].to_numpy(),
            "why": wording.holds(left.assign(cheapest=cheapest.reindex(left.index)), budget, currency),
        }
    )
    is_ample = problem.touched(schedule).all() and problem.removed(schedule) >= bound * 0.99
    losing = int((units["cost"] > units["risk_removed"]).sum())
    note = wording.note(left["hold"].tolist(), cheapest.min(), budget, bool(is_ample), losing, currency)
    return Plan(units, holds, years, _by_budget(appraisal, problem, schedule), bound, note)


def _by_rule(problem: Problem, musts: Ints, rank: Floats, then: Floats) -> Ints:
    """Each year, down the ranking, the biggest job that the unit may have and the money left will pay for."""
    schedule, order = musts.copy(), np.lexsort((-problem.cost, problem.unit, -then, -rank))
    for year in range(len(problem.budget)):
        fill(problem, schedule, order, year)
    return schedule


def _by_year(appraisal: Appraisal, problem: Problem, schedule: Ints) -> pd.DataFrame:
    """Work is taken to be done as its year begins."""
    jobs, done, years = appraisal.jobs, np.flatnonzero(schedule != NOT_DONE), np.arange(len(problem.budget))
    since = years - schedule[done, None]
    column = np.where(jobs.work[done, None] == Work.NEW_UNIT, since.clip(min=0), years)
    saved = (jobs.before[done] - np.take_along_axis(jobs.after[done], column, axis=1)) * (since >= 0)
    return pd.DataFrame(
        {
            "cost": problem.spent(schedule),
            "risk_removed": np.bincount(schedule[done], problem.value[done, schedule[done]], len(years)),
            "fleet_risk": appraisal.fleet_risk - saved.sum(axis=0),
        }
    )


def _by_budget(appraisal: Appraisal, problem: Problem, schedule: Ints) -> pd.DataFrame:
    """A budget too small for the units that must be touched is left out."""
    rows, best = [], problem.nothing()
    for multiple in sorted({0, 1, *OTHER_BUDGETS}) if problem.budget[0] else [1]:
        other = replace(problem, budget=problem.budget * multiple)
        if multiple == 1:
            best = schedule
        elif multiple:
            if (musts := place_musts(other)) is None:
                continue
            # What a smaller budget can do, a larger one can too.
            best = max(solve(other, musts, thorough=False).schedule, best, key=problem.removed)
        rows.append((other.budget[0], problem.removed(best), _by_year(appraisal, problem, best)["fleet_risk"].iloc[-1]))
    return pd.DataFrame(rows, columns=["budget", "risk_removed", "fleet_risk"])


def _chosen(appraisal: Appraisal, problem: Problem, schedule: Ints, first_year: int, currency: str) -> pd.DataFrame:
    jobs, done = appraisal.jobs, np.flatnonzero(schedule != NOT_DONE)
    work = jobs.work[done]
    chosen = pd.DataFrame(
        {
            "unit_key": jobs.unit_key[done],
            "year": first_year + schedule[done],
            "action": np.select([work == Work.NEW_UNIT, work == Work.OIL], ["replace", "treat"], "refurbish"),
            "cost": jobs.cost[done],
            "risk_removed": problem.value[done, schedule[done]],
        }
    )
    parts = [[str(part.name).lower() for part in Work(each)] for each in work.tolist()]
    allowed_from = first_year + np.isfinite(jobs.value[done]).argmax(axis=1)
    is_sooner = np.arange(len(problem.budget)) < schedule[done, None]
    if_sooner = np.where(is_sooner, jobs.value[done], -np.inf).max(axis=1)
    facts = chosen.join(appraisal.units, on="unit_key")
    facts = facts.assign(parts=parts, allowed_from=allowed_from, if_sooner=if_sooner)
    return chosen.assign(work=list(map(wording.work, parts)), why=wording.choices(facts, first_year, currency))
