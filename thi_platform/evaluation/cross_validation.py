"""The wide, deep and joint models beside the baselines, on units that they have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import GRADES
from thi_platform.errors import ThiError
from thi_platform.evaluation.metrics import by_grade, grade_of, summary
from thi_platform.evaluation.splits import grouped_folds
from thi_platform.grading.baselines import classify
from thi_platform.grading.inputs import INPUTS
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.layout import Head
from thi_platform.grading.observations import OBJECTIVES
from thi_platform.grading.priors import informed_prior
from thi_platform.grading.sampling import Effort, posterior_of, sample

MODELS = {
    "ageing": ("joint", "wide", "deep", "svm", "knn", "forest"),
    "condition": ("joint", "wide", "deep", "svm", "knn", "forest", "bagged", "boosted"),
}
FEWEST_UNITS = 5
LEAVE_ONE_OUT_UP_TO = 50
FOLDS = 5
# A fold needs only the mean of its predictions, which takes fewer draws than the gate asks for.
FOLD_EFFORT = Effort(chains=2, tune=150, draws=256)


@dataclass(frozen=True)
class Validation:
    labelled: Labelled
    folds: int
    probabilities: dict[str, Floats]
    """(records, 5) for each model, from the fold that left the record's unit out."""
    grades: dict[str, Ints]

    @property
    def figures(self) -> dict[str, Any]:
        truth, units = self.labelled.grade, len(set(self.labelled.unit_id))
        models = {
            name: summary(each, truth, self.grades[name]) | {"by_grade": by_grade(each, truth, self.grades[name])}
            for name, each in self.probabilities.items()
        }
        protocol = "leave-one-unit-out" if self.folds == units else f"{self.folds}-fold, grouped by unit"
        return {
            "kind": self.labelled.kind,
            "protocol": protocol,
            "records": len(truth),
            "units": units,
            "models": models,
        }


def cross_validate(
    labelled: Labelled,
    head: Head,
    seed: int,
    folds: int | None = None,
    models: Sequence[str] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Validation:
    """No floor is applied, and no fold starts from the reference model, which may have seen these units."""
    units = len(set(labelled.unit_id))
    if units < FEWEST_UNITS:
        raise ThiError(
            f"Validation needs at least {FEWEST_UNITS} units with `{labelled.kind}_grade` and a test result that the "
            f"model reads, and there are {units}. `thi ingest --dry-run FILE` shows how a file's columns are read."
        )
    splits = grouped_folds(labelled.unit_id, folds or (units if units <= LEAVE_ONE_OUT_UP_TO else FOLDS), seed)
    names = models or MODELS[labelled.kind]
    probabilities: dict[str, Floats] = {name: np.empty((len(labelled), len(GRADES))) for name in names}
    grades: dict[str, Ints] = {name: np.empty(len(labelled), int) for name in names}
    for number, (trained, tested) in enumerate(splits):
        progress(f"Fold {number + 1} of {len(splits)}")
        for name in names:
            grades[name][tested], probabilities[name][tested] = predict_unseen(
                name, labelled[trained], labelled[tested], head, seed + number
            )
    return Validation(labelled, len(splits), probabilities, grades)


def predict_unseen(name: str, known: Labelled, unseen: Labelled, head: Head, seed: int) -> tuple[Ints, Floats]:
    if name not in OBJECTIVES:
        return classify(name, seed, known.severity.T, known.grade, unseen.severity.T)
    problem = informed_prior(INPUTS[known.kind], head), known.observations(head), OBJECTIVES[name]
    probabilities = unseen.probabilities(posterior_of(sample(*problem, FOLD_EFFORT, seed), *problem))
    return grade_of(probabilities), probabilities
