"""Validation splits. A unit's records always stay on one side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thi_platform.domain.fleet import Bools, Ints

Split = tuple[Ints, Ints]
"""The positions of the training records, and of the test records."""


def grouped_folds(units: NDArray[Any], folds: int, seed: int) -> list[Split]:
    """Tests each record once. `units` is each record's owner; with no more units than folds, leave-one-unit-out."""
    names, owner = np.unique(units, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(len(names))[owner] % folds
    return [_split(fold == number) for number in range(min(folds, len(names)))]


def leave_p_out(units: NDArray[Any], p: int, repeats: int, seed: int) -> list[Split]:
    """`repeats` random choices of `p` units to test on, since all the possible choices are too many."""
    names, owner = np.unique(units, return_inverse=True)
    random = np.random.default_rng(seed)
    return [_split(np.isin(owner, random.choice(len(names), p, replace=False))) for _ in range(repeats)]


def _split(tested: Bools) -> Split:
    return np.flatnonzero(~tested), np.flatnonzero(tested)
