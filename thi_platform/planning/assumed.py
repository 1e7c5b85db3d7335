"""Every default that can stand in for one of CNAIM's inputs, and every way in which a unit can be out of its scope."""

from collections.abc import Callable

import numpy as np

from thi_platform.domain.fleet import Bools, Ints
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.planning.cnaim import inspection
from thi_platform.planning.cnaim.health import SHORT_LIFE_FROM, has_tap_changer
from thi_platform.planning.cnaim.oil import OIL_TESTS
from thi_platform.planning.cnaim.terms import Inputs

_Test = Callable[[Inputs], Bools]
_BRITISH_KV = (6.6, 11, 20, 33, 66, 132)


def _any(inputs: Inputs) -> Bools:
    return np.ones(inputs.count, bool)


def _hv(inputs: Inputs) -> Bools:
    return inputs.is_hv


def _larger(inputs: Inputs) -> Bools:
    return ~inputs.is_hv


def _lacking(name: str, among: _Test = _any) -> _Test:
    return lambda inputs: inputs.lacks(name) & among(inputs)


def _default(name: str, default: str, among: _Test = _any) -> tuple[str, _Test]:
    return f"{name}: {default}", _lacking(name, among)


def _neutral(name: str, among: _Test = _any) -> tuple[str, _Test]:
    return name, _lacking(name, among)


def _is_between_classes(inputs: Inputs) -> Bools:
    kv = inputs["rated_kv"]
    return (kv > min(_BRITISH_KV)) & (kv < max(_BRITISH_KV)) & ~np.isin(kv.round(1), _BRITISH_KV)


def _lacks_some(names: tuple[str, ...], among: _Test) -> _Test:
    return lambda inputs: np.any([inputs.lacks(name) for name in names], axis=0) & among(inputs)


WORDED: tuple[tuple[str, _Test], ...] = (
    ("no age (year_built), so no CNAIM score: the estimates rest on its condition alone, and may be low",
     _lacking("age")),
    ("outside CNAIM's scope: over 132 kV, so the 132 kV tables and costs are used", lambda i: i["rated_kv"] > 132),
    ("outside CNAIM's scope: under 6.6 kV, so the 11 kV tables and costs are used", lambda i: i["rated_kv"] < 6.6),
    ("outside CNAIM's scope: not one of its voltages, so the nearest class is used", _is_between_classes),
    ("outside CNAIM's scope: not mineral oil (the water and acidity of an ester or silicone are not scored)",
     lambda i: i["is_mineral"] == 0),
    _default("rated_kv", "the 33 kV class"),
    ("built in 1980: a life of 50 years", lambda i: (i["year_built"] == SHORT_LIFE_FROM) & ~i.is_hv),
    _default("rated_mva", "the reference size"),
    _default("secondary_kv", "the reference type", _larger),
    _default("replacement_cost", "its class's"),
    _default("indoor", "indoors", _hv),
    _default("indoor", "outdoors", _larger),
    _default("has_tap_changer", "yes", _larger),
    _default("tap_year_built", "the unit's, unless it was replaced", has_tap_changer),
    *(_default(name, "not tested, scores 0") for name in OIL_TESTS),
    ("breakdown by an ASTM method is not scored", lambda i: (i["has_astm_breakdown"] == 1) & i.lacks("bdv_kv")),
    ("no gas result: factor 1", _lacking("gas_score")),
    ("a gas missing from the newest sample scores 0", _lacks_some(FAULT_GASES, lambda i: ~i.lacks("gas_score"))),
    ("no earlier gas result: factor 1", _lacking("previous_gas_score", lambda i: ~i.lacks("gas_score") & ~i.is_hv)),
    ("a missing test of the tap changer's oil scores 0",
     _lacks_some(tuple(f"tap_{name}" for name in OIL_TESTS), has_tap_changer)),
    _default("access", "normal"),
    _default("type_risk", "medium"),
    _default("location_risk", "medium"),
    _default("bunded", "no"),
    _default("load_at_risk_mva", "the reference load", _larger),
    _default("network_secure", "yes", _larger),
    _default("customers", "150", _hv),
    _default("kva_per_customer", "under 50", _hv),
)  # fmt: skip
# Inputs whose lack changes nothing. They are many, so they are named together.
NEUTRAL: tuple[tuple[str, _Test], ...] = (
    *map(_neutral, ("furan_ppm", "coast_km", "altitude_m", "corrosion_category", "peak_load_pct")),
    *(_neutral(name, _any if name in inspection.HV_OBSERVED else _larger) for name in inspection.OBSERVED),
    *map(_neutral, (*inspection.MEASURED, "reliability_factor")),
    *(_neutral(name, has_tap_changer)
      for name in ("taps_per_day", *inspection.TAP_OBSERVED, *inspection.TAP_MEASURED, "tap_reliability_factor")),
    _neutral("watercourse_m"),
    _neutral("customer_sensitivity", _hv),
)  # fmt: skip
# A stored row has a bit for each, by its place here. Every release works them out afresh, so the order may change.
ASSUMPTIONS = WORDED + NEUTRAL


def assumed_bits(inputs: Inputs) -> Ints:
    bits = np.zeros(inputs.count, np.int64)
    for place, (_, applies) in enumerate(ASSUMPTIONS):
        bits |= applies(inputs).astype(np.int64) << place
    return bits
