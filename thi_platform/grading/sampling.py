"""Sampling the posterior with nutpie's NUTS, and judging its convergence."""

import os
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor
from threadpoolctl import threadpool_limits

from thi_platform.domain.fleet import Floats
from thi_platform.grading.definition import Problem, build
from thi_platform.grading.network import CLASSES
from thi_platform.grading.observations import Observations
from thi_platform.grading.parameters import Architecture
from thi_platform.grading.posterior import Posterior

with warnings.catch_warnings():
    # ArviZ announces its next major version on import.
    warnings.simplefilter("ignore", FutureWarning)
    import arviz as az
    import nutpie

# Asked of the worst of the watched records. A lone extreme unit mixes ten times more slowly than the rest do.
LARGEST_R_HAT = 1.05
LEAST_EFFECTIVE_DRAWS = 100
MOST_DIVERGENT_SHARE = 0.0025
"""A leaky ReLU's corner can throw a trajectory now and then. A region that the chains cannot enter throws many."""
_WATCHED_RECORDS = 48
_compiled: dict[Architecture, Any] = {}


@dataclass(frozen=True)
class Effort:
    chains: int = 4
    tune: int = 200
    draws: int = 500
    target_accept: float = 0.8
    maxdepth: int = 7


@dataclass(frozen=True)
class Chains:
    count: int
    variables: dict[str, Floats]
    """Each is (draws, ...), chain after chain."""
    divergences: int
    seconds: float

    @classmethod
    def of(cls, trace: Any, divergences: int, seconds: float) -> "Chains":
        drawn = {name: np.concatenate(trace["posterior"][name].to_numpy()) for name in ("normals", "noise")}
        return cls(len(trace["posterior"]["noise"]), drawn, divergences, seconds)


def compiled(problem: Problem) -> Any:
    """Compiled once in a process for each architecture. PyTensor keeps most of the work on disk for the next."""
    architecture = problem.prior.architecture
    if architecture not in _compiled:
        # numba does all that needs speed, so no C compiler is waited for, or needed.
        with pytensor.config.change_flags(cxx=""):
            _compiled[architecture] = nutpie.compile_pymc_model(build(problem))
    return _compiled[architecture].with_data(**problem.data)


def sample(problem: Problem, effort: Effort, seed: int) -> Chains:
    model, started = compiled(problem), time.perf_counter()
    # The chains take a core each, and the matrices are too small to share out.
    with threadpool_limits(1):
        options = {"seed": seed, "cores": os.cpu_count(), "save_warmup": False, "progress_bar": False}
        # Left to block by itself, nutpie would swallow Ctrl-C and hand back half a trace.
        running = nutpie.sample(model, **vars(effort), **options, blocking=False)
        try:
            trace = running.wait()
        except BaseException:
            running.cancel()
            raise
    return Chains.of(trace, int(trace["sample_stats"]["diverging"].sum()), time.perf_counter() - started)


def watched_predictions(posterior: Posterior, observations: Observations) -> Floats:
    """(records, draws) the expected grade of a spread of records, from the best graded to the worst."""
    ranked = np.argsort(observations.low, kind="stable")
    watched = ranked[np.unique(np.linspace(0, len(ranked) - 1, _WATCHED_RECORDS).astype(int))]
    cumulative = posterior.cumulative(observations.severity[:, watched, None], len(posterior))
    return CLASSES - cumulative.sum(axis=0, dtype=float)


def diagnose(chains: Chains, posterior: Posterior, observations: Observations) -> dict[str, Any]:
    """ArviZ's figures for the worst-mixing prediction. A network's weights are not identified, so theirs say little."""
    by_chain = watched_predictions(posterior, observations).reshape(-1, chains.count, len(posterior) // chains.count)
    effective = [float(az.ess(series)) for series in by_chain]
    return {
        "chains": by_chain.shape[1],
        "draws": by_chain.shape[2],
        "r_hat": round(float(np.max([az.rhat(series) for series in by_chain])), 4) if chains.count > 1 else None,
        "ess": round(float(np.min(effective)), 1),
        "median_ess": round(float(np.median(effective)), 1),
        "divergences": chains.divergences,
        "sampling_seconds": round(chains.seconds, 2),
        "fusion_weight": round(float(posterior.weights["fusion"].mean()), 3),
    }


def convergence_objections(diagnostics: dict[str, Any]) -> list[str]:
    r_hat, effective, divergences = (diagnostics[name] for name in ("r_hat", "ess", "divergences"))
    draws = diagnostics["chains"] * diagnostics["draws"]
    checks = {
        f"The chains disagree: R-hat is {r_hat}, and at most {LARGEST_R_HAT} is allowed.": r_hat <= LARGEST_R_HAT,
        f"The effective sample size is {effective:.0f}, and {LEAST_EFFECTIVE_DRAWS} is needed.": (
            effective >= LEAST_EFFECTIVE_DRAWS
        ),
        f"The sampler diverged in {divergences} of {draws} draws.": divergences <= MOST_DIVERGENT_SHARE * draws,
    }
    return [objection for objection, passed in checks.items() if not passed]
