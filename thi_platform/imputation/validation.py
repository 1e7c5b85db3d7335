"""Tries an imputer on units that it was not trained on: to calibrate it, and to gate it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.imputation.examples import Examples, hide
from thi_platform.imputation.history import MEMORY_YEARS
from thi_platform.imputation.imputer import widen
from thi_platform.imputation.network import Network
from thi_platform.imputation.noise import ORDER, prior_correlation
from thi_platform.imputation.priors import prior_knots
from thi_platform.imputation.scales import HIGH, LEVELS, LOW, MEDIAN, SCORES, from_scale

# How many units' worth of evidence it takes to move a measurement halfway from the common figure to its own.
_WIDTH_SHRINKAGE = 60
_CORRELATION_SHRINKAGE = 30


@dataclass(frozen=True)
class Trial:
    """The hidden cells of one measurement, on its scale."""

    case: Ints
    units: int
    spread: float
    truth: Floats
    """Spread over the values that would be reported as it."""
    prior: Floats
    """(cells, knots)"""
    network: Floats

    def loss(self, knots: Floats) -> float:
        """Mean pinball loss over the knots, in standard deviations. It rewards accuracy and honest width."""
        error = self.truth[:, None] - knots
        return float(np.mean(error * (LEVELS - (error < 0)))) / self.spread

    def stretch(self) -> Floats:
        """(cells,) how much wider the network's 90% interval had to be to hold the truth."""
        error = self.truth - self.network[:, MEDIAN]
        reach = np.where(error < 0, self.network[:, LOW], self.network[:, HIGH]) - self.network[:, MEDIAN]
        return np.abs(error) / (np.abs(reach) + 1e-9)

    def normal_scores(self) -> Floats:
        """(cells,) where the truth fell in the network's forecast."""
        passed = (self.truth[:, None] - self.network[:, :-1]) / (np.diff(self.network) + 1e-9)
        return SCORES[0] + passed.clip(0, 1) @ np.diff(SCORES)


def run_trials(network: Network, examples: Examples, hidden: Bools, targets: Floats) -> Iterator[tuple[str, Trial]]:
    known = examples.known
    knots = np.split(network.predict(hide(known, hidden), hidden), np.cumsum(hidden.sum(axis=1))[:-1])
    for index, (name, centre, spread) in enumerate(examples.columns):
        case = np.flatnonzero(hidden[index])
        if len(case):
            recency = np.where(known.recency[0, index, case] > 0, known.recency[0, index, case], np.nan)
            last = from_scale(name, centre + spread * (known.anchor + known.past[0])[index, case]).round(4)
            prior = prior_knots(name, np.where(np.isnan(recency), np.nan, last), (1 / recency - 1) * MEMORY_YEARS)
            units = len(np.unique(examples.unit[case]))
            yield name, Trial(case, units, spread, centre + spread * targets[index, case], prior, knots[index])


def calibrate(trials: dict[str, Trial]) -> dict[str, float]:
    """Factors that make 90% intervals hold 90%, for the measurements on which the network can be trusted."""
    if not trials:
        return {}
    common = np.quantile(np.concatenate([trial.stretch() for trial in trials.values()]), 0.9)
    widths = {}
    for name, trial in trials.items():
        own = trial.units / (trial.units + _WIDTH_SHRINKAGE)
        width = float(np.clip(own * np.quantile(trial.stretch(), 0.9) + (1 - own) * common, 0.7, 2))
        if trial.loss(widen(trial.network, width)) < trial.loss(trial.prior):
            widths[name] = round(width, 3)
    return widths


def error_correlation(trials: dict[str, Trial], cases: int) -> Floats:
    """In noise.ORDER, from trials in which whole panels were hidden."""
    scores, present = np.zeros((2, len(ORDER), cases))
    units = np.zeros(len(ORDER))
    for name, trial in trials.items():
        row, score = ORDER.index(name), trial.normal_scores()
        scores[row, trial.case], present[row, trial.case] = (score - score.mean()) / (score.std() + 1e-9), 1
        units[row] = trial.units
    pairs = np.minimum(present @ present.T, 4 * np.minimum.outer(units, units))
    own = pairs / (pairs + _CORRELATION_SHRINKAGE)
    estimate = own * (scores @ scores.T) / np.maximum(present @ present.T, 1) + (1 - own) * prior_correlation()
    np.fill_diagonal(estimate, 1)
    # Pairs are estimated on different cases, so the matrix need not be positive definite.
    values, vectors = np.linalg.eigh(estimate)
    repaired = (vectors * values.clip(min=0.02)) @ vectors.T
    return (repaired / np.sqrt(np.outer(*[np.diag(repaired)] * 2))).round(4)
