"""What a person does about alerts. Each action changes all of the alerts that it names, or none."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypedDict, Unpack

from thi_platform.errors import ConflictError, InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import alerts
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row
from thi_platform.workflows.statements import signed, statement

Change = Callable[[Connection, Sequence[int], str, str], list[Row]]


class Options(TypedDict, total=False):
    unit_id: str | None
    """All of this unit's open alerts, in place of their numbers."""
    work_order: str | None
    """An empty one takes the number off."""
    seen_in: int | None
    """The run whose alerts the person was looking at. An alert that has worsened since is not the one that they saw."""


def acknowledge_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str = "", **options: Unpack[Options]
) -> list[Row]:
    """Returns the `alert_id`, `unit_id` and `kind` of each, as the other actions do."""
    return _respond(settings, alerts.acknowledge, alert_ids, *signed(who, why), options)


def resolve_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str, **options: Unpack[Options]
) -> list[Row]:
    return _respond(settings, alerts.resolve, alert_ids, *signed(who, why, needs_reason=True), options)


def assign_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str = "", *, to: str, **options: Unpack[Options]
) -> list[Row]:
    """An empty `to` leaves them with nobody. Assigning does not acknowledge."""
    (who, why), to = signed(who, why), statement("name", to, required=False)
    note = f"To {to or 'nobody'}. {why}".rstrip()
    return _respond(settings, partial(alerts.assign, to=to), alert_ids, who, note, options)


def annotate_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str = "", **options: Unpack[Options]
) -> list[Row]:
    who, why = signed(who, why)
    if not why and options.get("work_order") is None:
        raise InvalidError("Give a note, a work order or both.")
    return _respond(settings, alerts.annotate, alert_ids, who, why, options)


def _respond(
    settings: Settings, change: Change, alert_ids: Sequence[int], who: str, note: str, options: Options
) -> list[Row]:
    with connect(settings) as db, db.transaction():
        chosen = _chosen(db, alert_ids, options.get("unit_id"))
        locked = alerts.lock(db, chosen)
        if change is not alerts.annotate:
            _check_unchanged(locked, options.get("seen_in"))
        if (work_order := options.get("work_order")) is not None:
            work_order = statement("work order", work_order, required=False)
            alerts.set_work_order(db, chosen, work_order)
            note = f"{note} (work order {work_order or 'taken off'})".lstrip()
        return change(db, chosen, who, note)


def _check_unchanged(locked: list[Row], seen_in: int | None) -> None:
    if seen_in is None:
        return
    for alert in locked:
        if alert["resolved_by"]:
            raise ConflictError(f"Alert {alert['alert_id']} was resolved by {alert['resolved_by']} in the meantime.")
        if alert["run_id"] > seen_in:
            raise ConflictError(f"Alert {alert['alert_id']} has worsened in the meantime. Read it again first.")


def _chosen(db: Connection, alert_ids: Sequence[int], unit_id: str | None) -> Sequence[int]:
    if bool(alert_ids) == (unit_id is not None):
        raise InvalidError("Give either the alerts' numbers or a unit.")
    if unit_id is not None and not (alert_ids := alerts.open_alert_ids(db, unit_id)):
        raise NotFoundError("alert", f"Unit {unit_id!r} has no open alerts.")
    return alert_ids
