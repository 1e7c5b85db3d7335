"""Finds where on each input's scale a grader's labels step up.

A sampler cannot move a threshold through hundreds of records: its chains stop in different gaps between them. So the
places are chosen here, by forward regression, and the sampler learns how high each step is.
"""

import numpy as np

from thi_platform.domain.fleet import Bools, Floats
from thi_platform.grading.network import CLASSES
from thi_platform.grading.ramps import Ramps

MOST_STEPS = 32
MOST_OTHER_INPUTS = 8
FEWEST_RECORDS = 5
"""Below where a step starts, and above it. There is also at most one step for so many records."""
LEAST_T = 2.5
"""The t statistic that a step needs. It is low, since the prior shrinks a step that was chosen by chance."""
# What is asked on top of that of another input's first step, and of a step that shows at only one cut between grades.
_OTHER_INPUT_T, _ONE_CUT_T = 0.5, 1.0
_QUANTILES = 160
_STRIDES = (1, 4)
_NARROWEST = 1e-3
_ROUNDING = 1e-6


def find_steps(severity: Floats, measured: Bools, place: Floats, expected: Floats, own: int) -> Ramps:
    """Rising ramps that explain the labels' `place` on the scale better than the prior's `expected` place does.

    `severity` and `measured` are (inputs, records), and the model's `own` inputs come first.
    """
    choices = _choices(severity, measured)
    # There are thousands of choices, and single precision halves their memory.
    features = choices(severity.astype(np.float32))
    sizes = features.var(axis=1) * len(place)
    # Where the worst test decides, one that is masked in most records still shows plainly at its own cut.
    cuts = [
        worse for worse in place > np.arange(1, CLASSES)[:, None] if min(worse.sum(), (~worse).sum()) >= FEWEST_RECORDS
    ]
    left, count = np.vstack([features, place, *cuts], dtype=np.float32), len(features)
    # Each feature and the labels are kept clear of what has been explained so far.
    vectors, strengths, _ = np.linalg.svd(np.vstack([np.ones(len(place)), expected]).T, full_matrices=False)
    explained = vectors[:, strengths > _ROUNDING * strengths[0]].astype(np.float32)
    left -= left @ explained @ explained.T

    chosen: list[int] = []
    for count_so_far in range(min(MOST_STEPS, len(place) // FEWEST_RECORDS)):
        freedom = len(place) - explained.shape[1] - count_so_far - 1
        squares = np.einsum("fr,fr->f", left, left)
        gain = left[count:] @ left[:count].T / np.sqrt(squares[:count] + _ROUNDING * sizes)
        t = gain / np.sqrt(np.maximum(squares[count:, None] - gain**2, _ROUNDING) / freedom)
        t = np.maximum(t[0], t.max(axis=0) - _ONE_CUT_T)
        others = set(choices.input[chosen]) - set(range(own))
        is_new = (choices.input >= own) & ~np.isin(choices.input, list(others))
        margin = t - LEAST_T - np.where(is_new, _OTHER_INPUT_T if len(others) < MOST_OTHER_INPUTS else np.inf, 0)
        if not (margin > 0).any():
            break
        chosen.append(best := int(margin.argmax()))
        left -= np.outer(left @ left[best] / squares[best], left[best])
    return Ramps.of(choices.rows[sorted(chosen)])


def _choices(severity: Floats, measured: Bools) -> Ramps:
    """Short ramps between the quantiles of each input's measured values."""
    rows = set()
    for position, values in enumerate(np.sort(each[known]) for each, known in zip(severity, measured, strict=True)):
        if len(values) < 2 * FEWEST_RECORDS:
            continue
        ranks = np.linspace(FEWEST_RECORDS - 1, len(values) - FEWEST_RECORDS, _QUANTILES + 1)
        edges = np.unique(values[[*ranks.round().astype(int), -1]])
        for stride in _STRIDES:
            for first in range(0, len(edges) - 1, max(stride // 2, 1)):
                length = edges[min(first + stride, len(edges) - 1)] - edges[first]
                rows.add((position, edges[first], max(length, _NARROWEST)))
    return Ramps.of(sorted(rows))
