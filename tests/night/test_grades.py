import pytest

from thi_platform.domain.grades import PROBABILITY_COLUMNS


def test_an_arcing_unit_with_perfect_oil_is_very_bad_in_a_fleet_of_one(service):
    service.sample("T1", "2024-03-01", c2h2_ppm=500)
    service.night("2024-04-01")
    unit = service.health("T1")
    assert (unit["grade"], unit["p_very_bad"], unit["evidence"]) == (5, 1, "complete")
    assert "500 ppm on 2024-03-01" in unit["reason"]
    assert "high_risk" in {row["kind"] for row in service.rows("SELECT kind FROM thi.open_alerts")}


def test_a_healthy_unit_is_good_and_raises_nothing(service):
    service.sample("T1", "2024-03-01")
    service.night("2024-04-01")
    unit = service.health("T1")
    assert unit["grade"] <= 2
    assert sum(unit[name] for name in PROBABILITY_COLUMNS) == pytest.approx(1)
    assert unit["next_test"] is None
    assert not service.rows("SELECT * FROM thi.open_alerts")


def test_a_unit_without_gas_results_is_ungraded_unless_it_is_bad(service):
    service.load(
        {"unit_id": "clean", "sampled_on": "2024-03-01", "water_ppm": 8, "furan_ppm": 0.01},
        {"unit_id": "worn", "sampled_on": "2024-03-01", "furan_ppm": 9},
        {"unit_id": "untested", "station": "North"},
    )
    service.night("2024-04-01")
    found = {name: service.health(name) for name in ("clean", "worn", "untested")}
    assert {name: unit["grade"] for name, unit in found.items()} == {"clean": None, "worn": 5, "untested": None}
    assert {(unit["evidence"], unit["next_test"]) for unit in found.values()} == {("insufficient", "gas")}


def test_a_unit_with_only_its_age_or_a_label_on_record_is_ungraded(service):
    service.load({"unit_id": "aged", "sampled_on": "2024-01-01", "age_years": 30, "oil_temperature_c": 40})
    service.load({"unit_id": "labelled", "sampled_on": "2024-01-01", "ageing_grade": 2})
    service.night("2024-02-01")
    assert [service.health(unit)["grade"] for unit in ("aged", "labelled")] == [None, None]


def test_time_alone_makes_a_unit_stale_and_changes_no_score(service):
    service.sample("T1", "2020-01-01")
    service.night("2020-02-01")
    before = service.health("T1")
    outcome = service.night("2023-01-01")
    after = service.health("T1")
    assert outcome.counts["units scored"] == 0
    assert (after["grade"], after["health_index"]) == (before["grade"], before["health_index"])
    assert (after["evidence"], after["next_test"]) == ("stale", "gas")
    assert after["reason"].startswith("The last gas result is 3.0 years old.")


def test_new_oil_does_not_renew_the_paper(service):
    service.sample("T1", "2023-01-01", furan_ppm=8)
    service.sample("T1", "2024-01-01", furan_ppm=0.01)
    service.night("2024-02-01")
    unit = service.health("T1")
    assert unit["grade"] == 5
    assert unit["ageing_grade"] >= 4
    assert "furan 8 ppm at its worst" in unit["drivers"]


def test_water_that_is_normal_in_an_ester_does_not_age_the_unit(service):
    wet = {"water_ppm": 350, "acidity_mgkoh_g": 0.45, "df_pct": 1.9}
    service.sample("ester", "2024-03-01", fluid="ester", **wet)
    service.sample("mineral", "2024-03-01", **wet)
    service.night("2024-04-01")
    assert service.health("ester")["grade"] <= 2 < service.health("mineral")["ageing_grade"]
    assert "kind of ester" in service.health("ester")["reason"]


def test_every_value_is_shown_with_its_source(service):
    service.sample("T1", "2023-01-01", water_ppm=18)
    service.sample("T1", "2024-01-01", water_ppm=None)
    service.night("2024-02-01")
    inputs = {row["measurement"]: row for row in service.rows("SELECT * FROM thi.unit_inputs")}
    assert (inputs["co_ppm"]["source"], inputs["co_ppm"]["value"]) == ("measured", 90)
    assert (inputs["tdcg_ppm"]["source"], inputs["tdcg_ppm"]["value"]) == ("derived", 107)
    water = inputs["water_ppm"]
    assert (water["source"], water["last_measured_value"], str(water["last_measured_on"])) == (
        "imputed",
        18,
        "2023-01-01",
    )
    assert water["low"] < water["value"] < water["high"]
    assert (service.health("T1")["evidence"], service.health("T1")["next_test"]) == ("partial", "oil")


def test_the_next_test_is_the_one_that_the_grade_hangs_on(service):
    service.sample("T1", "2018-01-01", furan_ppm=1.2)
    service.sample("T1", "2024-01-01", furan_ppm=None, df_pct=None)
    service.night("2024-02-01")
    assert service.health("T1")["next_test"] == "furan"


def test_units_rank_within_a_grade_by_how_far_they_are_past_their_limits(service):
    for name, acetylene in (("bad", 60), ("worse", 600), ("worst", 6000)):
        service.sample(name, "2024-03-01", c2h2_ppm=acetylene)
    service.night("2024-04-01")
    ranked = service.rows("SELECT unit_id, grade FROM thi.fleet_health ORDER BY health_index DESC")
    assert [tuple(row.values()) for row in ranked] == [("worst", 5), ("worse", 5), ("bad", 5)]
