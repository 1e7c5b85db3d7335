"""What is on record of a few units, for a new file to be checked against."""

from collections.abc import Sequence

from psycopg import sql

from thi_platform.domain.components import MAIN_TANK
from thi_platform.store.connection import Connection

# Gas, oil and furans are often tested on different visits.
_SAMPLES_BACK = 4


def years_built(db: Connection, unit_ids: list[str]) -> dict[str, int]:
    query = "SELECT unit_id, year_built FROM thi_data.units WHERE unit_id = ANY(%b::text[]) AND year_built IS NOT NULL"
    return dict(db.execute(query, (unit_ids,)).fetchall())


def samples_before(db: Connection, unit_ids: list[str], days: list[int], names: Sequence[str]) -> list[tuple]:
    """The unit's position and its values, oldest first. `days` count from 1970."""
    query = sql.SQL("""
        SELECT place - 1, {names}
        FROM unnest(%s::text[], %s::integer[]) WITH ORDINALITY asked (unit_id, day, place)
            JOIN thi_data.units u USING (unit_id)
            CROSS JOIN LATERAL (
                SELECT sampled_on, {names} FROM thi_data.samples
                WHERE unit_key = u.unit_key AND sampled_on < DATE '1970-01-01' + day AND component = %s
                    AND superseded_at IS NULL AND NOT excluded
                ORDER BY sampled_on DESC LIMIT %s) earlier
        ORDER BY sampled_on""").format(names=sql.SQL(", ").join(map(sql.Identifier, names)))
    return db.execute(query, (unit_ids, days, MAIN_TANK, _SAMPLES_BACK)).fetchall()
