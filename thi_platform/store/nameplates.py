"""Units as files name and describe them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.store import scratch
from thi_platform.store.bulk import write_arrow
from thi_platform.store.connection import Connection
from thi_platform.store.tables.records import NAMEPLATE_DEFAULTS, NAMEPLATE_TYPES
from thi_platform.store.usable import LISTED

_ITEMS = ", ".join(NAMEPLATE_TYPES)
_ENTRY = f"unit_key, named_key, {_ITEMS}"
MOST_DOUBTS = 1000
SCRATCH = {
    "described": f"SELECT {_ENTRY}, entry, file_id FROM thi_data.nameplates",
    "affected": f"SELECT {_ENTRY}, false AS was_described FROM thi_data.nameplates",
    "taken_entries": f"SELECT {_ENTRY} FROM thi_data.nameplates",
}
# An excluded day counts as on record, even if its file has been withdrawn.
_KEYS = """
    SELECT array_agg(key ORDER BY place), array_agg(named_key ORDER BY place), array_agg(greatest(
        (SELECT max(sampled_on) FROM thi_data.samples WHERE unit_key = key AND superseded_at IS NULL),
        (SELECT max(effective_on) FROM thi_data.decisions WHERE unit_key = key AND kind = 'exclusion')
        ) - '1970-01-01' ORDER BY place)
    FROM unnest(%b::text[]) WITH ORDINALITY given (name, place) LEFT JOIN LATERAL (
        SELECT coalesce(alias_of, unit_key) AS key, CASE WHEN alias_of IS NOT NULL THEN unit_key END AS named_key
        FROM thi_data.units WHERE unit_id = name LIMIT 1) known ON true"""


def newest_key(db: Connection) -> int:
    return db.execute("SELECT coalesce(max(unit_key), 0) FROM thi_data.units").fetchall()[0][0]


def _look_up(db: Connection, ids: list[str]) -> list[pa.Array]:
    return [pa.array(found or [], pa.int32()) for found in db.execute(_KEYS, (ids,), binary=True).fetchall()[0]]


def keys_of(db: Connection, ids: list[str]) -> pa.Array:
    """Null for an id that is not known."""
    return _look_up(db, ids)[0]


def with_keys(db: Connection, *tables: pa.Table) -> list[pa.Table]:
    """With `unit_key` and `named_key` for `unit_id`, and the day of the unit's `newest` sample. Enters new units."""
    named = [table["unit_id"].cast(pa.string()) for table in tables]
    ids = pc.unique(pa.chunked_array([chunk for column in named for chunk in column.chunks], pa.string()))
    keys, named_keys, newest = _look_up(db, ids.to_pylist())
    if keys.null_count:
        new = ids.filter(keys.is_null()).to_pylist()
        query = """
            WITH added AS (
                INSERT INTO thi_data.units (unit_id, loose_id) SELECT * FROM unnest(%b::text[], %b::text[])
                RETURNING unit_key)
            SELECT array_agg(unit_key ORDER BY unit_key) FROM added"""
        added = db.execute(query, (new, list(map(_loose, new))), binary=True).fetchall()[0][0]
        keys = pc.replace_with_mask(keys, keys.is_null(), pa.array(added, pa.int32()))
    found = {"unit_key": keys, "named_key": named_keys, "newest": newest.cast(pa.date32())}
    keyed = []
    for table, column in zip(tables, named, strict=True):
        table, place = table.drop_columns("unit_id"), pc.index_in(column, ids)
        for name, values in found.items():
            table = table.append_column(name, values.take(place))
        keyed.append(table)
    return keyed


def _loose(unit_id: str) -> str:
    """
    >>> _loose("TX-007.0")
    'tx7'
    """
    return re.sub(r"[\W_]|(?<![0-9])0+(?=[0-9])", "", unit_id.lower().removesuffix(".0"))


def stage(db: Connection, entries: pa.Table, staged_before: int) -> None:
    numbers = pa.array(np.arange(len(entries)) + staged_before)
    write_arrow(db, "described", entries.drop_columns("newest").append_column("entry", numbers))


def _last_word(source: str, keys: str) -> str:
    items = (
        f"(array_agg({name} ORDER BY file_id DESC, entry DESC) FILTER (WHERE {name} IS NOT NULL))[1] AS {name}"
        for name in NAMEPLATE_TYPES
    )
    return f"SELECT {keys}, {', '.join(items)} FROM {source} GROUP BY {keys}"


