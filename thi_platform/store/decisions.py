"""Recording and revoking engineers' decisions."""

from dataclasses import asdict, dataclass
from datetime import date

from thi_platform.errors import ThiError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows, unit_key

_TOUCH = "UPDATE thi_data.units SET revision = revision + 1 WHERE unit_key = %s"


@dataclass(frozen=True)
class Decision:
    unit_id: str
    kind: str
    effective_on: date
    who: str
    why: str
    until: date | None = None
    grade: int | None = None


def record(db: Connection, decision: Decision) -> int:
    with db.transaction():
        key = unit_key(db, decision.unit_id)
        # This also locks the unit, so that two people cannot record the same thing at once.
        db.execute(_TOUCH, (key,))
        fields = asdict(decision) | {"key": key}
        same = """
            SELECT decision_id FROM thi_data.decisions
            WHERE unit_key = %(key)s AND kind = %(kind)s AND revoked_at IS NULL
              AND kind <> 'override' AND (effective_on = %(effective_on)s OR kind = 'retirement')"""
        if earlier := db.execute(same, fields).fetchone():
            raise ThiError(f"That is already on record as decision {earlier[0]}. `thi record revoke` takes it back.")
        if decision.kind == "exclusion":
            require_sample(db, decision.unit_id, decision.effective_on)
        insert = """
            INSERT INTO thi_data.decisions (unit_key, kind, effective_on, until, grade, who, why, seen_through)
            VALUES (%(key)s, %(kind)s, %(effective_on)s, %(until)s, %(grade)s, %(who)s, %(why)s,
                    (SELECT last_sampled_on FROM thi.fleet_health WHERE unit_id = %(unit_id)s))
            RETURNING decision_id"""
        return db.execute(insert, fields).fetchall()[0][0]


def revoke(db: Connection, decision_id: int, who: str) -> Row:
    query = """
        UPDATE thi_data.decisions d SET revoked_at = now(), revoked_by = %s FROM thi_data.units u
        WHERE decision_id = %s AND revoked_at IS NULL AND u.unit_key = d.unit_key RETURNING u.unit_key, unit_id, kind"""
    with db.transaction():
        if not (revoked := rows(db, query, (who, decision_id))):
            raise ThiError(f"There is no standing decision {decision_id}. `thi record list` shows them.")
        db.execute(_TOUCH, (revoked[0]["unit_key"],))
    return revoked[0]


def sample_dates(db: Connection, unit_id: str) -> list[date]:
    """Of the samples that count, oldest first."""
    query = """
        SELECT sampled_on FROM thi_data.samples s
        WHERE unit_key = %s AND superseded_at IS NULL AND NOT excluded AND NOT EXISTS (
            SELECT FROM thi_data.decisions
            WHERE unit_key = s.unit_key AND kind = 'exclusion' AND effective_on = sampled_on AND revoked_at IS NULL)
        ORDER BY sampled_on"""
    return [day for (day,) in db.execute(query, (unit_key(db, unit_id),))]


def require_sample(db: Connection, unit_id: str, day: date | None) -> date:
    """That day, or with none the newest sample's."""
    if not (days := sample_dates(db, unit_id)):
        raise ThiError(f"Unit {unit_id!r} has no samples. Load one with `thi ingest` first.")
    if day is not None and day not in days:
        nearest = sorted(sorted(days, key=lambda other: abs(other - day))[:3])
        raise ThiError(f"Unit {unit_id!r} has no sample of {day}. The nearest are of {', '.join(map(str, nearest))}.")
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
