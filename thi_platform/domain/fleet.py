"""A set of units with their samples, as the flat arrays that all numerical code works on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from thi_platform.domain.components import MAIN_TANK, MONITOR, ROUTINE
from thi_platform.domain.electrical import READING
from thi_platform.domain.measurements import LABEL_NAMES, NAMES, TEST_PANELS, in_panel
from thi_platform.domain.nameplate import FLEET_ITEMS

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

DAYS_PER_YEAR = 365.25
_OTHERS_KEY = ["unit", "component", "series", "day"]
_TESTS = frozenset(name for panel in TEST_PANELS for name in in_panel(panel))


def to_days(dates: ArrayLike) -> Ints:
    """Days since 1970."""
    return np.asarray(dates, dtype="datetime64[D]").astype(np.int64)


def to_dates(days: ArrayLike) -> NDArray[np.datetime64]:
    """The inverse of `to_days`. NaN becomes NaT."""
    return np.asarray(days).astype("datetime64[D]")


def no_events() -> pd.DataFrame:
    return pd.DataFrame({"unit": np.empty(0, np.int64), "day": np.empty(0, np.int64), "kind": np.empty(0, str)})


def no_others() -> pd.DataFrame:
    return pd.DataFrame(columns=_OTHERS_KEY).astype({"unit": int, "component": "str", "series": "str", "day": int})


@dataclass(frozen=True)
class Fleet:
    """Rows are sorted by unit and then day, with one row for each unit and day. A unit may have no rows."""

    units: pd.DataFrame
    """One row a unit, with a range index: `unit_id` and at least the columns of FLEET_ITEMS, NaN where unknown."""
    unit: Ints
    """(rows,) position in `units`."""
    day: Ints
    """(rows,) days since 1970."""
    values: dict[str, Floats]
    """(rows,) for each measurement or label, NaN where it was not reported. One that no row has may be absent.
    Under MONITOR is 1 for a monitor's reading, which stands for its day only if the laboratory has none."""
    events: pd.DataFrame = field(default_factory=no_events)
    """What engineers recorded of the main tank: `unit` (position), `day` and `kind` (one of EVENT_KINDS)."""
    others: pd.DataFrame = field(default_factory=no_others)
    """The samples that are neither routine nor a monitor's: `unit` (position), `component`, `series`, `day` and some
    catalogue columns, sorted by the first four. The rows above, and so the models, know nothing of them."""
    other_events: pd.DataFrame = field(default_factory=lambda: no_events().assign(component=""))
    """Like `events`, for the other components, each with its `component`."""
    unread: pd.DataFrame = field(default_factory=no_events)
    """Results that could not be used and that none has replaced: `unit`, `day`, `component`, `measurement`, `why`."""

    @classmethod
    def from_frames(
        cls,
        samples: pd.DataFrame,
        units: pd.DataFrame | None = None,
        events: pd.DataFrame | None = None,
        key: str = "unit_id",
    ) -> Self:
        """`samples` has `key`, `sampled_on`, any catalogue columns, and `component` with `series` or neither.

        `events` has `key`, `effective_on`, `kind` and perhaps `component`, which is missing for the main tank.
        """
        if units is None:
            units = pd.DataFrame({key: np.sort(samples[key].unique())})
        absent = {item.name: item.unknown for item in FLEET_ITEMS if item.name not in units}
        units = units.assign(**absent).reset_index(drop=True)
        position = pd.Index(units[key]).get_indexer
        unit, day = position(samples[key]), to_days(samples["sampled_on"])
        order: Ints = np.argsort((unit << 32) + day, kind="stable")
        order, others = order[unit[order] >= 0], no_others()
        if "component" in samples:
            by_monitor = (samples["series"] == MONITOR).to_numpy()
            is_main = ((samples["component"] == MAIN_TANK) & (by_monitor | (samples["series"] == ROUTINE))).to_numpy()
            order, aside = order[is_main[order]], order[~is_main[order]]
            if by_monitor[order].any():
                samples, order = _with_monitors(samples, order, by_monitor, unit, day)
            if len(aside):
                others = samples.iloc[aside].filter([*_OTHERS_KEY, *NAMES, READING]).dropna(axis=1, how="all")
                others = others.assign(unit=unit[aside], day=day[aside]).sort_values(_OTHERS_KEY, ignore_index=True)
        present = [name for name in (*NAMES, *LABEL_NAMES, MONITOR) if name in samples]
        values = {name: samples[name].to_numpy(np.float64, na_value=np.nan)[order] for name in present}
        values = {name: column for name, column in values.items() if not np.isnan(column).all()}
        placed = no_events().assign(component=None)
        if events is not None and len(events):
            columns = {"unit": position(events[key]), "day": to_days(events["effective_on"]), "kind": events["kind"]}
            placed = pd.DataFrame(columns).assign(component=events.get("component")).query("unit >= 0")
        of_main_tank = placed[placed["component"].isna()].drop(columns="component").reset_index(drop=True)
        return cls(units, unit[order], day[order], values, of_main_tank, others, placed.dropna(ignore_index=True))

    def __len__(self) -> int:
        return len(self.units)

    @cached_property
    def start(self) -> Ints:
        """(units + 1,) unit i owns rows start[i]:start[i + 1]."""
        return np.searchsorted(self.unit, np.arange(len(self) + 1))

    @cached_property
    def is_sample(self) -> Bools:
        """(rows,) whether the row holds a test result, and not just a label or context."""
        tested = np.zeros(len(self.day), bool)
        for name in _TESTS & self.values.keys():
            tested |= ~np.isnan(self.values[name])
        return tested

    def column(self, name: str) -> Floats:
        return self.values[name] if name in self.values else np.full(len(self.day), np.nan)

    def last_row(self, where: Bools) -> Ints:
        """(units,) each unit's newest row at which `where` holds, or -1."""
        rows = np.flatnonzero(where)
        owner = self.unit[rows]
        newest = np.append(owner[1:] != owner[:-1], True)[: len(rows)]
        found = np.full(len(self), -1)
        found[owner[newest]] = rows[newest]
        return found

    def previous_row(self, where: Bools) -> Ints:
        """(rows,) the same unit's newest earlier row at which `where` holds, or -1."""
        latest = np.maximum.accumulate(np.where(where, np.arange(len(where)), -1))
        before = np.append(-1, latest[:-1])[: len(where)]
        return np.where(before >= self.start[self.unit], before, -1)

    def last_event(self, *kinds: str) -> Floats:
        """(units,) the day of each unit's newest event of these kinds, or -inf."""
        chosen = self.events[self.events["kind"].isin(kinds)]
        days = np.full(len(self), -np.inf)
        np.maximum.at(days, chosen["unit"].to_numpy(), chosen["day"].to_numpy())
        return days

    def select(self, units: Ints, until: ArrayLike = np.inf) -> Self:
        """Those units, as they stood on day `until` (one day, or one for each). A unit may be named many times."""
        limit = np.broadcast_to(until, len(units))
        counts = np.diff(self.start)[units]
        owner = np.repeat(np.arange(len(units)), counts)
        rows = np.arange(len(owner)) + (self.start[units] - (np.cumsum(counts) - counts))[owner]
        known = self.day[rows] <= limit[owner]
        owner, rows = owner[known], rows[known]
        chosen = pd.DataFrame({"unit": units, "new": np.arange(len(units)), "limit": limit})

        def of_chosen(frame: pd.DataFrame) -> pd.DataFrame:
            if frame.empty:
                return frame
            kept = chosen.merge(frame, on="unit")
            kept = kept[kept["day"] <= kept["limit"]]
            return kept.assign(unit=kept["new"])[frame.columns].reset_index(drop=True)

        return replace(
            self,
            units=self.units.iloc[units].reset_index(drop=True),
            unit=owner,
            day=self.day[rows],
            values={name: column[rows] for name, column in self.values.items()},
            events=of_chosen(self.events),
            unread=of_chosen(self.unread),
            others=of_chosen(self.others),
            other_events=of_chosen(self.other_events),
        )

    def at_rows(self, rows: Ints) -> Self:
        """One unit for each of these rows: its owner, as it stood on that row's day."""
        return self.select(self.unit[rows], self.day[rows])


