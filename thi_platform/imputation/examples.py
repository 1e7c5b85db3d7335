"""Training and validation cases: units as they stood on the day of a sample, with known values to hide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats, Ints
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES
from thi_platform.domain.state import current_state
from thi_platform.imputation.features import panels
from thi_platform.imputation.history import Evidence, gather, recall
from thi_platform.imputation.scales import AGE, RATE, TDCG, to_scale

# So that a unit with an online monitor does not outweigh the rest of the fleet.
MOST_SAMPLES_PER_UNIT = 30
_MOST_HISTORY_ROWS = 1_000_000
LONGEST_BLACKOUT_DAYS = 4 * DAYS_PER_YEAR


@dataclass(frozen=True)
class Examples:
    columns: Sequence[tuple[str, float, float]]
    unit: Ints
    """(cases,)"""
    values: Floats
    """(columns, cases) in physical units, NaN where unknown."""
    known: Evidence

    def targets(self, steps: dict[str, float], rng: np.random.Generator) -> Floats:
        """(columns, cases) standardised, each spread evenly over the values that would be reported as it."""
        spread_out = np.empty_like(self.values)
        for index, (name, centre, spread) in enumerate(self.columns):
            value, entry = self.values[index], CATALOGUE[name]
            # "Not detected" is given room below zero, so that the network can be sure of it without being exact.
            below = np.where(value == entry.low, entry.resolution, steps[name]) / 2
            jittered = value - below + rng.random(len(value)) * (below + steps[name] / 2)
            spread_out[index] = (to_scale(name, jittered) - centre) / spread
        return spread_out


def ages_by_row(fleet: Fleet) -> Floats:
    state = current_state(fleet, 0)
    return (state.value[AGE][fleet.unit] + (fleet.day - state.day[fleet.unit]) / DAYS_PER_YEAR).clip(min=0)


def sample_rows(fleet: Fleet, rng: np.random.Generator) -> Ints:
    """Rows with a test result, at most MOST_SAMPLES_PER_UNIT of each unit."""
    rows = np.flatnonzero(fleet.is_sample)
    owner = fleet.unit[rows]
    rank = np.arange(len(rows)) - np.searchsorted(owner, owner)
    return rows[np.lexsort((rng.random(len(rows)), owner))][rank < MOST_SAMPLES_PER_UNIT]


def as_cases(fleet: Fleet, rows: Ints) -> Fleet:
    """`fleet.at_rows`, for as many of the rows as fit: each carries its unit's history, and a monitor's is long."""
    return fleet.at_rows(rows[np.cumsum(np.diff(fleet.start)[fleet.unit[rows]]) <= _MOST_HISTORY_ROWS])


def make_examples(
    fleet: Fleet, columns: Sequence[tuple[str, float, float]], rows: Ints, window_days: int, blackout: Floats
) -> Examples:
    """One case for each row. Its history leaves out the last `blackout` days, (columns, cases) or one for all."""
    unit, day = fleet.unit[rows], fleet.day[rows].astype(float)
    current, before = {}, {}
    for (name, _, _), days in zip(columns, np.broadcast_to(blackout, (len(columns), len(rows))), strict=True):
        value, measured_on = recall(fleet, name, unit, day - window_days, day + 1)
        current[name] = fleet.column(name)[rows] if name == AGE else value
        before[name] = np.fmin(measured_on, day) - days
    known = gather(fleet, columns, unit, day, current, before)
    return Examples(columns, unit, np.array(list(current.values())), known)


def blackouts(names: Sequence[str], cases: int, window_days: int, rng: np.random.Generator) -> Floats:
    """(columns, cases) days of history to leave out, so that the network also meets long gaps and new units."""
    panel = panels(names)
    shape = (panel.max() + 1, cases)
    days = np.where(rng.random(shape) < 0.25, window_days + rng.random(shape) ** 2 * LONGEST_BLACKOUT_DAYS, 0)
    days[(rng.random(shape) < 0.04) | (rng.random(cases) < 0.06)] = np.inf
    return days[panel]


def choose_hidden(names: Sequence[str], seen: Bools, rng: np.random.Generator) -> Bools:
    """(columns, cases) known cells to hide: whole panels, as laboratories leave out, and scattered cells."""
    panel, cases = panels(names), seen.shape[1]
    whole = (rng.random((panel.max() + 1, cases)) < 0.2)[panel]
    return seen & (whole | (rng.random(seen.shape) < rng.uniform(0.05, 0.5, cases)))


def hide(known: Evidence, hidden: Bools) -> Evidence:
    return replace(known, value=known.value * ~hidden, seen=known.seen * ~hidden)


def blank(cases: Fleet, hidden: dict[str, Bools], days: int = 0) -> Fleet:
    """Without the `hidden` (units,) values of each unit's newest sample and of the `days` before it.

    A reported TDCG or rate goes with any of its gases, since it would give the gas away.
    """
    newest = cases.last_row(cases.is_sample)
    recent = cases.day >= cases.day[newest][cases.unit] - days
    for derived, sources in ((TDCG, COMBUSTIBLE_GASES), (RATE, (TDCG,))):
        if gone := [hidden[name] for name in (derived, *sources) if name in hidden]:
            hidden = hidden | {derived: np.any(gone, axis=0)}
    values = {
        name: np.where(hidden[name][cases.unit] & (recent | (name == AGE)), np.nan, column)
        if name in hidden
        else column
        for name, column in cases.values.items()
    }
    return _Blanked(cases.units, cases.unit, cases.day, values, cases.events, was_sample=cases.is_sample)


@dataclass(frozen=True, kw_only=True)
class _Blanked(Fleet):
    """A sample with every result hidden is still the unit's newest, also after `replace`. Do not `select` from it."""

    was_sample: Bools

    @cached_property
    def is_sample(self) -> Bools:
        return self.was_sample
