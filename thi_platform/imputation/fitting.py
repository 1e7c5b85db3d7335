"""Fits the network with torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from thi_platform.fleet import Bools, Floats
from thi_platform.imputation.examples import Examples, choose_hidden, hide
from thi_platform.imputation.history import Evidence
from thi_platform.imputation.network import ENCODER, Network, constants, forward, shapes
from thi_platform.imputation.scales import LEVELS, SCORES

BATCH = 128
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.5
DROPOUT = 0.2
CHECKS = 12
_START_AT_ZERO = ("shift", "follow", "relate", "output")
# Every knot hangs from the median, which the tails' rare, large errors would otherwise push about.
_KNOT_WEIGHTS = np.where(SCORES == 0, 4, 1)


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are too small to share out, and one thread always adds in the same order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@one_thread()
def fit_network(
    training: Examples, validation: Examples, steps: dict[str, float], updates: int, rng: np.random.Generator
) -> tuple[Network, list[float]]:
    """The network that did best on `validation`, and the loss there at each check."""
    names = [name for name, _, _ in training.columns]
    trained = {name: _initial(name, shape, rng) for name, shape in shapes(len(names)).items()}
    weights = trained | {name: _tensor(array) for name, array in constants(names).items()}
    levels, emphasis = _tensor(LEVELS[:, None]), _tensor(_KNOT_WEIGHTS[:, None] / _KNOT_WEIGHTS.sum())

    def loss(known: Evidence, targets: Floats, hidden: Bools, keep: torch.Tensor | int = 1) -> torch.Tensor:
        column, case = (torch.from_numpy(index) for index in np.nonzero(hidden))
        error = _tensor(targets[hidden]) - forward(torch, weights, hide(known, hidden).map(_tensor), column, case, keep)
        return (emphasis * error * (levels - (error < 0).float())).sum() / max(len(case), 1)

    targets, answers = training.targets(steps, rng), validation.targets(steps, rng)
    questions = choose_hidden(names, validation.known.seen > 0, rng)
    optimiser = Adam(list(trained.values()))
    losses: list[float] = []
    for update in range(updates):
        start = rng.integers(len(training.unit) - BATCH + 1)
        batch = training.known.map(lambda array, start=start: array[..., start : start + BATCH])
        keep = _tensor((rng.random((ENCODER, BATCH)) > DROPOUT) / (1 - DROPOUT))
        hidden = choose_hidden(names, batch.seen > 0, rng)
        rate = LEARNING_RATE * min((update + 1) / 30, 1 - update / updates)
        optimiser.step(loss(batch, targets[:, start : start + BATCH], hidden, keep), rate, WEIGHT_DECAY)
        if (updates - 1 - update) % max(updates // CHECKS, 1) == 0:
            with torch.no_grad():
                losses.append(float(loss(validation.known, answers, questions)))
            if len(losses) == 1 or losses[-1] == min(losses):
                best = {name: weight.detach().numpy().copy() for name, weight in trained.items()}
    return Network(list(training.columns), best), losses


class Adam:
    """AdamW. torch.optim's own loads the compiler on first use, which takes longer than training a small fleet."""

    def __init__(self, weights: list[torch.Tensor]) -> None:
        self.weights, self.count = weights, 0
        self.mean, self.square = torch.zeros(2, sum(weight.numel() for weight in weights))

    def step(self, loss: torch.Tensor, rate: float, decay: float = 0) -> None:
        gradient = torch.cat([part.flatten() for part in torch.autograd.grad(loss, self.weights)])
        self.count += 1
        self.mean.lerp_(gradient, 0.1)
        self.square.lerp_(gradient**2, 0.01)
        move = self.mean / (1 - 0.9**self.count) / ((self.square / (1 - 0.99**self.count)).sqrt() + 1e-8)
        with torch.no_grad():
            for weight, part in zip(self.weights, move.split([w.numel() for w in self.weights]), strict=True):
                weight.mul_(1 - rate * decay).sub_(part.view_as(weight), alpha=rate)


def _initial(name: str, shape: tuple[int, int], rng: np.random.Generator) -> torch.Tensor:
    """The untrained network answers with the unit's decayed mean."""
    scale = 0 if name in _START_AT_ZERO or name.endswith("bias") else shape[1] ** -0.5
    return _tensor(rng.normal(0, scale, shape)).requires_grad_()


def _tensor(array: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32))
