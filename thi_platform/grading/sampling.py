"""Sampling the posterior with nutpie's NUTS, and judging its convergence."""

import os
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.density import Density
from thi_platform.grading.kernel import Posterior
from thi_platform.grading.layout import CLASSES, FUSION
from thi_platform.grading.observations import Objective, Observations
from thi_platform.grading.priors import Prior

with warnings.catch_warnings():
    # ArviZ announces its next major version on import.
    warnings.simplefilter("ignore", FutureWarning)
    import arviz as az
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

LARGEST_R_HAT = 1.02
LEAST_EFFECTIVE_DRAWS = 400
_WATCHED_RECORDS = 48
_STARTING_SPREAD = 0.3
_DEEPEST_TREE = 8


@dataclass(frozen=True)
class Effort:
    chains: int = 4
    tune: int = 200
    draws: int = 500
    target_accept: float = 0.8


@dataclass(frozen=True)
class Chains:
    normals: Floats
    """(chains, draws, parameters)"""
    divergences: int
    seconds: float


def sample(
    prior: Prior,
    observations: Observations,
    objective: Objective,
    effort: Effort,
    seed: int,
    after: Chains | None = None,
) -> Chains:
    """With `after`, each of those chains is tuned again from where it stopped, and goes on."""
    size = len(prior.centre)
    random = np.random.default_rng([seed, after.normals.shape[1] if after else 0])
    starts = after.normals[:, -1] if after else random.normal(0, _STARTING_SPREAD, (effort.chains, size))

    def launch(start: Floats) -> Any:
        model = from_pyfunc(
            size,
            lambda: Density(prior, observations, objective),
            lambda *_: lambda normals: {"normals": normals.astype(np.float32)},
            [np.dtype(np.float32)],
            [(size,)],
            ["normals"],
            make_initial_point_fn=lambda _: start.astype(float),
        )
        # One run for each chain, because nutpie cannot be told which chain starts where.
        settings = vars(effort) | {"chains": 1, "seed": int(random.integers(2**63)), "maxdepth": _DEEPEST_TREE}
        return nutpie.sample(model, **settings, save_warmup=False, progress_bar=False, blocking=False)

    started, at_once, traces = time.perf_counter(), os.cpu_count() or 1, []
    for first in range(0, len(starts), at_once):
        running = [launch(start) for start in starts[first : first + at_once]]
        traces += [chain.wait() for chain in running]
    normals = np.concatenate([trace["posterior"]["normals"] for trace in traces])
    divergences = sum(int(trace["sample_stats"]["diverging"].sum()) for trace in traces)
    seconds = time.perf_counter() - started
    if after is None:
        return Chains(normals, divergences, seconds)
    return Chains(np.hstack([after.normals, normals]), after.divergences + divergences, after.seconds + seconds)


def posterior_of(chains: Chains, prior: Prior, observations: Observations, objective: Objective) -> Posterior:
    """Every draw, chain after chain."""
    density = Density(prior, observations, objective)
    draws = np.array([density.parameters(normals.astype(float)) for chain in chains.normals for normals in chain])
    if not objective.fused:
        draws[:, FUSION] = objective.wide
    # A softmax network may turn toward good where it has no data, so it is held at the edge of its data.
    ceiling = observations.severity.max(axis=1) if prior.head == "softmax" else np.full(prior.inputs, np.inf)
    return Posterior(prior.head, draws, ceiling.astype(np.float32))


def watched_predictions(posterior: Posterior, observations: Observations) -> Floats:
    """(records, draws) the expected grade of a spread of records, from the best graded to the worst."""
    ranked = np.argsort(observations.low, kind="stable")
    watched = ranked[np.unique(np.linspace(0, len(ranked) - 1, _WATCHED_RECORDS).astype(int))]
    cumulative = posterior.cumulative(observations.severity[:, watched, None], len(posterior.draws))
    return CLASSES - cumulative.sum(axis=0, dtype=float)


def diagnose(chains: Chains, posterior: Posterior, observations: Observations) -> dict[str, Any]:
    """ArviZ's figures for the worst-mixing prediction. A network's weights are not identified, so theirs say little."""
    by_chain = watched_predictions(posterior, observations).reshape(-1, *chains.normals.shape[:2])
    effective = [float(az.ess(series)) for series in by_chain]
    return {
        "chains": by_chain.shape[1],
        "draws": by_chain.shape[2],
        "r_hat": round(float(np.max([az.rhat(series) for series in by_chain])), 4) if len(by_chain[0]) > 1 else None,
        "ess": round(float(np.min(effective)), 1),
        "median_ess": round(float(np.median(effective)), 1),
        "divergences": chains.divergences,
        "sampling_seconds": round(chains.seconds, 2),
        "fusion_weight": round(float(posterior.draws[:, FUSION].mean()), 3),
    }


def convergence_objections(diagnostics: dict[str, Any]) -> list[str]:
    r_hat, effective, divergences = (diagnostics[name] for name in ("r_hat", "ess", "divergences"))
    checks = {
        f"The chains disagree: R-hat is {r_hat}, and at most {LARGEST_R_HAT} is allowed.": r_hat <= LARGEST_R_HAT,
        f"The effective sample size is {effective:.0f}, and {LEAST_EFFECTIVE_DRAWS} is needed.": (
            effective >= LEAST_EFFECTIVE_DRAWS
        ),
        f"The sampler diverged {divergences} times.": not divergences,
    }
    return [objection for objection, passed in checks.items() if not passed]
