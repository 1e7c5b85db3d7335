"""Which of a file's unread results are kept for the night to weigh."""

import numpy as np
import pandas as pd
import pyarrow as pa

from thi_platform.domain.grades import MODERATE, VERY_GOOD
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.severity import Severity
from thi_platform.domain.unread import SLIPS, Unread
from thi_platform.standards.limits import Limits
from thi_platform.standards.unread import weighed
from thi_platform.store import nameplates
from thi_platform.store.connection import Connection
from thi_platform.workflows.judging import floors_alone

_SIGNS = {name: -1 if entry.worse == "low" else 1 for name, entry in CATALOGUE.items()}
_PANELS = {name: entry.panel for name, entry in CATALOGUE.items()}


def worth_keeping(db: Connection, table: pa.Table, limits: Limits) -> pd.DataFrame:
    """Rows for `thi_data.unread`. Harmless values, refused or doubted, are left out and enter no new unit."""
    unread = _not_overshadowed(table.to_pandas(date_as_object=False))
    unread["unit_key"] = nameplates.keys_of(db, unread["unit_id"].tolist()).fill_null(-1)
    is_judged = (unread["value"] > 0) | (unread["value"] == 0) & (unread["why"] != Unread.PLACEHOLDER)
    judged = unread[is_judged]
    values = judged.pivot(columns="measurement", values="value")
    unread["would_set"] = VERY_GOOD
    unread.loc[is_judged, "would_set"] = floors_alone(
        db, judged[["unit_key", "component"]].join(values), limits
    ).astype(int)
    severity = weighed(unread)["severity"]
    is_harmless = unread["why"].isin((Unread.REFUSED, Unread.NO_UNIT, *SLIPS)) & (unread["would_set"] < MODERATE)
    # What has neither a known unit nor a date may be no sample at all.
    least = np.select(
        [unread["unit_key"] >= 0, unread["sampled_on"].notna()], [Severity.NONE, Severity.MEDIUM], Severity.HIGH
    )
    kept = unread[~is_harmless & (severity >= least)].drop(columns="unit_key")
    [keyed] = nameplates.with_keys(db, pa.Table.from_pandas(kept, preserve_index=False))
    return keyed.drop_columns("newest").to_pandas(date_as_object=False)


def _not_overshadowed(unread: pd.DataFrame) -> pd.DataFrame:
    """Without those that a newer one of the same kind, and at least as bad, would outlast."""
    unread = unread.sort_values("sampled_on", ascending=False, na_position="first", kind="stable", ignore_index=True)
    # One zero speaks for its panel.
    test = unread["measurement"].where(unread["why"] != Unread.PLACEHOLDER, unread["measurement"].map(_PANELS))
    kind = unread.groupby(["unit_id", "component", "why", test], sort=False).ngroup()
    badness = (unread["value"] * unread["measurement"].map(_SIGNS)).fillna(0)
    worst_newer = badness.groupby(kind).cummax().groupby(kind).shift()
    return unread[~(badness <= worst_newer)].reset_index(drop=True)
