from datetime import date

from tests.standards.cases import PERFECT_OIL, gas, only

QUIET = {"opened": 0, "worsened": 0, "resolved": 0}


def test_an_arcing_unit_has_one_critical_alert_and_the_next_night_adds_nothing(arcing):
    (alert,) = arcing.alerts().values()
    assert (alert["kind"], alert["severity"], alert["due_on"]) == ("high_risk", "critical", date(2020, 1, 11))
    assert "C2H2 500 ppm on 2020-01-01" in alert["message"]
    assert "out of service" in alert["action"]
    assert arcing.night("2020-01-11") == QUIET
    assert arcing.alerts() == {"high_risk": alert}


def test_a_gas_alert_outlasts_oil_samples_and_one_clean_sample_and_ends_with_the_second(arcing):
    first = arcing.alerts()["high_risk"]["alert_id"]
    for sample, grade in [
        (only("2020-06-01", **PERFECT_OIL), 5),
        (gas("2020-07-01"), 3),
        (only("2020-09-01", **PERFECT_OIL), 3),
    ]:
        arcing.sample("T", sample)
        assert arcing.night(sample["sampled_on"]) == QUIET
        assert (arcing.health()["grade"], arcing.alerts()["high_risk"]["alert_id"]) == (grade, first)
    arcing.sample("T", gas("2020-10-01"))
    arcing.night("2020-10-02")
    assert arcing.alerts() == {}
    assert [event["event"] for event in arcing.events("high_risk")] == ["opened", "resolved"]
    assert "gas result, of 2020-10-01" in arcing.events("high_risk")[1]["note"]


def test_a_fault_and_one_better_sample_that_arrive_together_ask_for_another(utility):
    for unit_id, c2h2 in (("Clean", 0), ("Lower", 8)):
        utility.sample(unit_id, gas("2020-01-01", c2h2_ppm=500), gas("2020-02-01", c2h2_ppm=c2h2, **PERFECT_OIL))
    utility.night("2020-02-02")
    for unit_id in ("Clean", "Lower"):
        assert utility.alerts(unit_id)["possibly_high_risk"]["action"] == "Arrange a gas sample."


def test_a_doubt_names_the_test_that_a_routine_oil_sample_left_out(utility):
    utility.sample("T", gas("2020-01-01", water_ppm=30, bdv_kv=45, acidity_mgkoh_g=0.1, furan_ppm=0.5))
    utility.night("2020-01-02", possible_risk_probability=0.001)
    assert "an oil test that includes dissipation factor" in utility.alerts()["possibly_high_risk"]["action"]


def test_gassing_is_as_urgent_as_the_units_own_action_and_says_when_it_is_old(utility):
    expected = {2: ("medium", "within a month"), 5: ("high", "within a week"), 50: ("critical", "at once")}
    for c2h2 in expected:
        utility.sample(f"T{c2h2}", gas("2019-01-01", c2h2_ppm=1), gas("2020-01-01", c2h2_ppm=c2h2, **PERFECT_OIL))
    utility.night("2020-01-02")
    for c2h2, (severity, when) in expected.items():
        alert = utility.alerts(f"T{c2h2}")["gassing"]
        assert (alert["severity"], when in alert["action"]) == (severity, True)
        assert when in utility.health(f"T{c2h2}")["action"]
    assert utility.night("2023-01-01") == QUIET | {"opened": 3}
    assert utility.alerts("T50")["gassing"]["message"].startswith("The evidence is old, from 2020-01-01. Gassing when")
    assert "No gas result since 2020-01-01" in utility.alerts("T50")["high_risk"]["message"]


def test_a_new_fault_opens_its_alerts_and_a_steady_sample_ends_the_gassing(utility):
    utility.sample("T", gas("2020-01-01", **PERFECT_OIL))
    assert utility.night("2020-01-02") == QUIET
    utility.sample("T", gas("2020-02-01", h2_ppm=300))
    utility.night("2020-02-02")
    assert set(utility.alerts()) == {"gassing", "grade_worsened"}
    utility.sample("T", only("2020-02-15", **PERFECT_OIL))
    assert utility.night("2020-02-16") == QUIET
    utility.sample("T", gas("2020-03-01", h2_ppm=305))
    utility.night("2020-03-02")
    assert set(utility.alerts()) == {"grade_worsened"}
    utility.sample("T", gas("2020-04-01"))
    utility.night("2020-04-02")
    assert utility.alerts() == {}


