import pytest

from tests.standards.cases import BREATHING, CLEAN, PERFECT_OIL, gas, judge, only

DAY = "2020-01-01"


@pytest.mark.parametrize(
    ("values", "floor"),
    [
        ({}, 1),
        *(
            ({"h2_ppm": h2}, floor)
            for h2, floor in [(80, 1), (81, 2), (200, 2), (201, 3), (700, 3), (701, 4), (1801, 5)]
        ),
        *(({"c2h2_ppm": c2h2}, floor) for c2h2, floor in [(1, 1), (1.5, 3), (9, 3), (10, 4), (35, 4), (36, 5)]),
        ({"ch4_ppm": 401}, 4),
        ({"c2h4_ppm": 201}, 5),
        ({"c2h6_ppm": 1500}, 3),
        ({"co_ppm": 1500, "co2_ppm": 6000}, 2),
        ({"co_ppm": 1500, "co2_ppm": 3000}, 3),
        ({"co2_ppm": 50_000}, 2),
        ({"co_ppm": 1910}, 3),
        ({"c2h6_ppm": 4600}, 4),
        ({**BREATHING, "h2_ppm": 41}, 2),
        ({**BREATHING, "c2h2_ppm": 2}, 1),
    ],
)
def test_a_first_sample_is_floored_by_its_levels(values, floor):
    assert judge(gas(DAY, **values)).floor == floor


def test_arcing_is_very_bad_however_good_the_oil_and_the_reason_can_be_checked():
    unit = judge(gas(DAY, c2h2_ppm=500, **PERFECT_OIL))
    assert unit.floor == 5
    assert unit.reason == "C2H2 500 ppm on 2020-01-01 is above 35 ppm (IEEE C57.104-2008, top of condition 3)."
    assert (unit.duval_triangle, unit.dga_status, unit.gas_factor) == ("D1", 3, pytest.approx(43 / 18, abs=1e-3))


def test_a_high_risk_floor_needs_table_2_as_well_as_the_condition():
    assert judge(gas(DAY, c2h4_ppm=150), year_built=2000).floor == 4
    assert judge(gas(DAY, c2h4_ppm=150), year_built=1970).floor == 2


@pytest.mark.parametrize(
    ("built", "band", "floor"), [(None, "unknown", 2), (2015, "under 10", 3), (1980, "over 30", 1)]
)
def test_limits_go_by_age(built, band, floor):
    unit = judge(gas(DAY, c2h6_ppm=100), year_built=built)
    assert (unit.age_band, unit.floor) == (band, floor)


def test_a_birthday_seen_through_an_oil_sample_lifts_no_gas_floor():
    assert judge(gas(DAY, c2h4_ppm=150), only("2035-01-01", water_ppm=5), year_built=2000).floor == 4


def test_a_unit_is_breathing_if_its_ratio_is_high_unknown_or_keeps_crossing():
    assert judge(gas(DAY)).preservation == "sealed"
    assert judge(gas(DAY, **BREATHING)).preservation == "breathing"
    assert judge(only(DAY, **CLEAN)).preservation == "breathing"
    assert judge(gas(DAY), gas("2021-01-01", **BREATHING), gas("2022-01-01")).preservation == "breathing"
    assert judge(gas(DAY, **BREATHING), gas("2021-01-01"), gas("2022-01-01")).preservation == "sealed"


def test_a_fault_gas_above_table_1_is_moderate_only_while_it_rises():
    rising = judge(gas(DAY, h2_ppm=79), gas("2021-01-01", h2_ppm=120))
    assert (rising.floor, rising.dga_status, rising.above_table3) == (3, 2, "H2")
    assert "up from 79 ppm on 2020-01-01 (Table 3 allows 40 ppm more)" in rising.gassing
    steady = judge(gas(DAY, h2_ppm=80), gas("2021-01-01", h2_ppm=120))
    assert (steady.floor, steady.gassing) == (2, None)


