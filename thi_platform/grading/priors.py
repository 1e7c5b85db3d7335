"""What is believed of the model's parameters before any label."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.measurements import CATALOGUE, Panel
from thi_platform.grading.inputs import ModelInput
from thi_platform.grading.network import CLASSES, LAYERS, LEAK, Head
from thi_platform.grading.parameters import GROUPS, Architecture, ModelPrior
from thi_platform.grading.ramps import Ramps

FUSION_PENALTY = 1.0
"""λ of equation 21, with R(α) = logit(α)² / 2."""
HIDDEN = (12, 8, 8)
PAPERS_HIDDEN = (20, 20, 20)
AS_NEW = 0.5
"""Where a new unit is expected on the grade scale."""
LEAST_FOLLOW = 0.2
"""A gap's draws always move the answer a little, so that the test that would settle most can be named."""

_MIDDLE = CLASSES / 2
_PANELS = get_args(Panel)
_CHORD_GROWTH = 1.75
_ROOT_SLOPE = 1.1
"""At zero. A leaky ReLU can fall to a tenth of it, which is the root's slope at the end of the scale."""
_DISTRUST = 2.0
"""One standard deviation of `trust` cuts the weight of every input that the labels had to about a fifth."""
_LOOSEST, _LABELS_TO_LOOSEN = 2.0, 60


def vague_prior(fusion_penalty: float = FUSION_PENALTY) -> ModelPrior:
    """The paper's: normal coefficients and weights of either sign, for six inputs scaled to between 0 and 1."""
    architecture, straight = Architecture("softmax", PAPERS_HIDDEN), Ramps.straight([np.inf] * GROUPS)
    blocks = {
        "trust": _free(np.zeros(1), 1),
        "fusion": _free(np.zeros(1), fusion_penalty**-0.5),
        **_widths(0.5),
        "gaps": _free(np.zeros(GROUPS), 0),
        "wide": _free(np.zeros(GROUPS), CLASSES),
        "wide_bias": _free(_MIDDLE, CLASSES),
        "heights": _free(np.ones(GROUPS), 0),
    }
    for name in LAYERS:
        units, size = architecture.shapes[name]
        spread = 1 if name == LAYERS[0] else 2 / np.sqrt(size)
        blocks |= {name: _free(np.zeros((units, size)), spread), f"{name}_bias": _free(np.zeros(units), 1)}
    return ModelPrior(architecture, blocks, straight, straight, np.eye(GROUPS), np.ones(GROUPS))


def informed_prior(inputs: Sequence[ModelInput], head: Head, steps: Ramps, measured: Floats) -> ModelPrior:
    """From the inputs' weights, with a height for each of the `steps` that is most likely small.

    `measured` is (inputs, labelled records) severities, NaN where imputed. The prior gives way as the records grow in
    number, but only where they can teach. Past the worst of them it gives way half as fast, and for an input that
    none had it stands.
    """
    weight, onset = _beliefs(inputs)
    # A light input counts for less in a sum, as a heavy one often masks it.
    slopes = weight**2 / weight.max()
    own, had, loosest = np.count_nonzero(weight), ~np.isnan(measured), _looseness(measured.shape[1])
    worst = np.nan_to_num(measured).max(axis=1)

    def part(believed: Ramps, typical: Floats, centre: float, step: tuple[float, float]) -> tuple[Ramps, Floats]:
        """A part's ramps and their slopes. `step` is the median height of one, and its centre."""
        ramps, origin, within = believed.cut(worst)
        counts = had.sum(axis=1)[ramps.input]
        trusted = _DISTRUST * counts / had.shape[1] * np.where(within, 1, 0.5)
        block = _signed(typical[origin], centre, _looseness(counts * within), trusted)
        return ramps.joined(steps), np.hstack([block, _signed(step[0] / steps.length, step[1], spread=1.3)])

    wide_ramps, wide = part(Ramps.straight([np.inf] * own), slopes, centre=1, step=(0.45, -1))
    deep_ramps, heights = part(*_squares(weight[:own], onset[:own]), centre=0, step=(1.6, -1.7))
    blocks = {
        "trust": _free(np.zeros(1), 1),
        "fusion": _free(np.zeros(1), FUSION_PENALTY**-0.5),
        "gaps": _signed(0.7 * np.where(weight > 0, slopes, 1), centre=0, spread=loosest / 2),
        "wide": wide,
        "wide_bias": _free(AS_NEW - slopes @ onset / 4, 1.5),
        "heights": heights,
        **_widths(0.5 * loosest),
        **_soft_worst_of(head, loosest),
    }
    panels = np.array([_PANELS.index(CATALOGUE[next(iter(entry.sources))].panel) for entry in inputs])
    membership, follow = _one_hot(panels[deep_ramps.input]), np.maximum(had.mean(axis=1), LEAST_FOLLOW)
    return ModelPrior(Architecture(head, HIDDEN), blocks, wide_ramps, deep_ramps, membership, follow)


