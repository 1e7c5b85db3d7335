import pandas as pd

from tests.standards.cases import PERFECT_OIL, gas, only
from thi_platform.store.summary import read_summary
from thi_platform.workflows.loading import load_files


def ranked(utility):
    return utility.query("SELECT * FROM thi.open_alerts WHERE kind <> 'sample_overdue' ORDER BY priority DESC")


def test_live_evidence_leads_and_old_evidence_keeps_its_grade(utility):
    utility.sample("Abandoned", gas("2009-05-01", c2h2_ppm=2000), criticality=5)
    utility.sample("Last year", gas("2018-10-01", c2h2_ppm=2000), criticality=5)
    utility.sample("Spare", gas("2020-01-01", c2h2_ppm=5000), in_service=False)
    utility.sample("Live", gas("2020-01-01", c2h2_ppm=12), criticality=1)
    utility.night("2020-01-05")
    assert [(alert["unit_id"], alert["severity"], str(alert["evidence_on"])) for alert in ranked(utility)] == [
        ("Live", "high", "2020-01-01"),
        ("Last year", "high", "2018-10-01"),
        ("Abandoned", "medium", "2009-05-01"),
    ]
    assert utility.alerts("Abandoned")["high_risk"]["action"].startswith("Confirm the unit's state")
    assert utility.health("Abandoned")["grade"] == 5
    assert [unit["unit_id"] for unit in read_summary(utility.db, 5).worst] == ["Live", "Last year", "Abandoned"]


def test_time_alone_takes_an_alerts_urgency_and_a_new_result_brings_it_back(arcing, thi):
    arcing.sample("T", only("2020-12-01", h2_ppm=5, **PERFECT_OIL))
    thi("alerts", "acknowledge", "--unit", "T")
    for day, severity in [("2020-12-31", "critical"), ("2021-01-01", "high"), ("2022-01-01", "medium")]:
        arcing.night(day)
        assert arcing.alerts()["high_risk"]["severity"] == severity
    arcing.sample("T", gas("2022-01-02", c2h2_ppm=500))
    arcing.night("2022-01-03")
    alert = arcing.alerts()["high_risk"]
    assert (alert["severity"], alert["acknowledged_at"], alert["evidence_is_old"]) == ("critical", None, False)


def test_an_alert_that_no_longer_applies_ages_like_any_other(arcing):
    (arcing.settings.home / "limits.toml").write_text("[c2h2_ppm]\ntable1 = 900\ntable2 = 1000\n")
    for day, severity in [("2020-02-01", "critical"), ("2021-02-01", "high"), ("2022-02-01", "medium")]:
        arcing.night(day)
        alert = arcing.alerts()["high_risk"]
        assert (alert["still_applies"], alert["severity"]) == (False, severity)
    assert alert["message"].startswith("The evidence is old, from 2020-01-01. Grade 5")
    assert alert["action"].count("Confirm the unit's state") == 1
    assert alert["priority"] < 2


def test_arcing_that_starts_in_a_monitors_last_hour_alerts_that_night_and_a_passing_spike_does_not(utility, tmp_path):
    hours = pd.date_range("2020-01-01", periods=24 * 8, freq="h")
    acetylene = {"Arcing": 80 * (hours == hours[-1]), "Spike": 80 * (hours == hours[-3])}
    readings = [
        pd.DataFrame({"unit_id": unit, "sampled_on": hours, "h2_ppm": 10, "c2h2_ppm": ppm, "co_ppm": 200})
        for unit, ppm in acetylene.items()
    ]
    pd.concat(readings)[::-1].to_csv(tmp_path / "monitor.csv", index=False)
    load_files(utility.settings, [tmp_path / "monitor.csv"])
    utility.night("2020-01-09")
    assert {(alert["unit_id"], alert["severity"]) for alert in ranked(utility)} == {("Arcing", "critical")}


def test_an_alert_about_a_part_asks_for_that_parts_work_before_the_main_tanks(utility):
    coking = only("2020-01-01", component="diverter", ch4_ppm=900, c2h6_ppm=400, c2h4_ppm=5000, c2h2_ppm=1500)
    utility.sample("T", gas("2020-01-01", water_ppm=50, bdv_kv=25), coking)
    utility.night("2020-01-05")
    action = utility.alerts()["abnormal_result"]["action"]
    assert action.startswith("Resample the gas of the diverter")
    assert (action.count("Resample the gas of the diverter"), action.count("Dry and filter")) == (1, 1)
