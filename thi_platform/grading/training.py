"""Training a candidate model and gathering the evidence for its gate. Importing this loads no sampler."""

from dataclasses import replace
from typing import Any

import numpy as np

from thi_platform.artefacts import Candidate, ModelKind
from thi_platform.domain.fleet import Bools, Ints
from thi_platform.domain.grades import GRADES
from thi_platform.errors import ThiError
from thi_platform.evaluation.metrics import summary
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.layout import FUSION, Head
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.priors import FUSION_PENALTY

MINIMUM_LABELS = {"ageing": 10, "condition": 50}
LABELS_FOR_HOLDOUT = 50
UNITS_IN_HOLDOUT = 5
"""With fewer labels or fewer held-out units a comparison could show nothing, and every label is used to train."""
_LARGEST_DISAGREEMENT = 1e-3


def training_settings(kind: str, head: Head, seed: int) -> dict[str, Any]:
    """All that decides a model, besides its records."""
    starts_from = reference_model().provenance["data_hash"] if kind == "ageing" else None
    return {"head": head, "seed": seed, "fusion_penalty": FUSION_PENALTY, "reference": starts_from}


def train_grading(kind: ModelKind, labelled: Labelled, active: GradingModel | None, head: Head, seed: int) -> Candidate:
    """An ageing model keeps the reference model's knowledge."""
    reference = reference_model() if kind == "ageing" else None
    return _train(labelled, reference, active, head, seed, training_settings(kind, head, seed))


def train_reference(labelled: Labelled) -> GradingModel:
    """From the priors and these records alone."""
    if len(labelled) < MINIMUM_LABELS["ageing"]:
        raise ThiError(f"The table has {len(labelled)} graded records, and {MINIMUM_LABELS['ageing']} are needed.")
    candidate = _train(labelled, None, None, "monotone", 0, {"head": "monotone", "seed": 0})
    if candidate.objections:
        raise ThiError(" ".join(candidate.objections))
    model = GradingModel.from_artefact(candidate.artefact)
    # Rounded outward, so that no value of the table is shipped.
    lowest, highest = model.seen * 10
    return replace(model, seen=np.array([np.floor(lowest) / 10, np.ceil(highest) / 10], np.float32))


def _train(
    labelled: Labelled,
    reference: GradingModel | None,
    active: GradingModel | None,
    head: Head,
    seed: int,
    settings: dict[str, Any],
) -> Candidate:
    from thi_platform.evaluation import grading_plots as plot
    from thi_platform.grading.audit import disagreement
    from thi_platform.grading.fitting import fit
    from thi_platform.grading.gate import check_safety, compare, comparison_objections, label_objections
    from thi_platform.grading.observations import OBJECTIVES
    from thi_platform.grading.sampling import convergence_objections

    held_out = _holdout(labelled)
    known, holdout = labelled[~held_out], labelled[held_out]
    fitted = fit(known, head, seed, reference)
    model = fitted.model

    audit = disagreement(fitted.prior, fitted.observations, OBJECTIVES["joint"], fitted.chains.normals[0, -1])
    objections = convergence_objections(fitted.diagnostics)
    if not all(difference <= _LARGEST_DISAGREEMENT for difference in audit.values()):
        objections.append(f"The compiled model differs from its PyMC definition ({audit}): reinstall thi.")
    safety, unsafe = check_safety(model)
    in_sample = known.probabilities(model.posterior)
    objections += unsafe + label_objections(in_sample, known.grade)

    validation: dict[str, Any] = {"training": summary(in_sample, known.grade), "safety_cases": safety}
    plots = {
        "Posterior predictive check": plot.predictive_check(_replicated(model, known, seed), known.grade),
        "Fusion weight": plot.fusion_weight(model.posterior.draws[:, FUSION]),
    }
    if len(holdout):
        ours = holdout.probabilities(model.posterior)
        frequencies = np.tile((known.grade[:, None] == GRADES).mean(axis=0), (len(holdout), 1))
        comparison = compare(holdout, ours, holdout.probabilities(active.posterior) if active else frequencies)
        objections += comparison_objections(comparison, against_active=active is not None)
        rival = "the active model" if active else "the grades' frequencies"
        validation |= {"holdout": summary(ours, holdout.grade), "comparison": comparison | {"rival": rival}}
        plots["Confusion on held-out units"] = plot.confusions({"joint": validation["holdout"]["confusion"]})
        plots["Reliability on held-out units"] = plot.reliability({"joint": ours}, holdout.grade)
    elif labelled.kind == "condition" and active is None:
        objections.append("Too few different units are graded to test it on unseen ones: grade more units.")

    about: dict[str, Any] = {
        "data_hash": labelled.data_hash,
        "records": len(labelled),
        "settings": settings,
        "diagnostics": fitted.diagnostics | {"difference_from_pymc": audit},
        "validation": validation,
    }
    artefact = replace(model, provenance=about).artefact
    return Candidate(labelled.kind, artefact, **about, objections=objections, plots=plots)


def _holdout(labelled: Labelled) -> Bools:
    held_out = labelled.held_out
    enough = len(labelled) >= LABELS_FOR_HOLDOUT and len(set(labelled.unit_id[held_out])) >= UNITS_IN_HOLDOUT
    return held_out & (enough and held_out.mean() < 0.5)


def _replicated(model: GradingModel, known: Labelled, seed: int) -> Ints:
    """(draws, records) the grades that each posterior draw would hand out."""
    cumulative = model.cumulative(known.draws, known.draws.shape[2])
    return 1 + (cumulative < np.random.default_rng(seed).random(cumulative.shape[1:])).sum(axis=0).T
