"""The same gas history gives the same verdict however often it is sampled."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.standards.cases import CLEAN, SEALED, findings_of, gas, judge, only
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.severity import Severity

END = pd.Timestamp("2020-12-01")
LABORATORY, MONITOR = {"component": "main tank", "series": ""}, {"component": "main tank", "series": "monitor"}


def ramp(every, name, start, per_day, days=280):
    return [
        gas(END - pd.Timedelta(days=ago), **{name: start + per_day * (days - ago)}) for ago in range(0, days + 1, every)
    ]


@given(st.sampled_from(["h2_ppm", "ch4_ppm", "c2h4_ppm", "c2h2_ppm"]), st.sampled_from([0, 0.05, 0.4, 1.5, 6, 30]))
def test_a_steady_rise_has_one_verdict_whether_sampled_daily_weekly_or_monthly(name, per_day):
    verdicts = {tuple(judge(*ramp(every, name, 0, per_day))[["floor", "gas_urgency"]]) for every in (1, 7, 14, 28)}
    assert len(verdicts) == 1


@pytest.mark.parametrize("every", [1, 3, 7, 30])
def test_frequent_sampling_does_not_switch_the_rate_off(every):
    unit = judge(*ramp(every, "ch4_ppm", 20, 0.5, days=210))
    assert unit.ch4_ppm_year == pytest.approx(0.5 * 365.25, rel=0.01)
    assert (unit.floor, unit.gas_urgency) == (3, Severity.MEDIUM)


def test_sensor_noise_on_healthy_units_is_not_gassing():
    rng, days = np.random.default_rng(0), pd.date_range(end=END, periods=180)
    frame = pd.MultiIndex.from_product([range(200), days], names=["unit_id", "sampled_on"]).to_frame(index=False)
    noisy = {name: (level * rng.normal(1, 0.1, len(frame))) for name, level in CLEAN.items()}
    fleet = Fleet.from_frames(frame.assign(**noisy | SEALED | {"c2h2_ppm": rng.normal(0.3, 0.3, len(frame)).clip(0)}))
    nights = fleet.select(np.repeat(np.arange(200), 30), np.tile(fleet.day.max() - np.arange(30), 200))
    assert set(findings_of(nights).floor) == {1}


def test_a_monitor_does_not_smooth_a_sudden_fault_away():
    quiet = ramp(1, "h2_ppm", 5, 0, days=40)
    unit = judge(*quiet, gas(END + pd.Timedelta(days=1), c2h2_ppm=60))
    assert (unit.floor, unit.gas_urgency) == (5, Severity.CRITICAL)


def test_no_rise_is_taken_between_a_monitor_and_the_laboratory():
    monitor = [sample | MONITOR for sample in ramp(1, "h2_ppm", 20, 0, days=400)]
    laboratory = [gas(day, h2_ppm=110) | LABORATORY for day in ("2020-01-01", "2020-12-01")]
    unit = judge(*monitor, *laboratory)
    assert (unit.floor, unit.gassing) == (2, None)


def test_a_quiet_monitor_lifts_no_laboratory_floor_and_the_laboratory_replaces_a_silent_monitor():
    quiet = [sample | MONITOR for sample in ramp(1, "h2_ppm", 5, 0, days=90)]
    assert judge(gas("2020-01-01", c2h2_ppm=80) | LABORATORY, *quiet).floor == 5
    high = [sample | MONITOR for sample in ramp(1, "c2h2_ppm", 80, 0, days=10)]
    clean = [gas(day) | LABORATORY for day in ("2021-06-01", "2022-06-01")]
    assert [judge(*high, *clean[:count]).floor for count in range(3)] == [5, 5, 1]
    assert "(by the monitor)" in judge(*high).reason


@pytest.mark.parametrize(
    ("later", "values", "floor", "urgency"),
    [
        ("2020-01-08", {"h2_ppm": 400}, 4, Severity.CRITICAL),
        ("2020-01-08", {"c2h4_ppm": 45}, 4, Severity.CRITICAL),
        ("2020-01-08", {"c2h2_ppm": 6}, 4, Severity.CRITICAL),
        ("2020-01-03", {"h2_ppm": 70}, 3, Severity.HIGH),
        ("2020-01-02", {"h2_ppm": 40}, 1, Severity.NONE),
        ("2021-01-01", {"h2_ppm": 400}, 3, Severity.MEDIUM),
    ],
)
def test_a_fast_rise_beyond_scatter_is_urgent_whatever_its_level(later, values, floor, urgency):
    assert judge(gas("2020-01-01"), gas(later, **values))[["floor", "gas_urgency"]].tolist() == [floor, urgency]


def test_a_fast_rise_can_be_checked_with_a_calculator():
    reason = judge(gas("2020-01-01"), gas("2020-01-11", c2h4_ppm=45)).reason
    assert (
        reason
        == "C2H4 45 ppm on 2020-01-11 is up from 1 ppm on 2020-01-01: 4.4 ppm a day, where over 2 is a fast rise."
    )


def test_a_gas_that_fell_is_not_gassing_whatever_line_is_fitted():
    unit = judge(gas("2019-01-01", h2_ppm=20), gas("2019-07-01", h2_ppm=190), gas("2020-01-01", h2_ppm=150))
    assert unit.gassing is None
    assert "fitted through 3 results" in unit.reason
    assert "fallen from 190 ppm on 2019-07-01" in unit.reason


def test_rising_carbon_monoxide_points_to_paper_only_with_a_low_ratio():
    before = gas("2020-01-01")
    unit = judge(before, gas("2020-04-01", co_ppm=1200, co2_ppm=2400))
    assert (unit.floor, unit.gas_urgency) == (3, Severity.MEDIUM)
    assert all(part in unit.gassing for part in ("1100 ppm (IEEE C57.104-2019 Table 2", "up from 100", "CO2/CO is 2,"))
    assert judge(before, gas("2020-04-01", co_ppm=1200, co2_ppm=8000)).floor == 2
    first = judge(gas("2020-04-01", co_ppm=1200, co2_ppm=2400))
    assert (first.floor, first.gassing, first.abnormal_severity) == (3, None, Severity.MEDIUM)


def test_an_alarming_first_sample_asks_for_a_look_and_a_steady_one_does_not():
    first = gas("2020-01-01", h2_ppm=500)
    assert judge(first).abnormal_severity == Severity.MEDIUM
    assert judge(gas("2020-01-01", c2h2_ppm=8)).abnormal_severity == Severity.HIGH
    assert judge(first, gas("2020-03-01", h2_ppm=500)).abnormal is None


def test_a_gas_that_later_samples_left_blank_stands_until_a_clearance():
    record = gas("2016-01-01", c2h2_ppm=900), *(only(f"{year}-01-01", h2_ppm=6) for year in (2017, 2018))
    assert judge(*record).floor == 5
    assert "two later samples left acetylene blank" in judge(*record).reason
    assert judge(*record, events=[("clearance", "2018-06-01")]).floor == 1


def test_a_sum_over_several_years_has_no_single_date():
    unit = judge(only("2015-01-01", c2h6_ppm=1500), only("2020-01-01", co_ppm=800))
    assert "TDCG 2300 ppm, the sum of each gas's newest result from 2015-01-01 to 2020-01-01, is above" in unit.reason


@pytest.mark.parametrize(("value", "shown"), [(86.123456, "86.1"), (80.004, "80.004"), (237.97163, "238")])
def test_values_have_a_laboratorys_precision_and_still_differ_from_their_limit(value, shown):
    assert judge(gas("2020-01-01", h2_ppm=value)).reason.startswith(f"H2 {shown} ppm")


def test_acetylene_from_a_tap_changer_that_shares_the_oil_counts_only_when_it_rises():
    steady = [gas(f"{year}-01-01", c2h2_ppm=level) for year, level in [(2017, 58), (2018, 63), (2019, 55), (2020, 60)]]
    assert (judge(*steady).floor, "tap_changer_shares_oil" in judge(*steady).caveats) == (5, True)
    assert judge(*steady, tap_changer_shares_oil=True)[["floor", "gassing"]].tolist() == [2, None]
    risen = judge(*steady, gas("2021-01-01", c2h2_ppm=160), tap_changer_shares_oil=True)
    assert (risen.floor, risen.gas_urgency) == (5, Severity.CRITICAL)
    assert judge(gas("2020-01-01", c2h2_ppm=2000), tap_changer_shares_oil=True).floor == 5


def test_a_ratio_or_else_the_nameplate_says_whether_a_unit_is_sealed():
    sample = only("2020-01-01", **CLEAN)
    assert judge(sample | {"o2_n2_ratio": 0.05}).preservation == "sealed"
    assert judge(sample, preservation="sealed").preservation == "sealed"
    assert judge(sample | {"o2_n2_ratio": 0.4}, preservation="sealed").preservation == "breathing"


@pytest.mark.parametrize(("name", "found", "checked"), [("h2_ppm", 650, 520), ("c2h2_ppm", 8, 6)])
def test_a_check_sample_that_reads_a_little_lower_confirms_a_fast_rise(name, found, checked):
    risen = gas("2020-01-01"), gas("2020-01-08", **{name: found})
    unit = judge(*risen, gas("2020-01-10", **{name: checked}))
    assert (unit.floor, unit.gas_urgency) == (4, Severity.CRITICAL)
    assert judge(*risen, gas("2020-01-10", **{name: found / 2})).gassing is None


def test_a_check_sample_days_later_does_not_show_that_a_first_result_is_stable():
    assert judge(gas("2020-01-01", c2h2_ppm=8), gas("2020-01-06", c2h2_ppm=8)).abnormal_severity == Severity.HIGH


def test_a_laboratorys_daily_follow_up_is_not_smoothed_like_a_monitors_noise():
    def daily(*values):
        return judge(*(gas(END + pd.Timedelta(days=day), c2h2_ppm=ppm) for day, ppm in enumerate(values)))

    assert daily(8, 9, 13).floor == 4
    assert daily(0, 1, 3).gassing.startswith("C2H2 3 ppm")


@pytest.mark.parametrize(("name", "modest", "high"), [("c2h6_ppm", 120, 600), ("co_ppm", 600, 1300)])
def test_a_fast_rise_of_ethane_or_carbon_monoxide_is_urgent_above_table_2(name, modest, high):
    def after_a_week(ppm):
        return judge(gas("2020-01-01"), gas("2020-01-08", co2_ppm=8000, **{name: ppm}))

    assert after_a_week(high)[["floor", "gas_urgency"]].tolist() == [3, Severity.HIGH]
    assert after_a_week(modest).gas_urgency < Severity.HIGH


def test_a_gas_that_a_check_sample_confirms_is_not_said_to_have_fallen():
    unit = judge(gas("2019-06-01"), gas("2020-01-08", c2h2_ppm=8), gas("2020-01-12", c2h2_ppm=6))
    assert unit.gassing.endswith("0 ppm on 2019-06-01, and within a laboratory's scatter of 8 ppm on 2020-01-08.")
