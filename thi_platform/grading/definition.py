"""The wide-and-deep model in PyMC. This is its definition: density.py and kernel.py are faster ways to compute it."""

from itertools import pairwise
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from thi_platform.domain.fleet import Floats
from thi_platform.grading.layout import (
    CLASSES,
    DEEP_LINK,
    FUSION,
    GAINS,
    GAP_NOISE,
    HIDDEN,
    LEAK,
    NOISE,
    WIDE,
    WIDE_LINK,
    WIDTHS,
    layout,
)
from thi_platform.grading.observations import FAR, Objective, Observations
from thi_platform.grading.priors import LEAST_NOISE, NOISE_SCALE, Prior

Tensor = Any


def blocks(prior: Prior) -> dict[str, slice]:
    """The model's variables, and where each lies in the flat vector of standard normals."""
    at = layout(prior.inputs, prior.head)
    names = ("fusion", "wide_link", "deep_link", "gains", "wide", "layer_1", "layer_2", "layer_3", "output")
    edges = (FUSION, WIDE_LINK, DEEP_LINK, GAINS, WIDE, at.first, at.second, at.third, at.last, at.size)
    return {name: slice(*span) for name, span in zip(names, pairwise(edges), strict=True)}


def by_variable(prior: Prior, normals: Floats) -> dict[str, Floats]:
    return {name: normals[..., span].astype(float) for name, span in blocks(prior).items()}


def build(prior: Prior, observations: Observations, objective: Objective) -> pm.Model:
    """The posterior given these labels."""
    with pm.Model() as model:
        parameters = _parameters(prior, objective)
        severity, low, high, weight, doubt = (np.asarray(column, float) for column in observations)
        wide, deep = _wide(parameters, severity), _deep(parameters, severity)

        a, b = (_standardised(parameters["wide_link"], wide, place, doubt) for place in (low, high))
        # Equation 5 as one arctangent, since a difference of two vanishes in the tails.
        log_wide = pt.log(pt.arctan2(b - a, 1 + a * b) / np.pi)
        if prior.head == "softmax":
            log_deep = pt.special.log_softmax(deep, axis=0)[low.astype(int), np.arange(len(low))] + np.log(high - low)
        else:
            a, b = (_standardised(parameters["deep_link"], deep[0], place, doubt) for place in (low, high))
            log_deep = pt.log1mexp(a - b) - pt.softplus(-b) - pt.softplus(a)
        share = _share(parameters, objective)
        log_fused = pt.log(share * pt.exp(log_wide) + (1 - share) * pt.exp(log_deep))

        # Equation 21. Its penalty on α is the prior of `fusion`.
        terms = zip(objective, (log_wide, log_deep, log_fused), strict=True)
        pm.Potential("labels", sum(factor * pt.sum(weight * term) for factor, term in terms if factor))
    return model


def build_predictive(prior: Prior, severity: Floats, objective: Objective) -> pm.Model:
    """`cumulative` is P(grade <= 1..4), (4, records), and `grade` counts from 0."""
    with pm.Model() as model:
        parameters = _parameters(prior, objective)
        wide, deep = _wide(parameters, severity), _deep(parameters, severity)
        cuts = np.arange(1.0, CLASSES)[:, None]
        p_wide = pt.arctan(_standardised(parameters["wide_link"], wide, cuts, 0)) / np.pi + 0.5
        if prior.head == "softmax":
            p_deep = pt.cumsum(pt.special.softmax(deep, axis=0), axis=0)[:-1]
        else:
            p_deep = pt.sigmoid(_standardised(parameters["deep_link"], deep[0], cuts, 0))
        share = _share(parameters, objective)
        cumulative = pm.Deterministic("cumulative", share * p_wide + (1 - share) * p_deep)
        edges = pt.concatenate([pt.zeros_like(wide)[None], cumulative, pt.ones_like(wide)[None]])
        pm.Categorical("grade", p=pt.maximum(edges[1:] - edges[:-1], 0).T)
    return model


def _parameters(prior: Prior, objective: Objective) -> dict[str, Tensor]:
    """A part that is trained alone leaves the other part's numbers at zero, so that no sampler spends time on them."""
    parameters = {}
    for name, span in blocks(prior).items():
        centre, spread, unit = prior.centre[span], prior.spread[span], prior.unit[span]
        own = objective.wide if name.startswith("wide") else objective.deep and name != "fusion"
        normals = pm.Normal(name, shape=len(centre)) if objective.fused or own else pt.zeros(len(centre))
        x = centre + spread * normals
        parameters[name] = pt.switch(unit == 0, x, unit * pt.softplus(x))
    return parameters


def _share(parameters: dict[str, Tensor], objective: Objective) -> Tensor:
    """α of equation 20. A part that is trained alone has all of it."""
    return pt.sigmoid(parameters["fusion"][0]) if objective.fused else objective.wide


def _wide(parameters: dict[str, Tensor], severity: Floats) -> Tensor:
    """Equation 2."""
    return pt.dot(parameters["wide"][:-1], severity) + parameters["wide"][-1]


def _deep(parameters: dict[str, Tensor], severity: Floats) -> Tensor:
    """Equations 13 to 19, before the softmax: (outputs, records)."""

    def weighted(name: str, below: Tensor, size: int) -> Tensor:
        units = parameters[name].reshape((-1, size + 1))
        return pt.dot(units[:, :-1], below) + units[:, -1:]

    sums = parameters["gains"][:, None] * weighted("layer_1", severity, len(severity))
    for name in ("layer_2", "layer_3", "output"):
        sums = weighted(name, pt.maximum(LEAK * sums, sums), HIDDEN)
    return sums


def _standardised(link: Tensor, mean: Tensor, place: Floats, doubt: Floats | float) -> Tensor:
    """(θ - μ) / σ of equation 3, where θ is the cut at `place`. Between two cuts it is interpolated."""
    widths = 3 * link[WIDTHS:NOISE] / link[WIDTHS:NOISE].sum()
    outer = np.select([place == 0, place == CLASSES], [-FAR, FAR], np.minimum(place, 1) + np.maximum(place - 4, 0))
    cut = outer + sum(widths[k] * np.clip(place - 1 - k, 0, 1) for k in range(3))
    # The half-Cauchy quantile of a normal probability.
    noise = LEAST_NOISE + NOISE_SCALE / pt.tan(np.pi / 4 * pt.erfc(link[NOISE] / np.sqrt(2)))
    return (cut - mean) / pt.sqrt(noise**2 + link[GAP_NOISE] ** 2 * doubt)
