"""Validates imputation on units that nothing was fitted on: the values, the final grade, and the classifiers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from thi_platform.assessment.grade import Models, assess
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints
from thi_platform.domain.splits import grouped_folds
from thi_platform.domain.state import current_state
from thi_platform.errors import ThiError
from thi_platform.evaluation import imputation_classifiers as classifiers
from thi_platform.evaluation.imputation_grades import score_grades, summarise_grades
from thi_platform.evaluation.imputation_hiding import FAILURE_CASES, SCENARIOS, newest_results
from thi_platform.evaluation.imputation_values import OURS, score_values, summarise_values
from thi_platform.grading.labelled import given_grades
from thi_platform.grading.reading import for_models
from thi_platform.imputation import baselines
from thi_platform.imputation.examples import as_cases, sample_rows
from thi_platform.imputation.history import results
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.scales import to_scale
from thi_platform.imputation.training import fit_imputer
from thi_platform.standards.gas import GasRecord
from thi_platform.standards.ladder import UnitLimits
from thi_platform.standards.limits import Limits

FOLDS = 5
FEWEST_UNITS = 5
MOST_UNITS = 2000
MOST_CASES_PER_FOLD = 1000
FEWEST_LABELLED_UNITS = 10
PRIORS_ALONE = "thi, untrained"
GRADED_BASELINES = (baselines.PREVIOUS, baselines.PLAIN, baselines.LOG_MEAN, baselines.MEAN, baselines.MODE)
SLOW_BASELINES = (baselines.NEIGHBOURS, baselines.TREES, baselines.TREES_WITH_HISTORY)


@dataclass(frozen=True)
class Protocol:
    models: Models
    """The grading models. Their imputer is not used."""
    limits: Limits
    window_days: int
    seeds: range
    leave_out: int | None = None
    """Units left out of each split of the classifier experiment. None is a fifth of them."""
    trained_on: Fleet | None = None
    """Fit the imputers on this fleet, instead of cross-validating."""


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]
    experiment: classifiers.Experiment | None


def evaluate_imputation(fleet: Fleet, protocol: Protocol, progress: Callable[[str], None]) -> Evaluation:
    sampled = np.unique(fleet.unit[fleet.is_sample])
    if len(sampled) < (1 if protocol.trained_on else FEWEST_UNITS):
        raise ThiError(
            f"Imputation is validated on units that it was not trained on, which takes {FEWEST_UNITS} units with "
            f"test results; there are {len(sampled)}. Load more, or name another fleet with --trained-on."
        )
    fleet = fleet.select(np.sort(np.random.default_rng(protocol.seeds[0]).permutation(sampled)[:MOST_UNITS]))
    experiment = _classify(for_models(fleet), protocol, progress)
    values, grades = [], []
    for seed in protocol.seeds:
        for fold, (training, tested) in enumerate(_splits(fleet, protocol, seed)):
            progress(f"Hiding values: seed {seed}, fold {fold + 1}")
            cells, graded = _score_fold(for_models(training), tested, protocol, seed * FOLDS + fold)
            values.append(cells.assign(seed=seed))
            grades.append(graded.assign(seed=seed))

    titles = [OURS, PRIORS_ALONE, *SLOW_BASELINES, *GRADED_BASELINES]
    by_scenario = {name: summarise_grades(part) for name, part in pd.concat(grades).groupby("scenario", sort=False)}
    figures = {
        "units": len(fleet),
        "units_available": len(sampled),
        "samples": fleet.is_sample.sum(),
        "seeds": list(protocol.seeds),
        "folds": None if protocol.trained_on else FOLDS,
        "values": {
            name: summarise_values(part, titles) for name, part in pd.concat(values).groupby("scenario", sort=False)
        },
        "grades": {name: by_scenario[name] for name in SCENARIOS if name in by_scenario},
        "failure_cases": {name: by_scenario[name] for name in FAILURE_CASES if name in by_scenario},
        "classifiers": experiment and experiment.figures,
    }
    return Evaluation(msgspec.to_builtins(figures, enc_hook=lambda number: number.item()), experiment)


def _splits(fleet: Fleet, protocol: Protocol, seed: int) -> Iterator[tuple[Fleet, Fleet]]:
    if protocol.trained_on:
        yield protocol.trained_on, fleet
    else:
        for trained, tested in grouped_folds(np.arange(len(fleet)), FOLDS, seed):
            yield fleet.select(trained), fleet.select(tested)


def _score_fold(training: Fleet, tested: Fleet, protocol: Protocol, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each sample of a tested unit takes its turn as the newest, with only the earlier ones behind it."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(sample_rows(tested, rng))[:MOST_CASES_PER_FOLD]
    cases = as_cases(tested, rows)
    is_last = np.isin(rows, tested.last_row(tested.is_sample))
    readable = for_models(cases)
    truth = newest_results(readable)
    hidden = {name: hiding(truth, rng) for name, hiding in (SCENARIOS | FAILURE_CASES).items()}
    hidden = {name: cells for name, cells in hidden.items() if cells}

    imputers = {OURS: fit_imputer(training, seed, protocol.window_days)[0], PRIORS_ALONE: Imputer.untrained()}
    imputers |= {title: baselines.fit_baseline(title, training, seed) for title in GRADED_BASELINES}
    slow = {title: baselines.fit_baseline(title, training, seed) for title in SLOW_BASELINES}
    spreads = _spreads(training, list(truth))
    high = _above_table_1(cases, protocol.limits)
    cells = pd.concat(
        score_values(imputers | slow, readable, truth, hidden[name], spreads, high).assign(scenario=name)
        for name in SCENARIOS
    )

    def grade(fleet: Fleet, imputer: Imputer) -> Floats:
        models = replace(protocol.models, imputer=imputer)
        return assess(fleet, models, protocol.limits, protocol.window_days).scores["grade"].to_numpy(float)

    graded = score_grades(imputers, cases, hidden, grade)
    return cells.assign(is_last=is_last[cells["case"]]), graded.assign(is_last=is_last[graded["case"]])


def _spreads(training: Fleet, names: list[str]) -> dict[str, float]:
    """The standard deviation of each measurement that varies in the training fleet."""
    spreads = {name: pd.Series(to_scale(name, results(training, name))).std() for name in names}
    varying = {name: spread for name, spread in spreads.items() if spread > 1e-9}
    if not varying:
        raise ThiError("No measurement varies among the training units, so there is nothing to impute. Load more.")
    return varying


def _above_table_1(cases: Fleet, limits: Limits) -> dict[str, Bools]:
    record = GasRecord(cases, current_state(cases, 0), UnitLimits(limits, cases.units))
    readings = record.readings(np.arange(len(cases)), cases.last_row(cases.is_sample))
    return {gas: reading.above_table1 for gas, reading in readings.items()}


def _classify(fleet: Fleet, protocol: Protocol, progress: Callable[[str], None]) -> classifiers.Experiment | None:
    """On whichever kind of label more records have, if enough units have one."""
    grades = max((given_grades(fleet, kind) for kind in ("condition", "ageing")), key=lambda g: np.isfinite(g).sum())
    rows: Ints = np.flatnonzero(np.isfinite(grades))[: classifiers.MOST_RECORDS]
    units = len(np.unique(fleet.unit[rows]))
    if units < FEWEST_LABELLED_UNITS:
        return None
    leave_out = protocol.leave_out or units // FOLDS
    if leave_out > units // 2:
        raise ThiError(f"--leave-out {leave_out} leaves too little to train on. Use at most {units // 2}.")
    repeats, seed = FOLDS * len(protocol.seeds), protocol.seeds[0]
    return classifiers.run_experiment(
        fleet, rows, grades[rows].round().astype(int), leave_out, repeats, seed, protocol.window_days, progress
    )
