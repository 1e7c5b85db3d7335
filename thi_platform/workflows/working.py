"""Planning a crew's visits from the work list, and recording what was done."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from thi_platform.domain.decisions import LATEST
from thi_platform.domain.tasks import Task
from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import work
from thi_platform.store.connection import Connection
from thi_platform.store.runs import read_published
from thi_platform.store.units import Row, unit_key
from thi_platform.store.work import Choice
from thi_platform.workflows.deciding import Recorded, record_decision

# Bounds what is added for the stations that are visited, should one name stand for a whole region.
_MOST_TASKS_A_VISIT = 20


@dataclass(frozen=True)
class Round:
    as_of: date
    until: date
    visits: list[list[Row]]
    """The tasks at each station, the most pressing first. A unit with no station is a visit of its own."""
    left_out: int
    """Tasks that are due, and in none of the visits."""


def plan_round(
    settings: Settings,
    period: int | date,
    *,
    station: str | None = None,
    unit_id: str | None = None,
    task: str | None = None,
    most: int = 50,
) -> Round:
    """The stations of the `most` pressing tasks due in that many days or by that date, with all that is due there.

    What falls due soon after the period is added, so that the crew need not come back for it.
    """
    with connect(settings) as db:
        as_of, choice = _choose(db, period, station, unit_id, task)
        first = work.due(db, choice, most)
        stations = list({row["station"] for row in first} - {None})
        longer = replace(choice, until=choice.until + timedelta(days=settings.low_due_days))
        there = work.due_at(db, longer, stations, [row["unit_id"] for row in first], most * _MOST_TASKS_A_VISIT)
        listed = {(row["unit_id"], row["component"], row["task"]): row for row in first + there}.values()
        left_out = work.count_due(db, choice) - sum(row["due_on"] <= choice.until for row in listed)
    return Round(as_of, choice.until, _by_station(list(listed)), left_out)


def spend_samples(settings: Settings, period: int | date, samples: int, *, station: str | None = None) -> Round:
    """The gas samples that find faults soonest, if only that many can be taken in the period."""
    from thi_platform.planning.budget import best_first

    if samples < 1:
        raise InvalidError("The number of samples must be at least 1.")
    with connect(settings) as db:
        as_of, choice = _choose(db, period, station, None, None)
        units = work.gas_candidates(db, choice)
        order = best_first(*(units[name].to_numpy() for name in ("p_1y", "waited_days", "pressing", "unconfirmed")))
        best = units.iloc[order[:samples]]
        chosen = work.gas_samples_of(db, best["unit_id"].tolist(), best["component"].tolist())
    left_out = int((units["pressing"].iloc[order[samples:]] > 0).sum())
    return Round(as_of, choice.until, _by_station(chosen), left_out)


def record_work(
    settings: Settings,
    unit_id: str,
    task: str,
    who: str,
    why: str = "",
    *,
    on: date | None = None,
    component: str | None = None,
) -> Recorded:
    """Any task, whether it is on the list or not. It takes effect at the next run, and is revoked like any decision."""
    return record_decision(settings, unit_id, "work", who, why, on=on, component=component, task=str(task))


def confirm_in_service(
    settings: Settings, unit_id: str, who: str, why: str = "", *, on: date | None = None
) -> Recorded:
    return record_work(settings, unit_id, Task.CONFIRM_IN_SERVICE, who, why, on=on)


def _choose(
    db: Connection, period: int | date, station: str | None, unit_id: str | None, task: str | None
) -> tuple[date, Choice]:
    if (published := read_published(db)) is None:
        raise NotFoundError("run", "There is no work list yet, since no run has graded the fleet.")
    if unit_id is not None:
        unit_key(db, unit_id)
    if station is not None and not work.has_station(db, station):
        raise NotFoundError("station", f"No unit stands at {station!r}.")
    until = period if isinstance(period, date) else published.as_of + timedelta(days=period)
    if until > LATEST:
        raise InvalidError(f"The period must end by {LATEST}.")
    return published.as_of, Choice(until, station, unit_id, task)


def _by_station(tasks: list[Row]) -> list[list[Row]]:
    visits: dict[object, list[Row]] = {}
    for row in tasks:
        visits.setdefault(row["station"] or (row["unit_id"],), []).append(row)
    return list(visits.values())
