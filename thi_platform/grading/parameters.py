"""From the sampler's variables to the model's weights.

Every parameter but σ is a fixed function of one standard normal number, which makes sampling easy. Their number is the
same whatever the inputs and steps, so one compiled model serves every fit.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from types import ModuleType
from typing import NamedTuple

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.inputs import CONDITION
from thi_platform.grading.network import CLASSES, LAYERS, Head, Tensor
from thi_platform.grading.ramps import Ramps
from thi_platform.grading.steps import MOST_OTHER_INPUTS, MOST_STEPS

ROWS = ("centre", "spread", "trusted", "unit")
GROUPS = 6
"""The first layer weighs groups of features: the six panels, or the paper's six inputs."""
NOISE_SCALE = 0.25
"""Of σ's half-Cauchy prior, in grades."""
LEAST_NOISE = 0.05
"""Added to σ. Labels that come from a formula would otherwise drive it to zero, where no sampler can move."""
MOST_FEATURES = 2 * len(CONDITION) + MOST_STEPS
MOST_INPUTS = len(CONDITION) + MOST_OTHER_INPUTS


class Architecture(NamedTuple):
    head: Head
    hidden: tuple[int, int, int]

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        """Of each block of parameters, in their order. A model with fewer inputs or features leaves some idle."""
        sizes = (GROUPS, *self.hidden, 1 if self.head == "monotone" else CLASSES)
        return {
            "trust": (1, 1),
            "fusion": (1, 1),
            "wide_widths": (3, 1),
            "deep_widths": (3, 1),
            "gaps": (1, MOST_INPUTS),
            "wide": (1, MOST_FEATURES),
            "wide_bias": (1, 1),
            "heights": (1, MOST_FEATURES),
            **{name: (sizes[k + 1], sizes[k]) for k, name in enumerate(LAYERS)},
            **{f"{name}_bias": (sizes[k + 1], 1) for k, name in enumerate(LAYERS)},
        }


@dataclass(frozen=True)
class ModelPrior:
    architecture: Architecture
    blocks: dict[str, Floats]
    """(ROWS, *shape). With x = centre + spread * z + trusted * t, a parameter is x where `unit` is 0, and
    unit * softplus(x) elsewhere. z is its own normal number, and t is that of `trust`, which lets labels turn many
    weights down together. `heights` has a factor for each of the deep part's features."""
    wide_ramps: Ramps
    deep_ramps: Ramps
    membership: Floats
    """(GROUPS, deep features) 1 where a feature belongs to a group."""
    follow: Floats
    """As in Posterior."""

    @property
    def table(self) -> Floats:
        """(ROWS, parameters) the blocks end to end, each filled out to its shape."""
        flat = {name: block.reshape(len(ROWS), -1) for name, block in self.blocks.items()}
        shapes = self.architecture.shapes.items()
        return np.hstack([filled(flat[name], (len(ROWS), prod(shape))) for name, shape in shapes])


def filled(array: Floats, shape: tuple[int, ...]) -> Floats:
    """With zeros at the end of each axis."""
    return np.pad(array, [(0, full - size) for full, size in zip(shape, array.shape, strict=True)])


def to_weights(
    xp: ModuleType, architecture: Architecture, variables: Mapping[str, Tensor], data: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """network.Weights from the variables `normals` and `noise`. `data` is definition.Problem's."""
    x = data["centre"] + data["spread"] * variables["normals"] + data["trusted"] * variables["normals"][..., :1]
    flat = xp.where(abs(data["unit"]) > 0, data["unit"] * xp.log1p(xp.exp(x)), x)
    w, start = {}, 0
    for name, shape in architecture.shapes.items():
        w[name] = flat[..., start : (start := start + prod(shape))].reshape((*flat.shape[:-1], *shape))
    for k, part in enumerate(("wide", "deep")):
        w[f"{part}_widths"] = 3 * w[f"{part}_widths"] / w[f"{part}_widths"].sum(axis=-2, keepdims=True)
        w[f"{part}_noise"] = LEAST_NOISE + variables["noise"][..., k, None, None]
    w["layer_1"] = (w["layer_1"] @ data["membership"]) * w.pop("heights")
    del w["trust"]
    w["fusion"] = 1 / (1 + xp.exp(-w["fusion"]))
    return w
