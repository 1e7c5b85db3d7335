"""Stored units and samples, read as a Fleet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.decisions import EVENT_KINDS
from thi_platform.domain.fleet import Fleet, Ints, to_days
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import FLEET_ITEMS
from thi_platform.store.bulk import read_arrow, read_frame, read_sparse
from thi_platform.store.connection import Connection
from thi_platform.store.unread import standing_unread
from thi_platform.store.usable import USABLE

# The range lets the planner see how little of the table the list covers.
AMONG_KEYS = "unit_key BETWEEN %(first)s AND %(last)s AND unit_key = ANY(%(keys)s::integer[])"
# With "=" for BETWEEN, one unit that has most of the issues would make the planner read them all for every other unit.
_UNITS = f"""
    SELECT unit_key, unit_id, {", ".join(item.name for item in FLEET_ITEMS)}, revision,
        (SELECT count(*) FROM thi_data.issues i WHERE i.unit_id BETWEEN u.unit_id AND u.unit_id) AS data_issues
    FROM thi_data.units u WHERE listed"""
# An override covers no result from the date of the first one that was loaded after it.
_DECISIONS = """
    SELECT decision_id, unit_key, kind, component, task, effective_on, until, grade, who, why, seen_at,
        CASE kind WHEN 'override' THEN (
            SELECT least(min(sampled_on) - 1, d.seen_through) FROM thi_data.samples s
            WHERE s.unit_key = d.unit_key AND superseded_at IS NULL AND loaded_at > d.seen_at) END AS covers_through
    FROM thi_data.decisions d WHERE revoked_at IS NULL"""

Keys = Ints | Sequence[int]


@dataclass(frozen=True)
class StoredFleet:
    fleet: Fleet
    """As it stood on the as-of date."""
    decisions: pd.DataFrame
    """All that stand, whatever their dates."""
    next_sample: pd.Series
    """The date of each unit's first sample after the as-of date, by unit position."""


def among(keys: Keys) -> dict[str, Any]:
    """The parameters of AMONG_KEYS."""
    listed = np.asarray(keys, np.int64).tolist()
    text = "{" + ",".join(map(str, listed)) + "}"
    return {"keys": text, "first": min(listed, default=0), "last": max(listed, default=0)}


def _which(keys: Keys | None) -> tuple[str, dict[str, Any]]:
    return ("true", {}) if keys is None else (AMONG_KEYS, among(keys))


def read_units(db: Connection, keys: Keys | None) -> pd.DataFrame:
    which, params = _which(keys)
    return read_frame(db, f"{_UNITS} AND {which} ORDER BY unit_key", params)


def read_unread(db: Connection, as_of: date, keys: Keys | None) -> pd.DataFrame:
    """Those that stand, up to that day."""
    unread = standing_unread(db, as_of, *_which(keys))
    return unread[unread["day"] <= pd.Timestamp(as_of)]


def read_fleet(db: Connection, as_of: date, unit_keys: Keys | None = None) -> Fleet:
    return read_records(db, as_of, unit_keys).fleet


def read_records(db: Connection, as_of: date, unit_keys: Keys | None = None) -> StoredFleet:
    which, params = _which(unit_keys)
    # Units are read first: a sample that lands meanwhile leaves the revision behind, and the unit is scored again.
    units = read_units(db, unit_keys)
    decisions = read_frame(db, f"{_DECISIONS} AND {which}", params)
    decisions = decisions[decisions["unit_key"].isin(units["unit_key"])]
    source = f"thi_data.samples WHERE {USABLE} AND {which}"
    samples = read_sparse(db, "unit_key, sampled_on, component, series", list(CATALOGUE), source, params)
    today = pd.Timestamp(as_of)
    later = samples["sampled_on"] > today
    unread = standing_unread(db, as_of, which, params)
    coming = [frame.loc[frame["sampled_on"] > today, ["unit_key", "sampled_on"]] for frame in (samples, unread)]
    next_sample = pd.concat(coming).groupby("unit_key")["sampled_on"].min()
    events = decisions[decisions["kind"].isin(EVENT_KINDS) & (decisions["effective_on"] <= today)]
    fleet = Fleet.from_frames(samples[~later] if later.any() else samples, units, events, key="unit_key")
    unread = unread.assign(unit=pd.Index(units["unit_key"]).get_indexer(unread["unit_key"]), day=to_days(unread["day"]))
    fleet = replace(fleet, unread=unread[(unread["unit"] >= 0) & (unread["day"] <= to_days(np.datetime64(as_of)))])
    return StoredFleet(fleet, decisions, next_sample.reindex(units["unit_key"]).reset_index(drop=True))


def unit_keys(db: Connection) -> Ints:
    return read_keys(db, "SELECT unit_key FROM thi_data.units WHERE listed")


def labelled_unit_keys(db: Connection, *labels: str) -> Ints:
    labelled = " OR ".join(f"{CATALOGUE[label].name} IS NOT NULL" for label in labels)
    return read_keys(db, f"SELECT DISTINCT unit_key FROM thi_data.samples WHERE {USABLE} AND ({labelled})")


def count_samples(db: Connection, as_of: date, most: int) -> int:
    """Counts no further than `most`."""
    query = f"SELECT count(*) FROM (SELECT FROM thi_data.samples WHERE {USABLE} AND sampled_on <= %s LIMIT %s) s"
    return db.execute(query, (as_of, most)).fetchall()[0][0]


def read_keys(db: Connection, query: str, params: dict[str, Any] | None = None) -> Ints:
    return np.sort(read_arrow(db, query, params)["unit_key"].to_numpy())