def test_old_stable_acetylene_is_not_treated_as_new():
    assert judge(gas(DAY, c2h2_ppm=1.6), gas("2021-01-01", c2h2_ppm=1.9)).floor == 2
    assert judge(gas(DAY, c2h2_ppm=1.2), gas("2021-01-01", c2h2_ppm=1.9)).floor == 3
    assert judge(gas(DAY, c2h2_ppm=1.0), gas("2021-01-01", c2h2_ppm=1.2)).floor == 3


def test_the_rate_is_the_least_squares_slope_and_sets_status_3():
    unit = judge(gas("2019-01-01", h2_ppm=70), gas("2019-07-02", h2_ppm=90), gas("2019-12-31", h2_ppm=100))
    assert unit.h2_ppm_year == pytest.approx(30 * 365.25 / 364, abs=0.01)
    assert (unit.floor, unit.dga_status, unit.above_table4) == (3, 3, "H2")
    assert "a line fitted through 3 results since 2019-01-01 rises 30.1 ppm a year (Table 4 allows 20" in unit.reason


def test_the_same_rate_over_a_short_span_has_the_wider_limit():
    unit = judge(gas("2019-01-01", h2_ppm=85), gas("2019-04-02", h2_ppm=92), gas("2019-07-02", h2_ppm=100))
    assert (round(unit.h2_ppm_year), unit.dga_status) == (30, 2)


@pytest.mark.parametrize(
    "days", [("2019-01-01", DAY), ("2019-11-01", "2019-12-01", DAY), ("2017-01-01", "2019-01-01", DAY)]
)
def test_there_is_no_rate_without_three_samples_over_4_to_24_months(days):
    assert judge(*(gas(day, h2_ppm=10 * n) for n, day in enumerate(days))).h2_ppm_year is None


def test_the_rate_uses_only_the_newest_six_samples():
    samples = [gas(f"2019-{month:02}-01", h2_ppm=500 if month == 1 else 20) for month in range(1, 8)]
    assert judge(*samples).h2_ppm_year == 0


def test_a_rise_within_table_1_stays_at_status_1_until_it_is_confirmed():
    rise = gas(DAY), gas("2023-01-01", h2_ppm=60)
    assert judge(*rise)[["dga_status", "rise_unconfirmed", "floor"]].tolist() == [1, True, 1]
    assert judge(*rise, gas("2023-01-25", h2_ppm=62))[["dga_status", "rise_unconfirmed"]].tolist() == [2, False]
    assert judge(*rise, gas("2023-01-25", h2_ppm=8))[["dga_status", "rise_unconfirmed"]].tolist() == [1, False]


def test_two_rises_in_a_row_confirm_each_other():
    assert judge(gas(DAY), gas("2023-01-01", co_ppm=400), gas("2026-01-01", co_ppm=700)).dga_status == 2


def test_a_flicker_in_acetylene_is_no_rise():
    unit = judge(gas("2019-01-01"), gas("2019-07-01", c2h2_ppm=0.1), gas(DAY, c2h2_ppm=0.3))
    assert (unit.above_table3, unit.above_table4, unit.rise_unconfirmed) == (None, None, False)


@pytest.mark.parametrize("later", [{"water_ppm": 5}, {"tdcg_ppm": 50}, {"h2_ppm": 5, "ch4_ppm": 1}])
def test_only_a_newer_result_for_the_same_gas_lifts_its_floor(later):
    unit = judge(gas("2000-01-01", c2h2_ppm=500), only("2019-01-01", **later), only(DAY, **later))
    assert (unit.floor, unit.duval_triangle) == (5, "D1")


def test_a_reported_tdcg_stands_until_all_its_gases_are_measured_again():
    total = only("2019-01-01", tdcg_ppm=3000)
    assert judge(total)[["floor", "dga_status", "tdcg_condition"]].tolist() == [3, None, 3]
    assert judge(total, only(DAY, h2_ppm=5)).floor == 3
    assert judge(total, gas(DAY)).floor == 1
    assert judge(total, only(DAY, tdcg_ppm=100)).floor == 1


def test_an_incomplete_sample_is_held_to_the_total_of_what_it_has():
    assert judge(only(DAY, c2h6_ppm=5000)).floor == 4


