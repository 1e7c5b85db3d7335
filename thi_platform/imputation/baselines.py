"""The imputers that the production one is compared with. Each gives one number for a gap, and no interval."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from thi_platform.domain.fleet import Fleet, Floats
from thi_platform.domain.measurements import NAMES
from thi_platform.domain.state import State, current_state
from thi_platform.imputation.belief import Belief, Estimate
from thi_platform.imputation.examples import as_cases, sample_rows
from thi_platform.imputation.gaps import commonest_methods, find_gaps
from thi_platform.imputation.history import recall, reported
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.plain_autoencoder import PlainAutoencoder
from thi_platform.imputation.priors import population
from thi_platform.imputation.scales import MEDIAN, SCORES, reporting_step, to_scale

MEAN, LOG_MEAN, MODE, PREVIOUS = "mean", "mean of logs", "mode", "previous value"
PLAIN, PLAIN_SQUARED = "plain autoencoder", "plain autoencoder, squared error"
NEIGHBOURS, TREES, TREES_WITH_HISTORY = "KNNImputer", "IterativeImputer", "IterativeImputer with history"
# The scikit-learn imputers take minutes on more.
MOST_ROWS = 4000
TREES_IN_A_FOREST = 25
# Below every scale, so that a tree can split off the units that were never measured.
_NEVER = -20


@dataclass(frozen=True, kw_only=True)
class Baseline(Imputer):
    """Fills a table of the units' current values. Its answers go through the grade floors as if they were certain."""

    title: str
    names: list[str]
    filler: Any
    """A fitted scikit-learn transformer."""

    def impute(self, fleet: Fleet, state: State, needed: Collection[str]) -> Belief:
        gaps, totals = find_gaps(fleet, state, self.names, needed, self.methods)
        table = self.filler.transform(_table(self.title, self.names, fleet, state))
        if self.title == NEIGHBOURS:
            table = self.filler[0].inverse_transform(table)
        if self.title == MEAN:
            table = _scaled(self.names, table)
        filled = dict(zip(self.names, table.T, strict=False))
        forecasts = {}
        for name, where in gaps.items():
            points = filled[name][where] if name in filled else np.full(where.sum(), population(name).knots[MEDIAN])
            # A fine step, so that a copy of a value at a limit does not come out a hair above it.
            step = reporting_step(name) / 100
            forecasts[name] = Estimate(where, points[:, None].repeat(len(SCORES), 1), where & (name in filled), step)
        return Belief(state, forecasts, totals, self.correlation)


def fit_baseline(title: str, fleet: Fleet, seed: int) -> Baseline:
    rng = np.random.default_rng(seed)
    cases = as_cases(fleet, rng.permutation(sample_rows(fleet, rng))[:MOST_ROWS])
    state = current_state(cases, 0)
    names = [name for name in NAMES if not np.isnan(reported(state, name)).all()]
    # "Previous value" falls back on the mean of the logs.
    table = _table(LOG_MEAN if title == PREVIOUS else title, names, cases, state)
    with warnings.catch_warnings():
        # Imputation by trees never settles, and more rounds do not improve it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        filler = _filler(title, seed).fit(table)
    return Baseline(methods=commonest_methods(fleet), title=title, names=names, filler=filler)


def _filler(title: str, seed: int) -> Any:
    if title in (PLAIN, PLAIN_SQUARED):
        return PlainAutoencoder(seed, "cross_entropy" if title == PLAIN else "squared")
    if title == NEIGHBOURS:
        return make_pipeline(StandardScaler(), KNNImputer(n_neighbors=10, weights="distance"))
    if title in (TREES, TREES_WITH_HISTORY):
        trees = ExtraTreesRegressor(TREES_IN_A_FOREST, min_samples_leaf=3, max_features=0.5, random_state=seed)
        if title == TREES:
            return IterativeImputer(trees, max_iter=3, random_state=seed)
        return _GapsOnly(trees, max_iter=3, random_state=seed, skip_complete=True)
    return SimpleImputer(strategy="most_frequent" if title == MODE else "mean")


class _GapsOnly(IterativeImputer):
    """Fits no trees for the history's columns, which never have gaps."""

    def fit(self, X: Floats, y: None = None) -> "_GapsOnly":
        # A row with every current value missing makes sure that each of those columns gets its trees.
        blank = np.where(np.arange(X.shape[1]) < X.shape[1] // 2, np.nan, _NEVER)
        return super().fit(np.vstack([X, blank]))


def _table(title: str, names: list[str], fleet: Fleet, state: State) -> Floats:
    """(units, columns) as that baseline takes it."""
    current = np.column_stack([reported(state, name) for name in names])
    if title == MEAN:
        return current
    if title not in (PREVIOUS, TREES_WITH_HISTORY):
        return _scaled(names, current)
    units, day = np.arange(len(fleet)), np.nan_to_num(state.day)
    previous = np.column_stack([recall(fleet, name, units, -np.inf, day)[0] for name in names])
    if title == PREVIOUS:
        return _scaled(names, np.where(np.isnan(current), previous, current))
    return np.hstack([_scaled(names, current), np.nan_to_num(_scaled(names, previous), nan=_NEVER)])


def _scaled(names: list[str], table: Floats) -> Floats:
    return np.column_stack([to_scale(name, column) for name, column in zip(names, table.T, strict=True)])
