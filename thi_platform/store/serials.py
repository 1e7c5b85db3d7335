"""Laboratories often know a transformer only by its serial number, and the utility by its own id."""

from thi_platform.store.connection import Connection
from thi_platform.store.files import RELIES_ON_SERIALS
from thi_platform.store.nameplates import MOST_DOUBTS

# A serial number with no digit but 0, such as TBD, is a placeholder. An engineer's decisions stay with the unit that
# they were made on, so one that has any is never dissolved into another.
_OWNERS = """
    SELECT serial, min(unit_id) AS owner, count(*) = 1 AND NOT EXISTS (
        SELECT FROM thi_data.decisions JOIN thi_data.units u USING (unit_key)
        WHERE u.unit_id = serial AND revoked_at IS NULL) AS is_certain
    FROM ({serials}) given (serial) JOIN thi_data.units ON lower(serial_number) = lower(serial)
    WHERE listed AND lower(unit_id) <> lower(serial) AND serial ~ '[1-9]' GROUP BY serial"""
# A twin is a unit that is named by a serial number which another unit has. These are the ones that a file mentions.
_TWINS = _OWNERS.format(
    serials="""SELECT unit_id FROM thi_data.units WHERE listed AND unit_id = serial_number AND lower(unit_id) IN (
               SELECT lower(serial_number) FROM thi_data.nameplates WHERE file_id = %(file_id)s)"""
)
_OTHER_SERIAL_FILES = f"status = 'loaded' AND {RELIES_ON_SERIALS} AND file_id <> %(file_id)s"


def owners(db: Connection, serials: list[str]) -> dict[str, str]:
    """The id of the one unit that has each of these serial numbers, where there is one."""
    query = f"SELECT serial, owner FROM ({_OWNERS.format(serials='SELECT unnest(%s::text[])')}) o WHERE is_certain"
    return dict(db.execute(query, (serials,)).fetchall())


def settle_twins(db: Connection, file_id: int) -> list[tuple[str, str]]:
    """Marks the other files that made twins to be read again. Returns the twins that this cannot mend, with owners."""
    any_serial = "SELECT FROM thi_data.nameplates WHERE file_id = %s AND serial_number IS NOT NULL LIMIT 1"
    if not db.execute(any_serial, (file_id,)).rowcount:
        return []
    query = f"""
        WITH twins AS ({_TWINS}),
        makers AS (
            SELECT serial, file_id FROM twins JOIN thi_data.units ON unit_id = serial
                JOIN thi_data.nameplates USING (unit_key) JOIN thi_data.files USING (file_id)
            WHERE is_certain AND {_OTHER_SERIAL_FILES}),
        marked AS (UPDATE thi_data.files SET to_reread = true WHERE file_id IN (SELECT file_id FROM makers))
        SELECT serial, owner FROM twins WHERE serial NOT IN (SELECT serial FROM makers) ORDER BY 1 LIMIT %(most)s"""
    return db.execute(query, {"file_id": file_id, "most": MOST_DOUBTS}).fetchall()


def doubt_matches(db: Connection, file_id: int) -> None:
    """This file is about to be taken back. If it says whose a serial number is, others may have relied on that."""
    query = f"""
        UPDATE thi_data.files SET to_reread = true WHERE {_OTHER_SERIAL_FILES} AND EXISTS (
            SELECT FROM thi_data.nameplates n JOIN thi_data.units USING (unit_key)
            WHERE n.file_id = %(file_id)s AND n.serial_number <> unit_id)"""
    db.execute(query, {"file_id": file_id})
