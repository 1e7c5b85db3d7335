"""The modifiers that come from the laboratory: oil quality, dissolved gas and furan."""

from collections.abc import Mapping

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.planning.cnaim.terms import BEST_SCORE, KV_132, WORST_SCORE, Bins, Inputs, Modifier

_RISING, _FALLING = (0, 2, 4, 8, 10), (10, 4, 2, 0)
_WATER, _BREAKDOWN = Bins((15, 30, 40, 50), _RISING), Bins((30, 40, 50), _FALLING)
# The weight, and the scores for HV, for 33 and 66 kV, and for 132 kV.
_OIL_TESTS = {
    "water_ppm": (80, _WATER, _WATER, Bins((15, 20, 30, 40), _RISING)),
    "acidity_mgkoh_g": (
        125,
        Bins((0.15, 0.3, 0.5), _RISING[1:]),
        Bins((0.1, 0.15, 0.3, 0.4), _RISING),
        Bins((0.05, 0.1, 0.2, 0.3), _RISING),
    ),
    "bdv_kv": (80, _BREAKDOWN, _BREAKDOWN, Bins((40, 50, 60), _FALLING)),
}
OIL_TESTS = tuple(_OIL_TESTS)
_OIL_FACTOR = Bins((50, 200, 500, 1000), (0.9, 1, 1.05, 1.1, 1.2))
_HV_OIL_FACTOR = Bins((250, 500, 1000), (1, 1.1, 1.2, 1.4))
_OIL_COLLAR = Bins((1000,), (BEST_SCORE, 5.5))

_HYDROCARBON = (30, Bins((10, 20, 50, 150), (0, 2, 4, 10, 16)))
_GASES = {
    "h2_ppm": (50, Bins((20, 40, 100, 200), (0, 2, 4, 10, 16))),
    "ch4_ppm": _HYDROCARBON,
    "c2h4_ppm": _HYDROCARBON,
    "c2h6_ppm": _HYDROCARBON,
    "c2h2_ppm": (120, Bins((1, 5, 20, 100), _RISING)),
}
_GAS_DIVIDER = 220
_GAS_FACTOR_BY_PERCENT_CHANGE = Bins((-5, 5, 25, 100), (0.9, 1, 1.1, 1.2, 1.5))
_FURAN_FACTOR = Bins((4, 5, 6, 7), (1, 1.1, 1.25, 1.4, 1.6))


def gas_score(gases: Mapping[str, Floats]) -> Floats:
    """The weighted sum over the five fault gases, by their column names. One that is NaN or absent scores 0."""
    return np.sum([weight * bins.of(gases[gas], 0) for gas, (weight, bins) in _GASES.items() if gas in gases], axis=0)


def oil_score(inputs: Inputs, prefix: str = "") -> Floats:
    """NaN with none of the three tests. `prefix` is "tap_" for the tap changer's oil."""
    total, untested = np.zeros(inputs.count), np.ones(inputs.count, bool)
    for name, (weight, hv, ehv, kv_132) in _OIL_TESTS.items():
        if (value := inputs.known.get(prefix + name)) is not None:
            larger = np.where(inputs.voltage_class == KV_132, kv_132.of(value, 0), ehv.of(value, 0))
            total += weight * np.where(inputs.is_hv, hv.of(value, 0), larger)
            untested &= np.isnan(value)
    return np.where(untested, np.nan, total)


def oil_modifier(inputs: Inputs, prefix: str = "") -> Modifier:
    score = oil_score(inputs, prefix)
    factor = np.where(inputs.is_hv, _HV_OIL_FACTOR.of(score), _OIL_FACTOR.of(score))
    return Modifier(factor, _OIL_COLLAR.of(score, BEST_SCORE))


def gas_modifier(inputs: Inputs) -> Modifier:
    now, before = inputs["gas_score"], inputs["previous_gas_score"]
    # From a score of 0, any rise is infinite, and none is NaN, which leaves the factor at 1.
    with np.errstate(divide="ignore", invalid="ignore"):
        factor = _GAS_FACTOR_BY_PERCENT_CHANGE.of(100 * (now - before) / before)
    return Modifier(np.where(inputs.is_hv, 1, factor), _collar(now / _GAS_DIVIDER))


def furan_modifier(inputs: Inputs) -> Modifier:
    furan = inputs["furan_ppm"]
    return Modifier(_FURAN_FACTOR.of(furan), _collar(2.33 * furan**0.68))


def _collar(score: Floats) -> Floats:
    return np.minimum(np.fmax(score, BEST_SCORE), WORST_SCORE)