def test_one_clean_sample_does_not_erase_a_fault():
    fault, clean = gas("2019-01-01", c2h2_ppm=50), gas(DAY)
    held = judge(fault, clean)
    assert (held.floor, held.gas_hold, held.awaits_clean_sample) == (3, True, True)
    assert "C2H2 50 ppm on 2019-01-01" in held.reason
    assert judge(fault, clean, gas("2020-01-20")).floor == 3
    assert judge(fault, clean, gas("2020-01-20"), gas("2020-02-01")).floor == 1


@pytest.mark.parametrize("later", [{"water_ppm": 5}, {"tdcg_ppm": 50}, {"h2_ppm": 5}])
def test_a_sample_without_the_gas_is_not_its_second_clean_one(later):
    assert judge(gas("2019-01-01", c2h2_ppm=50), gas(DAY), only("2021-01-01", **later)).floor == 3


def test_the_two_clean_samples_must_follow_each_other():
    record = gas("2019-01-01", h2_ppm=900), gas(DAY), gas("2021-01-01", h2_ppm=300), gas("2022-01-01")
    assert judge(*record).floor == 3
    assert judge(*record, gas("2023-01-01"), gas("2024-01-01", h2_ppm=300), gas("2025-01-01")).floor == 1


def test_a_high_total_is_held_too():
    assert judge(only("2019-01-01", tdcg_ppm=9000), only(DAY, tdcg_ppm=90)).floor == 3
    assert judge(only("2019-01-01", tdcg_ppm=9000), only(DAY, tdcg_ppm=90), gas("2021-01-01")).floor == 1


def test_a_clearance_ends_the_hold_but_not_a_measured_level_or_a_later_fault():
    fault = gas("2019-01-01", c2h2_ppm=50)
    assert judge(fault, gas(DAY), events=[("clearance", "2019-06-01")]).floor == 1
    assert judge(fault, events=[("clearance", "2019-06-01")]).floor == 5
    assert judge(fault, gas(DAY), events=[("clearance", "2018-06-01")]).floor == 3


@pytest.mark.parametrize("kind", ["degassing", "oil_change"])
@pytest.mark.parametrize("h2", [300, 3000])
def test_degassing_a_faulty_unit_does_not_make_it_very_good(kind, h2):
    record = gas("2019-01-01", h2_ppm=h2), gas(DAY), gas("2021-01-01")
    assert judge(record[0], events=[(kind, "2019-02-01")]).floor >= 3
    assert judge(*record, events=[(kind, "2019-02-01")]).floor == 2
    assert judge(*record, events=[(kind, "2019-01-01")]).floor == 2
    assert judge(*record, events=[(kind, "2019-02-01"), ("clearance", "2019-03-01")]).floor == 1


def test_a_hold_quotes_the_gas_that_was_furthest_past_its_limit():
    assert judge(gas("2019-01-01", c2h4_ppm=150, c2h2_ppm=200), gas(DAY)).reason.startswith("C2H2 200 ppm")


def test_degassing_a_healthy_unit_sets_no_floor():
    assert judge(gas("2019-01-01"), gas(DAY), events=[("degassing", "2019-02-01")]).floor == 1


def test_degassing_restarts_the_rate_so_that_new_gas_is_not_masked():
    record = [gas("2019-01-01", h2_ppm=190)]
    record += [gas(day, h2_ppm=h2) for day, h2 in [("2019-03-01", 20), ("2019-08-01", 55), (DAY, 90)]]
    assert judge(*record).gassing is None
    assert "since 2019-03-01" in judge(*record, events=[("degassing", "2019-02-01")]).gassing


def test_a_healthy_unit_has_no_fault_type():
    unit = judge(gas(DAY, co_ppm=1000))
    assert (unit.duval_triangle, unit.duval_pentagon) == (None, None)


def test_an_older_sample_lends_no_fault_type_to_a_newer_gas():
    assert judge(gas("2019-01-01"), only(DAY, c2h2_ppm=50)).duval_triangle is None
