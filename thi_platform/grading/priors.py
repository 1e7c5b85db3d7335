"""The priors. Every parameter is a fixed function of one standard normal number, which makes sampling easy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.grading.inputs import ModelInput, typical_slopes
from thi_platform.grading.layout import (
    CLASSES,
    DEEP_LINK,
    FUSION,
    GAINS,
    GAP_NOISE,
    HIDDEN,
    LEAK,
    NOISE,
    WIDE_LINK,
    WIDTHS,
    Head,
    layout,
)

NOISE_SCALE = 0.25
"""Of σ's half-Cauchy prior, in grades."""
LEAST_NOISE = 0.05
"""Added to σ. Labels that come from a formula would otherwise drive it to zero, where no sampler can move."""
FUSION_PENALTY = 1.0
"""λ of equation 21, with R(α) = logit(α)² / 2."""

AS_NEW = 0.5
"""Where a new unit is expected on the grade scale."""
_MIDDLE = CLASSES / 2
_CHORD_GROWTH = 1.75
_KNEE_SPREAD = 0.03
_ROOT_SLOPE = 1.1
"""At zero. A leaky ReLU can fall to a tenth of it, which is the root's slope at the end of the scale."""


class Prior(NamedTuple):
    """With x = centre + spread * z, a parameter is x where `unit` is 0, and unit * softplus(x) elsewhere."""

    head: Head
    inputs: int
    centre: Floats
    spread: Floats
    unit: Floats


def _free(typical: Floats | float, spread: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(typical, spread, 0.0))


def _signed(typical: Floats | float, centre: Floats | float = 1.0, spread: Floats | float = 0.7) -> Floats:
    """Has the sign of `typical`, which is its median. A low centre skews it: mostly small, and at times large."""
    return np.stack(np.broadcast_arrays(centre, spread, typical / np.logaddexp(0, centre)))


def _units(weights: Floats, biases: Floats) -> Floats:
    return np.concatenate([weights, biases[..., None]], axis=-1).reshape(3, -1)


def _assemble(head: Head, inputs: int, fusion_penalty: float, gains: Floats, *blocks: Floats) -> Prior:
    table = np.zeros((3, layout(inputs, head).size))
    table[:, FUSION] = _free(0, fusion_penalty**-0.5)
    for link in (WIDE_LINK, DEEP_LINK):
        table[:, link + WIDTHS : link + NOISE] = _signed(np.ones(3), spread=0.5)
        table[:, link + NOISE] = _free(0, 1)
        table[:, link + GAP_NOISE] = _signed(0.7)
    table[:, GAINS:] = np.concatenate([gains, *blocks], axis=1)
    return Prior(head, inputs, *table)


def vague_prior(inputs: int, fusion_penalty: float = FUSION_PENALTY) -> Prior:
    """The paper's: normal coefficients and weights of either sign, for inputs scaled to between 0 and 1."""

    def layer(units: int, size: int, gain: float) -> Floats:
        return _units(_free(np.zeros((units, size)), gain / np.sqrt(size)), _free(np.zeros(units), 1))

    wide = _units(_free(np.zeros(inputs), CLASSES), _free(_MIDDLE, CLASSES))
    hidden = layer(HIDDEN, inputs, np.sqrt(inputs)), layer(HIDDEN, HIDDEN, 2), layer(HIDDEN, HIDDEN, 2)
    gains = _free(np.ones(HIDDEN), 0)
    return _assemble("softmax", inputs, fusion_penalty, gains, wide, *hidden, layer(CLASSES, HIDDEN, 2))


