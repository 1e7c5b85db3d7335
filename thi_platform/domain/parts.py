"""The parts that an abnormal result points to.

The sites are those of the failure-mode table in "Autoencoder-Based Missing Data Imputation for Enhanced Power
Transformer Health Index Assessment". A test points to each site whose listed failures or effects it can detect.
"""

from enum import IntFlag, auto


class Part(IntFlag):
    WINDING_CONDUCTORS = auto()
    WINDING_INSULATION = auto()
    CORE = auto()
    TANK = auto()
    OIL = auto()
    BUSHINGS = auto()
    TAP_CHANGER = auto()


CONDUCTORS, INSULATION, CORE, TANK, OIL, BUSHINGS, TAP_CHANGER = Part
_PARTIAL_DISCHARGE = INSULATION | CORE | BUSHINGS
_ARCING = CONDUCTORS | INSULATION | BUSHINGS | TAP_CHANGER
_WARM = CONDUCTORS | INSULATION | CORE
_HOT = CONDUCTORS | CORE | TAP_CHANGER

# The fault type says more than any one gas, so it replaces the fault gases' own entries where it is known.
BY_FAULT = {
    "PD": _PARTIAL_DISCHARGE,
    "D1": INSULATION | CORE | BUSHINGS | TAP_CHANGER,
    "D2": _ARCING,
    "DT": _ARCING | _HOT,
    "T1": _WARM,
    "T2": _HOT,
    "T3": _HOT,
    "S": OIL,
    "O": _WARM,
    "C": CONDUCTORS | INSULATION,
    "T2-H": _HOT,
    "T3-H": _HOT,
    "ND": 0,
}

FAILURE_MODES = {
    "winding conductors": "a turn-to-turn, ground or lead fault, after a through fault or an overvoltage",
    "winding insulation": "a short circuit or discharge, from deterioration or static electrification",
    "core": "shorted laminations or failed core insulation, with eddy currents and stray flux",
    "tank": "oil leaks, loose bolts, marks of overheating or flashover",
    "oil": "leaks, spent inhibitor, contamination",
    "bushings": "breakdown, discharge or carbonisation, after lightning or from loose bolts",
    "tap changer": "discharge or overheating at worn or loose contacts",
}


def named(flags: int) -> str:
    return ", ".join(str(part.name).lower().replace("_", " ") for part in Part if flags & part)
