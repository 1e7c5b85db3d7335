"""The health score of the main transformer and of the tap changer, with every step on the way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.planning.cnaim import curve, inspection, oil
from thi_platform.planning.cnaim.terms import BEST_SCORE, WORST_SCORE, Bins, Inputs, Modifier

_SITE = {  # T22-24
    "coast_km": Bins((1, 5, 10, 20), (1.35, 1.1, 1.05, 1, 0.9)),
    "altitude_m": Bins((100, 200, 300), (0.9, 1, 1.05, 1.1)),
    "corrosion_category": Bins((1, 2, 3, 4), (0.9, 0.95, 1, 1.1, 1.25)),
}
_MILDEST_SITE, _FURTHER_EXPOSURE, _SHARE_INDOORS = 0.9, 0.05, 0.25
_HV_LOAD = Bins((50, 70, 100), (0.9, 0.95, 1, 1.4))  # T33
_LOAD = Bins((50, 70, 100), (1, 1.05, 1.1, 1.4))  # T34
_TAPS = Bins((7, 14, 28), (0.9, 1, 1.2, 1.3))
_LONG_LIFE, _SHORT_LIFE = 60.0, 50.0  # T20
SHORT_LIFE_FROM = 1980


@dataclass(frozen=True)
class Health:
    """Of one component. Every array is (units,). A score is NaN where the age is."""

    age: Floats
    normal_life: Floats
    location: Floats
    duty: Floats
    modifiers: dict[str, Modifier]
    most_factors: int
    reliability: Modifier

    @cached_property
    def expected_life(self) -> Floats:
        """EQ 4."""
        return self.normal_life / (self.duty * self.location)

    @cached_property
    def rate(self) -> Floats:
        return curve.ageing_rate(self.expected_life)

    @cached_property
    def initial_score(self) -> Floats:
        return curve.initial_score(self.rate, self.age)

    @cached_property
    def condition(self) -> Modifier:
        return Modifier.joined(list(self.modifiers.values()), self.most_factors)

    @cached_property
    def collar(self) -> Floats:
        return np.maximum(self.condition.collar, self.reliability.collar)

    @cached_property
    def score(self) -> Floats:
        """EQ 7-9."""
        return np.clip(self.initial_score * self.condition.factor * self.reliability.factor, self.collar, WORST_SCORE)

    @cached_property
    def path(self) -> curve.Path:
        return curve.Path.of(self.score, self.rate, self.age)


def location_factor(inputs: Inputs) -> Floats:
    """EQ 13-17. An HV unit is taken to be indoors, and any other outdoors (T26)."""
    site = np.array([bins.of(inputs[name]) for name, bins in _SITE.items()])
    harsh = (site > 1).sum(axis=0)
    outdoors = np.where(harsh > 0, site.max(axis=0) + _FURTHER_EXPOSURE * (harsh - 1), site.min(axis=0))
    indoors = _MILDEST_SITE + _SHARE_INDOORS * (outdoors - _MILDEST_SITE)
    return np.where(inputs.filled("indoor", inputs.is_hv) == 1, indoors, outdoors)


def main_transformer(inputs: Inputs) -> Health:
    load = inputs["peak_load_pct"]
    modifiers = {
        "observed": inspection.observed(inputs),
        "measured": inspection.measured(inputs),
        "oil": oil.oil_modifier(inputs),
        "gas": oil.gas_modifier(inputs),
        "furan": oil.furan_modifier(inputs),
    }
    return Health(
        inputs["age"],
        np.where(inputs.is_hv | (inputs["year_built"] < SHORT_LIFE_FROM), _LONG_LIFE, _SHORT_LIFE),
        location_factor(inputs),
        np.where(inputs.is_hv, _HV_LOAD.of(load), _LOAD.of(load)),
        modifiers,
        4,
        _reliability(inputs, ""),
    )


def has_tap_changer(inputs: Inputs) -> np.ndarray:
    """CNAIM gives one to every unit from 33 kV. An equipment list can say that there is none."""
    return ~inputs.is_hv & (inputs["has_tap_changer"] != 0)


def tap_changer(inputs: Inputs) -> Health:
    """Its age, and so its score, is NaN for a unit that has none."""
    modifiers = {
        "observed": inspection.tap_observed(inputs),
        "measured": inspection.tap_measured(inputs),
        "oil": oil.oil_modifier(inputs, "tap_"),
    }
    return Health(
        np.where(has_tap_changer(inputs), inputs.filled("tap_age", inputs["age"]), np.nan),
        np.full(inputs.count, _LONG_LIFE),
        location_factor(inputs),
        _TAPS.of(inputs["taps_per_day"]),
        modifiers,
        2,
        _reliability(inputs, "tap_"),
    )


def _reliability(inputs: Inputs, prefix: str) -> Modifier:
    """What the owner knows of the make and model (6.14)."""
    return Modifier(
        inputs.filled(f"{prefix}reliability_factor", 1), inputs.filled(f"{prefix}reliability_collar", BEST_SCORE)
    )
