"""Which alerts a set of results calls for, and what that does to the alerts that are already there."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from thi_platform.assessment.alert_kinds import (
    CRITICAL,
    GASSING,
    HIGH,
    HIGH_RISK,
    LOW,
    MEDIUM,
    OVERDUE,
    POSSIBLY_HIGH_RISK,
    SEVERITIES,
    WORSENED,
)
from thi_platform.grades import GRADES, LABELS, VERY_BAD
from thi_platform.measurements import TEST_PANELS

ANY_PANEL = "any"
BADNESS = ("grade", "high_risk_findings", "summed_excess")
# The serious findings must double between them: laboratory scatter alone seldom does that.
WORSE_EXCESS = np.log10(2)
# Retraining moves every probability a little, which must not tip a crowd of units over the threshold.
NEW_MODEL_MARGIN = 0.1
_BY_A_PERSON = {"decision": "An engineer's decision removed its cause.", "correction": "Its data were corrected."}
_GRADE_NAMES = {grade: f"{grade} ({label.replace('_', ' ')})" for grade, label in zip(GRADES, LABELS, strict=True)}
_TESTS = {
    "gas": "a gas sample",
    "oil": "an oil test",
    "furan": "a furan test",
    "electrical": "electrical tests",
    "inspection": "an inspection",
}


@dataclass(frozen=True)
class Policy:
    high_risk_grade: int
    worsened_grade: int
    possible_risk: float
    overdue_after_days: int
    due_days: dict[str, int]

    def overdue_before(self, as_of: date) -> date:
        return as_of - timedelta(days=self.overdue_after_days)


def reconcile(results: pd.DataFrame, live: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """One row for each alert that changes.

    `results` has a row for each unit, from its score and diagnostics. `live` has those units' open alerts, and the ones
    that a person resolved while they still applied. `change` is one of: opened, worsened, reworded, lapsed (it no
    longer applies, but nothing has proved that), resolved, and forgotten (a person's resolution is spent).
    """
    units = results.set_index("unit_key")
    units = units.assign(
        grade=units["grade"].fillna(0),
        previous_grade=units["previous_grade"].fillna(0),
        has_high_risk_alert=units.index.isin(live.loc[live["kind"] == HIGH_RISK, "unit_key"]),
    )
    changes = []
    for kind, rule in _RULES.items():
        old = live[live["kind"] == kind].set_index("unit_key")
        wanted = rule(units, old, policy, as_of)
        if wanted.empty and old.empty:
            continue
        wanted = wanted[units.loc[wanted.index, "in_service"]]
        wanted = wanted.assign(
            **{name: units.loc[wanted.index, name] for name in BADNESS if name not in wanted},
            evidence_on=_sampled_on(units, wanted["panel"]),
            due_on=pd.Timestamp(as_of) + pd.to_timedelta(wanted["severity"].map(policy.due_days), "D"),
        )
        stays = old.index.isin(wanted.index)
        parts = [wanted[~wanted.index.isin(old.index)].assign(change="opened")]
        if stays.any():
            parts += _continued(kind, units, old[stays], wanted.loc[old.index[stays]])
        if not stays.all():
            parts.append(_ended(kind, units, old[~stays]))
        changes += [part.assign(kind=kind) for part in parts if len(part)]
    if not changes:
        return pd.DataFrame(columns=["unit_key", "kind", "change"])
    return pd.concat(changes).rename_axis("unit_key").reset_index()


def _sampled_on(units: pd.DataFrame, panel: pd.Series) -> pd.Series:
    """The date of each unit's newest result in the panel named for it."""
    days = units.loc[panel.index, [*(f"{name}_sampled_on" for name in TEST_PANELS), "last_sampled_on"]]
    column = pd.Index([*TEST_PANELS, ANY_PANEL]).get_indexer(panel)
    return pd.Series(days.to_numpy("M8[s]")[np.arange(len(panel)), column], panel.index)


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
    ) & ((cause != "new model") | (kind == HIGH_RISK))
    # A sample that shows an improvement is no reason to trouble a person who has already closed the alert.
    fresh = _is_later(_sampled_on(units, old["panel"]), old["evidence_on"]) & (new["grade"] >= old["grade"])
    reopened = old["dismissed"] & (worse | fresh)

    new = new.assign(alert_id=old["alert_id"])
    seen = old["acknowledged"] & ~worse
    for name in BADNESS:
        new[name] = new[name].where(~seen, old[name])
    # Only data can change what an alert waits for. Otherwise a new model could hand it to a routine sample.
    settled = ~cause.isin(("new data", *_BY_A_PERSON))
    for name in ("panel", "evidence_on"):
        new[name] = new[name].where(~settled, old[name])
    compared = ["severity", "message", "action", "panel", "evidence_on", *BADNESS]
    differs = ((new[compared] != old[compared]) & (new[compared].notna() | old[compared].notna())).any(axis=1)
    return [
        old.loc[reopened, ["alert_id"]].assign(change="forgotten"),
        new[reopened].assign(change="opened", alert_id=np.nan),
        new[~old["dismissed"] & worse].assign(change="worsened"),
        new[~old["dismissed"] & ~worse & (differs | ~old["still_applies"])].assign(change="reworded"),
    ]


