"""What the limits say of results that are outside a unit's record, or that a decision has not covered."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
import pandas as pd

from thi_platform.domain.components import ROUTINE
from thi_platform.domain.fleet import Fleet, Ints
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import DEFAULTS
from thi_platform.domain.state import current_state
from thi_platform.standards.findings import Findings, examine
from thi_platform.standards.limits import Limits
from thi_platform.store import doubts
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import read_units
from thi_platform.store.unread import TEST_NAMES


def floors_alone(db: Connection, samples: pd.DataFrame, limits: Limits) -> Ints:
    """(rows,) the floor that each would set as its unit's only sample. `samples` has `unit_key` and `component`."""
    if samples.empty:
        return np.zeros(0, int)
    units = read_units(db, samples["unit_key"].unique()).set_index("unit_key").reindex(samples["unit_key"])
    units = units.fillna(DEFAULTS).assign(place=np.arange(len(units)))
    samples = samples.assign(place=np.arange(len(units)), sampled_on=pd.Timestamp(date.today()))
    if "series" not in samples:
        samples["series"] = ROUTINE
    return examined(Fleet.from_frames(samples, units, key="place"), limits, window_days=0).floor


def examined(fleet: Fleet, limits: Limits, window_days: int) -> Findings:
    return examine(fleet, current_state(fleet, window_days), limits)


def unseen_results(
    db: Connection, keys: Sequence[int], seen_at: Sequence[datetime], as_of: date, limits: Limits
) -> pd.DataFrame:
    """What has been loaded for each unit since its time: a row for each sample and panel, with its `floor` alone.

    The other columns are `asked`, the position in `keys`, and `component`, `sampled_on`, `is_next` and `panel`.
    """
    kept = {"asked": int, "unit_key": int, "component": "str", "series": "str", "sampled_on": "M8[s]", "is_next": bool}
    found = doubts.unseen_results(db, keys, seen_at, as_of) if len(keys) else pd.DataFrame()
    if found.empty:
        return pd.DataFrame(columns=[*kept, "panel", "floor"]).astype(kept | {"panel": "str", "floor": int})
    columns = list(kept)
    panels = pd.Series({name: CATALOGUE[name].panel for name in TEST_NAMES})
    parts = [
        found[[*columns, *names.index]].dropna(subset=names.index, how="all").assign(panel=panel)
        for panel, names in panels.groupby(panels)
    ]
    samples = pd.concat(parts, ignore_index=True)
    return samples[[*columns, "panel"]].assign(floor=floors_alone(db, samples, limits))
