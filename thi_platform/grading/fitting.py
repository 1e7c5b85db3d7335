"""From graded records to a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from thi_platform.grading.inputs import INPUTS
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.layout import Head
from thi_platform.grading.model import GradingModel
from thi_platform.grading.observations import OBJECTIVES, Observations
from thi_platform.grading.priors import Prior, informed_prior
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.sampling import Chains, Effort, convergence_objections, diagnose, posterior_of, sample
from thi_platform.grading.thinning import thinned

EFFORTS = (Effort(), Effort(), *[Effort(draws=1000)] * 3)
"""Each is added to the chains in turn, until they converge."""
CAREFUL_ACCEPTANCE = 0.95
PSEUDO_RECORDS = 128
_PROBES = 256
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Fit:
    model: GradingModel
    diagnostics: dict[str, Any]
    prior: Prior
    observations: Observations
    chains: Chains


def fit(
    labelled: Labelled,
    head: Head,
    seed: int,
    reference: GradingModel | None = None,
    efforts: tuple[Effort, ...] = EFFORTS,
) -> Fit:
    """The joint model. With a `reference`, it keeps what that model knows, at the weight of that model's records."""
    inputs, objective = INPUTS[labelled.kind], OBJECTIVES["joint"]
    prior, observations = informed_prior(inputs, head), labelled.observations(head)
    known = observations.severity
    if reference:
        known = np.hstack([known, reference.seen.T])
        observations = observations.joined(pseudo_records(reference))
    kept: Chains | None = None
    changes: dict[str, Any] = {}
    for effort in efforts:
        chains = sample(prior, observations, objective, replace(effort, **changes), seed, kept)
        posterior = posterior_of(chains, prior, observations, objective)
        diagnostics = diagnose(chains, posterior, observations)
        if not convergence_objections(diagnostics) or (chains.divergences and changes):
            break
        # More draws cannot undo a divergence. Start again with smaller steps, once.
        kept, changes = (None, {"target_accept": CAREFUL_ACCEPTANCE}) if chains.divergences else (chains, changes)
    typical = labelled.severity[:, :: -(-len(labelled) // _PROBES)]
    stored = thinned(posterior, np.hstack([typical, probe_severities(inputs, _PROBES)]))
    seen = np.array([known.min(axis=1), known.max(axis=1)], np.float32)
    return Fit(GradingModel(labelled.kind, stored, seen), diagnostics, prior, observations, chains)


def pseudo_records(reference: GradingModel) -> Observations:
    """A catalytic prior: made-up units graded by the reference model, which together weigh as much as its records."""
    severity = probe_severities(reference.inputs, PSEUDO_RECORDS)
    cumulative = reference.posterior.probabilities(severity[:, :, None], len(reference.posterior.draws)).cumsum(axis=1)
    # Evenly spread quantiles keep the reference's doubt, which its most likely grade would hide.
    quantile = (np.arange(PSEUDO_RECORDS) * _GOLDEN_RATIO + 0.5) % 1
    grade = 1 + (cumulative[:, :-1] < quantile[:, None]).sum(axis=1)
    return Observations.of(severity, grade, weight=reference.provenance["records"] / PSEUDO_RECORDS)
