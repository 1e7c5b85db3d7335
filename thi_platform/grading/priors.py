"""The priors. Every parameter is a fixed function of one standard normal number, which makes sampling easy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thi_platform.fleet import Floats
from thi_platform.grading.inputs import ModelInput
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

AS_NEW = 0.75
"""Where a new unit is expected on the grade scale."""
_MIDDLE = CLASSES / 2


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
    """Centred on a sum of hinges: each input adds little up to its onset, and its `weight` at its limit.

    The first layer holds the hinges. The next two pair a convex unit with a concave one at each of ten knees, which
    sum to a straight line, so the labels can bend it either way. A concave unit is a leaky ReLU whose weights in and
    out are all negative: every path from an input to the output still has a positive product.
    """
    weight, onset = (np.array([getattr(entry, name) for entry in inputs], float) for name in ("weight", "onset"))
    wide = _units(_signed(weight, spread=1), _free(AS_NEW - weight @ onset / 4, 1.5))
    gains, first = _hinges(weight / (1 - onset), onset)

    knees = np.repeat(np.linspace(-2, 2, HIDDEN // 2), 2)
    side = np.tile([1.0, -1.0], HIDDEN // 2)
    share = side / (HIDDEN // 2 * (1 + LEAK))
    second = _units(_signed(np.outer(side, np.ones(HIDDEN))), _free(side * (AS_NEW - _MIDDLE - knees), 0.5))
    third = _units(_signed(np.outer(side, share)), _free(-side * knees, 0.3))
    if head == "monotone":
        last = _units(_signed(share), _free(_MIDDLE, 0.5))
        return _assemble(head, len(inputs), FUSION_PENALTY, gains, wide, first, second, third, last)

    # Logits of -2 (place - a grade's middle)², less what all five have in common.
    middles = np.arange(CLASSES) + 0.5 - _MIDDLE
    last = _units(_free(4 * np.outer(middles, share), 0.3), _free(-2 * middles**2, 1.5))
    return _assemble(head, len(inputs), FUSION_PENALTY, gains, wide, *map(_unsigned, (first, second, third)), last)


def _hinges(slope: Floats, onset: Floats) -> tuple[Floats, Floats]:
    """Each input has a unit that bends at its onset. Spare units bend further out, and start with little gain."""
    units, inputs = np.arange(HIDDEN), np.arange(len(slope))
    lap, home = np.divmod(units, len(slope))
    at_home = inputs % HIDDEN == home[:, None]
    relative = slope / slope[home, None]
    stray = _signed(np.minimum(relative, 1) * 0.02 / len(slope), centre=-2, spread=1.2)
    weights = np.where(at_home, _signed(relative, spread=np.where(inputs < HIDDEN, 0.2, 0.7)), stray)
    biases = _free(-onset[home] - 0.35 * lap, 0.2)
    gains = np.where(lap == 0, _signed(slope[home]), _signed(0.05 * slope[home], centre=-2, spread=1.2))
    return gains, _units(weights, biases)


def _unsigned(block: Floats) -> Floats:
    """Normal weights with the same middle and about the same spread, which the labels can push through zero."""
    centre, spread, unit = block
    median, step = unit * np.logaddexp(0, centre), np.abs(unit) * spread / (1 + np.exp(-centre))
    return np.where(unit == 0, block, _free(median, np.maximum(step, 0.02)))
