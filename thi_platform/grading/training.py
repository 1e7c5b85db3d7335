"""Training a candidate model and gathering the evidence for its gate. Importing this loads no sampler."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from thi_platform.artefacts import Candidate
from thi_platform.domain.fleet import Floats
from thi_platform.errors import InvalidError
from thi_platform.grading.gate import check_safety
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.metrics import summary
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.network import Head
from thi_platform.grading.priors import FUSION_PENALTY

MINIMUM_LABELS = {"ageing": 10, "condition": 50}
_METHOD = 2
"""Raised when the same labels would give another model, so that the next retraining makes it."""


class Trained(NamedTuple):
    candidate: Candidate
    model: GradingModel
    unseen: Floats | None
    """(records, 5) each record's probabilities from the fold that left its unit out, if there were enough units."""


def training_settings(kind: str, head: Head, seed: int) -> dict[str, Any]:
    """All that decides a model, besides its records."""
    starts_from = reference_model().provenance["data_hash"] if kind == "ageing" else None
    return {"head": head, "seed": seed, "fusion_penalty": FUSION_PENALTY, "reference": starts_from, "method": _METHOD}


def train_grading(
    labelled: Labelled,
    active: GradingModel | None,
    head: Head,
    seed: int,
    progress: Callable[[str], None] = lambda step: None,
) -> Trained:
    """An ageing model keeps the reference model's knowledge."""
    reference = reference_model() if labelled.kind == "ageing" else None
    return _train(labelled, reference, active, training_settings(labelled.kind, head, seed), progress)


def train_reference(labelled: Labelled) -> GradingModel:
    """From the priors and these records alone."""
    if len(labelled) < MINIMUM_LABELS["ageing"]:
        raise InvalidError(f"The table has {len(labelled)} graded records, and {MINIMUM_LABELS['ageing']} are needed.")
    candidate, model, _ = _train(labelled, None, None, {"head": "monotone", "seed": 0}, lambda step: None)
    if candidate.objections:
        raise InvalidError(" ".join(candidate.objections))
    # Rounded outward, and without the records' keys, so that no value of the table is shipped.
    lowest, highest = model.seen * 10
    return replace(model, seen=np.array([np.floor(lowest) / 10, np.ceil(highest) / 10], np.float32), taught=None)


def _train(
    labelled: Labelled,
    reference: GradingModel | None,
    active: GradingModel | None,
    settings: dict[str, Any],
    progress: Callable[[str], None],
) -> Trained:
    progress("compiling the model")
    from thi_platform.grading.contest import hold_contest
    from thi_platform.grading.fitting import EFFORTS, Recipe, fit
    from thi_platform.grading.sampling import convergence_objections

    recipe = Recipe(settings["head"], settings["seed"], reference)
    unseen, validation, objections = hold_contest(labelled, recipe, active, progress)
    progress(f"sampling on all {len(labelled)} labels")
    # Longer chains could not save a model that has lost.
    model, diagnostics = fit(labelled, recipe, EFFORTS[:1] if objections else EFFORTS)
    safety, unsafe = check_safety(model)
    validation |= {
        "training": summary(labelled.probabilities(model), labelled.grade),
        "safety_cases": safety,
        "other_inputs": [entry.title for entry in model.other_inputs],
    }
    about: dict[str, Any] = {
        "data_hash": labelled.data_hash,
        "records": len(labelled),
        "settings": settings,
        "diagnostics": diagnostics,
        "validation": validation,
    }
    model = replace(model, provenance=about)
    objections += unsafe + convergence_objections(diagnostics)
    return Trained(Candidate(labelled.kind, model.artefact, **about, objections=objections), model, unseen)
