"""A day's current row from its readings, where there are several or an engineer has excluded some."""

import numpy as np
import pandas as pd

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.merge import merge_days, same_results
from thi_platform.store import readings
from thi_platform.store.connection import Connection
from thi_platform.store.readings import DAY

_SLOT = [*DAY, "slot"]
_SAMPLE = ["unit_key", "sampled_on"]


def merge_staged(db: Connection, days: pd.DataFrame, file_id: int) -> tuple[int, bool, pd.DataFrame]:
    """Returns how many days gained a sample, whether any reading only repeated one, and the samples it corrected."""
    is_staged = days["file_id"].isna()
    days = days.fillna({"file_id": file_id}).astype({"file_id": "int32"})
    staged, current = days[is_staged], days[days["is_current"]]
    earlier = days[~is_staged & ~days["is_merge"]]
    news, corrected = staged, staged[_SAMPLE].iloc[:0]
    # Later files are not consulted, so that withdrawing a file can concern only the files after it.
    if len(elders := earlier[(earlier["file_id"] <= file_id) & ~earlier["is_withdrawn"]]):
        before, slots = merge_days(elders, _SLOT), merge_days(pd.concat([elders, staged]), _SLOT)
        news = staged.merge(slots.loc[~same_results(slots, before, _SLOT), _SLOT])
        was, now = _values(before), _values(before[_SLOT].merge(slots))
        corrected = before.loc[(~np.isnan(was) & (was != now)).any(axis=1), _SAMPLE]
    if news.empty:
        return 0, True, corrected
    merged = _merged(pd.concat([earlier.merge(news[DAY].drop_duplicates()), news]))
    readings.store_merged(db, news, merged)
    usable = merged.loc[~merged["excluded"], DAY]
    gained = len(usable) - len(usable.merge(current.loc[~current["excluded"], DAY]))
    return gained, len(news) < len(staged), corrected


def merge_again(db: Connection, days: pd.DataFrame) -> None:
    if not days["is_withdrawn"].all():
        readings.store_merged(db, days.iloc[:0], _merged(days))


def _values(frame: pd.DataFrame) -> np.ndarray:
    return frame.filter(CATALOGUE).to_numpy(float)


def _merged(days: pd.DataFrame) -> pd.DataFrame:
    """An exclusion covers the results that were on record when it was made, in whichever file they come again.

    A day with any other result has those alone. A day without stays as it was, and excluded.
    """
    in_force = days[~days["is_withdrawn"]].reset_index(drop=True)
    whole = merge_days(in_force, DAY)
    if days["excluded_by"].isna().all():
        return whole
    covered = merge_days(days[days["excluded_by"].notna()], DAY)
    is_covered = (_values(in_force) == _values(in_force[DAY].merge(covered, how="left"))) | in_force[
        ["excluded_by"]
    ].notna().to_numpy()
    names = list(in_force.filter(CATALOGUE))
    # As a flagged reading, a covered result still corrects an older one, and does not count itself.
    flagged = in_force.assign(**in_force[names].where(is_covered), excluded=True)
    rest = merge_days(pd.concat([flagged, in_force.assign(**in_force[names].mask(is_covered))]), DAY)
    whole["excluded_by"] = whole[DAY].merge(covered, how="left")["excluded_by"]
    return pd.concat([rest[~rest["excluded"]].assign(excluded_by=np.nan), whole[rest["excluded"]]])
