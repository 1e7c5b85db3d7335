"""Fits the network with torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from thi_platform.domain.fleet import Floats
from thi_platform.imputation.examples import Examples, choose_hidden, hide
from thi_platform.imputation.features import Features, describe, panels
from thi_platform.imputation.network import ENCODER, LADDER, Network, forward, shapes
from thi_platform.imputation.scales import LEVELS, SCORES

BATCH = 128
LEARNING_RATE = 0.01
BETAS = (0.9, 0.99)
WEIGHT_DECAY = 0.5
DROPOUT = 0.2
CHECKS = 6
_DROPOUT_ROWS = 4096
_START_AT_ZERO = ("shift", "follow", "relate", "output")
# Every knot hangs from the median, which the tails' rare, large errors would otherwise push about.
_KNOT_WEIGHTS = np.where(SCORES == 0, 8, 1)


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are too small to share out, and one thread always adds in the same order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # A dead unit's averages decay into denormal numbers, which are slow.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


@one_thread()
def fit_network(
    training: Examples, validation: Examples, steps: dict[str, float], updates: int, rng: np.random.Generator
) -> tuple[Network, list[float]]:
    """The network that did best on `validation`, and the loss there at each check."""
    sizes = shapes(len(training.columns))
    trained = {name: _initial(name, shape, rng).requires_grad_() for name, shape in sizes.items()}
    optimiser = torch.optim.AdamW(trained.values(), betas=BETAS, weight_decay=WEIGHT_DECAY, fused=True)
    weights = trained | {"ladder": _tensor(LADDER)}
    levels, emphasis = _tensor(LEVELS), _tensor(_KNOT_WEIGHTS / _KNOT_WEIGHTS.sum())

    def loss(features: Features, targets: torch.Tensor, keep: torch.Tensor | int = 1) -> torch.Tensor:
        error = targets - forward(torch, weights, features, keep)
        return (error * (emphasis * (levels - (error < 0).float()) / max(len(error), 1))).sum()

    batches = _batches(training, steps, BATCH, rng)
    (held_out,) = _batches(validation, steps, len(validation.unit), rng)
    dropouts = _tensor((rng.random((_DROPOUT_ROWS + BATCH, ENCODER)) > DROPOUT) / (1 - DROPOUT))
    losses: list[float] = []
    for update, batch in enumerate(np.resize(rng.permutation(len(batches)), updates)):
        features, targets = batches[batch]
        keep = dropouts.narrow(0, int(rng.integers(_DROPOUT_ROWS)), len(features.whole))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((update + 1) / 30, 1 - update / updates)
        optimiser.zero_grad()
        loss(features, targets, keep).backward()
        optimiser.step()
        if (updates - 1 - update) % max(updates // CHECKS, 1) == 0:
            with torch.no_grad():
                losses.append(float(loss(*held_out)))
            if len(losses) == 1 or losses[-1] == min(losses):
                best = {name: weight.detach().numpy().copy() for name, weight in trained.items()}
    return Network(list(training.columns), best), losses


def _batches(
    examples: Examples, steps: dict[str, float], size: int, rng: np.random.Generator
) -> list[tuple[Features, torch.Tensor]]:
    """The features of `size` cases with some of their values hidden, and those values, (cells, 1)."""
    names = [name for name, _, _ in examples.columns]
    hidden, targets = choose_hidden(names, examples.known.seen > 0, rng), examples.targets(steps, rng)
    known, panel, batches = hide(examples.known, hidden), panels(names), []
    for start in range(0, len(examples.unit), size):
        asked = hidden[:, start : start + size]
        features = describe(known.cases(start, size), asked, panel).map(torch.from_numpy)
        batches.append((features, _tensor(targets[:, start : start + size][asked][:, None])))
    return batches


def _initial(name: str, shape: tuple[int, int], rng: np.random.Generator) -> torch.Tensor:
    """The untrained network answers with the unit's decayed mean."""
    scale = 0 if name in _START_AT_ZERO or name.endswith("bias") else shape[0] ** -0.5
    return _tensor(rng.normal(0, scale, shape))


def _tensor(array: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32))