def informed_prior(inputs: Sequence[ModelInput], head: Head) -> Prior:
    """The network is centred on a soft worst-of: the root of the sum of squares of what each input would add alone.

    The first layer builds the squares from hinges, and the second takes the root with concave units. The third pairs
    a convex unit with a concave one at each of ten knees. They sum to a straight line, which labels can bend either
    way. A concave unit is a leaky ReLU whose weights in and out change sign, so every path from an input to the output
    still has a positive product.
    """
    weight, onset = (np.array([getattr(entry, name) for entry in inputs], float) for name in ("weight", "onset"))
    slopes = typical_slopes(inputs)
    wide = _units(_signed(slopes, spread=1), _free(AS_NEW - slopes @ onset / 4, 1.5))
    gains, first, sum_when_new = _squares(weight, onset)

    # Each unit gives up an equal share of the root's slope, 1 / (2 √x), at the point where the root has lost as much.
    root_knees = (2 * _ROOT_SLOPE * (1 - (1 - LEAK) * (np.arange(HIDDEN) + 0.5) / HIDDEN)) ** -2
    second = _units(_signed(-np.ones((HIDDEN, HIDDEN))), _free(root_knees + sum_when_new, 0.2 + 0.2 * root_knees))
    lift = AS_NEW - _MIDDLE + _ROOT_SLOPE * root_knees.mean()

    knees = np.repeat(np.linspace(-2, 2, HIDDEN // 2), 2)
    side = np.tile([1.0, -1.0], HIDDEN // 2)
    into_third = np.outer(side, np.full(HIDDEN, -_ROOT_SLOPE / HIDDEN))
    third = _units(_signed(into_third, spread=0.4), _free(side * (lift - knees), 0.3))
    share = side / (HIDDEN // 2 * (1 + LEAK))
    if head == "monotone":
        last = _units(_signed(share), _free(_MIDDLE, 0.5))
        return _assemble(head, len(inputs), FUSION_PENALTY, gains, wide, first, second, third, last)

    # Logits of -2 (place - a grade's middle)², less what all five have in common.
    middles = np.arange(CLASSES) + 0.5 - _MIDDLE
    last = _units(_free(4 * np.outer(middles, share), 0.3), _free(-2 * middles**2, 1.5))
    return _assemble(head, len(inputs), FUSION_PENALTY, gains, wide, *map(_unsigned, (first, second, third)), last)


def _squares(weight: Floats, onset: Floats) -> tuple[Floats, Floats, float]:
    """The gains, the first layer, and the sum of its units for a new transformer.

    The units are dealt out to the inputs, last first, and inputs left over share a unit. An input's hinges are chords
    of a parabola, short at first because most of a fleet is healthy. The labels choose each hinge's gain and can hardly
    move its knee: a knee that wanders through thousands of records leaves the chains in different modes.
    """
    inputs = np.arange(len(weight))[::-1]
    lap, home = np.divmod(np.arange(HIDDEN), len(weight))
    home = inputs[home]
    hinges = np.bincount(home)[home]
    reach = np.where(hinges > 1, weight.max(), weight[home])
    before, start, end = (reach * (np.maximum(lap + step, 0) / hinges) ** _CHORD_GROWTH for step in (-1, 0, 1))
    rate = weight / (1 - onset)
    gain = rate[home] * (end - before)
    # Many records are at severity 0 exactly, and a knee among them would jolt the gradient.
    knee = onset[home] + start / rate[home]
    knee[knee == 0] = -3 * _KNEE_SPREAD

    relative = weight * rate / (weight * rate)[home, None]
    own = _signed(relative, spread=np.where(inputs < HIDDEN, 0.05, 0.7))
    stray = _signed(np.minimum(relative, 1) * 0.02 / len(weight), centre=-2, spread=1.2)
    weights = np.where(inputs % HIDDEN == inputs[home, None], own, stray)
    first = _units(weights, _free(-knee, _KNEE_SPREAD))
    return _signed(gain, centre=0, spread=1), first, gain @ np.maximum(-knee, -LEAK * knee)


def _unsigned(block: Floats) -> Floats:
    """Normal weights with the same middle and about the same spread, which the labels can push through zero."""
    centre, spread, unit = block
    median, step = unit * np.logaddexp(0, centre), np.abs(unit) * spread / (1 + np.exp(-centre))
    return np.where(unit == 0, block, _free(median, np.maximum(step, 0.02)))