def _ended(kind: str, units: pd.DataFrame, old: pd.DataFrame) -> pd.DataFrame:
    """Alerts that no longer apply. Only a measurement or a person can resolve one."""
    now, sampled_on = units.loc[old.index], _sampled_on(units, old["panel"])
    measured = (
        "A newer " + old["panel"].replace(ANY_PANEL, "test") + " result, of " + _iso(sampled_on) + ", cleared it."
    )
    notes = [
        (~now["in_service"], "The unit is out of service."),
        (_is_later(sampled_on, old["evidence_on"]), measured),
        (_is_later(old["evidence_on"], sampled_on), "The sample behind it was excluded or withdrawn."),
        (old["still_applies"] & now["cause"].isin(_BY_A_PERSON), now["cause"].map(_BY_A_PERSON)),
        (now["overridden"] & (now["cause"] == "decision") & (kind != GASSING), _BY_A_PERSON["decision"]),
        (pd.Series(kind == OVERDUE, old.index), "The sampling interval was changed."),
    ]
    note = np.select([holds.to_numpy(bool) for holds, _ in notes], [np.asarray(text, object) for _, text in notes], "")
    ended = note != ""
    change = np.where(ended, np.where(old["dismissed"], "forgotten", "resolved"), "lapsed")
    changes = old[["alert_id"]].assign(change=change, message=pd.array(note, "str"))
    return changes[ended | old["still_applies"] & ~old["dismissed"]]


def _iso(days: pd.Series) -> pd.Series:
    return pd.Series(days.to_numpy("M8[D]").astype(str), days.index, "str")


def _named(grade: pd.Series) -> pd.Series:
    return grade.map(_GRADE_NAMES).astype("str")


def _alerts(units: pd.DataFrame, **columns: object) -> pd.DataFrame:
    return pd.DataFrame(columns, units.index).astype(dict.fromkeys(("severity", "message", "action", "panel"), "str"))


def _action(units: pd.DataFrame) -> pd.Series:
    return units["action"].where(units["action"].fillna("") != "", "Review the unit, and repeat its tests to confirm.")


def _high_risk(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    panel = units["leading_panel"].fillna(ANY_PANEL)
    # An engineer who set a grade had not seen the samples that came after it.
    unseen = units["overridden"] & (_sampled_on(units, panel) > units["seen_through"])
    grade = units["grade"].where(~unseen, np.fmax(units["grade"], units["computed_grade"]))
    high = grade >= policy.high_risk_grade
    held = units["gas_hold"] & ~units["overridden"] & units["has_high_risk_alert"]
    chosen = units[high | held]
    grade, high = grade[chosen.index], high[chosen.index]
    opening = ("Grade " + _named(grade) + ". ").where(high, "The gas has fallen, but is not yet proved clean. ")
    return _alerts(
        chosen,
        severity=np.where(grade == VERY_BAD, CRITICAL, HIGH),
        message=opening + chosen["reason"],
        action=_action(chosen),
        panel=panel[chosen.index].where(high, "gas"),
        grade=grade,
    )


def _gassing(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[units["gassing"].notna()]
    acetylene = chosen["gassing"].str.contains("C2H2", regex=False)
    within = pd.Series(np.where(acetylene, "a week", "a month"), chosen.index, "str")
    return _alerts(
        chosen,
        severity=np.where(acetylene, HIGH, MEDIUM),
        message="Actively gassing. " + chosen["gassing"],
        action="Resample the gas within " + within + ", and check the load, the cooling and recent through faults.",
        panel="gas",
    )


def _worsened(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    turned = (units["cause"] == "new data") & (units["grade"] > units["previous_grade"])
    # It lasts until the unit is back where it was. Once a person has closed it, only a further worsening counts.
    before = old.loc[~old["dismissed"], "grade_before"].reindex(units.index)
    before = before.fillna(units["previous_grade"].where(turned))
    chosen = units[(units["grade"] > before) & (units["grade"] >= policy.worsened_grade)]
    before = before[chosen.index]
    return _alerts(
        chosen,
        severity=MEDIUM,
        message="The grade went from " + _named(before).fillna("none") + " to " + _named(chosen["grade"]) + ". "
        + chosen["reason"],
        action=_action(chosen),
        panel=chosen["leading_panel"].fillna(ANY_PANEL),
        grade_before=before,
    )  # fmt: skip


def _possibly_high_risk(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    unprompted = units["cause"].isin(("new model", "time")) & ~units.index.isin(old.index)
    likely = (units["p_high_risk"] >= policy.possible_risk + NEW_MODEL_MARGIN * unprompted) & units["next_test"].notna()
    # A fault and one clean sample that arrive together leave no high-risk alert to keep.
    unproved = units["awaits_clean_sample"] & ~units["has_high_risk_alert"]
    chosen = units[(likely | unproved) & (units["grade"] < policy.high_risk_grade) & ~units["overridden"]]
    unproved = unproved[chosen.index]
    panel = chosen["next_test"].astype("str").where(~unproved, "gas")
    test = panel.map(_TESTS).astype("str")
    percent = (chosen["p_high_risk"] * 100).round().astype(int).astype("str")
    doubt = "The chance of grade 4 or 5 is " + percent + "%, and " + test + " would do most to settle it. "
    return _alerts(
        chosen,
        severity=MEDIUM,
        message=doubt.where(~unproved, "A second clean gas sample is missing. ") + chosen["reason"],
        action="Arrange " + test + ".",
        panel=panel,
    )


def _overdue(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[~(units["gas_sampled_on"] >= pd.Timestamp(policy.overdue_before(as_of)))]
    last = chosen["gas_sampled_on"]
    late = "No gas result since " + _iso(last) + f", which is over {policy.overdue_after_days} days."
    return _alerts(
        chosen,
        severity=LOW,
        message=late.where(last.notna(), "No gas result is on record."),
        action="Take a gas sample.",
        panel="gas",
        **dict.fromkeys(BADNESS, 0),
    )


_RULES = {
    HIGH_RISK: _high_risk,
    GASSING: _gassing,
    WORSENED: _worsened,
    POSSIBLY_HIGH_RISK: _possibly_high_risk,
    OVERDUE: _overdue,
}
