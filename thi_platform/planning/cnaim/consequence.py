"""What multiplies each of a class's four reference costs of failure, and the criticality that follows."""

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.planning.cnaim.terms import KV_66, KV_132, Bins, Inputs, by_choice, under

PARTS = ("financial", "safety", "environmental", "network")
CRITICALITIES = ("C1", "C2", "C3", "C4")
_CRITICALITY_STARTS = (0.75, 1.25, 2)  # T6
MATRIX_MULTIPLIERS = (0.7, 1, 1.5, 2.5)  # T8

# By class, and then normal, confined or underground (T221).
_ACCESS = np.array([(1, 1.25, 2), (1, 1.25, 2), (1, 1.1, 1.35), (1, 1.1, 1.35), (1, 1.1, 1.25)])
# By the location's risk and then the type's: low, medium or high (T225).
_SAFETY = np.array([(0.7, 0.9, 1.2), (0.9, 1, 1.4), (1.2, 1.4, 1.6)])
_WATERCOURSE = Bins((under(40), 80, 120), (2.5, 1.5, 1, 0.8))  # T231
_BUND = (1, 0.5)
_DEMAND = Bins(tuple(map(under, (50, 100, 500, 1000, 2000))), (1, 25, 100, 250, 500, 1000))  # T18
_REFERENCE_CUSTOMERS, _REFERENCE_MVA, _REFERENCE_MVA_132 = 150, 15, 60
_NOT_SECURE, _UNKNOWN_LOAD_NOT_SECURE = 2.5, 0.5

_HV_MVA, _EHV_MVA, _132_MVA = (under(0.5), under(0.75)), (10, 20), (60,)
_EHV_SIZE = Bins(_EHV_MVA, (0.7, 1, 1.6))
_132_SIZE = Bins(_132_MVA, (0.8, 1))
# 6.6 or 11 kV, 20 kV, 33 kV and 66 kV.
_SECONDARY = Bins((15, 26, 47), (11, 20, 33, 66))


def type_and_size(inputs: Inputs) -> tuple[Floats, Floats]:
    """T219 and T230. With no secondary voltage the unit is taken to be of its class's reference type."""
    mva, is_132 = inputs["rated_mva"], inputs.voltage_class == KV_132
    secondary = _SECONDARY.of(inputs.filled("secondary_kv", np.where(is_132, 33, 11)))
    is_dual = (inputs["dual_secondary"] == 1) & (secondary <= 20)
    kinds = [
        (inputs.is_hv, Bins(_HV_MVA, (0.85, 1, 1.15)).of(mva), Bins(_HV_MVA, (0.6, 1, 1)).of(mva)),
        (is_132 & is_dual, 1.1, 0.8),
        (is_132 & (secondary == 66), Bins(_132_MVA, (1.05, 1.15)).of(mva), _132_SIZE.of(mva)),
        (is_132 & (secondary == 33), Bins(_132_MVA, (0.9, 1)).of(mva), _132_SIZE.of(mva)),
        (is_132 & (secondary == 20), 0.95, 0.7),
        (is_132, 0.85, 0.7),
        ((inputs.voltage_class == KV_66) & (is_dual | (secondary >= 33)), 1.1, 1.2),
        (secondary >= 20, Bins(_EHV_MVA, (1, 1.1, 1.25)).of(mva), _EHV_SIZE.of(mva)),
        (secondary == 11, Bins(_EHV_MVA, (0.9, 1, 1.1)).of(mva), _EHV_SIZE.of(mva)),
    ]
    conditions, types, sizes = zip(*kinds, strict=True)
    return np.select(conditions, types), np.select(conditions, sizes)


def factors(inputs: Inputs) -> dict[str, dict[str, Floats]]:
    """For each of PARTS, its factors by name."""
    by_type, by_size = type_and_size(inputs)
    location_risk, type_risk = (inputs.filled(name, 1).astype(int) for name in ("location_risk", "type_risk"))
    return {
        "financial": {"type": by_type, "access": _ACCESS[inputs.voltage_class, inputs.filled("access", 0).astype(int)]},
        "safety": {"type and location": _SAFETY[location_risk, type_risk]},
        "environmental": {
            "size": by_size,
            "watercourse": _WATERCOURSE.of(inputs["watercourse_m"]),
            "bund": by_choice(inputs["bunded"], _BUND),
        },
        "network": _network(inputs),
    }


def _network(inputs: Inputs) -> dict[str, Floats]:
    is_exposed = inputs["network_secure"] == 0
    customers = inputs["customers"] * _DEMAND.of(inputs["kva_per_customer"]) / _REFERENCE_CUSTOMERS
    load = inputs["load_at_risk_mva"] / np.where(inputs.voltage_class == KV_132, _REFERENCE_MVA_132, _REFERENCE_MVA)
    served = np.where(inputs.is_hv, customers, load)
    unknown = np.where(is_exposed & ~inputs.is_hv, _UNKNOWN_LOAD_NOT_SECURE, 1)
    return {
        "load or customers": np.where(np.isnan(served), unknown, served),
        "security or sensitivity": np.where(
            inputs.is_hv, inputs.filled("customer_sensitivity", 1), np.where(is_exposed, _NOT_SECURE, 1)
        ),
    }


def criticality(consequence: Floats, reference: Floats) -> Ints:
    """The position in CRITICALITIES."""
    return np.searchsorted(_CRITICALITY_STARTS, consequence / reference, side="right")
