"""The scoring kernel beside PyMC's posterior predictive, batched torch and the machine's matrix-multiply rate.

Every side turns the same 256 posterior draws of the ageing model and the same 4,000 simulated units into cumulative
grade probabilities, averaged over the draws, on one thread. The answers must agree within 0.0001. A figure is the least
CPU time of several repeats.

- Ours is `GradingModel.cumulative` in the night's tiles, with a separate input value for each draw.
- PyMC's is `pm.sample_posterior_predictive` on the model's own definition. The time of a one-draw call is taken off, so
  compiling does not count against it.
- Torch's is `baddbmm` over all draws in float32, at the best of four tile sizes.
- The share of the matrix-multiply rate counts only the multiplications and additions of the weights, and none of the
  activations or links. The rate is that of a 1,024-square float32 product in numpy or torch, whichever is faster.
"""

import logging
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import torch
from threadpoolctl import threadpool_limits

from thi_platform.assessment.grade import DRAWS
from thi_platform.domain.fleet import Floats
from thi_platform.grading import layout as at
from thi_platform.grading.definition import build_predictive, by_variable
from thi_platform.grading.inputs import AGEING
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.model import GradingModel
from thi_platform.grading.observations import OBJECTIVES
from thi_platform.grading.priors import informed_prior
from thi_platform.grading.sampling import Effort, posterior_of, sample
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

UNITS = 4000
TILE = 256
"""Rows in each call, as at night."""
# A multiplication and an addition for each weight of the network and of the wide part.
OPERATIONS = 2 * (len(AGEING) * at.HIDDEN + 2 * at.HIDDEN**2 + at.HIDDEN + len(AGEING))


def run(seed: int) -> list[dict[str, Any]]:
    logging.getLogger("pymc").setLevel(logging.ERROR)
    fleet = simulate(UNITS, seed, samples=2, graded=1.0).fleet()
    labelled = labelled_records(fleet, Imputer.untrained(), "ageing", 90)
    prior, objective = informed_prior(AGEING, "monotone"), OBJECTIVES["joint"]
    problem = prior, labelled[np.arange(100)].observations("monotone"), objective
    chains = sample(*problem, Effort(chains=1, draws=DRAWS), seed)
    model = GradingModel("ageing", posterior_of(chains, *problem), np.zeros((2, len(AGEING)), np.float32))
    severity = labelled.severity.astype(np.float32)
    # The kernel reads a value for each draw, as it does where inputs are imputed. The peers read one for each unit.
    tiles = [tile[:, :, None].repeat(DRAWS, axis=2) for tile in np.split(severity, range(TILE, UNITS, TILE), axis=1)]
    predictive = build_predictive(prior, severity, objective)
    points = [by_variable(prior, normals) for normals in chains.normals[0]]

    def with_pymc(count: int) -> Floats:
        options = {"var_names": ["cumulative"], "progressbar": False, "return_inferencedata": False}
        drawn = pm.sample_posterior_predictive(points[:count], predictive, **options)["cumulative"]
        return drawn.reshape(count, 4, -1).mean(axis=0)

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        ours, expected = _fastest(lambda: np.hstack([model.cumulative(tile, DRAWS).mean(axis=2) for tile in tiles]), 10)
        setting_up, _ = _fastest(lambda: with_pymc(1), 5)
        pymc_seconds, from_pymc = _fastest(lambda: with_pymc(DRAWS), 5)
        by_tile = [_fastest(lambda rows=rows: _torch(model, severity, rows), 10) for rows in (32, 128, 512, 2048)]
        torch_seconds, from_torch = min(by_tile, key=lambda timed: timed[0])
        rate = _matrix_multiply_rate()
    torch.set_num_threads(threads)
    for answer in (from_pymc, from_torch):
        np.testing.assert_allclose(answer, expected, atol=1e-4)

    work, pairs = f"Scoring kernel, {len(labelled):,} units and {DRAWS} draws", len(labelled) * DRAWS
    at_full_rate = pairs * OPERATIONS / rate
    peers = (
        ("pm.sample_posterior_predictive", pymc_seconds - setting_up, 10, "the peer's compiling is left out"),
        ("batched torch", torch_seconds, 2, "the peer's best tile size"),
        ("float32 matrix multiplication", at_full_rate, 0.4, f"{at_full_rate / ours:.0%} of {rate / 1e9:.0f} GFLOP/s"),
    )
    speed = f"{pairs / ours / 1e6:.0f} million unit-draws a second on one thread"
    return [
        {"work": work, "peer": peer, "ours_seconds": ours, "peer_seconds": seconds, "target": target}
        | {"note": f"{speed}; {note}"}
        for peer, seconds, target, note in peers
    ]


def _fastest(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """CPU seconds."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        answer = work()
        times.append(time.process_time() - started)
    return min(times), answer


def _matrix_multiply_rate(size: int = 1024) -> float:
    """Operations a second, with numpy's or torch's BLAS, whichever is faster."""
    square = np.ones((size, size), np.float32)
    seconds = min(_fastest(lambda each=each: each @ each, 10)[0] for each in (square, torch.from_numpy(square)))
    return 2 * size**3 / seconds


@torch.inference_mode()
def _torch(model: GradingModel, severity: Floats, rows: int) -> Floats:
    draws, where = torch.from_numpy(model.posterior.draws), at.layout(len(AGEING), "monotone")

    def units(start: int, stop: int, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        block = draws[:, start:stop].reshape(len(draws), -1, size + 1)
        return block[:, :, -1:].contiguous(), block[:, :, :-1].contiguous()

    def standardised(link: int, mean: torch.Tensor) -> torch.Tensor:
        cuts = 1 + torch.nn.functional.pad(draws[:, link + at.WIDTHS : link + at.NOISE].cumsum(1), (1, 0))
        return (cuts[:, :, None] - mean) / draws[:, link + at.NOISE, None, None]

    wide, first = units(at.WIDE, where.first, where.inputs), units(where.first, where.second, where.inputs)
    spans = ((where.second, where.third), (where.third, where.last), (where.last, where.size))
    layers, share = [units(*span, at.HIDDEN) for span in spans], draws[:, at.FUSION, None, None]
    means = []
    for tile in torch.from_numpy(severity).split(rows, dim=1):
        inputs = tile.expand(len(draws), -1, -1)
        sums = torch.baddbmm(*first, inputs)
        for layer in layers:
            sums = torch.baddbmm(*layer, torch.nn.functional.leaky_relu_(sums, at.LEAK))
        p_wide = torch.atan(standardised(at.WIDE_LINK, torch.baddbmm(*wide, inputs))) / torch.pi + 0.5
        means.append(torch.lerp(torch.sigmoid(standardised(at.DEEP_LINK, sums)), p_wide, share).mean(0))
    return torch.cat(means, dim=1).numpy()
