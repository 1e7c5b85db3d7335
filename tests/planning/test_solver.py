import itertools

import numpy as np
import pytest

from thi_platform.planning.solver import CORE_UNITS, NOT_DONE, Problem, place_musts, solve, topped_up


def random_problem(seed, units, years, budget, prices=None, must=0.0):
    random = np.random.default_rng(seed)
    unit = np.repeat(np.arange(units), random.integers(1, 3, units))
    cost = random.choice(prices, len(unit)) if prices else random.uniform(1, 10, len(unit))
    value = (cost * random.lognormal(0, 1, len(unit)))[:, None] * random.uniform(0.8, 1, (len(unit), 1)) ** range(years)
    value[np.arange(years) < random.integers(-3, years, len(unit))[:, None]] = -np.inf
    return Problem(unit, cost, value, random.random(units) < must, np.full(years, float(budget)))


def is_valid(problem, schedule):
    return (
        (problem.spent(schedule) <= problem.budget).all()
        and np.bincount(problem.unit[schedule != NOT_DONE], minlength=1).max() <= 1
        and problem.touched(schedule)[problem.must].all()
        and np.isfinite(problem.removed(schedule))
    )


def brute_force(problem):
    years = range(len(problem.budget))
    choices = [
        [*itertools.product(np.flatnonzero(problem.unit == unit), years), *[None] * (not must)]
        for unit, must in enumerate(problem.must)
    ]
    best = -np.inf
    for choice in itertools.product(*choices):
        done = list(filter(None, choice))
        if all(sum(problem.cost[job] for job, when in done if when == year) <= problem.budget[year] for year in years):
            best = max(best, sum(problem.value[job] for job in done))
    return best


@pytest.mark.parametrize("seed", range(40))
def test_on_a_tiny_fleet_the_plan_equals_brute_force(seed):
    problem = random_problem(seed, 5, 2, 4 + seed % 9, [2.0, 3.0, 7.0] if seed % 2 else None, must=0.15)
    musts, best = place_musts(problem), brute_force(problem)
    assert (musts is None) == (best == -np.inf)
    if musts is not None:
        solution = solve(problem, musts)
        assert is_valid(problem, solution.schedule)
        assert problem.removed(solution.schedule) == pytest.approx(best)
        assert solution.bound >= best - 1e-6


@pytest.mark.parametrize(("budget", "prices"), [(600, None), (600, [1.0, 4.0, 40.0]), (1e12, None)])
def test_a_fleet_too_large_to_solve_whole_is_within_one_percent_of_its_bound(budget, prices):
    problem = random_problem(1, 5 * CORE_UNITS, 5, budget, prices, must=0.001)
    solution = solve(problem, place_musts(problem))
    assert is_valid(problem, solution.schedule)
    assert problem.removed(solution.schedule) >= 0.99 * solution.bound


@pytest.mark.parametrize(("budget", "jobs"), [(2_391_044, 2), (2_391_043.99, 1)])
def test_the_budget_is_kept_to_the_penny(budget, jobs):
    problem = Problem(np.arange(3), np.full(3, 1_195_522.0), np.ones((3, 1)), np.zeros(3, bool), np.array([budget]))
    assert problem.touched(solve(problem, problem.nothing()).schedule).sum() == jobs


def test_a_job_that_loses_nothing_by_waiting_comes_forward_only_into_idle_money():
    value = np.array([[5.0, 5, 5], [9, 4, 1]])
    problem = Problem(np.arange(2), np.ones(2), value, np.zeros(2, bool), np.ones(3))
    assert topped_up(problem, np.array([2, NOT_DONE])).tolist() == [1, 0]
