"""Choosing at most one job for each unit, and its year, to remove the most risk within every year's budget.

HiGHS solves a small problem whole. A large one is first settled by giving each year's money a price, and HiGHS then
reconsiders the units on which that leaves most doubt.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, sparse

from thi_platform.domain.fleet import Bools, Floats, Ints

NOT_DONE = -1
# HiGHS is given at most this many units. It stops at a count of nodes, so that the answer is the same on any machine.
# The time is only a last resort.
CORE_UNITS, _NODES, _LONGEST_SECONDS = 400, 2_000, 60
_EXACT_UP_TO_UNITS, _GAP = 12, 0.004
_SMOOTHINGS = (0.03, 0.003, 0.0003)


@dataclass(frozen=True)
class Problem:
    """Jobs are sorted by unit. A schedule is (jobs,): the year of each from 0, or NOT_DONE."""

    unit: Ints
    """(jobs,) numbered from 0 with no gaps."""
    cost: Floats
    value: Floats
    """(jobs, years) the risk that the job removes if done in that year, or -inf where it is not allowed."""
    must: Bools
    """(units,)"""
    budget: Floats
    """(years,)"""

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.unit, np.arange(len(self.must)))

    @cached_property
    def affordable(self) -> Floats:
        return np.where(self.cost[:, None] <= self.budget, self.value, -np.inf)

    def nothing(self) -> Ints:
        return np.full(len(self.unit), NOT_DONE)

    def removed(self, schedule: Ints) -> float:
        done = np.flatnonzero(schedule != NOT_DONE)
        return float(self.value[done, schedule[done]].sum())

    def spent(self, schedule: Ints) -> Floats:
        done = schedule != NOT_DONE
        return np.bincount(schedule[done], self.cost[done], len(self.budget)).astype(float)

    def touched(self, schedule: Ints) -> Bools:
        return np.bincount(self.unit[schedule != NOT_DONE], minlength=len(self.must)) > 0

    def best_of_unit(self, by_job: Floats) -> Floats:
        return np.maximum.reduceat(by_job, self.starts)


@dataclass(frozen=True)
class Solution:
    schedule: Ints
    bound: float
    """No schedule removes more risk than this."""


def place_musts(problem: Problem) -> Ints | None:
    """A schedule of just the units that must be touched, or None if the budget cannot hold them."""
    if not problem.must.any():
        return problem.nothing()
    found = _reconsider(problem, problem.nothing(), problem.must, _GAP, _NODES)
    return found.schedule if found else None


def solve(problem: Problem, musts: Ints, thorough: bool = True) -> Solution:
    """`musts` is from `place_musts`. Unless `thorough`, HiGHS stops at its first node, or is left out if large."""
    units = len(problem.must)
    if not np.isfinite(problem.affordable).any():
        return Solution(musts, 0.0)
    prices = _prices(problem)
    schedule, bound = topped_up(problem, _fill_by_price(problem, prices, musts)), _bound(problem, prices)
    is_whole, is_tiny = units <= CORE_UNITS, units <= _EXACT_UP_TO_UNITS
    gap = 0 if is_tiny else _GAP if thorough else 5 * _GAP
    if problem.removed(schedule) < (1 - gap) * bound and (thorough or is_whole):
        core = np.ones(units, bool) if is_whole else _in_doubt(problem, prices, schedule)
        if found := _reconsider(problem, schedule, core, gap, None if is_tiny else _NODES if thorough else 1):
            schedule = max(schedule, found.schedule, key=problem.removed)
            bound = min(bound, found.bound) if is_whole else bound
    return Solution(schedule, max(bound, problem.removed(schedule)))


def fill(problem: Problem, schedule: Ints, jobs: Ints, year: int) -> None:
    """Adds to `schedule` each of `jobs` in turn that is allowed in `year`, fits, and is for a unit not yet touched."""
    left, touched = float((problem.budget - problem.spent(schedule))[year]), problem.touched(schedule)
    jobs = jobs[np.isfinite(problem.value[jobs, year]) & ~touched[problem.unit[jobs]]]
    for job, unit, cost in zip(jobs.tolist(), problem.unit[jobs].tolist(), problem.cost[jobs].tolist(), strict=True):
        if cost <= left and not touched[unit]:
            schedule[job], touched[unit], left = year, True, left - cost


def topped_up(problem: Problem, schedule: Ints) -> Ints:
    """Spends what is left in each year on bringing jobs forward, and on units that have none.

    It gains little, but a reader would rightly ask why a cheap job waits while money lies idle. So even a job that
    loses nothing by waiting comes forward, once nothing better can be bought.
    """
    schedule = schedule.copy()
    for year in range(len(problem.budget)):
        _bring_forward(problem, schedule, year, np.greater)
        fill(problem, schedule, np.argsort(-problem.value[:, year] / problem.cost, kind="stable"), year)
        _bring_forward(problem, schedule, year, np.greater_equal)
    return schedule


def _bring_forward(problem: Problem, schedule: Ints, year: int, is_better: np.ufunc) -> None:
    jobs = np.flatnonzero(schedule > year)
    gain = problem.value[jobs, year] - problem.value[jobs, schedule[jobs]]
    left = float((problem.budget - problem.spent(schedule))[year])
    for job in jobs[np.argsort(-gain / problem.cost[jobs], kind="stable")[: is_better(gain, 0).sum()]].tolist():
        if problem.cost[job] <= left:
            schedule[job], left = year, left - problem.cost[job]


def _surplus(problem: Problem, prices: Floats) -> Floats:
    return problem.affordable - np.outer(problem.cost, prices)


def _idle(problem: Problem) -> Floats:
    return np.where(problem.must, -np.inf, 0)


def _bound(problem: Problem, prices: Floats) -> float:
    """Lagrange's: at any prices, no schedule beats every unit's best surplus plus the worth of the budget."""
    best = np.maximum(problem.best_of_unit(_surplus(problem, prices).max(axis=1)), _idle(problem))
    return float(best.sum() + prices @ problem.budget)


def _prices(problem: Problem) -> Floats:
    """(years,) those that give the lowest bound. Each unit's choice is blurred, ever less, to make the bound smooth."""
    worth = problem.affordable.max(axis=1).clip(min=0)
    size = np.maximum(problem.best_of_unit(worth), 1e-9 * worth.max() + 1e-12)
    typical, idle = max((worth / problem.cost).max(), 1e-12), _idle(problem)
    # More than could be spent changes nothing, and would swamp the arithmetic.
    budget = np.minimum(problem.budget, 2 * problem.cost.sum())
    scale = typical * budget.max()

    def blurred(relative: Floats, smoothing: float) -> tuple[float, Floats]:
        prices, blur = relative * typical, size * smoothing
        surplus = _surplus(problem, prices)
        best = np.maximum(problem.best_of_unit(surplus.max(axis=1)), idle)
        weights = np.exp(((surplus - best[problem.unit, None]) / blur[problem.unit, None]).clip(min=-50))
        total = np.add.reduceat(weights.sum(axis=1), problem.starts) + np.exp((idle - best) / blur)
        spent = (problem.cost / total[problem.unit]) @ weights
        return ((best + blur * np.log(total)).sum() + prices @ budget) / scale, (budget - spent) * typical / scale

    relative = np.zeros(len(budget))
    for smoothing in _SMOOTHINGS:
        bounds, options = [(0, 10)] * len(budget), {"maxfun": 60}
        relative = optimize.minimize(
            blurred, relative, (smoothing,), "L-BFGS-B", True, bounds=bounds, options=options
        ).x
    return relative * typical


