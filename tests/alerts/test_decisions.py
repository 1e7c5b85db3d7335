import pytest

from tests.standards.cases import PERFECT_OIL, gas

BY_ANN = ("--who", "Ann", "--why", "Checked on site")


def test_excluding_the_sample_behind_an_alert_resolves_it_and_revoking_brings_it_back(utility, thi):
    utility.sample("T", gas("2019-06-01", **PERFECT_OIL), gas("2020-01-01", c2h2_ppm=500))
    utility.night("2020-01-10")
    assert "next run" in thi("record", "exclude", "T", "2020-01-01", *BY_ANN).output
    assert utility.health()["grade"] == 5
    assert "take effect at the next run" in thi("explain", "T").output
    utility.night("2020-01-11")
    assert (utility.health()["limits_grade"], utility.alerts()) == (1, {})
    assert "excluded" in utility.events("high_risk")[-1]["note"]

    assert thi("record", "revoke", 1, "--who", "Bo").exit_code == 0
    utility.night("2020-01-12")
    assert "high_risk" in utility.alerts()
    assert "No decisions" in thi("record", "list").output
    assert "revoked by Bo" in thi("record", "list", "T", "--all").output


def test_an_override_resolves_the_alert_until_it_lapses_and_leaves_the_computed_grade_visible(arcing, thi):
    assert "grade 5 or worse" in thi("record", "override", "T", 2, "--until", "2020-02-01", *BY_ANN).output
    arcing.night("2020-01-11")
    assert (arcing.health()["grade"], arcing.health()["computed_grade"], arcing.alerts()) == (2, 5, {})
    assert "Checked on site" in thi("explain", "T").output
    arcing.night("2020-02-02")
    assert (arcing.health()["grade"], set(arcing.alerts())) == (5, {"high_risk"})


def test_an_override_does_not_silence_a_result_that_its_author_had_not_seen(arcing, thi):
    thi("record", "override", "T", 2, "--until", "2021-01-01", *BY_ANN)
    arcing.night("2020-01-11")
    arcing.sample("T", gas("2020-01-05", c2h2_ppm=480))
    arcing.night("2020-01-12")
    assert (arcing.health()["grade"], arcing.alerts()["high_risk"]["severity"]) == (2, "critical")


def test_degassing_keeps_the_alert_and_a_clearance_ends_it(arcing, thi):
    thi("record", "degassing", "T", "--on", "2020-01-15")
    arcing.sample("T", gas("2020-01-20", **PERFECT_OIL))
    arcing.night("2020-01-21")
    assert (arcing.health()["grade"], set(arcing.alerts())) == (3, {"high_risk"})
    thi("record", "clearance", "T", *BY_ANN)
    arcing.night("2020-01-22")
    assert (arcing.health()["limits_grade"], arcing.alerts()) == (1, {})


def test_new_oil_does_not_renew_the_paper_but_a_rewind_does(utility, thi):
    utility.sample("T", gas("2019-01-01", **PERFECT_OIL | {"furan_ppm": 5}), gas("2020-01-01", **PERFECT_OIL))
    thi("record", "oil-change", "T", "--on", "2019-06-01")
    utility.night("2020-01-02")
    assert (utility.health()["limits_grade"], set(utility.alerts())) == (4, {"high_risk"})
    thi("record", "rewind", "T", "--on", "2019-06-01")
    utility.night("2020-01-03")
    assert (utility.health()["limits_grade"], utility.alerts()) == (1, {})


def test_a_retired_unit_is_graded_without_alerts(arcing, thi):
    thi("record", "retire", "T")
    arcing.night("2020-01-11")
    assert (arcing.health()["grade"], arcing.alerts()) == (5, {})


def test_a_graded_sample_is_a_label_and_is_no_longer_suggested(arcing, thi):
    assert "2020-01-01" in thi("record", "suggest").output
    for grade in (3, 4, 3):
        assert thi("record", "grade", "T", "--ageing", grade, "--who", "Ann").exit_code == 0
        assert arcing.query("SELECT ageing_grade, c2h2_ppm FROM thi.inspections") == [
            {"ageing_grade": grade, "c2h2_ppm": 500}
        ]
    assert "2020-01-01" not in thi("record", "suggest").output


def test_a_mistaken_command_names_its_cure_and_records_nothing(arcing, thi):
    mistakes = {
        ("record", "exclude", "T", "2020-01-02", *BY_ANN): "The nearest are of 2020-01-01",
        ("record", "exclude", "t", "2020-01-01", *BY_ANN): "Did you mean 'T'",
        ("record", "exclude", "T", "2020-01-01", "--why", " "): "cannot be blank",
        ("record", "degassing", "T", "--on", "2199-01-01"): "in the future",
        ("record", "override", "T", 2, "--until", "2019-01-01", *BY_ANN): "before the override starts",
        ("record", "override", "T", 6, "--until", "2021-01-01", *BY_ANN): "not in the range",
        ("record", "grade", "T"): "--ageing",
        ("record", "revoke", 2**40): "no standing decision",
        ("alerts", "acknowledge", 1, 99): "no open alert 99",
        ("alerts", "acknowledge"): "either",
        ("alerts", "--unit", "nobody"): "no unit",
        ("explain", "nobody"): "no unit",
        ("record", "retire", "T", "--why", "M\udcfcller"): "not valid text",
    }
    for command, cure in mistakes.items():
        result = thi(*command)
        assert (result.exit_code > 0, cure in result.output) == (True, True), result.output
    assert (arcing.query("SELECT * FROM thi.decisions"), arcing.alerts()["high_risk"]["acknowledged_at"]) == ([], None)


def test_the_same_decision_is_not_recorded_twice(arcing, thi):
    results = [thi("record", "degassing", "T", "--on", "2020-01-05") for _ in range(2)]
    assert [result.exit_code for result in results] == [0, 1]


@pytest.mark.parametrize("command", [("alerts",), ("record", "list"), ("record", "suggest"), ("limits",)])
def test_the_listings_work_on_an_empty_home(thi, command):
    assert thi(*command).exit_code == 0
