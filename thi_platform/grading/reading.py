"""A fleet as the models read it, in training and at night alike."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from thi_platform.domain.fleet import Fleet, Floats
from thi_platform.domain.fluids import OWN_OIL_LIMITS
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.state import State, current_state
from thi_platform.imputation.imputer import Belief, Imputer

_MINERAL_ONLY = tuple(name for name, entry in CATALOGUE.items() if entry.by_fluid)


def for_models(fleet: Fleet) -> Fleet:
    """The models know mineral oil. A healthy ester holds ten times the water, so those results are kept from them."""
    ester = fleet.units["fluid"].isin(OWN_OIL_LIMITS).to_numpy()[fleet.unit]
    if not ester.any():
        return fleet
    hidden = {name: np.where(ester, np.nan, fleet.values[name]) for name in _MINERAL_ONLY if name in fleet.values}
    return replace(fleet, values=fleet.values | hidden)


def believe(
    fleet: Fleet, state: State, imputer: Imputer, names: Collection[str], window_days: int
) -> tuple[State, Belief]:
    """What the models may see of the fleet's `state`, and what is believed of the `names` that it lacks."""
    readable = for_models(fleet)
    seen = state if readable is fleet else current_state(readable, window_days)
    return seen, imputer.impute(readable, seen, names)


def with_worst_furan(values: Mapping[str, Floats], worst: Floats) -> dict[str, Floats]:
    """New oil removes furans and does not renew the paper. Each value is (units,) or (units, draws)."""
    return {
        name: np.fmax(value.T, worst.astype(value.dtype)).T if name == "furan_ppm" else value
        for name, value in values.items()
    }
