"""The published experiment: hide cells of a labelled table, impute them, and classify each record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.measurements import NAMES
from thi_platform.domain.splits import leave_p_out
from thi_platform.domain.state import current_state
from thi_platform.evaluation.grading_baselines import classifier
from thi_platform.evaluation.imputation_hiding import Cells
from thi_platform.evaluation.imputation_values import OURS
from thi_platform.imputation.baselines import MEAN, MODE, PLAIN, PLAIN_SQUARED, fit_baseline
from thi_platform.imputation.examples import blank
from thi_platform.imputation.history import reported
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.scales import to_scale
from thi_platform.imputation.training import fit_imputer

RATES = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
PICTURED_RATE = 0.2
BASELINES = (PLAIN, PLAIN_SQUARED, MEAN, MODE)
CLASSIFIERS = ("svm", "knn", "bagged", "boosted")
MOST_RECORDS = 2000


@dataclass(frozen=True)
class Experiment:
    figures: dict[str, Any]
    names: list[str]
    tables: dict[str, Floats]
    """(records, names) the first split's test records: whole, with cells hidden, and as each imputer filled them."""


def run_experiment(
    fleet: Fleet,
    rows: Ints,
    grades: Ints,
    leave_out: int,
    repeats: int,
    seed: int,
    window_days: int,
    progress: Callable[[str], None],
) -> Experiment:
    """`rows` are the labelled ones. Imputers and classifiers are fitted without the `leave_out` units under test."""
    rng = np.random.default_rng(seed)
    state = current_state(fleet.at_rows(rows), window_days)
    names = [name for name in NAMES if not np.isnan(reported(state, name)).all()]
    outcomes: list[tuple[str, str, float, int, int]] = []
    tables: dict[str, Floats] = {}
    for number, (trained, tested) in enumerate(leave_p_out(fleet.unit[rows], leave_out, repeats, seed)):
        progress(f"Classifying: split {number + 1} of {repeats}")
        rest = fleet.select(np.setdiff1d(np.arange(len(fleet)), fleet.unit[rows[tested]]))
        imputers = {OURS: fit_imputer(rest, seed + number, window_days)[0]}
        imputers |= {title: fit_baseline(title, rest, seed + number) for title in BASELINES}
        known, unseen = fleet.at_rows(rows[trained]), fleet.at_rows(rows[tested])
        values = {name: reported(state, name)[tested] for name in names}
        blanked = {rate: blank(unseen, Cells(rate)(values, rng), window_days) for rate in RATES}
        if not number:
            tables["original"] = _table(unseen, None, names, window_days)
            tables["with gaps"] = _table(blanked[PICTURED_RATE], None, names, window_days)
        # A table with no gaps of its own is the same for every imputer, and is fitted once.
        fitted: dict[bytes, dict[str, Any]] = {}
        for title, imputer in imputers.items():
            table = _table(known, imputer, names, window_days)
            if table.tobytes() not in fitted:
                fitted[table.tobytes()] = {kind: _fit(kind, table, grades[trained], seed) for kind in CLASSIFIERS}
            for rate, cases in blanked.items():
                filled = _table(cases, imputer, names, window_days)
                if not number and rate == PICTURED_RATE:
                    tables[title] = filled
                for kind, model in fitted[table.tobytes()].items():
                    outcomes.append((kind, title, rate, (model.predict(filled) == grades[tested]).sum(), len(tested)))

    frame = pd.DataFrame(outcomes, columns=["classifier", "imputer", "rate", "right", "tested"])
    totals = frame.groupby(["classifier", "imputer", "rate"]).sum()
    accuracy = (totals["right"] / totals["tested"]).unstack()
    figures = {
        "records": len(rows),
        "leave_out": leave_out,
        "repeats": repeats,
        "rates": list(RATES),
        "commonest_grade_share": np.bincount(grades).max() / len(grades),
        "accuracy": {kind: {title: list(accuracy.loc[kind, title]) for title in imputers} for kind in CLASSIFIERS},
    }
    return Experiment(figures, names, tables)


def _table(cases: Fleet, imputer: Imputer | None, names: list[str], window_days: int) -> Floats:
    state = current_state(cases, window_days)
    imputed = imputer.impute(cases, state, names).value if imputer else state.value
    return np.column_stack([to_scale(name, np.fmax(state.value[name], imputed[name])) for name in names])


def _fit(kind: str, table: Floats, grades: Ints, seed: int) -> Any:
    model = classifier(kind, seed) if len(set(grades)) > 1 else DummyClassifier()
    # The methods of a test that a unit does not use stay empty after imputation.
    return make_pipeline(SimpleImputer(keep_empty_features=True), model).fit(table, grades)
