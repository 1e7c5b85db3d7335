"""Sampling beside PyMC's default NUTS, and a second retraining beside the first.

A sampler's figure is CPU seconds for 1,000 effective draws of a prediction (the median over up to 48 records' expected
grades), tuning included and compiling left out. Both sample the same PyMC model, the joint ageing model on simulated
labels, and their mean predictions must lie within half a posterior standard deviation of each other.

- Ours is a retraining's first round: nutpie, with four chains.
- The peer is one whole chain of `pm.sample` with its defaults. PyMC runs as pip installs it, with its C backend and no
  BLAS of its own.

The retraining row is the wall time of the whole `thi train` command, which trains the imputer and both grading models,
with empty compile caches and then with more labels.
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
from threadpoolctl import threadpool_limits

from thi_platform.grading.definition import Problem, build
from thi_platform.grading.fitting import EFFORTS, Recipe, pose
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.sampling import Chains, compiled, diagnose, sample, watched_predictions
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

EFFECTIVE_DRAWS = 1000


def run(seed: int) -> list[dict[str, Any]]:
    return [samplers(30, seed), samplers(500, seed), _retraining(seed)]


@threadpool_limits.wrap(limits=1)
def samplers(labels: int, seed: int) -> dict[str, Any]:
    fleet = simulate(labels, seed, samples=2, graded=1.0).fleet()
    _, problem = pose(labelled_records(fleet, Imputer.untrained(), "ageing", 90), Recipe("monotone", seed))
    compiled(problem)
    started = time.process_time()
    ours = sample(problem, EFFORTS[0], seed)
    runs = {"ours_seconds": (ours, time.process_time() - started), "peer_seconds": _default_nuts(problem, seed)}

    row, predictions = {}, []
    for name, (chains, seconds) in runs.items():
        posterior = problem.posterior(chains.variables)
        row[name] = seconds * EFFECTIVE_DRAWS / diagnose(chains, posterior, problem.observations)["median_ess"]
        predictions.append(watched_predictions(posterior, problem.observations))
    apart = np.median(np.abs(np.subtract(*(each.mean(axis=1) for each in predictions))) / predictions[0].std(axis=1))
    if apart > 0.5:
        raise AssertionError(f"PyMC's NUTS is {apart:.1f} posterior standard deviations from our sampler.")
    return row | {
        "work": f"{EFFECTIVE_DRAWS:,} effective draws, {labels:,} labels",
        "peer": "PyMC's default NUTS",
        "target": None,
        "note": f"the means are {apart:.2f} standard deviations apart",
    }


def _default_nuts(problem: Problem, seed: int) -> tuple[Chains, float]:
    """The chain, and the CPU seconds from its first step to its last."""
    logging.getLogger("pymc").setLevel(logging.ERROR)
    clock: list[float] = []
    trace = pm.sample(
        model=build(problem),
        chains=1,
        cores=1,
        nuts_sampler="pymc",
        random_seed=seed,
        callback=lambda trace, draw: clock.append(time.process_time()),
        progressbar=False,
        compute_convergence_checks=False,
    )
    return Chains.of(trace, 0, 0), clock[-1] - clock[0]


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

        seconds = []
        try:
            for first, units in ((1, 200), (201, 37)):
                file = f"{folder}/simulated-{first}.csv"
                simulate(units, seed + first, samples=3, graded=1.0, first=first).samples.to_csv(file, index=False)
                thi("ingest", file)
                started = time.perf_counter()
                if thi("train").count("Not retrained"):
                    raise AssertionError("New labels did not lead to a retraining.")
                seconds.append(time.perf_counter() - started)
        finally:
            thi("down")
    return {
        "work": "A second `thi train`, with 237 labels after 200",
        "peer": "the first, with a cold compile cache",
        "ours_seconds": seconds[1],
        "peer_seconds": seconds[0],
        "target": 1,
        "note": "the second reads PyTensor's compile cache",
    }
