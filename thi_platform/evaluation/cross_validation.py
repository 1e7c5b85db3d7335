"""The wide, deep and joint models beside the baselines, on units that they have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import GRADES
from thi_platform.domain.splits import grouped_folds
from thi_platform.errors import InvalidError
from thi_platform.evaluation.grading_baselines import classify, monotone_trees
from thi_platform.grading.contest import FOLDS
from thi_platform.grading.fitting import Recipe, pose, predict_unseen
from thi_platform.grading.inputs import INPUTS
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.metrics import base_rates, by_grade, grade_of, summary
from thi_platform.grading.network import Head
from thi_platform.grading.observations import OBJECTIVES

MODELS = {
    "ageing": ("joint", "wide", "deep", "svm", "knn", "forest", "monotone_trees", "base_rates"),
    "condition": ("joint", "wide", "deep", "svm", "knn", "forest", "bagged", "boosted", "monotone_trees", "base_rates"),
}
LEAVE_ONE_OUT_UP_TO = 50


@dataclass(frozen=True)
class Validation:
    labelled: Labelled
    folds: int
    probabilities: dict[str, Floats]
    """(records, 5) for each model, from the fold that left the record's unit out."""
    grades: dict[str, Ints]
    other_inputs: list[str]
    """The titles of those that a model of all the records would read besides its own."""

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
            "other_inputs": self.other_inputs,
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
    if units < FOLDS:
        raise InvalidError(
            f"Validation needs at least {FOLDS} units with `{labelled.kind}_grade` and a test result that the "
            f"model reads, and there are {units}. `thi ingest --dry-run FILE` shows how a file's columns are read."
        )
    splits = grouped_folds(labelled.unit_id, folds or (units if units <= LEAVE_ONE_OUT_UP_TO else FOLDS), seed)
    names = models or MODELS[labelled.kind]
    probabilities: dict[str, Floats] = {name: np.empty((len(labelled), len(GRADES))) for name in names}
    grades: dict[str, Ints] = {name: np.empty(len(labelled), int) for name in names}
    for number, (trained, tested) in enumerate(splits):
        for name in names:
            progress(f"Fold {number + 1} of {len(splits)}: {name}")
            grades[name][tested], probabilities[name][tested] = predict(
                name, labelled[trained], labelled[tested], head, seed + number
            )
    others = pose(labelled, Recipe(head, seed))[0][len(INPUTS[labelled.kind]) :]
    return Validation(labelled, len(splits), probabilities, grades, [entry.title for entry in others])


def predict(name: str, known: Labelled, unseen: Labelled, head: Head, seed: int) -> tuple[Ints, Floats]:
    """The grades and probabilities that one of MODELS gives. Each is offered every measurement that `known` has."""
    if name in OBJECTIVES:
        probabilities = predict_unseen(known, unseen, Recipe(head, seed, objective=name))
    elif name == "base_rates":
        probabilities = np.tile(base_rates(known.grade), (len(unseen), 1))
    else:
        before, after = (each.observations(known.inputs).severity.T for each in (known, unseen))
        if name != "monotone_trees":
            return classify(name, seed, before, known.grade, after)
        probabilities = monotone_trees(seed, before, known.grade, after)
    return grade_of(probabilities), probabilities
