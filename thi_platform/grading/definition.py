"""The wide-and-deep model in PyMC. The priors, the labels and the objective are its data, so it is compiled once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from thi_platform.domain.fleet import Floats
from thi_platform.grading.network import Tensor, Weights, cumulative, fused, locate
from thi_platform.grading.observations import Objective, Observations
from thi_platform.grading.parameters import (
    GROUPS,
    MOST_FEATURES,
    MOST_INPUTS,
    NOISE_SCALE,
    ROWS,
    ModelPrior,
    filled,
    to_weights,
)
from thi_platform.grading.posterior import Posterior

_HIGH_LESS_LOW = np.array([[-1.0], [1.0]])
_SLIP = 1e-9
"""Added to each label's probability, since a difference of two CDFs vanishes in the tails."""


class Problem(NamedTuple):
    prior: ModelPrior
    observations: Observations
    objective: Objective

    @property
    def data(self) -> dict[str, Floats]:
        prior, observations, objective = self
        records = len(observations.low)
        data = {
            **dict(zip(ROWS, prior.table, strict=True)),
            "membership": filled(prior.membership, (GROUPS, MOST_FEATURES)),
            "wide_features": filled(prior.wide_ramps(observations.severity), (MOST_FEATURES, records)),
            "deep_features": filled(prior.deep_ramps(observations.severity), (MOST_FEATURES, records)),
            "doubt": filled(observations.doubt, (MOST_INPUTS, records)),
            **locate(np.array([observations.low, observations.high])),
            "weight": np.outer(objective, observations.weight),
        }
        return {name: np.ascontiguousarray(array, float) for name, array in data.items()}

    def posterior(self, variables: Mapping[str, Floats]) -> Posterior:
        """From draws of the model's variables, each with a first axis of draws."""
        prior, observations, objective = self
        weights = to_weights(np, prior.architecture, variables, self.data)
        for name, used in (
            ("wide", prior.wide_ramps.input),
            ("layer_1", prior.deep_ramps.input),
            ("gaps", prior.follow),
        ):
            weights[name] = weights[name][..., : len(used)]
        if not objective.fused:
            weights["fusion"] = np.full_like(weights["fusion"], objective.wide)
        deep = prior.deep_ramps
        if prior.architecture.head == "softmax":
            # A softmax network may turn toward good where it has no data, so it is held at the edge of its data.
            deep = deep._replace(length=deep(observations.severity).max(axis=1).astype(np.float32))
        singles = {name: each.astype(np.float32) for name, each in weights.items()}
        return Posterior(prior.architecture.head, singles, prior.wide_ramps, deep, prior.follow.astype(np.float32))


def build(problem: Problem) -> pm.Model:
    with pm.Model() as model:
        w, data = weights_and_data(problem)
        # Equation 5: each part's probability of each label's stretch.
        ends = cumulative(pt, problem.prior.architecture.head, w, data)
        parts = [(_HIGH_LESS_LOW * each).sum(axis=0, keepdims=True) for each in ends]
        # Equation 21. Its penalty on α is the prior of `fusion`.
        pm.Potential("labels", (data["weight"] * pt.log(pt.concatenate([*parts, fused(w, *parts)]) + _SLIP)).sum())
    return model


def weights_and_data(problem: Problem) -> tuple[Weights, dict[str, Tensor]]:
    """Declares the variables and the data in the model that is open."""
    data = {name: pm.Data(name, array, shape=_shape(name, array)) for name, array in problem.data.items()}
    variables = {
        "normals": pm.Normal("normals", shape=problem.prior.table.shape[1]),
        "noise": pm.HalfCauchy("noise", NOISE_SCALE, shape=2),
    }
    return to_weights(pt, problem.prior.architecture, variables, data), data


def _shape(name: str, array: Floats) -> tuple[int | None, ...]:
    """Only the number of records differs between fits."""
    return array.shape if name in (*ROWS, "membership") else (*array.shape[:-1], None)
