"""The paper's sampler: PyMC's Metropolis on one chain, with tuning, burn-in and thinning."""

import time
from dataclasses import dataclass

import numpy as np
import pymc as pm

from thi_platform.grading.definition import blocks, build
from thi_platform.grading.observations import Objective, Observations
from thi_platform.grading.priors import Prior
from thi_platform.grading.sampling import Chains


@dataclass(frozen=True)
class Schedule:
    """The defaults are the paper's, which does not state its thinning."""

    tune: int = 4000
    draws: int = 30_000
    burn_in: int = 3000
    thin: int = 10


def sample_metropolis(
    prior: Prior, observations: Observations, objective: Objective, schedule: Schedule, seed: int
) -> Chains:
    with build(prior, observations, objective) as model:
        # At zero, every unit of a network with zero-mean weights is silent.
        random = np.random.default_rng(seed)
        start = {name: random.normal(0, 0.3, value.shape) for name, value in model.initial_point().items()}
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
    normals = np.zeros((1, schedule.draws, len(prior.centre)), np.float32)
    for name in start:
        normals[:, :, blocks(prior)[name]] = trace["posterior"][name]
    return Chains(normals[:, schedule.burn_in :: schedule.thin], 0, time.perf_counter() - started)
