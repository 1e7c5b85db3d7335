"""A candidate against the base rates and the active model, on units that none of the three has learnt from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.splits import Split, grouped_folds
from thi_platform.grading.fitting import Recipe, predict_unseen
from thi_platform.grading.gate import active_objections, base_rate_objections, compare
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.metrics import base_rates, summary
from thi_platform.grading.model import GradingModel, reference_model

FOLDS = 5
"""Also the fewest graded units that can be tested."""


def hold_contest(
    labelled: Labelled, recipe: Recipe, active: GradingModel | None, progress: Callable[[str], None]
) -> tuple[Floats | None, dict[str, Any], list[str]]:
    """The candidate's probabilities for unseen units, the figures, and the objections."""
    splits = grouped_folds(labelled.unit_id, FOLDS, recipe.seed)
    if len(splits) < FOLDS:
        return None, {}, [f"It takes {FOLDS} graded units to test a model on unseen ones: grade more units."]
    ours, rates = np.empty((2, len(labelled), 5))
    for number, (trained, tested) in enumerate(splits, 1):
        ours[tested] = predict_unseen(labelled[trained], labelled[tested], recipe)
        rates[tested] = base_rates(labelled.grade[trained])
        progress(f"tested on fold {number} of {FOLDS}")
    against_rates = compare(labelled, ours, rates)
    figures = {"holdout": summary(ours, labelled.grade), "base_rates": against_rates}
    objections = base_rate_objections(against_rates)
    figures["comparison"] = against_rates | {"rival": "the grades' frequencies"}
    if active is not None:
        progress("testing the active model")
        theirs, refitted = _active_probabilities(labelled, splits, recipe, active)
        if (fair := ~np.isnan(theirs[:, 0])).any():
            rival = {"rival": "the active model", "refitted": refitted}
            figures["comparison"] = compare(labelled[fair], ours[fair], theirs[fair]) | rival
            objections += active_objections(figures["comparison"])
    return ours, figures, objections


def _active_probabilities(
    labelled: Labelled, splits: list[Split], recipe: Recipe, active: GradingModel
) -> tuple[Floats, bool]:
    """(records, 5), NaN where it cannot be tested fairly; and whether it had to be fitted again.

    For a fold with units that it has learnt from, it is fitted again on its own labels of the other units.
    """
    theirs, (unit, day, _) = labelled.probabilities(active), labelled.keys
    if active.taught is None:
        return np.where(_unseen_without_keys(labelled, active)[:, None], theirs, np.nan), False
    given = {(owner, on): grade for owner, on, grade in active.taught.T.tolist()}
    then = replace(labelled, grade=np.array([given.get(key, 0) for key in zip(unit, day, strict=True)]))
    seen = np.isin(unit, active.taught[0])
    for trained, tested in splits:
        if seen[tested].any():
            own = then[trained[then.grade[trained] > 0]]
            again = replace(recipe, head=active.posterior.head)
            theirs[tested] = predict_unseen(own, labelled[tested], again) if len(own) else np.nan
    return theirs, bool(seen.any())


def _unseen_without_keys(labelled: Labelled, active: GradingModel) -> Bools:
    """The reference model has seen none of a fleet. One from thi 0.1.0 may have left out a fifth of the units."""
    if active.provenance.get("data_hash") == reference_model().provenance["data_hash"]:
        return np.ones(len(labelled), bool)
    return (labelled.keys[0].view(np.uint64) % 5 == 0) & ("holdout" in active.provenance.get("validation", {}))
