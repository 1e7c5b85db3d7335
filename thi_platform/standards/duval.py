"""Fault types by Duval's triangles 1, 3, 4 and 5 and pentagons 1 and 2. None has a healthy zone."""

from collections.abc import Mapping

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.standards.faults import FAULTS

Corners = tuple[tuple[float, float], ...]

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
# Pentagon 2 differs only where pentagon 1 is thermal.
PENTAGON_2_ZONES = {zone: PENTAGON_ZONES[zone] for zone in ("PD", "D1", "D2", "S")} | {
    "T3-H": ((0, -3), (24.3, -30), (23.5, -32.4), (2.5, -32.4), (-3.5, -3)),
    "C": ((-3.5, -3), (2.5, -32.4), (-21.5, -32.4), (-11, -8)),
    "O": ((-3.5, -3), (-11, -8), (-21.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)),
}
MINERAL_LINES = (23, 20, 50)
_AXES = np.radians([90, 162, 234, 306, 18])[:, None]
# A polygon with a zero on each side of a gas has no area, and so no centroid.
_STAND_IN_PERCENT = 1e-3


def triangle_point(gases: Floats) -> Floats:
    """(3, n) ppm of TRIANGLE_GASES to percent. NaN where there is none of them."""
    total = gases.sum(axis=0)
    return np.round(100 * gases / np.where(total > 0, total, np.nan), 9)


def first_zone(rules: Mapping[str, Bools]) -> Ints:
    """The position in ZONES of the first rule that holds, or -1."""
    return np.select(list(rules.values()), [ZONES.index(zone) for zone in rules], -1)


def triangle(gases: Floats, lines: Floats | tuple[float, ...] = MINERAL_LINES) -> Ints:
    """Triangle 1, or triangle 3 with another fluid's `lines`: the percent of C2H4 at D1/D2, T1/T2 and T2/T3."""
    methane, ethylene, acetylene = triangle_point(gases)
    d1_d2, t1_t2, t2_t3 = lines
    return first_zone(
        {
            "PD": methane >= 98,
            "T1": (acetylene < 4) & (ethylene < t1_t2),
            "T2": (acetylene < 4) & (ethylene < t2_t3),
            "T3": (acetylene < 15) & (ethylene >= t2_t3),
            "D1": (acetylene >= 13) & (ethylene < d1_d2),
            "D2": (acetylene >= 29) | (acetylene >= 13) & (ethylene < 40),
            "DT": ~np.isnan(methane),
        }
    )


def triangle_4(gases: Floats) -> Ints:
    """(3, n) ppm of H2, CH4 and C2H6."""
    hydrogen, methane, ethane = triangle_point(gases)
    return first_zone(
        {
            "PD": (ethane < 1) & (methane >= 2) & (methane < 15),
            "O": (ethane >= 30) & (hydrogen < 9),
            "ND": ethane >= 46,
            "C": (ethane < 24) & (methane >= 36) | (ethane >= 24) & (ethane < 30) & (hydrogen < 15),
            "S": ~np.isnan(ethane),
        }
    )


def triangle_5(gases: Floats) -> Ints:
    """(3, n) ppm of CH4, C2H4 and C2H6."""
    _, ethylene, ethane = triangle_point(gases)
    return first_zone(
        {
            "PD": (ethylene < 1) & (ethane >= 2) & (ethane < 15),
            "S": (ethylene < 10) & (ethane >= 15) & (ethane < 54),
            "O": ethylene < 10,
            "T2-H": (ethylene < 35) & (ethane < 12),
            "ND": (ethylene < 35) & (ethane >= 30),
            "C": (ethane < 30) & ((ethylene < 50) & (ethane >= 12) | (ethylene < 70) & (ethane >= 14)),
            "T3-H": ~np.isnan(ethane),
        }
    )


def finer_zones(first: Ints, gases: Floats) -> dict[str, Ints]:
    """Each only where it applies, which is never to a discharge. `first` is triangle 1's zone of PENTAGON_GASES."""
    hydrogen, ethane, methane, ethylene, _ = gases

    def where(zone: Ints, *names: str) -> Bools:
        return np.isin(zone, [ZONES.index(name) for name in names])

    return {
        "duval_triangle_4": np.where(
            where(first, "PD", "T1", "T2"), triangle_4(np.array([hydrogen, methane, ethane])), -1
        ),
        "duval_triangle_5": np.where(where(first, "T2", "T3"), triangle_5(np.array([methane, ethylene, ethane])), -1),
        "duval_pentagon_2": np.where(where(pentagon(gases), "T1", "T2", "T3"), pentagon(gases, PENTAGON_2_ZONES), -1),
    }


def pentagon_point(gases: Floats) -> Floats:
    """(5, n) ppm of PENTAGON_GASES to the (2, n) centroid of their polygon."""
    percent = np.maximum(triangle_point(gases), _STAND_IN_PERCENT)
    corners = np.array([percent * np.cos(_AXES), percent * np.sin(_AXES)])
    following = np.roll(corners, -1, axis=1)
    cross = corners[0] * following[1] - following[0] * corners[1]
    return ((corners + following) * cross).sum(axis=1) / (3 * cross.sum(axis=0))


def pentagon(gases: Floats, zones: Mapping[str, Corners] = PENTAGON_ZONES) -> Ints:
    """Positions in ZONES, or -1."""
    x, y = pentagon_point(gases)
    # Hydrogen alone lies on the edge of D1, and without acetylene it is no discharge of that kind.
    x = x - 1e-9
    return first_zone({zone: contains(corners, x, y) for zone, corners in zones.items()})


def contains(corners: Corners, x: Floats, y: Floats) -> np.ndarray:
    """Whether a ray to the right of each point crosses the polygon's edges an odd number of times."""
    inside = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