def test_an_acknowledged_alert_is_quiet_until_things_worsen_even_by_small_steps(arcing, thi):
    assert thi("alerts", "acknowledge", "--unit", "T", "--who", "Ann").exit_code == 0
    assert "C2H2" not in thi("alerts").output
    assert "acknowledged by Ann" in thi("alerts", "--all").output
    for day, c2h2, acknowledged_by in [
        ("2020-02-01", 700, "Ann"),
        ("2020-03-01", 900, "Ann"),
        ("2020-04-01", 1100, None),
    ]:
        arcing.sample("T", gas(day, c2h2_ppm=c2h2))
        arcing.night(day)
        assert arcing.alerts()["high_risk"]["acknowledged_by"] == acknowledged_by
        assert f"C2H2 {c2h2} ppm" in arcing.alerts()["high_risk"]["message"]
    assert [event["event"] for event in arcing.events("high_risk")] == ["opened", "acknowledged", "worsened"]


def test_an_alert_that_a_person_resolved_opens_again_only_on_new_evidence(arcing, thi):
    number = arcing.alerts()["high_risk"]["alert_id"]
    assert thi("alerts", "resolve", number, "--why", "Known tap changer leak", "--who", "Ann").exit_code == 0
    arcing.settings.limits_file.write_text("[water_ppm]\npoor = 35")
    assert arcing.night("2020-01-11") == QUIET
    arcing.sample("T", only("2020-02-01", **PERFECT_OIL))
    assert arcing.night("2020-02-02") == QUIET
    arcing.sample("T", gas("2020-03-01", c2h2_ppm=500))
    arcing.night("2020-03-02")
    assert arcing.alerts()["high_risk"]["alert_id"] != number
    assert "Known tap changer leak" in thi("alerts", "history", "T").output


def test_time_alone_makes_a_sample_overdue_and_only_a_gas_sample_ends_it(utility):
    utility.sample("T", gas("2020-01-01", **PERFECT_OIL))
    utility.sample("U", gas("2020-06-01", **PERFECT_OIL))
    utility.night("2020-06-02")
    assert utility.night("2021-12-31") == QUIET
    assert utility.night("2022-01-01") == QUIET | {"opened": 1}
    assert utility.alerts()["sample_overdue"]["severity"] == "low"
    assert utility.health()["evidence"] == "stale"
    utility.sample("T", only("2022-01-05", **PERFECT_OIL))
    assert utility.night("2022-01-06") == QUIET
    utility.sample("T", gas("2022-01-07"))
    assert utility.night("2022-01-08") == QUIET | {"resolved": 1}


def test_a_changed_threshold_reaches_units_that_are_not_scored_again(utility):
    utility.sample("T", gas("2020-01-01", h2_ppm=300, **PERFECT_OIL))
    utility.night("2020-06-01")
    utility.night("2020-06-02", overdue_after_days=100, high_risk_alert_grade=3)
    assert set(utility.alerts()) == {"sample_overdue", "high_risk"}
    utility.night("2020-06-03", overdue_after_days=200, high_risk_alert_grade=3)
    assert set(utility.alerts()) == {"high_risk"}


def test_a_unit_without_any_gas_result_is_overdue_and_one_out_of_service_never_alerts(utility):
    utility.sample("T")
    utility.sample("Spare", gas("2010-01-01", c2h2_ppm=500), in_service=False)
    utility.night("2020-01-01")
    assert [alert["message"] for alert in utility.alerts().values()] == ["No gas result is on record."]
    assert (utility.health("Spare")["grade"], utility.alerts("Spare")) == (5, {})


def test_a_withdrawn_unit_takes_its_alerts_with_it(arcing):
    arcing.db.execute("UPDATE thi_data.units SET listed = false")
    assert arcing.night("2020-01-11") == QUIET | {"resolved": 1}


def test_criticality_ranks_alerts_within_a_severity_and_changes_no_grade(utility, thi):
    for unit_id, c2h2, criticality in [("Minor", 500, 1), ("Vital", 500, 5), ("Lesser fault", 20, 5)]:
        utility.sample(unit_id, gas("2020-01-01", c2h2_ppm=c2h2, **PERFECT_OIL), criticality=criticality)
    utility.night("2020-01-02")
    listing = thi("alerts").output
    assert listing.index("Vital") < listing.index("Minor") < listing.index("Lesser fault")
    assert utility.health("Minor")["health_index"] == utility.health("Vital")["health_index"]
    assert "2 less pressing" in thi("alerts", "--limit", 1).output


def test_alerts_do_not_depend_on_the_size_of_a_batch(utility, monkeypatch):
    monkeypatch.setattr("thi_platform.workflows.alerting.BATCH_UNITS", 2)
    for number in range(5):
        utility.sample(f"T{number}", gas("2020-01-01", c2h2_ppm=500))
    assert utility.night("2020-01-02") == QUIET | {"opened": 5}
