"""Sampling beside PyMC's NUTS and Metropolis, and a second retraining beside the first.

A sampler's figure is CPU seconds for 1,000 effective draws of a prediction (the median over up to 48 records' expected
grades), tuning included and compiling left out. All sample the joint ageing model on the same simulated labels, and the
peers' mean predictions must lie within 1.5 posterior standard deviations of ours. PyMC runs as pip installs it, with
its C backend and no BLAS of its own.

- Ours is a retraining's first round: nutpie on the compiled density, four chains of 200 tuning steps and 500 draws.
- PyMC's NUTS runs one whole default chain at 30 labels. At 2,000 it starts from our draws with our mass matrix and runs
  for 20 seconds. Each of its draws counts as at least one effective draw, and its default 1,000 tuning steps are
  charged at the cost of its 1,000 draws.
- Metropolis starts in the posterior with the best step for each parameter, and runs for 20 seconds. Its effective size
  is a ceiling, from its mean squared jump, with the paper's share of tuning and burn-in taken off.

The retraining row is the wall time of the whole `thi train` command, which trains the imputer and both grading models,
with empty compile caches and then with more labels. It fails if the second run writes or changes a compiled file.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pymc as pm
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiag
from threadpoolctl import threadpool_limits

from thi_platform.domain.fleet import Floats
from thi_platform.grading.definition import blocks, build, by_variable
from thi_platform.grading.density import Density
from thi_platform.grading.inputs import AGEING
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.metropolis import Schedule
from thi_platform.grading.observations import OBJECTIVES, Objective, Observations
from thi_platform.grading.priors import Prior, informed_prior
from thi_platform.grading.sampling import Chains, Effort, diagnose, posterior_of, sample, watched_predictions
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

Problem = tuple[Prior, Observations, Objective]

EFFECTIVE_DRAWS = 1000
PEER_SECONDS = 20
_SETTLING_STEPS = 25


def run(seed: int) -> list[dict[str, Any]]:
    logging.getLogger("pymc").setLevel(logging.ERROR)
    with threadpool_limits(1):
        return [*_samplers(30, seed), *_samplers(2000, seed), _retraining(seed)]


def _samplers(labels: int, seed: int) -> list[dict[str, Any]]:
    fleet = simulate(labels, seed, samples=2, graded=1.0).fleet()
    observations = labelled_records(fleet, Imputer.untrained(), "ageing", 90).observations("monotone")
    problem = informed_prior(AGEING, "monotone"), observations, OBJECTIVES["joint"]
    Density(*problem)(np.zeros(len(problem[0].centre)))

    started = time.process_time()
    ours = sample(*problem, Effort(), seed)
    our_seconds = (time.process_time() - started) / _effective_draws(ours, problem)
    expected = _predictions(ours, problem)

    rows = []
    for name, target, peer in (("PyMC's NUTS", 10, _nuts), ("the paper's Metropolis", 100, _metropolis)):
        with build(*problem):
            chains, seconds, note = peer(ours, problem, seed)
        apart = np.abs(_predictions(chains, problem).mean(axis=1) - expected.mean(axis=1)) / expected.std(axis=1)
        if np.median(apart) > 1.5:
            raise AssertionError(f"{name} is {np.median(apart):.1f} posterior standard deviations from our sampler.")
        rows.append(
            {
                "work": f"{EFFECTIVE_DRAWS:,} effective draws, {labels:,} labels",
                "peer": name,
                "ours_seconds": our_seconds * EFFECTIVE_DRAWS,
                "peer_seconds": float(seconds) * EFFECTIVE_DRAWS,
                "target": target,
                "note": f"{note}; the means are {np.median(apart):.2f} standard deviations apart",
            }
        )
    return rows


def _predictions(chains: Chains, problem: Problem) -> Floats:
    return watched_predictions(posterior_of(chains, *problem), problem[1])


def _effective_draws(chains: Chains, problem: Problem) -> float:
    return diagnose(chains, posterior_of(chains, *problem), problem[1])["median_ess"]


def _nuts(ours: Chains, problem: Problem, seed: int) -> tuple[Chains, float, str]:
    """By default it takes 1,000 tuning steps and 1,000 draws."""
    if len(problem[1].low) < 100:
        chains, before = _timed(problem[0], tune=1000, cap=np.inf, nuts_sampler="pymc", random_seed=seed)
        return chains, (before + chains.seconds) / _effective_draws(chains, problem), "one whole default chain"
    # Tuning alone would take minutes, so it is given our answer to start from, and charged as much as its draws cost.
    step = pm.NUTS(potential=QuadPotentialDiag(ours.normals.var(axis=(0, 1), dtype=float)))
    start = by_variable(problem[0], ours.normals[0, -1])
    chains, _ = _timed(problem[0], _SETTLING_STEPS, PEER_SECONDS, step=step, initvals=start, random_seed=seed)
    note = f"the peer starts tuned, and its rate is from {chains.normals.shape[1]} draws"
    return chains, 2 * chains.seconds / max(_effective_draws(chains, problem), chains.normals.shape[1]), note


def _metropolis(ours: Chains, problem: Problem, seed: int) -> tuple[Chains, float, str]:
    """It starts in the posterior with the best step for each parameter, which its own tuning could only approach."""
    prior, density, model = problem[0], Density(*problem), pm.modelcontext(None)
    precision = np.mean([density(normals.astype(float))[1] ** 2 for normals in ours.normals[0]], axis=0)
    steps = [pm.Metropolis([model[name]], S=2.4 / np.sqrt(precision[span])) for name, span in blocks(prior).items()]
    start = by_variable(prior, ours.normals[0, -1])
    chains, _ = _timed(prior, 0, PEER_SECONDS, step=steps, initvals=start, random_seed=seed)
    # The chain is too short for ArviZ. Its mean squared jump gives the first autocorrelation, and the rest are taken to
    # die away geometrically, which flatters it.
    jumps = (np.diff(_predictions(chains, problem)) ** 2).mean(axis=1)
    correlation = np.median(1 - jumps / (2 * _predictions(ours, problem).var(axis=1)))
    count, paper = chains.normals.shape[1], Schedule()
    effective = (
        count * (1 - correlation) / (1 + correlation) * (paper.draws - paper.burn_in) / (paper.tune + paper.draws)
    )
    return chains, chains.seconds / effective, f"the peer starts tuned, and its rate is a ceiling from {count} draws"


def _timed(prior: Prior, tune: int, cap: float, **options: Any) -> tuple[Chains, float]:
    """Up to 1,000 draws within `cap` CPU seconds, and the seconds that tuning took."""
    points, clock = [], []

    def record(trace: Any, draw: Any) -> None:
        points.append(np.concatenate([draw.point[name] for name in blocks(prior)]))
        clock.append(time.process_time())
        if len(clock) > tune + 10 and clock[-1] - clock[tune] > cap:
            raise KeyboardInterrupt  # PyMC's way to end a run early.

    quiet = {"progressbar": False, "compute_convergence_checks": False, "return_inferencedata": False}
    pm.sample(1000, tune=tune, chains=1, cores=1, callback=record, **quiet, **options)
    return Chains(np.array(points[tune + 1 :])[None], 0, clock[-1] - clock[tune]), clock[tune] - clock[0]


def _retraining(seed: int) -> dict[str, Any]:
    """The whole `thi train` command, twice, with more labels the second time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # As root, the private PostgreSQL runs as another user.
        caches = Path(folder, "caches")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("THI_DATABASE")} | {
            "THI_HOME": f"{folder}/home",
            "NUMBA_CACHE_DIR": f"{caches}/numba",
            "PYTENSOR_FLAGS": f"base_compiledir={caches}/pytensor",
        }

        def thi(*arguments: str) -> str:
            command = [str(Path(sys.executable).with_name("thi")), *arguments]
            return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

        seconds, compiled = [], []
        try:
            for first, units in ((1, 200), (201, 37)):
                file = f"{folder}/simulated-{first}.csv"
                simulate(units, seed + first, samples=3, graded=1.0, first=first).samples.to_csv(file, index=False)
                thi("ingest", file)
                started = time.perf_counter()
                if thi("train").count("Not retrained"):
                    raise AssertionError("New labels did not lead to a retraining.")
                seconds.append(time.perf_counter() - started)
                files = (*caches.rglob("*.nbc"), *caches.rglob("*.so"))
                compiled.append({(file, file.stat().st_mtime_ns) for file in files})
        finally:
            thi("down")
    if not compiled[0] or compiled[1] != compiled[0]:
        raise AssertionError(f"The second retraining compiled again: {compiled[1] - compiled[0]}")
    return {
        "work": "A second `thi train`, with 237 labels after 200",
        "peer": "the first, with a cold compile cache",
        "ours_seconds": seconds[1],
        "peer_seconds": seconds[0],
        "target": 1,
        "note": f"the first compiled {len(compiled[0])} files and the second none",
    }
