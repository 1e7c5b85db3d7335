"""The network's inputs. They depend on no weight, so training computes them once and uses them many times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from thi_platform.domain.fleet import Bools, Ints
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.imputation.history import DEPTH, Evidence

PER_COLUMN = 6
_NEWEST = 3
PER_CELL = 4 * DEPTH + 2 * _NEWEST + 3


@dataclass(frozen=True)
class Features:
    """NumPy arrays or torch tensors. A cell is one measurement of one case, in the order of np.nonzero."""

    whole: Any
    """(cases, PER_COLUMN * columns + 2)"""
    surprise: Any
    """(cases, columns) how far each current value is from the unit's decayed mean."""
    level: Any
    """(cases, columns) the current value, or else that mean."""
    column: Any
    """(cells,)"""
    case: Any
    own: Any
    """(cells, PER_CELL)"""
    anchor: Any
    """(cells, 1)"""
    is_first: Any
    """(cells, 1) 1 where the unit has no earlier result."""
    past: Any
    """(cells, DEPTH)"""

    def map(self, change: Callable[[Any], Any]) -> Self:
        return type(self)(**{name: change(array) for name, array in vars(self).items()})


def describe(known: Evidence, wanted: Bools, panel: Ints) -> Features:
    """Features for the `wanted` (columns, cases) cells. A case's do not depend on the other cases, to the last bit."""
    had = known.recency > 0
    both = known.seen * had[0]
    surprise = (known.value - known.anchor) * both
    change = surprise - known.past[0] * both
    level = known.value + known.anchor * (1 - known.seen)
    last, recent = known.past[0], known.recency[0]
    whole = np.concatenate([level / 2, known.seen, soft(surprise), soft(change), recent, soft(last), known.season])

    # How unlike each earlier sample today's panel is: after unrecorded degassing, only some of them still apply.
    unlike = np.zeros((panel.max() + 1, DEPTH, wanted.shape[1]), np.float32)
    # How far the panel's last samples stood from the rest: one that was mishandled is off in every value.
    odd = np.zeros_like(unlike[:, :_NEWEST])
    company, recalled = np.zeros((2, *unlike[:, 0].shape), np.float32)
    for index in np.flatnonzero(had[0].any(axis=1)):
        unlike[panel[index]] += np.abs(surprise[index] - known.past[:, index]) * (both[index] * had[:, index])
        odd[panel[index]] += np.abs(known.past[:_NEWEST, index])
        company[panel[index]] += both[index]
        recalled[panel[index]] += had[0, index]
    by_panel = [soft(unlike / (company[:, None] + 1)), soft(odd / (recalled[:, None] + 1)), company[:, None] / 4]

    cell = np.flatnonzero(wanted)
    column, case = np.divmod(cell, wanted.shape[1])
    past, recency = (array.reshape(DEPTH, -1).take(cell, axis=1) for array in (known.past, known.recency))
    anchor, present, tamed = known.anchor.take(cell), np.sign(recency[0]), soft(past)
    # Recency hardly tells a resample after a week from one after six months. Its eighth power does.
    fresh = np.square(np.square(np.square(recency[:_NEWEST])))
    shared = np.concatenate(by_panel, axis=1)[panel[column], :, case].T
    own = np.concatenate([tamed, np.abs(tamed), recency, fresh, shared, [anchor / 2, present]])
    return Features(whole.T, surprise.T, level.T, column, case, own.T, anchor[:, None], 1 - present[:, None], past.T)


def soft(x: Any) -> Any:
    """Keeps small differences and tames large ones."""
    return 3 * x / (1 + abs(x))


def panels(names: Sequence[str]) -> Ints:
    """(columns,) numbers from 0 that are equal for the measurements of one panel."""
    return np.unique([CATALOGUE[name].panel for name in names], return_inverse=True)[1]
