"""Chendong's equation, between the furan in the oil and the paper's degree of polymerisation (DP)."""

import numpy as np

from thi_platform.domain.fleet import Floats

NEW_PAPER_DP = 1200
# The line falls to nothing at 32 ppm. Paper has crumbled long before.
LOWEST_DP = 100
_INTERCEPT, _SLOPE = 1.51, 0.0035


def polymerisation(furan_ppm: Floats, lowest: float = LOWEST_DP) -> Floats:
    return np.clip((_INTERCEPT - np.log10(np.maximum(furan_ppm, 1e-4))) / _SLOPE, lowest, NEW_PAPER_DP)


def furan_at(dp: Floats | float) -> Floats:
    return np.power(10, _INTERCEPT - _SLOPE * dp)
