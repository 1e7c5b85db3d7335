"""The alerts that a result calls for. Each rule takes the units, and their live alerts of its own kind."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from thi_platform.alerts.kinds import (
    ABNORMAL,
    CORRECTED,
    CRITICAL,
    GASSING,
    HIGH,
    HIGH_RISK,
    LOW,
    MEDIUM,
    OVERDUE,
    POSSIBLY_HIGH_RISK,
    SEVERITIES,
    UNREAD,
    WORSENED,
)
from thi_platform.alerts.policy import Policy, iso
from thi_platform.domain.components import EVIDENCE, MAIN_TANK
from thi_platform.domain.grades import GRADE_NAMES, GRADES, VERY_BAD
from thi_platform.domain.severity import Severity
from thi_platform.wording.missing import tests_to_name
from thi_platform.wording.tasks import UNPROVED, within

ANY_PANEL, GAS_AND_OIL = "any", "gas and oil"
BADNESS = ("grade", "high_risk_findings", "summed_excess")
# Retraining moves every probability a little, which must not tip a crowd of units over the threshold.
NEW_MODEL_MARGIN = 0.1
_GRADE_WORDING = {
    grade: f"{grade} ({label.replace('_', ' ')})" for grade, label in zip(GRADES, GRADE_NAMES, strict=True)
}
_TESTS = {
    "gas": "a gas sample",
    "oil": "an oil test",
    "furan": "a furan test",
    "electrical": "electrical tests",
    "inspection": "an inspection",
}


def newest_result(units: pd.DataFrame, panel: pd.Series, of_both: np.ufunc = np.fmax) -> pd.Series:
    """The date of each unit's newest result in the panel named for it."""
    days: dict[str, np.ndarray] = {name: units[f"{name}_sampled_on"].to_numpy("M8[s]") for name in EVIDENCE}
    days |= {ANY_PANEL: units["last_sampled_on"].to_numpy("M8[s]"), GAS_AND_OIL: of_both(days["gas"], days["oil"])}
    chosen = pd.Index(days).get_indexer(panel), units.index.get_indexer(panel.index)
    return pd.Series(np.array(list(days.values()))[chosen], panel.index)


def _awaited(units: pd.DataFrame) -> pd.Series:
    """The panel that can show that a bad grade has improved."""
    # A model reads gas and oil together. After a sample of one, the other is imputed, and may merely look better.
    by_model = (units["grade"] > units["limits_grade"]) & ~units["leading_panel"].isin(("electrical", "inspection"))
    return units["leading_panel"].fillna(ANY_PANEL).where(~by_model, GAS_AND_OIL)


def _named(grade: pd.Series) -> pd.Series:
    return grade.map(_GRADE_WORDING).astype("str")


def _alerts(units: pd.DataFrame, **columns: object) -> pd.DataFrame:
    return pd.DataFrame(columns, units.index).astype(dict.fromkeys(("severity", "message", "action", "panel"), "str"))


def _behind(units: pd.DataFrame) -> dict[str, pd.Series]:
    """The component and the date of the findings that set the grade. A model's grade rests on the newest sample."""
    by_limits = units["computed_grade"] <= units["limits_grade"]
    return {
        "component": units["leading_component"].where(by_limits).fillna(MAIN_TANK).astype("str"),
        "evidence_on": units["newest_finding_on"].where(by_limits).fillna(units["last_sampled_on"]),
    }


def _action(units: pd.DataFrame) -> pd.Series:
    return units["action"].where(units["action"].fillna("") != "", "Review the unit, and repeat its tests to confirm.")


def _is_overdue(units: pd.DataFrame, as_of: date) -> pd.Series:
    return ~(units["gas_overdue_on"] > pd.Timestamp(as_of))


def _is_outrun(units: pd.DataFrame) -> pd.Series:
    """The engineer who set the grade had seen neither what was loaded later, nor what no run had yet graded."""
    newest_evidence = units["newest_finding_on"].where(units["high_risk_findings"] > 0, units["last_sampled_on"])
    return units["overridden"] & (units["override_is_outrun"] | (newest_evidence > units["seen_through"]))