def _with_monitors(
    samples: pd.DataFrame, order: Ints, by_monitor: Bools, unit: Ints, day: Ints
) -> tuple[pd.DataFrame, Ints]:
    """Leaves one row for each day. On a day with both, the monitor's gases count only if the laboratory gave none."""
    order = order[np.argsort((((unit << 32) + day) * 2 + by_monitor)[order], kind="stable")]
    second = np.flatnonzero((np.diff(unit[order]) == 0) & (np.diff(day[order]) == 0)) + 1
    laboratory, monitor = order[second - 1], order[second]
    gases = [name for name in in_panel("gas") if name in samples]
    lacks_gas = samples[gases].iloc[laboratory].isna().all(axis=1).to_numpy()
    source = np.arange(len(samples))
    source[laboratory[lacks_gas]] = monitor[lacks_gas]
    filled = {name: samples[name].to_numpy()[source] for name in gases}
    return samples.assign(**filled, **{MONITOR: np.where(by_monitor[source], 1.0, np.nan)}), np.delete(order, second)


def pick(column: NDArray[Any], rows: Ints) -> Floats:
    """`column[rows]`, with NaN where the row is -1."""
    if not len(column):
        return np.full(rows.shape, np.nan)
    return np.where(rows >= 0, column[rows], np.nan)
