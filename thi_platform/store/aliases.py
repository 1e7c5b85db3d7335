"""A second id of a unit. Its records move to the unit, and keep the key that they were named by in `named_key`."""

from datetime import date

from thi_platform.domain.decisions import ALIAS
from thi_platform.errors import ConflictError, InvalidError
from thi_platform.store import nameplates, readings
from thi_platform.store.connection import Connection
from thi_platform.store.units import unit_key


def join(db: Connection, alias: str, unit_id: str, on: date, who: str, why: str) -> int:
    """Leaves the days that it concerns in `contested`."""
    other, unit = unit_key(db, alias), unit_key(db, unit_id)
    if other == unit:
        raise InvalidError("A unit cannot be an alias of itself.")
    db.execute("SELECT FROM thi_data.units WHERE unit_key = %s FOR UPDATE", (other,))
    standing = "SELECT min(decision_id) FROM thi_data.decisions WHERE unit_key = %s AND revoked_at IS NULL"
    if number := db.execute(standing, (other,)).fetchall()[0][0]:
        raise ConflictError(
            f"Decision {number} was made on {alias!r}, and would be lost. Revoke it, or join them the other way round."
        )
    insert = """
        INSERT INTO thi_data.decisions (unit_key, kind, alias_key, effective_on, who, why)
        VALUES (%s, %s, %s, %s, %s, %s) RETURNING decision_id"""
    decision_id = db.execute(insert, (unit, ALIAS, other, on, who, why)).fetchall()[0][0]
    _move(db, other, unit, None, other)
    return decision_id


def part(db: Connection, unit: int, other: int) -> None:
    """Leaves the days that it concerns in `contested`."""
    _move(db, unit, other, other, None)
    # A row under one id may have been left out for repeating a row under the other.
    db.execute(
        """UPDATE thi_data.files SET to_reread = true WHERE has_repeats AND status = 'loaded' AND loaded_at > (
               SELECT max(recorded_at) FROM thi_data.decisions WHERE unit_key = %s AND alias_key = %s)""",
        (unit, other),
    )


def _move(db: Connection, source: int, destination: int, named: int | None, named_now: int | None) -> None:
    which = f"unit_key = {source} AND named_key IS NOT DISTINCT FROM {named or 'NULL'}"
    moved = f"unit_key = {destination}, named_key = {named_now or 'NULL'}"
    db.execute(
        "UPDATE thi_data.units SET alias_of = %s WHERE unit_key = %s", (named_now and destination, named or named_now)
    )
    for table in ("nameplates", "unread"):
        db.execute(f"UPDATE thi_data.{table} SET {moved} WHERE {which}")
    readings.move(db, which, moved, (source, destination))
    nameplates.refresh_units(db, (source, destination))