def _high_risk(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    grade = units["grade"].where(~_is_outrun(units), np.fmax(units["grade"], units["computed_grade"]))
    high = grade >= policy.high_risk_grade
    held = (
        units["gas_hold"]
        & (~units["overridden"] | units["override_is_outrun"])
        & units.index.isin(old.index[~old["dismissed"] | old["has_news"]])
    )
    chosen = units[high | held]
    grade, high = grade[chosen.index], high[chosen.index]
    opening = ("Grade " + _named(grade) + ". ").where(high, f"{UNPROVED} ")
    stale = _is_overdue(chosen, as_of) & chosen["gas_sampled_on"].notna()
    opening += ("No gas result since " + iso(chosen["gas_sampled_on"]) + ". ").where(stale, "")
    # A floor of 5 from years ago does not make a live floor of 4 critical.
    is_live = chosen["worst_finding_on"] >= pd.Timestamp(as_of - timedelta(days=policy.live_days))
    is_very_bad = (grade == VERY_BAD) & (is_live | (chosen["limits_grade"] < VERY_BAD))
    return _alerts(
        chosen,
        severity=np.where(is_very_bad | is_live & (chosen["gas_urgency"] == Severity.CRITICAL), CRITICAL, HIGH),
        message=opening + chosen["reason"],
        action=_action(chosen),
        panel=_awaited(chosen).where(high, "gas"),
        grade=grade,
        **_behind(chosen),
    )


def _severity(rank: pd.Series) -> pd.Series:
    return rank.map(dict(enumerate(SEVERITIES, 1))).astype("str")


def _gassing(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[units["gassing"].notna()]
    severity = _severity(chosen["gas_urgency"])
    is_live = chosen["gassing_on"] >= pd.Timestamp(as_of - timedelta(days=policy.live_days))
    allowed = (chosen["gas_due_on"] - chosen["gas_sampled_on"]).dt.days.fillna(0).astype(int)
    check = ", and check the load, the cooling and recent through faults."
    return _alerts(
        chosen,
        severity=severity,
        message=is_live.map({True: "Actively gassing. ", False: "Gassing when last sampled. "}).astype("str")
        + chosen["gassing"],
        action="Resample the gas " + allowed.map(within).astype("str") + check,
        panel="gas",
        evidence_on=chosen["gassing_on"],
    )


def _abnormal(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    """A finding that asks for a look, unless it is grave enough for `high_risk`."""
    chosen = units[units["abnormal"].notna() & (units["abnormal_floor"] < policy.high_risk_grade)]
    # The part that the alert names comes first, or the main tank's work would seem to be meant for it.
    actions = zip(chosen["abnormal_action"].fillna(""), _action(chosen), strict=True)
    return _alerts(
        chosen,
        severity=_severity(chosen["abnormal_severity"]),
        message=chosen["abnormal"],
        action=[" ".join(f"{own} {whole.replace(own, '')}".split()) for own, whole in actions],
        panel=chosen["abnormal_panel"],
        component=chosen["abnormal_component"],
        evidence_on=chosen["abnormal_on"],
    )


def _unread(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[units["unread"].notna()]
    return _alerts(
        chosen,
        severity=_severity(chosen["unread_severity"]),
        message=chosen["unread"],
        action="Look at the row in the file. Load it corrected, ask the laboratory for the value, or repeat the test.",
        panel=chosen["unread_panel"],
        component=chosen["unread_component"],
        evidence_on=chosen["unread_on"],
        **dict.fromkeys(BADNESS, 0),
    )


def _corrected(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[units["lifted"].notna()]
    return _alerts(
        chosen,
        severity=HIGH,
        message=chosen["lifted"],
        action="Check that the earlier result was wrong, and acknowledge this alert. If it was right, load it again.",
        panel=ANY_PANEL,
        component=chosen["lifted_component"],
        evidence_on=chosen["lifted_on"],
        **dict.fromkeys(BADNESS, 0),
    )


def _worsened(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    turned = (units["cause"] == "new data") & (units["grade"] > units["previous_grade"])
    # It lasts until the unit is back where it was. Once a person has closed it, only a further worsening counts.
    before = old.loc[~old["dismissed"], "grade_before"].reindex(units.index)
    before = before.fillna(units["previous_grade"].where(turned))
    chosen = units[(units["grade"] > before) & (units["grade"] >= policy.worsened_grade)]
    before = before[chosen.index]
    opening = ("The grade went from " + _named(before) + " to ").fillna("The unit's first grade is ")
    return _alerts(
        chosen,
        severity=MEDIUM,
        message=opening + _named(chosen["grade"]) + ". " + chosen["reason"],
        action=_action(chosen),
        panel=_awaited(chosen),
        grade_before=before,
        **_behind(chosen),
    )


def _possibly_high_risk(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    unprompted = units["cause"].isin(("new model", "time")) & ~units.index.isin(old.index)
    likely = (units["p_high_risk"] >= policy.possible_risk + NEW_MODEL_MARGIN * unprompted) & units[
        "settling_test"
    ].notna()
    # A fault and the samples after it that arrive together leave no high-risk alert to keep.
    unproved = units["gas_hold"] & ~units["has_high_risk_alert"] & ~unprompted
    silenced = units["overridden"] & ~(unproved & units["override_is_outrun"])
    chosen = units[(likely | unproved) & (units["grade"] < policy.high_risk_grade) & ~silenced]
    unproved = unproved[chosen.index]
    panel = chosen["settling_test"].astype("str").where(~unproved, "gas")
    test = panel.map(_TESTS).astype("str")
    named = pd.Series(map(tests_to_name, panel, chosen["imputed"]), chosen.index, "str")
    test += (" that includes " + named).where((named != "") & ~unproved, "")
    percent = (chosen["p_high_risk"] * 100).round().astype(int).astype("str")
    doubt = "The chance of grade 4 or 5 is " + percent + "%, and " + test + " would do most to settle it. "
    return _alerts(
        chosen,
        severity=MEDIUM,
        message=doubt.where(~unproved, f"{UNPROVED} ") + chosen["reason"],
        action="Arrange " + test + ".",
        panel=panel,
        evidence_on=chosen["gas_sampled_on"].where(unproved, chosen["last_sampled_on"]),
    )


def _overdue(units: pd.DataFrame, old: pd.DataFrame, policy: Policy, as_of: date) -> pd.DataFrame:
    chosen = units[_is_overdue(units, as_of)]
    last = chosen["gas_sampled_on"]
    late = "No gas result since " + iso(last) + ". The next was due on " + iso(chosen["gas_due_on"]) + "."
    return _alerts(
        chosen,
        severity=LOW,
        message=late.where(last.notna(), "No gas result is on record."),
        action="Take a gas sample.",
        panel="gas",
        **dict.fromkeys(BADNESS, 0),
    )


RULES = {
    HIGH_RISK: _high_risk,
    GASSING: _gassing,
    ABNORMAL: _abnormal,
    UNREAD: _unread,
    CORRECTED: _corrected,
    WORSENED: _worsened,
    POSSIBLY_HIGH_RISK: _possibly_high_risk,
    OVERDUE: _overdue,
}
