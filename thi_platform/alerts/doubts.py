"""The alerts for results that do not count in the grade: those that could not be read, and those corrected away."""

import pandas as pd

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.severity import Severity
from thi_platform.standards.unread import as_finding, weighed
from thi_platform.wording.findings import sentences

_QUOTED = 3


def _one_for_each_unit(doubts: pd.DataFrame) -> pd.DataFrame:
    """The first of each unit's, with the `text` of its first few."""
    by_unit = doubts.groupby("unit_key")
    text = by_unit.head(_QUOTED).groupby("unit_key")["text"].agg(" ".join).astype("str")
    more = by_unit.size() - _QUOTED
    text += (" And " + more.astype("str") + " more.").where(more > 0, "")
    return doubts.drop_duplicates("unit_key").set_index("unit_key").assign(text=text)


def unread_by_unit(unread: pd.DataFrame) -> pd.DataFrame:
    """The columns that the rule for `unread_result` reads, and `unread_loaded_at`, when the newest of them came."""
    unread = weighed(unread)
    unread = unread[unread["severity"] > Severity.NONE].assign(unit=0, text="")
    for name, results in unread.groupby("measurement"):
        unread.loc[results.index, "text"] = sentences(as_finding(str(name), results.assign(day=0)))
    first = _one_for_each_unit(unread.sort_values(["severity", "would_set", "day"], ascending=False, kind="stable"))
    newest = unread.groupby("unit_key")[["day", "loaded_at"]].max()
    return pd.DataFrame(
        {
            "unread": first["text"],
            "unread_severity": first["severity"],
            "unread_component": first["component"],
            "unread_panel": first["measurement"].map({name: entry.panel for name, entry in CATALOGUE.items()}),
            "unread_on": newest["day"],
            "unread_loaded_at": newest["loaded_at"],
        }
    )


def lifts_by_unit(lifts: pd.DataFrame) -> pd.DataFrame:
    """The columns that the rule for `result_corrected` reads."""
    first = _one_for_each_unit(lifts.sort_values(["is_shown", "floor", "lift_id"], ascending=[True, False, True]))
    return pd.DataFrame(
        {
            "lifted": first["text"],
            "lifted_component": first["component"],
            "lifted_on": lifts.groupby("unit_key")["measured_on"].max(),
            "lift_is_new": ~first["is_shown"],
        }
    )