_DIFFERS = " OR ".join(
    [
        *(f"said.{name} IS NOT NULL AND said.{name} IS DISTINCT FROM u.{name}" for name in NAMEPLATE_TYPES),
        "said.in_service IS NOT NULL AND NOT u.in_service_given",
    ]
)
# Release 0.1.0 skipped a file's tap changers, so its entry may lack what the file says of them.
_IS_WHOLE = " AND ".join(
    f"(said.{name} IS NULL OR nameplates.{name} IS NOT NULL)" for name in ("tap_changer_type", "tap_changer_model")
)
# Chosen before any is inserted: a plan made for an empty table would scan the growing one for each unit.
_CHOOSE = f"""
    WITH said AS ({_last_word("described", "unit_key, named_key")}), chosen AS (
        INSERT INTO affected SELECT said.*, newest IS NOT NULL FROM said JOIN thi_data.units u USING (unit_key)
            CROSS JOIN LATERAL (
                SELECT max(file_id) AS newest,
                    bool_or(file_id = %(file)s AND named_key IS NOT DISTINCT FROM said.named_key AND {_IS_WHOLE})
                        AS is_entered
                FROM thi_data.nameplates WHERE unit_key = said.unit_key) others
        WHERE is_entered IS NOT TRUE AND (newest IS NULL OR newest > %(file)s OR {_DIFFERS}) RETURNING was_described)
    SELECT count(*), count(*) FILTER (WHERE was_described) > 0, count(*) < (SELECT count(*) FROM said) FROM chosen"""
_TAKE_THE_LAST_WORD = ", ".join(
    f"{name} = coalesce(said.{name}, {NAMEPLATE_DEFAULTS.get(name, 'NULL')})" for name in NAMEPLATE_TYPES
)
_REFRESH = f"""
    UPDATE thi_data.units u SET revision = revision + 1, listed = {LISTED},
        in_service_given = said.in_service IS NOT NULL,
        {_TAKE_THE_LAST_WORD}
    FROM affected LEFT JOIN (
        {_last_word("thi_data.nameplates WHERE unit_key IN (SELECT unit_key FROM affected)", "unit_key")}
    ) said USING (unit_key)
    WHERE u.unit_key = affected.unit_key"""


def store(db: Connection, file_id: int) -> tuple[int, bool, bool]:
    """Enters what was staged.

    Returns how many units it said something new of, whether any was described before, and whether it repeated others.
    """
    scratch.analyse(db, "described")
    outcome = db.execute(_CHOOSE, {"file": file_id}).fetchall()[0]
    if outcome[0]:
        db.execute(f"INSERT INTO thi_data.nameplates (file_id, {_ENTRY}) SELECT %s, {_ENTRY} FROM affected", (file_id,))
        _refresh(db)
    return outcome


def withdraw(db: Connection, file_id: int) -> None:
    """Leaves its entries in `taken_entries`."""
    db.execute(f"""
        WITH gone AS (DELETE FROM thi_data.nameplates WHERE file_id = {file_id} RETURNING {_ENTRY})
        INSERT INTO taken_entries SELECT * FROM gone;
        INSERT INTO affected (unit_key) SELECT DISTINCT unit_key FROM taken_entries""")
    scratch.analyse(db, "taken_entries")
    _refresh(db)


def refresh_units(db: Connection, unit_keys: Sequence[int]) -> None:
    db.execute("INSERT INTO affected (unit_key) SELECT unnest(%s::integer[])", (list(unit_keys),))
    _refresh(db)


def _refresh(db: Connection) -> None:
    """Brings the units in `affected` into line with the files in force."""
    scratch.analyse(db, "affected")
    db.execute(_REFRESH)


def contradicted(db: Connection) -> list[tuple[str, str, str]]:
    """Units to which the staged entries give another serial number or station: the id, the old text and the new."""
    query = """
        SELECT DISTINCT ON (unit_key) unit_id, old, new
        FROM described d JOIN thi_data.units u USING (unit_key),
            LATERAL (VALUES (u.serial_number, d.serial_number), (u.station, d.station)) item (old, new)
        WHERE lower(old) <> lower(new) AND named_key IS NULL ORDER BY unit_key LIMIT %s"""
    scratch.analyse(db, "described")
    return db.execute(query, (MOST_DOUBTS,)).fetchall()


_SAID_OTHERWISE = ", ".join(
    f"('{name}', u.{name}::text, said.{name}::text)"
    for name in NAMEPLATE_TYPES
    if name not in ("serial_number", "station")
)
_CHANGED = f"""
    SELECT unit_id, item, old, new
    FROM ({_last_word("described WHERE unit_key <= %s", "unit_key")}) said JOIN thi_data.units u USING (unit_key),
        LATERAL (VALUES {_SAID_OTHERWISE}) items (item, old, new)
    WHERE lower(old) <> lower(new) AND listed ORDER BY unit_key, item"""


def changed(db: Connection, newest_old_key: int) -> list[tuple[str, str, str, str]]:
    """The other items that the staged entries give anew: the unit's id, the item, the old text and the new."""
    scratch.analyse(db, "described")
    return db.execute(_CHANGED, (newest_old_key,)).fetchall()


def near_matches(db: Connection, after_key: int) -> list[tuple[str, str]]:
    """New units whose id differs from another's only in case, punctuation or leading zeros."""
    # "+ 0" keeps the planner from walking the primary key in place of the index on loose_id.
    query = """
        SELECT new.unit_id, old.unit_id FROM thi_data.units new CROSS JOIN LATERAL (
            SELECT unit_id FROM thi_data.units WHERE loose_id = new.loose_id AND unit_key + 0 < new.unit_key AND listed
            ORDER BY unit_key + 0 LIMIT 1) old
        WHERE new.unit_key > %s AND new.loose_id <> '' ORDER BY new.unit_key LIMIT %s"""
    return db.execute(query, (after_key, MOST_DOUBTS)).fetchall()
