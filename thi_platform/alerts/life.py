"""The life of an alert: what a set of results does to the alerts that are already there."""

from datetime import date

import numpy as np
import pandas as pd

from thi_platform.alerts.kinds import (
    ABNORMAL,
    AGEING,
    CORRECTED,
    GASSING,
    HIGH_RISK,
    OVERDUE,
    POSSIBLY_HIGH_RISK,
    SEVERITIES,
    UNREAD,
)
from thi_platform.alerts.policy import Policy, aged, iso, tempered
from thi_platform.alerts.rules import ANY_PANEL, BADNESS, RULES, newest_result
from thi_platform.domain.components import MAIN_TANK

# The serious findings must double between them: laboratory scatter alone seldom does that.
WORSE_EXCESS = np.log10(2)
_BY_A_PERSON = {
    "decision": "An engineer's decision removed its cause.",
    "correction": "Its data were corrected.",
    "override expired": "The override behind it expired.",
}
# These rest on records of their own, and not on the newest sample.
_ENDINGS = {
    UNREAD: "The result was replaced by one that can be read, or was excluded or withdrawn.",
    CORRECTED: "A person acknowledged the change, or the earlier result counts again.",
}


def reconcile(results: pd.DataFrame, live: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """One row for each alert that changes.

    `results` has a row for each unit, from its score and diagnostics. `live` has those units' open alerts, and the ones
    that a person resolved while they still applied; `has_news` marks those for which something has come that the
    person had not seen. `change` is one of: opened, worsened, reworded, lapsed (it no
    longer applies, but nothing has proved that), resolved, and forgotten (a person's resolution is spent).
    """
    units = results.set_index("unit_key")
    units = units.assign(
        grade=units["grade"].fillna(0),
        previous_grade=units["previous_grade"].fillna(0),
        has_high_risk_alert=units.index.isin(live.loc[live["kind"] == HIGH_RISK, "unit_key"]),
    )
    changes = []
    for kind, rule in RULES.items():
        old = live[live["kind"] == kind].set_index("unit_key")
        wanted = rule(units, old, policy, as_of)
        if wanted.empty and old.empty:
            continue
        wanted = wanted[units.loc[wanted.index, "in_service"]]
        newest = newest_result(units, wanted["panel"])
        wanted = wanted.assign(
            component=wanted.get("component", MAIN_TANK),
            evidence_on=wanted.get("evidence_on", newest),
            **{name: units.loc[wanted.index, name] for name in BADNESS if name not in wanted},
            awaits_after=newest,
        )
        wanted = tempered(wanted, policy, as_of)
        wanted["due_on"] = pd.Timestamp(as_of) + pd.to_timedelta(wanted["severity"].map(policy.due_days), "D")
        stays = old.index.isin(wanted.index)
        parts = [wanted[~wanted.index.isin(old.index)].assign(change="opened")]
        if stays.any():
            parts += _continued(kind, units, old[stays], wanted.loc[old.index[stays]])
        if not stays.all():
            parts.append(_ended(kind, units, old[~stays], policy, as_of))
        changes += [part.assign(kind=kind) for part in parts if len(part)]
    if not changes:
        return pd.DataFrame(columns=["unit_key", "kind", "change"])
    return pd.concat(changes).rename_axis("unit_key").reset_index()


def _is_later(day: pd.Series, than: pd.Series) -> pd.Series:
    return day.notna() & ~(day <= than)


def _continued(kind: str, units: pd.DataFrame, old: pd.DataFrame, new: pd.DataFrame) -> list[pd.DataFrame]:
    cause = units.loc[old.index, "cause"]
    severity = pd.Index(SEVERITIES).get_indexer
    worse = (
        (new["grade"] > old["grade"])
        | (severity(new["severity"]) > severity(old["severity"]))
        | (new["high_risk_findings"] > old["high_risk_findings"])
        | (new["summed_excess"] >= old["summed_excess"] + WORSE_EXCESS)
    ) & ((cause != "new model") | (kind == HIGH_RISK)) | old["has_news"]
    # A sample that shows an improvement is no reason to trouble a person who has already closed the alert.
    fresh = _is_later(newest_result(units, old["panel"]), old["awaits_after"]) & (new["grade"] >= old["grade"])
    fresh &= kind not in _ENDINGS
    reopened = old["dismissed"] & (worse | fresh)

    new = new.assign(alert_id=old["alert_id"])
    seen = old["acknowledged"] & ~worse
    for name in BADNESS:
        new[name] = new[name].where(~seen, old[name])
    # Only data can change what an alert waits for. Otherwise a new model could hand it to a routine sample.
    settled = ~cause.isin(("new data", *_BY_A_PERSON))
    for name in ("panel", "awaits_after"):
        new[name] = new[name].where(~settled, old[name])
    compared = [
        "severity",
        "message",
        "action",
        "panel",
        "awaits_after",
        "component",
        "evidence_on",
        "review_on",
        *BADNESS,
    ]
    differs = ((new[compared] != old[compared]) & (new[compared].notna() | old[compared].notna())).any(axis=1)
    return [
        old.loc[reopened, ["alert_id"]].assign(change="forgotten"),
        new[reopened].assign(change="opened", alert_id=np.nan),
        new[~old["dismissed"] & worse].assign(change="worsened"),
        new[~old["dismissed"] & ~worse & (differs | ~old["still_applies"])].assign(change="reworded"),
    ]


def _ended(kind: str, units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """Alerts that no longer apply. Only a measurement or a person can resolve one, and until then it ages."""
    now, sampled_on = units.loc[old.index], newest_result(units, old["panel"])
    measured = (
        "A newer "
        + old["panel"].replace(ANY_PANEL, "test").str.replace("_", " ")
        + " result, of "
        + iso(sampled_on)
        + ", cleared it."
    )
    is_high_risk = now["grade"] >= policy.high_risk_grade
    notes = [
        (~now["in_service"], "The unit is out of service."),
        (pd.Series(kind in _ENDINGS, old.index), _ENDINGS.get(kind, "")),
        (_is_later(newest_result(units, old["panel"], np.fmin), old["awaits_after"]), measured),
        (is_high_risk & (now["cause"] == "new data") & (kind == POSSIBLY_HIGH_RISK), "New data proved it high risk."),
        (is_high_risk & now["abnormal"].notna() & (kind == ABNORMAL), "The high-risk alert stands for it."),
        (_is_later(old["awaits_after"], sampled_on), "The sample behind it was excluded or withdrawn."),
        (old["still_applies"] & now["cause"].isin(_BY_A_PERSON), now["cause"].map(_BY_A_PERSON)),
        (
            now["overridden"] & (now["cause"] == "decision") & (kind not in (GASSING, ABNORMAL)),
            _BY_A_PERSON["decision"],
        ),
        (pd.Series(kind == OVERDUE, old.index), "The sampling interval was changed."),
    ]
    note = np.select([holds.to_numpy(bool) for holds, _ in notes], [np.asarray(text, object) for _, text in notes], "")
    ended = note != ""
    change = np.where(ended, np.where(old["dismissed"], "forgotten", "resolved"), "lapsed")
    changes = aged(old, policy, as_of)[["alert_id", *AGEING]]
    changes = changes.assign(change=change, message=changes["message"].mask(ended, pd.array(note, "str")))
    is_due = old["review_on"] <= pd.Timestamp(as_of)
    return changes[ended | (old["still_applies"] | is_due) & ~old["dismissed"]]
