"""What recorded work does to tasks. A result needs nothing here: it moves the dates and findings that tasks rest on."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.tasks import LOW, TREATMENTS, Task
from thi_platform.planning.schedule import Schedule, day_numbers
from thi_platform.wording.phrases import dates

_KEY = ["unit", "component", "task"]


def work_done(decisions: pd.DataFrame, unit_keys: pd.Series, today: int) -> pd.DataFrame:
    """The newest `done` day for each unit's position, component and task. New oil stands for every treatment."""
    rows = decisions[decisions["kind"].isin(("work", "oil_change"))]
    rows = pd.DataFrame(
        {
            "unit": pd.Index(unit_keys).get_indexer(rows["unit_key"]),
            "component": rows["component"].fillna(MAIN_TANK),
            "task": [
                [task] if kind == "work" else TREATMENTS for kind, task in zip(rows["kind"], rows["task"], strict=True)
            ],
            "done": day_numbers(rows["effective_on"]),
        }
    ).explode("task")
    rows = rows[rows["done"] <= today].sort_values("done").drop_duplicates(_KEY, keep="last")
    return rows.astype({"component": object, "task": object})


def after_work(drafts: pd.DataFrame, work: pd.DataFrame, schedule: Schedule) -> pd.DataFrame:
    """A treatment gives way to the test that proves it. A test waits for its result, and a review comes round again."""
    if work.empty:
        return drafts
    touched = drafts["unit"].isin(work["unit"])
    rows = drafts[touched].merge(work, how="left", on=_KEY)
    is_treatment = rows["task"].isin(TREATMENTS)
    treated = is_treatment & (rows["done"] >= rows["since"])
    looked_at = rows["task"].isin((Task.REVIEW, Task.INSPECT)) & (rows["done"] >= rows["since"])
    # Never for longer than its urgency allows, in case the record is of the very sample that made it urgent.
    wait = np.minimum(schedule.days_at(rows["urgency"].to_numpy()), schedule.medium_due_days)
    awaited = ~is_treatment & ~looked_at & (rows["done"] + wait > rows["since"] + rows["days"])

    for which, days, opening in (
        (treated, schedule.medium_due_days, "To prove the treatment of {}. Before it: "),
        (looked_at, schedule.gas_interval_days, "Last done on {}. "),
        (awaited, wait, "Done on {}, but no result has been loaded. "),
    ):
        rows.loc[which, "why"] = dates(rows["done"][which].to_numpy(), *opening.split("{}")) + rows["why"][which]
        rows["since"], rows["days"] = rows["since"].mask(which, rows["done"]), rows["days"].mask(which, days)
    rows.loc[treated, "task"] = Task.TEST_OIL
    rows.loc[looked_at, "urgency"] = np.minimum(rows["urgency"], LOW)
    return pd.concat([drafts[~touched], rows[drafts.columns]], ignore_index=True)
