"""What the network is told of a unit: its current values and its own earlier results, never later ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Fleet, Floats, Ints, pick
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES
from thi_platform.domain.state import State
from thi_platform.imputation.scales import AGE, TDCG, to_scale

DEPTH = 8
"""How many earlier results of each measurement are recalled."""
MEMORY_YEARS = 3.0

# Work after which a panel's earlier results no longer describe the unit. New oil does not renew the paper.
RESETS = {
    "gas": ("degassing", "oil_change", "rewind"),
    "oil": ("oil_change", "rewind"),
    "furan": ("rewind",),
    "electrical": ("rewind",),
}
_DAYS_PER_UNIT = 1 << 22


@dataclass(frozen=True)
class Evidence:
    """Standardised values, with 0 where there is none. Arrays end in (columns, cases)."""

    value: Floats
    seen: Floats
    """1 where `value` is known."""
    anchor: Floats
    """The decayed mean of the earlier results."""
    past: Floats
    """(DEPTH, ...) earlier results less the anchor, newest first."""
    recency: Floats
    """(DEPTH, ...) from 1 for a result of today towards 0 for an old one; 0 where there is none."""
    season: Floats
    """(2, cases) the time of year as a point on a circle. Warm oil draws water from the paper."""

    def cases(self, start: int, count: int) -> Self:
        return type(self)(*(np.ascontiguousarray(array[..., start : start + count]) for array in vars(self).values()))


def results(fleet: Fleet, name: str) -> Floats:
    """(rows,) a column, less any TDCG that stands beside its own gases and would give a hidden one away."""
    column = fleet.column(name)
    if name == TDCG:
        for gas in fleet.values.keys() & COMBUSTIBLE_GASES:
            column = np.where(np.isnan(fleet.values[gas]), column, np.nan)
    return column


def reported(state: State, name: str) -> Floats:
    """The current value as the network met it in training, which is never one derived from the gases."""
    hidden = state.derived[name] & (name != AGE)
    if name == TDCG:
        hidden = hidden | np.any([state.last_day[gas] == state.last_day[TDCG] for gas in COMBUSTIBLE_GASES], axis=0)
    return np.where(hidden, np.nan, state.value[name])


def last_reset(fleet: Fleet, name: str, unit: Ints, day: Floats) -> Floats:
    """(cases,) the day of the last work, up to `day`, that changed this measurement; -inf if there was none."""
    if fleet.events.empty:
        return np.full(len(unit), -np.inf)
    events = fleet.events[fleet.events["kind"].isin(RESETS.get(CATALOGUE[name].panel, ()))]
    keys = np.append(-np.inf, np.sort(_key(events["unit"].to_numpy(), events["day"].to_numpy())))
    found = keys[np.searchsorted(keys, _key(unit, day), side="right") - 1] - _key(unit, 0)
    return np.where(found > -_DAYS_PER_UNIT / 4, found, -np.inf)


def recall(fleet: Fleet, name: str, unit: Ints, since: Any, before: Any) -> tuple[Floats, Floats]:
    """(cases,) the newest result with `since` <= day < `before`, and its day. NaN where there is none."""
    values, days, first, end = _locate(fleet, name, unit, since, before)
    position = np.where(end > first, end - 1, -1)
    return pick(values, position), pick(days, position)


def _locate(fleet: Fleet, name: str, unit: Ints, since: Any, before: Any) -> tuple[Floats, Ints, Ints, Ints]:
    """A measurement's results and their days, and for each case the slice of them with `since` <= day < `before`."""
    column = results(fleet, name)
    rows = np.flatnonzero(~np.isnan(column))
    days = fleet.day.take(rows)
    keys = _key(fleet.unit.take(rows), days)
    return column.take(rows), days, np.searchsorted(keys, _key(unit, since)), np.searchsorted(keys, _key(unit, before))


def gather(
    fleet: Fleet,
    columns: Sequence[tuple[str, float, float]],
    unit: Ints,
    day: Floats,
    current: Mapping[str, Floats],
    before: Mapping[str, Floats],
) -> Evidence:
    """Evidence on each `unit` on `day`, for `columns` of (name, centre, spread). History ends at `before`."""
    value, seen, anchor = np.zeros((3, len(columns), len(unit)), np.float32)
    past, recency = np.zeros((2, DEPTH, len(columns), len(unit)), np.float32)
    for index, (name, centre, spread) in enumerate(columns):
        seen[index] = ~np.isnan(current[name])
        value[index] = np.where(seen[index], (to_scale(name, current[name]) - centre) / spread, 0)
        if name == AGE or name not in fleet.values:
            continue
        values, days, first, end = _locate(fleet, name, unit, last_reset(fleet, name, unit, day), before[name])
        case = np.flatnonzero(end > first)
        position = end[case] - np.arange(1, DEPTH + 1)[:, None]
        present = position >= first[case]
        earlier = (to_scale(name, values.astype(np.float32).take(position, mode="clip")) - centre) / spread
        ago = day[case].astype(np.float32) - days.astype(np.float32).take(position, mode="clip")
        near = present / (1 + np.abs(ago) / (MEMORY_YEARS * DAYS_PER_YEAR))
        weight = near * near * near
        # Python's sum adds in one order whatever the number of cases, which NumPy's does not.
        mean = anchor[index, case] = sum(weight * earlier) / sum(weight)
        for depth, (departure, closeness) in enumerate(zip((earlier - mean) * present, near, strict=True)):
            past[depth, index][case], recency[depth, index][case] = departure, closeness
    angle = 2 * np.pi * day / DAYS_PER_YEAR
    return Evidence(value, seen, anchor, past, recency, np.array([np.sin(angle), np.cos(angle)], np.float32))


def _key(unit: Ints, day: Any) -> Floats:
    """Sorts by unit and then day."""
    return unit * float(_DAYS_PER_UNIT) + np.clip(day, -_DAYS_PER_UNIT / 4, _DAYS_PER_UNIT / 4)
