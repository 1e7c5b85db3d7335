"""Posterior draws of the model's weights, and the probabilities that they give."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.grading.inputs import Singles
from thi_platform.grading.network import CLASSES, Head, cumulative, fused, locate
from thi_platform.grading.ramps import Ramps

_CUTS = {name: each.astype(np.float32) for name, each in locate(np.arange(1.0, CLASSES)[:, None]).items()}
# Record-draws in one pass, which keeps its arrays in the processor's cache.
_TILE = 8192
# BLAS adds in another order at the edges of a matrix, which would make a score's last bits depend on its batch. So the
# rows stand between empty ones.
_MARGIN = 8


@dataclass(frozen=True)
class Posterior:
    head: Head
    weights: dict[str, Singles]
    """As in network.Weights, each with a first axis of draws."""
    wide_ramps: Ramps
    deep_ramps: Ramps
    follow: Singles
    """(inputs,) how far the model follows an imputed input's draws from their mean. The rest of their spread widens σ.

    Training puts a gap at its mean and widens σ, so an input that the labelled records lacked is scored in that way
    too. One that they had is followed all the way.
    """

    def __len__(self) -> int:
        return len(self.weights["fusion"])

    def __getitem__(self, draws: Ints | slice) -> Self:
        return replace(self, weights={name: each[draws] for name, each in self.weights.items()})

    def cumulative(self, severities: Floats, count: int) -> Singles:
        """(4, rows, count) P(grade <= 1..4), from severities of shape (inputs, rows, count or 1).

        Input draw d meets posterior draw d, and the posterior draws are cycled if there are too few.
        """
        inputs, rows, given = severities.shape
        if inputs != len(self.follow) or given not in (1, count):
            raise ValueError(f"Expected shape ({len(self.follow)}, rows, {count} or 1), not {severities.shape}.")
        padded = np.zeros((given, inputs, rows + -rows % (2 * _MARGIN) + 2 * _MARGIN), np.float32)
        real = slice(_MARGIN, _MARGIN + rows)
        doubt = np.zeros_like(padded[0])
        for position, (drawn, follow) in enumerate(zip(severities, self.follow, strict=True)):
            if follow < 1 and given > 1:
                mean = drawn.mean(axis=1, keepdims=True, dtype=float).astype(np.float32)
                spread = drawn - mean
                doubt[position, real] = (1 - follow**2) * (spread**2).mean(axis=1)
                drawn = mean + follow * spread
            padded[:, position, real] = drawn.T

        chosen = self if count <= len(self) else self[np.arange(count) % len(self)]
        result = np.empty((CLASSES - 1, rows, count), np.float32)
        step = max(_TILE // padded.shape[2], 1)
        for start in range(0, count, step):
            draws = slice(start, min(start + step, count))
            w, severity = chosen[draws].weights, padded[draws] if given > 1 else padded
            x = {"wide_features": self.wide_ramps(severity), "deep_features": self.deep_ramps(severity), "doubt": doubt}
            parts = cumulative(np, self.head, w, x | _CUTS)
            result[:, :, draws] = fused(w, *parts)[:, :, real].transpose(1, 2, 0)
        return result

    def probabilities(self, severities: Floats, count: int) -> Floats:
        """(rows, 5) averaged over the draws."""
        tiles = np.array_split(severities, severities.shape[1] // 288 + 1, axis=1)
        mean = np.concatenate([self.cumulative(tile, count).mean(axis=2, dtype=float) for tile in tiles], axis=1)
        return np.diff(mean, axis=0, prepend=0, append=1).T.clip(0)
