"""Reads the grading models that thi 0.1.0 stored. They kept each draw as one flat vector, and had no steps."""

import numpy as np

from thi_platform.artefacts import Artefact
from thi_platform.grading.network import CLASSES, LAYERS
from thi_platform.grading.ramps import Ramps

_HIDDEN = 20


def upgraded(artefact: Artefact) -> Artefact:
    """The same model in today's format. It follows every imputed draw all the way, as it did then."""
    draws, ceiling = artefact.arrays["draws"], artefact.arrays["ceiling"]
    inputs, outputs = len(ceiling), 1 if artefact.config["head"] == "monotone" else CLASSES
    sizes = (inputs, _HIDDEN, _HIDDEN, _HIDDEN, outputs)
    # Only training read the last number of each link, and the gains.
    shapes = {
        "fusion": (1, 1),
        "wide_link": (1, 5),
        "deep_link": (1, 5),
        "gains": (1, _HIDDEN),
        "wide": (1, inputs + 1),
    }
    shapes |= {name: (sizes[k + 1], sizes[k] + 1) for k, name in enumerate(LAYERS)}
    blocks = np.split(draws, np.cumsum([rows * size for rows, size in shapes.values()])[:-1], axis=1)
    old = {name: block.reshape(len(draws), *shapes[name]) for name, block in zip(shapes, blocks, strict=True)}
    arrays = {
        "fusion": old["fusion"],
        "gaps": np.zeros((len(draws), 1, inputs)),
        "wide_ramps": Ramps.straight([np.inf] * inputs).rows,
        "deep_ramps": Ramps.straight(ceiling).rows,
        "follow": np.ones(inputs, np.float32),
        "seen": artefact.arrays["seen"],
    }
    for name in ("wide", *LAYERS):
        arrays |= {name: old[name][..., :-1], f"{name}_bias": old[name][..., -1:]}
    for part in ("wide", "deep"):
        link = old[f"{part}_link"].mT
        arrays |= {f"{part}_widths": link[:, :3], f"{part}_noise": link[:, 3:4]}
    return Artefact(artefact.config | {"other_inputs": {}}, arrays)
