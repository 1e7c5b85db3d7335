"""Why a unit's result differs from its last published one."""

import hashlib

import numpy as np
import pandas as pd

from thi_platform.domain.decisions import EVENT_KINDS
from thi_platform.domain.electrical import READING
from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.measurements import NAMES
from thi_platform.domain.nameplate import ITEMS

# A new model or new limits nudge every index. Less than this, with the grade unchanged, is not history.
NOTABLE_INDEX_CHANGE = 0.02
_MAIN_TANK_EVENTS = EVENT_KINDS.index("replacement")
# Other nameplate items count only where they are known, so that a new one changes no stored hash.
_ALWAYS_HASHED = ["rated_kv", "year_built", "fluid"]
_UNREAD_HASHED = ["component", "measurement", "sampled_on", "raw_text", "why"]
_RESULTS = (*NAMES, READING)
MODEL_COLUMNS = ("model_id", "condition_model_id", "imputer_id")
COMPARED_COLUMNS = (
    "grade", "limits_grade", "health_index", "input_hash", "results", "decisions", "limits_version", "last_sampled_on",
    "override_id", *MODEL_COLUMNS,
)  # fmt: skip


def _row_hashes(values: dict[str, Floats], keys: Ints) -> Ints:
    """0 for a row that holds no result."""
    rows = np.zeros(len(keys), np.uint64)
    for name in values.keys() & _RESULTS:
        salt = np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) | 1)
        bits = values[name].view(np.uint64)
        rows += np.where(np.isnan(values[name]), np.uint64(0), ((bits >> np.uint64(31)) ^ ~bits) * salt)
    return pd.util.hash_array(rows + keys) * (rows != 0)


def input_hashes(fleet: Fleet) -> Ints:
    """(units,) a hash of each unit's results, nameplate and events, whatever other units are in the fleet."""
    rows = _row_hashes(fleet.values, pd.util.hash_array(fleet.day))
    totals = np.append(np.uint64(0), np.cumsum(rows))[fleet.start]
    nameplate = fleet.units[_ALWAYS_HASHED].astype({"rated_kv": float, "year_built": float})
    hashes = np.diff(totals) + pd.util.hash_pandas_object(nameplate, index=False).to_numpy()
    for item in ITEMS:
        if item.grades and item.name not in _ALWAYS_HASHED and (known := fleet.units[item.name].notna()).any():
            said = fleet.units.loc[known, item.name].astype(str if item.kind in ("text", "choice") else float)
            hashes[known] += pd.util.hash_array((item.name + said.astype(str)).to_numpy(object))
    events = fleet.events["day"] * _MAIN_TANK_EVENTS + fleet.events["kind"].map(EVENT_KINDS.index).astype(np.int64)
    np.add.at(hashes, fleet.events["unit"].to_numpy(), pd.util.hash_array(events.to_numpy()))
    if len(unread := fleet.unread):
        np.add.at(hashes, unread["unit"], pd.util.hash_pandas_object(unread[_UNREAD_HASHED], index=False))
    if len(others := fleet.others):
        keys = pd.util.hash_pandas_object(others[["component", "series", "day"]], index=False).to_numpy()
        values = {name: others[name].to_numpy(float) for name in others.columns.intersection(_RESULTS)}
        np.add.at(hashes, others["unit"], _row_hashes(values, keys))
    return hashes.view(np.int64)


def result_counts(fleet: Fleet) -> Ints:
    """(units,) how many test results each unit has."""
    per_row = sum((~np.isnan(fleet.values[name]) for name in fleet.values.keys() & NAMES), np.zeros_like(fleet.day))
    unread = np.bincount(fleet.unread["unit"], minlength=len(fleet))
    of_others = np.bincount(fleet.others["unit"], fleet.others.filter(_RESULTS).count(axis=1), len(fleet)).astype(int)
    return np.diff(np.append(0, np.cumsum(per_row))[fleet.start]) + of_others + unread


def compare(new: pd.DataFrame, old: pd.DataFrame) -> pd.DataFrame:
    """Adds `previous_grade`, `cause` and `changed` to `new`. `old` is aligned with it, and empty for a new unit."""

    def differs(*names: str) -> pd.Series:
        return pd.Series(
            np.logical_or.reduce([(new[n] != old[n]).fillna(True) & (new[n].notna() | old[n].notna()) for n in names])
        )

    inputs = differs("input_hash")
    is_first = old["results"].isna()
    causes = (
        ("first result", is_first),
        ("new data", inputs & (new["last_sampled_on"] > old["last_sampled_on"])),
        ("decision", differs("decisions")),
        ("new data", inputs & (new["results"] > old["results"])),
        ("correction", inputs),
        ("override expired", differs("override_id")),
        ("new limits", differs("limits_version")),
        ("new model", differs(*MODEL_COLUMNS)),
        ("new settings", ~is_first),
    )
    first_that_holds = np.argmax([holds.to_numpy(bool, na_value=False) for _, holds in causes], axis=0)
    cause = pd.array([name for name, _ in causes], "str").take(first_that_holds)
    moved = (new["health_index"] - old["health_index"]).abs()
    changed = (
        is_first
        | differs("grade", "limits_grade", "override_id")
        | (inputs & (moved > 0))
        | (moved >= NOTABLE_INDEX_CHANGE)
    )
    return new.assign(previous_grade=old["grade"], cause=cause, changed=changed)
