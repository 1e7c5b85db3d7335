"""The limits that the trends of a unit's main tank are drawn against, chosen as grading chooses them."""

from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.paper import furan_at
from thi_platform.standards import duval
from thi_platform.standards.gas import GASES, TDCG
from thi_platform.standards.ladder import UnitLimits
from thi_platform.standards.limits import AGE_BANDS, Limits
from thi_platform.standards.oil import BY_IEEE_CLASS, OIL_TESTS, voltage_class
from thi_platform.standards.paper import DP, FURAN

_LABELLED = dict[tuple[str, str, str], Floats]
"""Each unit's limit, by its measurement, its label, and whether it is a warning or an alarm."""


def reference_lines(limits: Limits, units: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[int]]:
    """The distinct sets of `lines` and `triangle` zones, and which of them is each unit's.

    A unit has its `unit_id`, `fluid` and `rated_kv`, and the `preservation` and `age_band` that grading gave it.
    """
    if not units:
        return [], []
    fleet = Fleet(pd.DataFrame(units), np.zeros(0, int), np.zeros(0, int), {})
    own, everyone = UnitLimits(limits, fleet.units), np.arange(len(fleet))
    lines = _of_gases(fleet, own, everyone) | _of_oil(fleet, own, everyone) | _of_paper(own, everyone)
    ethylene = [own.get("duval.ethylene", everyone, line) for line in range(3)]
    figures = np.nan_to_num(np.column_stack([*ethylene, *lines.values()]), nan=-1)
    distinct, places = np.unique(figures, axis=0, return_inverse=True)
    sets = []
    for row in distinct.tolist():
        by_name: dict[str, list[tuple[str, float, str]]] = {}
        for (name, label, level), value in zip(lines, row[3:], strict=True):
            if value >= 0:
                by_name.setdefault(name, []).append((label, value, level))
        sets.append({"lines": by_name, "triangle": _triangle_zones(row[:3])})
    return sets, places.tolist()


def _of_gases(fleet: Fleet, limits: UnitLimits, everyone: Ints) -> _LABELLED:
    breathing = (fleet.units["preservation"] == "breathing").to_numpy()
    band = np.maximum(pd.Index(AGE_BANDS).get_indexer(fleet.units["age_band"]), 0)
    lines = {}
    for table, level in ((1, "warn"), (2, "alarm")):
        for gas in GASES:
            lines[gas, f"Table {table}", level] = limits.by_preservation(
                f"{gas}.table{table}", everyone, breathing, band
            )
        lines[TDCG, f"Cond. {table + 1}", level] = limits.get(f"{TDCG}.conditions", everyone, table)
    return lines


def _of_oil(fleet: Fleet, limits: UnitLimits, everyone: Ints) -> _LABELLED:
    lines: _LABELLED = {}
    for name in (name for methods in OIL_TESTS.values() for name in methods):
        rating = voltage_class(fleet, limits, by_ieee=name in BY_IEEE_CLASS)
        good, poor = (limits.get(f"{name}.{kind}", everyone, rating) for kind in ("good", "poor"))
        lines |= {(name, "fair", "warn"): np.where(good == poor, np.nan, good), (name, "poor", "alarm"): poor}
    return lines


def _of_paper(limits: UnitLimits, everyone: Ints) -> _LABELLED:
    lines: _LABELLED = {}
    for step, label, level in ((2, "aged", "warn"), (1, "brittle", "alarm")):
        dp = limits.get(f"{FURAN}.dp", everyone, step)
        lines |= {(DP, label, level): dp, (FURAN, label, level): furan_at(dp)}
    return lines


def _triangle_zones(ethylene: list[float]) -> dict[str, list[tuple[float, float]]]:
    """Triangle 1's, with its three lines of ethylene moved to where another fluid has them."""
    moved = {usual: own for usual, own in zip(duval.MINERAL_LINES, ethylene, strict=True) if own >= 0}
    return {
        zone: [(moved.get(x, x), 100 - moved.get(x, x) if x + y == 100 else y) for x, y in corners]
        for zone, corners in duval.TRIANGLE_ZONES.items()
    }
