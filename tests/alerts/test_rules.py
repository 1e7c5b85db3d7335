"""What a model or an imputed value may do to an alert. These need results that no small fleet would give."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from thi_platform.alerts.life import reconcile
from thi_platform.domain.components import OTHER_KINDS
from thi_platform.settings import Settings
from thi_platform.workflows.alerting import alert_policy

JANUARY, JUNE = pd.Timestamp("2020-01-01"), pd.Timestamp("2020-06-01")
RESULT = {
    "unit_key": 1, "cause": "first result", "grade": 2, "previous_grade": np.nan, "computed_grade": 2,
    "p_high_risk": 0.0, "reason": "A reason.", "action": None, "settling_test": None, "in_service": True,
    "overridden": False, "seen_through": pd.NaT, "gassing": None, "gas_hold": False, "gassing_is_urgent": False,
    "leading_panel": None, "high_risk_findings": 0, "summed_excess": 0.0, "last_sampled_on": JANUARY,
    "gas_sampled_on": JANUARY, "oil_sampled_on": JANUARY, "furan_sampled_on": pd.NaT, "electrical_sampled_on": pd.NaT,
    "inspection_sampled_on": pd.NaT, "newest_finding_on": JANUARY, "limits_grade": 2, "gas_floor": 1, "imputed": (),
    "leading_component": "main tank", "gassing_on": pd.NaT, "gas_urgency": 0, "worst_finding_on": JANUARY,
    "abnormal": None, "abnormal_on": pd.NaT, "abnormal_floor": 0, "abnormal_severity": 0, "abnormal_panel": None,
    "abnormal_component": None,
    "abnormal_action": None, "gas_due_on": pd.Timestamp("2021-01-01"), "gas_overdue_on": pd.Timestamp("2022-01-01"),
    "override_is_outrun": False, "unread": None, "unread_severity": 0, "unread_panel": None, "unread_on": pd.NaT,
    "unread_component": None, "lifted": None, "lifted_component": None, "lifted_on": pd.NaT,
    **{f"{kind}_sampled_on": pd.NaT for kind in OTHER_KINDS},
}  # fmt: skip
NEW_OIL = {"cause": "new data", "oil_sampled_on": JUNE, "last_sampled_on": JUNE}


def nights(*results):
    """What each result in turn does to the alerts of one unit."""
    policy, seen = alert_policy(Settings(home=None)), []

    def frame(result):
        return pd.DataFrame([RESULT | result]).astype(
            dict.fromkeys(("action", "settling_test", "gassing", "leading_panel", "abnormal_action", "abnormal"), "str")
        )

    flags = {"alert_id": 1, "dismissed": False, "acknowledged": False, "still_applies": True, "has_news": False}
    live = pd.DataFrame(columns=["unit_key", "kind", "severity", "message", "action", "panel"], dtype="str")
    live = live.assign(**flags, grade=0, grade_before=0, high_risk_findings=0, summed_excess=0.0, evidence_on=JANUARY)
    live = live.assign(awaits_after=JANUARY, review_on=JANUARY, component="main tank")
    for result in results:
        changes = reconcile(frame(result), live, policy, date(2020, 6, 2))
        seen.append(dict(zip(changes["kind"], changes["change"], strict=True)))
        if "opened" in seen[-1].values():
            live = changes.assign(**flags, grade_before=0)
        elif "lapsed" in seen[-1].values():
            live = live.assign(still_applies=False)
    return seen


@pytest.mark.parametrize("cause", ["new model", "new limits", "new settings"])
def test_a_new_model_alone_resolves_nothing_but_the_next_measurement_does(cause):
    bad = {"grade": 4, "limits_grade": 4, "leading_panel": "oil"}
    seen = nights(bad, {"cause": cause}, {"cause": "decision"}, NEW_OIL | {"previous_grade": 2})
    assert seen == [{"high_risk": "opened"}, {"high_risk": "lapsed"}, {}, {"high_risk": "resolved"}]


def test_a_doubt_is_settled_by_the_test_that_it_named_and_not_by_a_better_imputation():
    doubtful = {"p_high_risk": 0.25, "settling_test": "furan"}
    seen = nights(doubtful, NEW_OIL | {"previous_grade": 2}, NEW_OIL | {"previous_grade": 2, "furan_sampled_on": JUNE})
    assert [changes["possibly_high_risk"] for changes in seen] == ["opened", "lapsed", "resolved"]


def test_a_models_alert_is_not_cleared_by_a_sample_that_leaves_half_of_its_inputs_imputed():
    better = NEW_OIL | {"previous_grade": 4}
    seen = nights({"grade": 4, "leading_panel": "oil"}, better, better | {"gas_sampled_on": JUNE})
    assert [changes["high_risk"] for changes in seen] == ["opened", "lapsed", "resolved"]


def test_a_doubt_that_proves_true_gives_way_to_the_high_risk_alert():
    seen = nights({"p_high_risk": 0.25, "settling_test": "furan"}, NEW_OIL | {"previous_grade": 2, "grade": 4})
    assert seen[1] == {"high_risk": "opened", "grade_worsened": "opened", "possibly_high_risk": "resolved"}


def test_doubt_with_nothing_missing_is_no_alert():
    assert nights({"p_high_risk": 0.4}) == [{}]


def test_retraining_opens_no_marginal_alert_but_never_hides_a_bad_unit():
    retrained = {"cause": "new model", "previous_grade": 2, "settling_test": "gas"}
    assert nights(retrained | {"grade": 3, "p_high_risk": 0.25}) == [{}]
    assert nights(retrained | {"grade": 3, "p_high_risk": 0.35}) == [{"possibly_high_risk": "opened"}]
    assert nights(retrained | {"grade": 4, "p_high_risk": 0.55}) == [{"high_risk": "opened"}]
