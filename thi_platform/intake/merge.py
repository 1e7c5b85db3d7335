"""Several readings of one unit and day as one sample.

Within a slot (a time of day and sample number, or none), the newest file that reports a measurement corrects the older
ones. Of the readings that remain, the worst counts, so that a duplicate can never hide a fault. Of a monitor's, the
middle one counts, so that noise does not pass for a fault, unless the day ends far above that.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from thi_platform.domain.components import MONITOR
from thi_platform.domain.fleet import Bools, Ints
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES

SAMPLE_KEY = ["unit_id", "sampled_on", "component", "series"]
MONITOR_READINGS_A_DAY = 6
"""No laboratory analyses a unit's gas this often, so these are a monitor's even if each came in a file of its own."""
TIME_ALONE = r"^\d\d?:[\d:.]+$"
"""A slot without a sample number."""
# A fault that starts late in the day moves no median. It shows as a last reading past this multiple and margin of it.
_SURGE_TIMES, _SURGE_PPM = 1.5, 3


def merge_days(readings: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """One row for each value of `keys`, in their order, with the source of its newest reading.

    `readings` has `keys`, `slot`, `file_id`, `excluded`, `qualifiers` and some catalogue columns.
    """
    readings = readings.sort_values([*keys, "file_id"], kind="stable", ignore_index=True)
    group = readings.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()
    slot = readings.groupby([group, "slot"], dropna=False, sort=False).ngroup().to_numpy()
    files, usable = readings["file_id"].to_numpy(), ~readings["excluded"].to_numpy(bool)
    merged = readings.iloc[_last_of_each(group, np.arange(len(group)))].reset_index(drop=True)
    notes = np.full(len(merged), "", object)
    qualified = readings["qualifiers"].dropna()
    names = [name for name in CATALOGUE if name in readings]
    is_monitor = (readings["series"] == MONITOR).to_numpy() if "series" in readings else np.zeros(len(group), bool)
    is_sensed = is_monitor | _is_one_of_many_timed(readings, group, slot)
    minute = _minute_of_day(readings["slot"], is_sensed)
    for name in names:
        values = readings[name].to_numpy(float, na_value=np.nan)
        reported = np.flatnonzero(~np.isnan(values))
        newest = np.zeros(len(readings), files.dtype)
        np.maximum.at(newest, slot[reported], files[reported])
        standing = reported[(files[reported] == newest[slot[reported]]) & usable[reported]]
        badness = values * (-1 if CATALOGUE[name].worse == "low" else 1)
        ranked = standing[np.lexsort((badness[standing], group[standing]))]
        counts = ~(is_sensed if CATALOGUE[name].panel == "gas" else is_monitor)[ranked]
        if len(sensed := np.flatnonzero(~counts)):
            _, first, count = np.unique(group[ranked[sensed]], return_index=True, return_counts=True)
            middle = sensed[first + count // 2]
            counts[middle] = True
            if name in COMBUSTIBLE_GASES:
                rows = ranked[sensed]
                last = sensed[np.lexsort((minute[rows], group[rows]))[first + count - 1]]
                surges = values[ranked[last]] > _SURGE_TIMES * values[ranked[middle]] + _SURGE_PPM
                counts[last[surges]] = True
        chosen = _last_of_each(group, ranked[counts])
        column = np.full(len(merged), np.nan)
        column[group[chosen]] = values[chosen]
        merged[name] = column
        if len(own := qualified[qualified.index.isin(chosen)]):
            own = own.str.extract(rf"(?:^|; )({name} [^;]+)", expand=False).dropna()
            notes[group[own.index]] += ("; " + own).to_numpy(object)
    merged["qualifiers"] = pd.Series([note[2:] or None for note in notes], dtype="str")
    merged["excluded"] = merged[names].isna().all(axis=1)
    return merged


def _is_one_of_many_timed(readings: pd.DataFrame, group: Ints, slot: Ints) -> Bools:
    """For each reading, whether its group has a monitor's number of them that are known by their time alone."""
    is_timed = np.bincount(group)[group] >= MONITOR_READINGS_A_DAY
    if not is_timed.any():
        return is_timed
    is_timed[is_timed] = readings["slot"][is_timed].astype("str").str.match(TIME_ALONE, na=False)
    one_a_slot = np.unique(slot, return_index=True)[1]
    return is_timed & (np.bincount(group[one_a_slot], is_timed[one_a_slot])[group] >= MONITOR_READINGS_A_DAY)


def _minute_of_day(slots: pd.Series, where: Bools) -> Ints:
    """Zero elsewhere, and for a slot that gives no time."""
    minute = np.zeros(len(slots), int)
    if where.any():
        codes, distinct = pd.factorize(slots[where].astype("str"), use_na_sentinel=False)
        clock = distinct.str.extract(r"(\d\d?):(\d\d)").fillna("0").astype(int).to_numpy()
        minute[where] = (clock @ [60, 1])[codes]
    return minute


def _last_of_each(group: Ints, rows: Ints) -> Ints:
    """Of `rows`, which are in order of group."""
    owners = group[rows]
    return rows[np.append(owners[1:] != owners[:-1], True)[: len(rows)]]


def same_results(one: pd.DataFrame, other: pd.DataFrame, keys: Sequence[str]) -> Bools:
    """For each row of `one`, whether `other` has its keys with the same results."""
    compared = [*keys, "qualifiers", *(name for name in CATALOGUE if name in one)]
    # pandas joins a missing value with a missing value.
    joined = one[compared].merge(other[compared].assign(found=True), how="left", on=compared)
    return joined["found"].notna().to_numpy()


def gather_tests(readings: pa.Table) -> pa.Table:
    """Rows that each hold one result, as one row for each unit, day and slot."""
    keys = [*SAMPLE_KEY, "slot"]
    frame = readings.to_pandas(date_as_object=False).assign(file_id=0)
    flagged = frame["excluded"]
    merged = merge_days(frame.assign(flagged=flagged, excluded=False), [*keys, "flagged"])
    merged["excluded"] = merged["flagged"]
    return pa.Table.from_pandas(merged[readings.column_names], preserve_index=False).cast(readings.schema)
