"""The modifiers that come from looking at a unit, and from measuring its discharge and temperature."""

import numpy as np

from thi_platform.domain.fleet import Ints
from thi_platform.planning.cnaim.terms import BEST_SCORE, Inputs, Modifier, by_choice

# For each choice in turn, the factor, or the factor and its collar.
_Table = dict[str, tuple[float | tuple[float, float], ...]]

# Deterioration is none, minor, slight, some or substantial. Only T81 tells slight from minor.
_CASE = (1, 1, 1, (1.4, 4), (1.8, 8))
_FITTING = (1, 1, 1, 1.2, (1.4, 5.5))
_CABLE_BOXES: _Table = {"cable_box_condition": (1, 1, 1, 1.1, 1.3)}
_HV_OBSERVED: _Table = {"tank_condition": (0.9, 1, 1.1, (1.25, 3), (1.4, 8)), **_CABLE_BOXES}  # T81-82
OBSERVED: _Table = {  # T83-87, T93-97
    "tank_condition": _CASE,
    "cooler_condition": _FITTING,
    "bushing_condition": _FITTING,
    "kiosk_condition": (1, 1, 1, 1.1, 1.2),
    **_CABLE_BOXES,
}
HV_OBSERVED = tuple(_HV_OBSERVED)
TAP_OBSERVED: _Table = {  # T88-92, T98-102
    "tap_exterior_condition": _CASE,
    "tap_interior_condition": (1, 1, 1, (1.2, 3), (1.4, 8)),
    "tap_drive_condition": (0.9, 1, 1, 1.2, 1.4),
    "tap_contact_condition": (0.95, 1, 1, 1.1, 1.3),
    "tap_braid_condition": (0.95, 1, 1, 1.05, 1.1),
}
_DISCHARGE = (1, 1.1, (1.3, 5.5), (1.5, 8))
MEASURED: _Table = {"discharge_activity": _DISCHARGE, "temperature_reading": (1, 1.2, (1.4, 5.5))}  # T171-177
TAP_MEASURED: _Table = {"tap_discharge_activity": _DISCHARGE}


def observed(inputs: Inputs) -> Modifier:
    return _modifier(inputs, _HV_OBSERVED, 2).where(inputs.is_hv, _modifier(inputs, OBSERVED, 3))


def measured(inputs: Inputs) -> Modifier:
    return _modifier(inputs, MEASURED, 2)


def tap_observed(inputs: Inputs) -> Modifier:
    return _modifier(inputs, TAP_OBSERVED, 3)


def tap_measured(inputs: Inputs) -> Modifier:
    return _modifier(inputs, TAP_MEASURED, 1)


def _modifier(inputs: Inputs, table: _Table, most: Ints | int) -> Modifier:
    if not table.keys() & inputs.known.keys():
        return Modifier(np.ones(inputs.count), np.full(inputs.count, BEST_SCORE))
    parts = []
    for name, cells in table.items():
        factors, collars = zip(
            *(cell if isinstance(cell, tuple) else (cell, BEST_SCORE) for cell in cells), strict=True
        )
        parts.append(Modifier(by_choice(inputs[name], factors), by_choice(inputs[name], collars, BEST_SCORE)))
    return Modifier.joined(parts, most)
