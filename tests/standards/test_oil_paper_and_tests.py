import pytest

from tests.standards.cases import gas, judge, only
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.standards.findings import FLOOR_COLUMNS

DAY, LATER = "2020-01-01", "2021-01-01"


@pytest.mark.parametrize(
    ("values", "floor", "oil_class"),
    [
        ({"water_ppm": 30}, 1, "good"),
        ({"water_ppm": 40}, 1, "fair"),
        ({"water_ppm": 41}, 2, "poor"),
        ({"water_ppm": 81}, 3, "very poor"),
        ({"bdv_kv": 20}, 2, "poor"),
        ({"bdv_kv": 19}, 3, "very poor"),
        ({"bdv_d877_kv": 27}, 1, "good"),
        ({"bdv_d1816_2mm_kv": 33}, 2, "poor"),
        ({"df_25c_pct": 1.5}, 2, "poor"),
        ({"df_90c_pct": 1.5}, 1, "good"),
        ({"ift_mn_m": 21, "acidity_mgkoh_g": 0.31}, 3, "poor"),
        ({"bdv_d877_kv": 25, "bdv_d1816_2mm_kv": 33}, 2, "poor"),
    ],
)
def test_oil_is_classed_by_test_and_method(values, floor, oil_class):
    unit = judge(only(DAY, **values))
    assert (unit.floor, unit.oil_class) == (floor, oil_class)


@pytest.mark.parametrize(("kv", "floor"), [(72.5, 1), (110, 2), (170, 2), (400, 3)])
def test_a_higher_voltage_has_stricter_limits(kv, floor):
    unit = judge(only(DAY, bdv_kv=32), rated_kv=kv)
    assert (unit.floor, unit.caveats) == (floor, "")


@pytest.mark.parametrize("kv", [None, 0])
def test_an_unknown_rating_takes_the_lowest_class_and_says_so(kv):
    unit = judge(only(DAY, water_ppm=45), rated_kv=kv)
    assert unit.reason == "Water 45 ppm on 2020-01-01 is above 40 ppm (IEC 60422, up to 72.5 kV)."
    assert "No voltage rating" in unit.caveats


def test_a_newer_breakdown_by_another_method_replaces_the_older():
    assert judge(only(DAY, bdv_d877_kv=15), only(LATER, bdv_d1816_2mm_kv=50)).floor == 1
    assert judge(only(DAY, bdv_d877_kv=15), only(LATER, water_ppm=5)).floor == 3


@pytest.mark.parametrize(
    ("furan", "dp", "floor"), [(0, 1200, 1), (1, 431, 1), (1.3, 398, 3), (4.4, 247, 4), (7, 189, 5)]
)
def test_paper_is_floored_by_chendongs_dp(furan, dp, floor):
    unit = judge(only(DAY, furan_ppm=furan))
    assert (unit.dp, unit.floor) == (dp, floor)


def test_new_oil_does_not_renew_the_paper_but_a_rewind_does():
    record = only(DAY, furan_ppm=5), only(LATER, furan_ppm=0.02)
    changed = judge(*record, events=[("oil_change", "2020-06-01")])
    assert changed.floor == 4
    assert changed.reason.startswith("Furan 5 ppm on 2020-01-01, the worst on record, gives DP 231")
    assert judge(*record, events=[("rewind", "2020-06-01")])[["floor", "worst_furan_ppm"]].tolist() == [1, 0.02]


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("turns_ratio_deviation_pct", {0.5: 1, 0.6: 4}),
        ("winding_pf_pct", {0.5: 1, 0.7: 2, 1.1: 4}),
        ("impedance_deviation_pct", {3: 1, 3.1: 4}),
        ("excitation_deviation_pct", {7: 2, 11: 3}),
        ("polarisation_index", {1: 1, 0.9: 2}),
        ("insulation_resistance_mohm", {5000: 1, 50: 2, 2: 3}),
        ("sfra_r_low", {2: 1, 1.5: 2, 0.9: 4}),
        ("sfra_r_mid", {0.9: 2, 0.5: 4}),
        ("sfra_r_high", {0.5: 2}),
        ("coil_displacement_verdict", {0: 1, 1: 2, 2: 4}),
        ("partial_discharge_verdict", {2: 4}),
        ("insulator_damage_verdict", {2: 3}),
    ],
)
def test_electrical_tests_and_inspections_set_floors_that_outlast_other_samples(name, floors):
    assert {value: judge(only("2001-01-01", **{name: value}), gas(DAY)).floor for value in floors} == floors


def test_an_abnormal_test_names_its_components():
    assert judge(only(DAY, insulator_damage_verdict=2)).components == "bushings"
    assert judge(only(DAY, sfra_verdict=2, bdv_kv=25)).components == "winding conductors, core, oil"
    assert judge(gas(DAY, c2h4_ppm=900, ch4_ppm=200)).components == "winding conductors, core, tap changer"
    assert judge(gas(DAY)).components is None
    assert all(CATALOGUE[name].parts for name in FLOOR_COLUMNS)


def test_the_reason_leads_with_the_worst_finding_and_the_diagnostics_keep_them_all():
    unit = judge(gas(DAY, co2_ppm=20_000, h2_ppm=90, water_ppm=45, sfra_verdict=2))
    assert unit.reason.startswith("SFRA on 2020-01-01 was abnormal")
    assert unit.reason.endswith("1 more finding.")
    assert [line[0] for line in unit.findings.splitlines()] == list("4222")
