"""Recording and revoking engineers' decisions."""

from dataclasses import asdict
from datetime import date

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.decisions import Decision
from thi_platform.errors import ConflictError, NotFoundError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows, unit_key
from thi_platform.store.usable import IN_FORCE, USABLE, loaded_through

_TOUCH = "UPDATE thi_data.units SET revision = revision + 1 WHERE unit_key = %s"


def record(db: Connection, decision: Decision) -> int:
    with db.transaction():
        key = unit_key(db, decision.unit_id)
        # This also locks the unit, so that two people cannot record the same thing at once.
        db.execute(_TOUCH, (key,))
        fields = asdict(decision) | {"key": key}
        seen = f"""
            SELECT {loaded_through("%(key)s")},
                (SELECT last_sampled_on FROM thi.fleet_health WHERE unit_id = %(unit_id)s)"""
        fields["seen_at"], fields["seen_through"] = db.execute(seen, fields).fetchall()[0]
        _refuse_repeat(db, decision, fields)
        if decision.kind == "exclusion":
            require_sample(db, decision.unit_id, decision.effective_on, decision.component)
        insert = """
            INSERT INTO thi_data.decisions
                (unit_key, kind, component, task, effective_on, until, grade, who, why, seen_through, seen_at)
            VALUES (%(key)s, %(kind)s, %(component)s, %(task)s, %(effective_on)s, %(until)s, %(grade)s, %(who)s,
                    %(why)s, %(seen_through)s, %(seen_at)s)
            RETURNING decision_id"""
        fields["id"] = db.execute(insert, fields).fetchall()[0][0]
        if decision.kind == "exclusion":
            exclude = f"""
                UPDATE thi_data.samples SET excluded_by = %(id)s
                WHERE unit_key = %(key)s AND sampled_on = %(effective_on)s AND excluded_by IS NULL
                  AND component = coalesce(%(component)s, component)
                  AND (superseded_at IS NULL OR {IN_FORCE})"""
            db.execute(exclude, fields)
        return fields["id"]


def _refuse_repeat(db: Connection, decision: Decision, fields: Row) -> None:
    """An exclusion, a clearance or an override may be made again, to cover what has been loaded since."""
    same = """
        SELECT decision_id FROM thi_data.decisions d
        WHERE unit_key = %(key)s AND kind = %(kind)s AND task IS NOT DISTINCT FROM %(task)s AND revoked_at IS NULL
          AND component IS NOT DISTINCT FROM %(component)s AND (effective_on = %(effective_on)s OR kind = 'retirement')
          AND (kind NOT IN ('exclusion', 'clearance', 'override') OR seen_at >= %(seen_at)s)
          AND (kind <> 'override'
               OR (grade, until, why) = (%(grade)s, %(until)s, %(why)s)
               AND seen_through IS NOT DISTINCT FROM %(seen_through)s
               AND decision_id = (SELECT max(decision_id) FROM thi_data.decisions WHERE unit_key = d.unit_key))"""
    if earlier := db.execute(same, fields).fetchone():
        raise ConflictError(f"That {decision.kind.replace('_', ' ')} is already on record as decision {earlier[0]}.")


def kind_of(db: Connection, decision_id: int) -> str | None:
    found = db.execute("SELECT kind FROM thi_data.decisions WHERE decision_id = %s", (decision_id,)).fetchone()
    return found[0] if found else None


def revoke(db: Connection, decision_id: int, who: str) -> Row:
    query = """
        UPDATE thi_data.decisions d SET revoked_at = now(), revoked_by = %s FROM thi_data.units u
        WHERE decision_id = %s AND revoked_at IS NULL AND u.unit_key = d.unit_key
        RETURNING u.unit_key, unit_id, kind, alias_key"""
    with db.transaction():
        if not (revoked := rows(db, query, (who, decision_id))):
            raise NotFoundError("decision", f"There is no standing decision {decision_id}.")
        db.execute(_TOUCH, (revoked[0]["unit_key"],))
    return revoked[0]


def components_of(db: Connection, unit_id: str) -> list[str]:
    query = "SELECT DISTINCT component FROM thi_data.samples WHERE unit_key = %s AND superseded_at IS NULL"
    return sorted({MAIN_TANK, *(name for (name,) in db.execute(query, (unit_key(db, unit_id),)))})


def require_sample(db: Connection, unit_id: str, day: date | None, component: str | None = MAIN_TANK) -> date:
    """That day, or with none the newest sample's, among the samples that count. No component stands for any."""
    query = f"""
        SELECT DISTINCT sampled_on FROM thi_data.samples
        WHERE unit_key = %s AND {USABLE} AND component = coalesce(%s, component) ORDER BY sampled_on"""
    if not (days := [found for (found,) in db.execute(query, (unit_key(db, unit_id), component))]):
        raise NotFoundError("sample", f"Unit {unit_id!r} has no samples.")
    if day is not None and day not in days:
        nearest = ", ".join(map(str, sorted(sorted(days, key=lambda other: abs(other - day))[:3])))
        raise NotFoundError("sample", f"Unit {unit_id!r} has no sample of {day}. The nearest are of {nearest}.")
    return day or days[-1]


def list_decisions(db: Connection, unit_id: str | None, revoked: bool) -> list[Row]:
    if unit_id is not None:
        unit_key(db, unit_id)
    query = """
        SELECT * FROM thi.decisions
        WHERE (%(id)s::text IS NULL OR unit_id = %(id)s) AND (%(revoked)s OR revoked_at IS NULL) ORDER BY decision_id"""
    return rows(db, query, {"id": unit_id, "revoked": revoked})


def units_to_grade(db: Connection, most: int) -> list[Row]:
    return rows(db, "SELECT * FROM thi.units_to_grade ORDER BY label_value DESC, unit_id LIMIT %s", (most,))


def measured_floor(db: Connection, unit_id: str) -> int | None:
    found = db.execute("SELECT limits_grade FROM thi.fleet_health WHERE unit_id = %s", (unit_id,)).fetchone()
    return found[0] if found else None
