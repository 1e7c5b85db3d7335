"""From graded records to a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.definition import Problem
from thi_platform.grading.inputs import INPUTS, ModelInput, Singles
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.model import GradingModel
from thi_platform.grading.network import Head
from thi_platform.grading.observations import OBJECTIVES, Observations
from thi_platform.grading.priors import expected_place, informed_prior
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.sampling import Effort, convergence_objections, diagnose, sample
from thi_platform.grading.steps import find_steps
from thi_platform.grading.thinning import thinned

EFFORTS = (
    Effort(tune=150, draws=700, target_accept=0.75, maxdepth=6),
    Effort(tune=300, draws=1200, target_accept=0.85),
)
"""Each is tried in turn, until the chains converge."""
FOLD_EFFORT = Effort(chains=2, tune=80, draws=64, maxdepth=6)
"""A fold needs only the mean of its predictions, which takes far fewer draws than a stored model."""
PSEUDO_RECORDS = 128
_PROBES = 256
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Recipe:
    """How a model is made from labels."""

    head: Head
    seed: int
    reference: GradingModel | None = None
    """The model keeps what this one knows, at the weight of this one's records."""
    objective: str = "joint"


def pose(labelled: Labelled, recipe: Recipe) -> tuple[tuple[ModelInput, ...], Problem]:
    """The inputs that the model will read, and what is to be sampled."""
    own, offered = len(INPUTS[labelled.kind]), labelled.observations(labelled.inputs, recipe.head)
    measured = labelled.measured(labelled.inputs)
    place, expected = (offered.low + offered.high) / 2, expected_place(labelled.inputs, offered.severity)
    steps = find_steps(offered.severity, ~np.isnan(measured), place, expected, own)
    used = np.union1d(np.arange(own), steps.input)
    inputs, steps = tuple(labelled.inputs[k] for k in used), steps._replace(input=np.searchsorted(used, steps.input))
    observations = offered._replace(severity=offered.severity[used], doubt=offered.doubt[used])
    if recipe.reference:
        made_up = pseudo_records(recipe.reference, np.median(observations.severity[own:], axis=1))
        observations = observations.joined(made_up)
    prior = informed_prior(inputs, recipe.head, steps, measured[used])
    return inputs, Problem(prior, observations, OBJECTIVES[recipe.objective])


def fit(
    labelled: Labelled, recipe: Recipe, efforts: tuple[Effort, ...] = EFFORTS
) -> tuple[GradingModel, dict[str, Any]]:
    """The model to store, and the sampler's diagnostics."""
    inputs, problem = pose(labelled, recipe)
    for effort in efforts:
        chains = sample(problem, effort, recipe.seed)
        posterior = problem.posterior(chains.variables)
        diagnostics = diagnose(chains, posterior, problem.observations)
        if not convergence_objections(diagnostics):
            break
    real = problem.observations.severity[:, : len(labelled)]
    stored = thinned(
        posterior, np.hstack([real[:, :: -(-len(labelled) // _PROBES)], probe_severities(inputs, _PROBES)])
    )
    seen = _range(real)
    if recipe.reference:
        shared = len(recipe.reference.inputs)
        seen[:, :shared] = _range(np.vstack([seen[:, :shared], recipe.reference.seen]).T)
    return GradingModel(labelled.kind, inputs, stored, seen, taught=labelled.keys), diagnostics


def predict_unseen(known: Labelled, unseen: Labelled, recipe: Recipe) -> Floats:
    """(records, 5) for `unseen`, from short chains on `known`. Its steps and other inputs come from `known` too."""
    inputs, problem = pose(known, recipe)
    posterior = problem.posterior(sample(problem, FOLD_EFFORT, recipe.seed).variables)
    return unseen.probabilities(GradingModel(known.kind, inputs, posterior, _range(problem.observations.severity)))


def _range(severity: Floats) -> Singles:
    return np.array([severity.min(axis=1), severity.max(axis=1)], np.float32)


def pseudo_records(reference: GradingModel, others: Floats) -> Observations:
    """A catalytic prior: made-up units graded by the reference model, which together weigh as much as its records.

    They all have the severities `others` for the inputs that it does not read.
    """
    severity = probe_severities(reference.inputs, PSEUDO_RECORDS)
    cumulative = reference.posterior.probabilities(severity[:, :, None], len(reference.posterior)).cumsum(axis=1)
    # Evenly spread quantiles keep the reference's doubt, which its most likely grade would hide.
    quantile = (np.arange(PSEUDO_RECORDS) * _GOLDEN_RATIO + 0.5) % 1
    grade = 1 + (cumulative[:, :-1] < quantile[:, None]).sum(axis=1)
    severity = np.vstack([severity, np.tile(others[:, None], PSEUDO_RECORDS)])
    return Observations.of(severity, grade, weight=reference.provenance["records"] / PSEUDO_RECORDS)
