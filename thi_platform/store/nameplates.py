"""Units as files name and describe them."""

import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.store.bulk import write_arrow
from thi_platform.store.connection import Connection
from thi_platform.store.tables.records import NAMEPLATE_DEFAULTS, NAMEPLATE_TYPES

_ITEMS = ", ".join(NAMEPLATE_TYPES)
MOST_DOUBTS = 1000


def begin(db: Connection) -> int:
    """Returns the highest key so far."""
    db.execute("CREATE TEMP TABLE named (place integer, unit_id text, loose_id text) ON COMMIT DROP")
    db.execute(
        f"CREATE TEMP TABLE described ON COMMIT DROP AS SELECT unit_key, {_ITEMS} FROM thi_data.nameplates LIMIT 0;"
        "ALTER TABLE described ADD entry bigserial, ADD file_id integer"
    )
    return db.execute("SELECT coalesce(max(unit_key), 0) FROM thi_data.units").fetchall()[0][0]


def end(db: Connection) -> None:
    db.execute("DROP TABLE named, described")


def with_keys(db: Connection, rows: pa.Table) -> pa.Table:
    """With `unit_key` in place of `unit_id`, and the day of the unit's `newest` sample. New units are entered."""
    encoded = rows["unit_id"].combine_chunks().dictionary_encode()
    ids = encoded.dictionary
    loose = pc.replace_substring_regex(pc.utf8_lower(ids), r"\.0$", "")
    loose = pc.replace_substring_regex(pc.replace_substring_regex(loose, r"(^|\D)0+(\d)", r"\1\2"), r"[^\pL\pN]", "")
    db.execute("TRUNCATE named")
    write_arrow(
        db, "named", pa.table({"place": pa.array(range(len(ids)), pa.int32()), "unit_id": ids, "loose_id": loose})
    )
    query = """
        WITH known AS (SELECT named.*, (SELECT unit_key FROM thi_data.units WHERE unit_id = named.unit_id) FROM named),
        added AS (
            INSERT INTO thi_data.units (unit_id, loose_id)
            SELECT unit_id, loose_id FROM known WHERE unit_key IS NULL ORDER BY place RETURNING unit_id, unit_key)
        SELECT array_agg(coalesce(known.unit_key, added.unit_key) ORDER BY place), array_agg((
            SELECT max(sampled_on) - '1970-01-01' FROM thi_data.samples
            WHERE unit_key = known.unit_key AND superseded_at IS NULL) ORDER BY place)
        FROM known LEFT JOIN added USING (unit_id)"""
    keys, newest = (
        pa.array(found, pa.int32()).take(encoded.indices) for found in db.execute(query, binary=True).fetchall()[0]
    )
    return (
        rows.drop_columns("unit_id").append_column("unit_key", keys).append_column("newest", newest.cast(pa.date32()))
    )


def stage(db: Connection, nameplates: pa.Table) -> None:
    write_arrow(db, "described", with_keys(db, nameplates).drop_columns("newest"))


def _last_word(source: str) -> str:
    items = (
        f"(array_agg({name} ORDER BY file_id DESC, entry DESC) FILTER (WHERE {name} IS NOT NULL))[1] AS {name}"
        for name in NAMEPLATE_TYPES
    )
    return f"SELECT unit_key, {', '.join(items)} FROM {source} GROUP BY unit_key"


def store(db: Connection, file_id: int) -> tuple[int, bool]:
    """Enters what was staged. Returns how many units it said something new of, and whether it repeated others."""
    db.execute("ANALYZE described (unit_key)")
    differs = " OR ".join(
        f"said.{name} IS NOT NULL AND said.{name} IS DISTINCT FROM u.{name}" for name in NAMEPLATE_TYPES
    )
    differs += " OR said.in_service IS NOT NULL AND NOT u.in_service_given"
    # Chosen before any is inserted: a plan made for an empty table would scan the growing one for each unit.
    query = f"""
        CREATE TEMP TABLE affected AS
        SELECT said.* FROM ({_last_word("described")}) said JOIN thi_data.units u USING (unit_key)
            CROSS JOIN LATERAL (
                SELECT max(file_id) AS newest, bool_or(file_id = {file_id}) AS is_entered
                FROM thi_data.nameplates WHERE unit_key = said.unit_key) others
        WHERE is_entered IS NOT TRUE AND (newest IS NULL OR newest > {file_id} OR {differs})"""
    entered = db.execute(query).rowcount
    db.execute(f"INSERT INTO thi_data.nameplates (file_id, unit_key, {_ITEMS}) SELECT {file_id}, * FROM affected")
    _refresh(db)
    return entered, db.execute("SELECT count(DISTINCT unit_key) FROM described").fetchall()[0][0] > entered


def withdraw(db: Connection, file_id: int) -> None:
    db.execute(f"""
        CREATE TEMP TABLE affected AS WITH gone AS (
            DELETE FROM thi_data.nameplates WHERE file_id = {file_id} RETURNING unit_key)
        SELECT DISTINCT unit_key FROM gone""")
    _refresh(db)


def _refresh(db: Connection) -> None:
    """Brings the units in `affected` into line with the files in force."""
    said = _last_word("thi_data.nameplates WHERE unit_key IN (SELECT unit_key FROM affected)")
    values = ", ".join(f"coalesce(said.{name}, {NAMEPLATE_DEFAULTS.get(name, 'NULL')})" for name in NAMEPLATE_TYPES)
    db.execute(f"""
        ANALYZE affected (unit_key);
        UPDATE thi_data.units u SET ({_ITEMS}) = ({values}), revision = revision + 1,
            in_service_given = said.in_service IS NOT NULL,
            listed = said.unit_key IS NOT NULL OR EXISTS (
                SELECT FROM thi_data.samples WHERE unit_key = u.unit_key AND superseded_at IS NULL)
        FROM affected LEFT JOIN ({said}) said USING (unit_key)
        WHERE u.unit_key = affected.unit_key;
        DROP TABLE affected""")


def contradicted(db: Connection) -> list[tuple[str, str, str]]:
    """Units to which the staged entries give another serial number or station: the id, the old text and the new."""
    query = """
        SELECT DISTINCT ON (unit_key) unit_id, old, new
        FROM described d JOIN thi_data.units u USING (unit_key),
            LATERAL (VALUES (u.serial_number, d.serial_number), (u.station, d.station)) item (old, new)
        WHERE lower(old) <> lower(new) ORDER BY unit_key LIMIT %s"""
    db.execute("ANALYZE described (unit_key)")
    return db.execute(query, (MOST_DOUBTS,)).fetchall()


def near_matches(db: Connection, after_key: int) -> list[tuple[str, str]]:
    """New units whose id differs from another's only in case, punctuation or leading zeros."""
    # "+ 0" keeps the planner from walking the primary key in place of the index on loose_id.
    query = """
        SELECT new.unit_id, old.unit_id FROM thi_data.units new CROSS JOIN LATERAL (
            SELECT unit_id FROM thi_data.units WHERE loose_id = new.loose_id AND unit_key + 0 < new.unit_key AND listed
            ORDER BY unit_key + 0 LIMIT 1) old
        WHERE new.unit_key > %s AND new.loose_id <> '' ORDER BY new.unit_key LIMIT %s"""
    return db.execute(query, (after_key, MOST_DOUBTS)).fetchall()
