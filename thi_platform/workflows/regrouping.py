"""Decisions that change which readings make a sample: joining two ids of one unit, and revoking such decisions."""

from thi_platform.domain.decisions import ALIAS
from thi_platform.settings import Settings
from thi_platform.store import aliases, decisions, readings
from thi_platform.store.units import Row
from thi_platform.workflows.loading import loader
from thi_platform.workflows.statements import signed
from thi_platform.workflows.storing import settle_contested


def record_alias(settings: Settings, alias: str, unit_id: str, who: str, why: str = "") -> int:
    """All that files have said of `alias`, or will, counts for the unit. Returns the decision, which can be revoked."""
    who, why = signed(who, why)
    with loader(settings) as turn, turn.db.transaction():
        decision_id = aliases.join(turn.db, alias, unit_id, settings.today(), who, why)
        settle_contested(turn.db)
    return decision_id


def revoke_and_merge(settings: Settings, decision_id: int, who: str) -> Row:
    """An alias or an exclusion."""
    with loader(settings) as turn, turn.db.transaction():
        revoked = decisions.revoke(turn.db, decision_id, who)
        if revoked["kind"] == ALIAS:
            aliases.part(turn.db, revoked["unit_key"], revoked["alias_key"])
        else:
            readings.end_exclusion(turn.db, revoked["unit_key"], decision_id)
        settle_contested(turn.db)
    return revoked
