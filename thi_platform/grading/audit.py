"""Checks the compiled code against the PyMC definition. It is compiled afresh for each processor."""

import numpy as np
import pytensor
from pytensor.compile.mode import Mode

from thi_platform.domain.fleet import Floats
from thi_platform.grading.definition import build, build_predictive, by_variable
from thi_platform.grading.density import Density
from thi_platform.grading.observations import Objective, Observations
from thi_platform.grading.priors import Prior
from thi_platform.grading.sampling import Chains, posterior_of

INTERPRETED = Mode(linker="py", optimizer="None")
"""Slow to run and quick to start, and it needs no C compiler."""
_RECORDS = 100


def disagreement(prior: Prior, observations: Observations, objective: Objective, normals: Floats) -> dict[str, float]:
    """The largest difference from PyMC at one draw: in a probability, and in the log likelihood for each record."""
    step = -(-len(observations.low) // _RECORDS)
    some = Observations._make(column[..., ::step] for column in observations)
    normals, point = normals.astype(float), by_variable(prior, normals)

    model, predictive = build(prior, some, objective), build_predictive(prior, some.severity, objective)
    with pytensor.config.change_flags(cxx=""):
        likelihood = model["labels"].eval(point, mode=INTERPRETED, on_unused_input="ignore")
        cumulative = predictive["cumulative"].eval(point, mode=INTERPRETED, on_unused_input="ignore")

    posterior = posterior_of(Chains(normals[None, None], 0, 0), prior, some, objective)
    compiled_likelihood = Density(prior, some, objective)(normals)[0] + normals @ normals / 2
    return {
        "probability": float(np.abs(posterior.cumulative(some.severity[:, :, None], 1)[:, :, 0] - cumulative).max()),
        "log_likelihood": float(abs(compiled_likelihood - likelihood) / len(some.low)),
    }