def _fill_by_price(problem: Problem, prices: Floats, musts: Ints) -> Ints:
    """Year by year, the jobs that gain most for their cost over anything else that could be done for their unit."""
    schedule, surplus = musts.copy(), _surplus(problem, prices)
    for year in range(len(prices)):
        later = problem.best_of_unit(surplus[:, year + 1 :].max(axis=1, initial=0))[problem.unit]
        is_best = surplus[:, year] >= problem.best_of_unit(surplus[:, year])[problem.unit]
        gain = (problem.affordable[:, year] - later) / problem.cost
        jobs = np.flatnonzero(is_best & (gain > 0))
        fill(problem, schedule, jobs[np.argsort(-gain[jobs], kind="stable")], year)
    return schedule


def _in_doubt(problem: Problem, prices: Floats, schedule: Ints) -> Bools:
    """(units,) a spread of those in the schedule, and those outside it that came nearest, by either measure."""
    surplus, touched = _surplus(problem, prices).max(axis=1), problem.touched(schedule)
    core = problem.must.copy()
    done = np.flatnonzero(schedule != NOT_DONE)
    by_cost = done[np.argsort(problem.cost[done], kind="stable")]
    core[problem.unit[by_cost[::-1][:: len(done) // (CORE_UNITS // 2) + 1]]] = True
    for nearness in (surplus, surplus / problem.cost):
        outside = np.where(touched, -np.inf, problem.best_of_unit(nearness))
        core[np.argsort(-outside, kind="stable")[: CORE_UNITS // 4]] = True
    return core


def _reconsider(problem: Problem, schedule: Ints, core: Bools, gap: float, nodes: int | None) -> Solution | None:
    """HiGHS's best for the units of `core`, with the others left as they are in `schedule`.

    Many jobs cost the same, and branching on each would try every swap among them. So the whole numbers are how many
    jobs of each price fall in each year: the slots. Which jobs fill them is a matching, whose best answer is whole.
    """
    schedule = np.where(core[problem.unit], NOT_DONE, schedule)
    left, kept = problem.budget - problem.spent(schedule), problem.removed(schedule)
    job, year = np.nonzero(core[problem.unit, None] & np.isfinite(problem.value) & (problem.cost[:, None] <= left))
    units, unit = np.unique(problem.unit[job], return_inverse=True)
    if not len(job) or problem.must[units].sum() < problem.must[core].sum():
        return None
    (price, slot_year), slot = np.unique([problem.cost[job], year], axis=1, return_inverse=True)
    # HiGHS's tolerances are absolute. Counted in millionths of the dearest job, they let no real overspend through.
    money, worth = price.max() / 1e6, max(problem.value[job, year].max(), 1e-9) / 1e4
    loss, slots = -problem.value[job, year] / worth, len(price)
    once, fills = _sums(unit, len(units)), _sums(slot.ravel(), slots)
    yearly = _sums(slot_year.astype(int), len(left)) * (price / money)
    counted = optimize.milp(
        np.append(loss, np.zeros(slots)),
        integrality=np.append(np.zeros(len(job)), np.ones(slots)),
        bounds=(0, np.append(np.ones(len(job)), fills.sum(axis=1))),
        constraints=optimize.LinearConstraint(
            sparse.block_array([[once, None], [fills, -sparse.eye_array(slots)], [None, yearly]]),
            np.concatenate([problem.must[units], np.full(slots, -np.inf), np.zeros(len(left))]),
            np.concatenate([np.ones(len(units)), np.zeros(slots), np.minimum(left, problem.cost.sum()) / money + 1e-9]),
        ),
        options={"mip_rel_gap": gap, "node_limit": nodes, "time_limit": _LONGEST_SECONDS},
    )
    if counted.x is None:
        return None
    constraints = [(once, problem.must[units], 1), (fills, 0, counted.x[len(job) :].round())]
    chosen = optimize.milp(loss, integrality=1, bounds=(0, 1), constraints=constraints).x > 0.5
    schedule[job[chosen]] = year[chosen]
    if (problem.spent(schedule) > problem.budget * (1 + 1e-12)).any():
        return None
    return Solution(schedule, kept - counted.mip_dual_bound * worth)


def _sums(group: Ints, groups: int) -> sparse.csr_array:
    """The matrix that adds up the members of each group."""
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), shape=(groups, len(group)))
