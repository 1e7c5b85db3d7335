"""Fitting the outlook, from earlier parameters that a fleet's history moves only as far as its evidence goes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.outlook.cases import HORIZON_YEARS, Cases
from thi_platform.outlook.history import GASES, LIMITS
from thi_platform.outlook.model import RISING_TERMS, TERMS, Forecaster, terms

# Faults are few. Crossing any of these multiples of a gas's limit is common, so every sample teaches.
LEVELS = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4)
_NEARNESS = Forecaster(np.isin(TERMS, ["level_near"]).astype(float), np.array([1.0, 0.0]))
_IS_GAS = np.isin(TERMS, GASES)
# Precisions of the normal priors. They are high because a sample is used many times, and a fault follows several.
_NEARNESS_PRECISION = np.where(_IS_GAS | np.isin(TERMS, ["second_year"]), 1.0, 100.0)
_FLEET_PRECISION = np.where(_IS_GAS, 50.0, 500.0)
_CALIBRATION_PRECISION = np.array([200.0, 5.0])
_LEAST_WEIGHTS, _LEAST_CALIBRATION = np.where(np.isin(TERMS, RISING_TERMS), 0, -np.inf), np.array([0.3, -np.inf])
_MOST_STEPS, _SETTLED = 50, 1e-3


def fit_afresh(fleets: Sequence[Cases]) -> Forecaster:
    """Starts from nearness: the closer a gas is to its limit, the likelier it is to pass it."""
    return _fit(fleets, _NEARNESS, _NEARNESS_PRECISION)


def refit(cases: Cases, start: Forecaster) -> Forecaster:
    return _fit([cases], start, _FLEET_PRECISION) if cases.is_enough else start


def _fit(fleets: Sequence[Cases], start: Forecaster, precision: Floats) -> Forecaster:
    design, crossed = map(np.concatenate, zip(*(part for cases in fleets for part in _crossings(cases)), strict=True))
    fitted = replace(start, weights=_logistic(design, crossed, start.weights, precision, _LEAST_WEIGHTS))
    odds = np.concatenate([fitted.log_odds(cases.history)[cases.teaches] for cases in fleets])
    fault = np.concatenate([cases.fault[cases.teaches] for cases in fleets])
    design = np.column_stack([odds, np.ones_like(odds)])
    calibration = _logistic(design, fault, start.calibration, _CALIBRATION_PRECISION, _LEAST_CALIBRATION)
    return replace(fitted, calibration=calibration)


def _crossings(cases: Cases) -> Iterator[tuple[Floats, Bools]]:
    """One row of terms for each horizon, level, case and gas that was still under the level; and whether it crossed."""
    for horizon, years in enumerate(HORIZON_YEARS):
        highest, watched = cases.highest_ppm[horizon], cases.watched[horizon, :, None]
        for level in LEVELS:
            crossed = highest > LIMITS * level
            known = (crossed | watched & ~np.isnan(highest)) & cases.is_ripe[horizon, :, None]
            used = known & (cases.history.newest_ppm <= LIMITS * level)
            yield np.column_stack([term[used] for term in terms(cases.history, years, level)]), crossed[used]


def _logistic(design: Floats, outcome: Bools, centre: Floats, precision: Floats, lowest: Floats) -> Floats:
    """The most probable weights from `lowest` up, by Newton's method. scikit-learn takes no bounds or prior mean."""

    def loss(weights: Floats) -> float:
        odds = design @ weights
        return np.logaddexp(0, odds).sum() - odds[outcome].sum() + precision @ (weights - centre) ** 2 / 2

    weights, best = centre, loss(centre)
    for _ in range(_MOST_STEPS):
        chance = expit(design @ weights)
        slope = design.T @ (chance - outcome) + precision * (weights - centre)
        root = cholesky((design.T * (chance * (1 - chance))) @ design + np.diag(precision))
        step = lsq_linear(root, -solve_triangular(root, slope, trans="T"), (lowest - weights, np.inf), "bvls").x
        while np.abs(step).max() > _SETTLED and (reached := loss(weights + step)) > best:
            step /= 2
        if np.abs(step).max() <= _SETTLED:
            break
        weights, best = np.maximum(weights + step, lowest), reached
    return weights