def expected_place(inputs: Sequence[ModelInput], severity: Floats) -> Floats:
    """(records,) about where the prior puts each record on the grade scale."""
    weight, onset = _beliefs(inputs)
    return AS_NEW + np.linalg.norm(np.maximum(severity.T - onset, 0) * weight / (1 - onset), axis=1)


def _beliefs(inputs: Sequence[ModelInput]) -> Floats:
    return np.array([(entry.weight, entry.onset) for entry in inputs], float).T


def _looseness(labels: Floats | float) -> Floats:
    return 1 + (_LOOSEST - 1) * np.minimum(np.divide(labels, _LABELS_TO_LOOSEN), 1)


def _squares(weight: Floats, onset: Floats) -> tuple[Ramps, Floats]:
    """Ramps and their slopes, which together trace the square of the grades that each input would add alone.

    They are chords of a parabola, short at first because most of a fleet is healthy. An input that is normal up to an
    onset has only one.
    """
    rows, slopes = [], []
    for position, (rate, start) in enumerate(zip(weight / (1 - onset), onset, strict=True)):
        grades = weight[position] * np.arange(2) if start else weight.max() * np.linspace(0, 1, 5) ** _CHORD_GROWTH
        lengths = np.append(np.diff(grades)[:-1] / rate, np.inf)
        rows += [(position, start + low / rate, length) for low, length in zip(grades[:-1], lengths, strict=True)]
        slopes += list(rate * (grades[:-1] + grades[1:]))
    return Ramps.of(rows), np.array(slopes)


def _soft_worst_of(head: Head, looseness: Floats) -> dict[str, Floats]:
    """Layers that are centred on the root of the sum of their features.

    The first sums each panel, and has a hinge with which labels can make a bad panel count for more. The second takes
    the root with concave units. The third pairs a convex unit with a concave one at each knee. They sum to a straight
    line, which labels can bend either way. A concave unit is a leaky ReLU whose weights in and out change sign, so
    every path from an input to the output still has a positive product.
    """
    first, second, third = HIDDEN
    lap, panel = np.divmod(np.arange(first), GROUPS)
    knees, counts = 2.0 * lap, np.where(lap, 0.1, 1)
    sums = _free(_one_hot(panel).T, 0), _free(-knees, knees / 4)

    # Each unit gives up an equal share of the root's slope, 1 / (2 √x), at the point where the root has lost as much.
    root_knees = (2 * _ROOT_SLOPE * (1 - (1 - LEAK) * (np.arange(second) + 0.5) / second)) ** -2
    into_root = _signed(np.tile(-counts, (second, 1)), centre=np.where(lap, -2, 1), spread=np.where(lap, 1.2, 0.4))
    root = into_root, _free(root_knees - LEAK * counts @ knees, 0.15 + 0.15 * root_knees)
    lift = AS_NEW - _MIDDLE + _ROOT_SLOPE * root_knees.mean()

    knees, side = np.repeat(np.linspace(-1.5, 1.5, third // 2), 2), np.tile([1.0, -1.0], third // 2)
    into_bend = np.outer(side, np.full(second, -_ROOT_SLOPE / second))
    bend = _signed(into_bend, spread=0.2), _free(side * (lift - knees), 0.2)
    share = side / (third // 2 * (1 + LEAK))
    if head == "monotone":
        last = _signed(share, spread=0.45), _free(_MIDDLE, 0.5 * looseness)
    else:
        # Logits of -2 (place - a grade's middle)², less what all five have in common.
        middles = np.arange(CLASSES) + 0.5 - _MIDDLE
        last = _free(4 * np.outer(middles, share), 0.5), _free(-2 * middles**2, 1.5)
        root, bend = ((_unsigned(weights), biases) for weights, biases in (root, bend))
    names = (name + part for name in LAYERS for part in ("", "_bias"))
    return dict(zip(names, (*sums, *root, *bend, *last), strict=True))


def _one_hot(groups: Ints) -> Floats:
    return np.eye(GROUPS)[:, groups]


def _free(typical: Floats | float, spread: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(typical, spread, 0.0, 0.0))


def _signed(
    typical: Floats | float, centre: Floats | float = 1.0, spread: Floats | float = 0.7, trusted: Floats | float = 0.0
) -> Floats:
    """Has the sign of `typical`, which is its median. A low centre skews it: mostly small, and at times large."""
    return np.stack(np.broadcast_arrays(centre, spread, trusted, typical / np.logaddexp(0, centre)))


def _widths(spread: Floats | float) -> dict[str, Floats]:
    return dict.fromkeys(("wide_widths", "deep_widths"), _signed(np.ones(3), spread=spread))


def _unsigned(block: Floats) -> Floats:
    """Normal weights with the same middle and about the same spread, which the labels can push through zero."""
    centre, spread, _, unit = block
    median, step = unit * np.logaddexp(0, centre), np.abs(unit) * spread / (1 + np.exp(-centre))
    return _free(median, np.maximum(step, 0.02))
