"""Floors that a correction lifted, and results that a decision does not cover."""

from collections.abc import Sequence
from datetime import date, datetime

import pandas as pd

from thi_platform.alerts.kinds import CORRECTED
from thi_platform.domain.grades import BAD
from thi_platform.store.bulk import read_frame, write_frame
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import AMONG_KEYS, Keys, among, read_keys
from thi_platform.store.unread import TEST_NAMES
from thi_platform.store.usable import USABLE


def unseen_results(db: Connection, keys: Sequence[int], seen_at: Sequence[datetime], as_of: date) -> pd.DataFrame:
    """The samples that count, with only the values that were not on record at that time.

    `asked` is that time's position. `is_next` marks a sample that was newer than all that were loaded before it.
    """
    values = ", ".join(f"nullif(s.{name}, o.{name}) AS {name}" for name in TEST_NAMES)
    query = f"""
        SELECT a.place - 1 AS asked, s.unit_key, s.sampled_on, s.component, s.series, {values}, NOT EXISTS (
            SELECT FROM thi_data.samples e
            WHERE (e.unit_key, e.component, e.series) = (s.unit_key, s.component, s.series)
                AND e.sampled_on >= s.sampled_on AND e.loaded_at < s.loaded_at) AS is_next
        FROM unnest(%(keys)s::integer[], %(times)s::timestamptz[]) WITH ORDINALITY a (unit_key, seen_at, place)
        JOIN LATERAL (
            SELECT * FROM thi_data.samples
            WHERE unit_key = a.unit_key AND {USABLE} AND loaded_at > seen_at AND sampled_on <= %(as_of)s) s ON true
        LEFT JOIN thi_data.samples o
            ON (o.unit_key, o.sampled_on, o.component, o.series) = (s.unit_key, s.sampled_on, s.component, s.series)
            AND o.loaded_at <= seen_at AND o.superseded_at > seen_at"""
    found = read_frame(db, query, {"keys": list(map(int, keys)), "times": list(seen_at), "as_of": as_of})
    return found.dropna(subset=TEST_NAMES, how="all", ignore_index=True)


def may_be_high_risk(db: Connection, keys: Keys) -> Keys:
    """Of these units as they were last committed, all but those whose published floor is current and better than 4."""
    query = f"""
        SELECT unit_key FROM thi_data.units u WHERE {AMONG_KEYS} AND listed AND NOT EXISTS (
            SELECT FROM thi_data.scores s
            WHERE (s.unit_key, s.revision) = (u.unit_key, u.revision) AND limits_grade < {BAD}
              AND rescore_on IS NULL)"""
    return read_keys(db, query, among(keys))


def add_lifts(db: Connection, lifts: pd.DataFrame) -> list[int]:
    """Returns their ids, in order."""
    write_frame(db, "thi_data.lifts", lifts)
    newest = db.execute("SELECT lift_id FROM thi_data.lifts ORDER BY lift_id DESC LIMIT %s", (len(lifts),))
    return sorted(lift_id for (lift_id,) in newest)


def settle_lifts(db: Connection) -> Keys:
    """Forgets those that a person has seen, or whose finding is back. Returns the units that had any.

    Call it in the publishing transaction, with the alerts locked.
    """
    keys = [key for (key,) in db.execute("SELECT DISTINCT unit_key FROM thi_data.lifts")]
    query = """
        DELETE FROM thi_data.lifts l USING thi_data.units u WHERE u.unit_key = l.unit_key AND (
            NOT listed
            OR is_shown AND EXISTS (
                SELECT FROM thi_data.alerts WHERE unit_key = l.unit_key AND kind = %s
                  AND (dismissed OR resolved_at IS NULL AND acknowledged_at IS NOT NULL))
            OR EXISTS (
                SELECT FROM thi_data.scores s JOIN thi_data.findings f USING (unit_key, run_id)
                WHERE (unit_key, s.revision) = (l.unit_key, u.revision)
                  AND (f.component, f.measurement) = (l.component, l.measurement) AND f.floor >= l.floor))"""
    db.execute(query, (CORRECTED,))
    return keys


def show_lifts(db: Connection, keys: Keys) -> pd.DataFrame:
    """Those of these units, as they were before they are marked as shown."""
    types = {"lift_id": int, "unit_key": int, "component": "str", "text": "str", "floor": int, "measured_on": "M8[s]"}
    query = f"SELECT {', '.join(types)}, is_shown FROM thi_data.lifts WHERE {AMONG_KEYS}"
    lifts = pd.DataFrame(db.execute(query, among(keys)).fetchall(), columns=[*types, "is_shown"])
    db.execute(
        "UPDATE thi_data.lifts SET is_shown = true WHERE lift_id = ANY(%s::bigint[])", (lifts["lift_id"].tolist(),)
    )
    return lifts.astype(types | {"is_shown": bool})


def drop_lifts(db: Connection, lift_ids: Sequence[int]) -> None:
    db.execute("DELETE FROM thi_data.lifts WHERE lift_id = ANY(%s::bigint[])", (list(lift_ids),))
