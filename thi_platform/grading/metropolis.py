"""The paper's sampler: PyMC's Metropolis on one chain, with tuning, burn-in and thinning."""

import time
from dataclasses import dataclass

import numpy as np
import pymc as pm

from thi_platform.grading.definition import Problem, build
from thi_platform.grading.sampling import Chains


@dataclass(frozen=True)
class Schedule:
    """The defaults are the paper's, which does not state its thinning."""

    tune: int = 4000
    draws: int = 30_000
    burn_in: int = 3000
    thin: int = 10


def sample_metropolis(problem: Problem, schedule: Schedule, seed: int) -> Chains:
    with build(problem):
        # At zero, every unit of a network with zero-mean weights is silent.
        start = {"normals": np.random.default_rng(seed).normal(0, 0.3, problem.prior.table.shape[1])}
        step = pm.Metropolis()
        started = time.perf_counter()
        trace = pm.sample(
            schedule.draws,
            tune=schedule.tune,
            step=step,
            chains=1,
            cores=1,
            initvals=start,
            random_seed=seed,
            progressbar=False,
            compute_convergence_checks=False,
        )
    kept = trace.isel(draw=slice(schedule.burn_in, None, schedule.thin))
    return Chains.of(kept, 0, time.perf_counter() - started)
