"""The forward pass of the wide-and-deep model. `xp` is PyTensor in training and NumPy at night.

Both parts work on a scale of 0 to 5, five times the health index, so grade k lies between places k - 1 and k.
Every array ends in two axes, (units or features, records). With NumPy, an axis of posterior draws stands before them.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, Literal

import numpy as np

from thi_platform.domain.fleet import Floats

Head = Literal["monotone", "softmax"]
Tensor = Any
Weights = Mapping[str, Tensor]
"""`wide` and each of LAYERS have a row for each unit, and a column of biases such as `wide_bias`. `fusion` is α, the
wide part's share. Each part has the widths of grades 2, 3 and 4 and a σ, such as `wide_widths` and `wide_noise`. `gaps`
has the grades of noise that each input adds for each step of severity by which it is in doubt."""

CLASSES = 5
LEAK = 0.1
LAYERS = ("layer_1", "layer_2", "layer_3", "output")
WEIGHTS = (
    *("fusion", "gaps", "wide_widths", "wide_noise", "deep_widths", "deep_noise"),
    *(name + part for name in ("wide", *LAYERS) for part in ("", "_bias")),
)
_FAR = 1e6
"""Stands for the infinite outer cuts of equations 6 and 8."""


def locate(places: Floats) -> dict[str, Floats]:
    """Places on the scale, (places, records or 1), as `cumulative` reads them.

    `below` is how much of each grade lies below a place. The outer cuts are fixed at 1 and 4, so the two outer grades'
    part of the way to a place is known beforehand.
    """
    below = np.array([np.clip(places - grade, 0, 1) for grade in range(CLASSES)])
    return {"below": below, "outer": np.select([places == 0, places == CLASSES], [-_FAR, _FAR], below[0] + below[-1])}


def cumulative(xp: ModuleType, head: Head, w: Weights, x: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    """Each part's probability that a record lies below each of some places: (places, records).

    `x` has `wide_features`, `deep_features`, the variance of each input's severity as `doubt`, and the located places.
    """
    variance = w["gaps"] ** 2 @ x["doubt"]

    def weighted(name: str, values: Tensor) -> Tensor:
        sums = w[name] @ values
        sums += w[f"{name}_bias"]
        return sums

    def standardised(part: str, mean: Tensor) -> Tensor:
        """(θ - μ) / σ of equation 3. Between two cuts, θ is interpolated."""
        cut = x["outer"] + (w[f"{part}_widths"][..., None] * x["below"][1:-1]).sum(axis=-3)
        return (cut - mean) / xp.sqrt(w[f"{part}_noise"] ** 2 + variance)

    # Equations 2 and 4.
    wide = xp.arctan(standardised("wide", weighted("wide", x["wide_features"]))) * (1 / np.pi) + 0.5

    # Equations 10, 11 and 13 to 18.
    sums = weighted(LAYERS[0], x["deep_features"])
    for name in LAYERS[1:]:
        sums = weighted(name, xp.maximum(sums, LEAK * sums))
    if head == "monotone":
        return wide, xp.tanh(standardised("deep", sums) * 0.5) * 0.5 + 0.5
    # Equations 12 and 19.
    odds = xp.exp(sums - sums.max(axis=-2, keepdims=True))
    return wide, (odds[..., None, :] * x["below"]).sum(axis=-3) / odds.sum(axis=-2, keepdims=True)


def fused(w: Weights, wide: Tensor, deep: Tensor) -> Tensor:
    """Equation 20."""
    return w["fusion"] * wide + (1 - w["fusion"]) * deep
