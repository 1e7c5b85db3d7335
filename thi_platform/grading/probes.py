"""Made-up units that span the grades: mostly normal, with an input or two pushed toward or past its limit."""

from collections.abc import Sequence

import numpy as np

from thi_platform.grading.inputs import ModelInput, Singles

_RAISED_INPUTS = 1.5
_FURTHEST = 1.6


def probe_severities(inputs: Sequence[ModelInput], count: int) -> Singles:
    """(inputs, count), the same at every call."""
    random = np.random.default_rng(0)
    shape = (len(inputs), count)
    normal_up_to = np.array([[1 / max(entry.weight, 1.25)] for entry in inputs])
    normal = normal_up_to * random.random(shape) * np.sqrt(random.random(count))
    raised = random.random(shape) < _RAISED_INPUTS / len(inputs)
    return np.where(raised, _FURTHEST * random.random(shape), normal).astype(np.float32)
