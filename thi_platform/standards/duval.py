"""Fault types by Duval's triangle 1 and pentagon 1. Neither has a healthy zone."""

import numpy as np

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.standards.faults import FAULTS

ZONES = tuple(FAULTS)
TRIANGLE_GASES = ("ch4_ppm", "c2h4_ppm", "c2h2_ppm")
PENTAGON_GASES = ("h2_ppm", "c2h6_ppm", "ch4_ppm", "c2h4_ppm", "c2h2_ppm")

# Corners in percent of C2H4 and C2H2, for drawing. A test holds them equal to `triangle`.
TRIANGLE_ZONES = {
    "PD": ((0, 0), (2, 0), (0, 2)),
    "T1": ((2, 0), (20, 0), (20, 4), (0, 4), (0, 2)),
    "T2": ((20, 0), (50, 0), (50, 4), (20, 4)),
    "T3": ((50, 0), (100, 0), (85, 15), (50, 15)),
    "D1": ((0, 13), (23, 13), (23, 77), (0, 100)),
    "D2": ((23, 13), (40, 13), (40, 29), (71, 29), (23, 77)),
    "DT": ((0, 4), (50, 4), (50, 15), (85, 15), (71, 29), (40, 29), (40, 13), (0, 13)),
}
PENTAGON_ZONES = {
    "PD": ((0, 33), (-1, 33), (-1, 24.5), (0, 24.5)),
    "D1": ((0, 40), (38, 12), (32, -6.1), (4, 16), (0, 1.5)),
    "D2": ((4, 16), (32, -6.1), (24.3, -30), (0, -3), (0, 1.5)),
    "T3": ((0, -3), (24.3, -30), (23.5, -32.4), (1, -32.4), (-6, -4)),
    "T2": ((-6, -4), (1, -32.4), (-22.5, -32.4)),
    "T1": ((-6, -4), (-22.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)),
    "S": ((0, 1.5), (-35, 3.1), (-38, 12.4), (0, 40), (0, 33), (-1, 33), (-1, 24.5), (0, 24.5)),
}
_AXES = np.radians([90, 162, 234, 306, 18])[:, None]
# A polygon with a zero on each side of a gas has no area, and so no centroid.
_STAND_IN_PERCENT = 1e-3


def triangle_point(gases: Floats) -> Floats:
    """(3, n) ppm of TRIANGLE_GASES to percent. NaN where there is none of them."""
    total = gases.sum(axis=0)
    return np.round(100 * gases / np.where(total > 0, total, np.nan), 9)


def triangle(gases: Floats) -> Ints:
    """Positions in ZONES, or -1."""
    methane, ethylene, acetylene = triangle_point(gases)
    rules = {
        "PD": methane >= 98,
        "T1": (acetylene < 4) & (ethylene < 20),
        "T2": (acetylene < 4) & (ethylene < 50),
        "T3": (acetylene < 15) & (ethylene >= 50),
        "D1": (acetylene >= 13) & (ethylene < 23),
        "D2": (acetylene >= 29) | (acetylene >= 13) & (ethylene < 40),
        "DT": ~np.isnan(methane),
    }
    return np.select(list(rules.values()), [ZONES.index(zone) for zone in rules], -1)


def pentagon_point(gases: Floats) -> Floats:
    """(5, n) ppm of PENTAGON_GASES to the (2, n) centroid of their polygon."""
    percent = np.maximum(triangle_point(gases), _STAND_IN_PERCENT)
    corners = np.array([percent * np.cos(_AXES), percent * np.sin(_AXES)])
    following = np.roll(corners, -1, axis=1)
    cross = corners[0] * following[1] - following[0] * corners[1]
    return ((corners + following) * cross).sum(axis=1) / (3 * cross.sum(axis=0))


def pentagon(gases: Floats) -> Ints:
    """Positions in ZONES, or -1."""
    x, y = pentagon_point(gases)
    # Hydrogen alone lies on the edge of D1, and without acetylene it is no discharge of that kind.
    x = x - 1e-9
    zones = [ZONES.index(zone) for zone in PENTAGON_ZONES]
    return np.select([contains(corners, x, y) for corners in PENTAGON_ZONES.values()], zones, -1)


def contains(corners: tuple[tuple[float, float], ...], x: Floats, y: Floats) -> np.ndarray:
    """Whether a ray to the right of each point crosses the polygon's edges an odd number of times."""
    inside = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
