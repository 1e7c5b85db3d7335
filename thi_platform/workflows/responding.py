"""What a person does about alerts. Each action changes all of the alerts that it names, or none."""

from collections.abc import Sequence

from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import alerts
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row
from thi_platform.workflows.statements import signed


def acknowledge_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str = "", *, unit_id: str | None = None
) -> list[Row]:
    """Those alerts, or all of that unit's. Returns the `alert_id`, `unit_id` and `kind` of each."""
    who, why = signed(who, why)
    with connect(settings) as db:
        return alerts.acknowledge(db, _chosen(db, alert_ids, unit_id), who, why)


def resolve_alerts(
    settings: Settings, alert_ids: Sequence[int], who: str, why: str, *, unit_id: str | None = None
) -> list[Row]:
    """Like `acknowledge_alerts`, but closes them, and needs a reason."""
    who, why = signed(who, why, needs_reason=True)
    with connect(settings) as db:
        return alerts.resolve(db, _chosen(db, alert_ids, unit_id), who, why)


def _chosen(db: Connection, alert_ids: Sequence[int], unit_id: str | None) -> Sequence[int]:
    if bool(alert_ids) == (unit_id is not None):
        raise InvalidError("Give either the alerts' numbers or a unit.")
    if unit_id is not None and not (alert_ids := alerts.open_alert_ids(db, unit_id)):
        raise NotFoundError("alert", f"Unit {unit_id!r} has no open alerts.")
    return alert_ids
