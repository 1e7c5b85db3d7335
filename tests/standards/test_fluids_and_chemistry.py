import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.standards.cases import gas, judge, only
from thi_platform.domain.severity import Severity
from thi_platform.standards import duval
from thi_platform.standards.oil_chemistry import water_in_paper

DAY, LATER = "2020-01-01", "2021-01-01"


@pytest.mark.parametrize(
    ("values", "kv", "floor", "severity"),
    [
        ({"bdv_kv": 10}, 33, 3, Severity.HIGH),
        ({"water_ppm": 120}, 33, 3, Severity.HIGH),
        ({"acidity_mgkoh_g": 0.9}, 33, 3, Severity.MEDIUM),
        ({"water_ppm": 45, "bdv_kv": 28}, 33, 3, Severity.NONE),
        ({"water_ppm": 25}, 275, 3, Severity.MEDIUM),
        ({"bdv_kv": 45}, 275, 3, Severity.MEDIUM),
        ({"acidity_mgkoh_g": 0.2}, 275, 2, Severity.NONE),
        ({"bdv_d1816_2mm_kv": 46}, 138, 2, Severity.NONE),
        ({"bdv_d1816_1mm_kv": 29}, 230, 3, Severity.MEDIUM),
        ({"resistivity_gohm_m": 0.1, "df_90c_pct": 60}, 33, 2, Severity.NONE),
    ],
)
def test_oil_asks_for_a_look_when_it_is_very_poor_or_has_no_margin(values, kv, floor, severity):
    assert judge(only(DAY, **values), rated_kv=kv)[["floor", "abnormal_severity"]].tolist() == [floor, severity]


def test_very_poor_oil_quotes_the_highest_limit_passed():
    assert "is above 80 ppm, far past the limit of 40 ppm (IEC 60422" in judge(only(DAY, water_ppm=120)).reason


@pytest.mark.parametrize(
    ("values", "nameplate", "floor", "words"),
    [
        ({"dbds_ppm": 90}, {}, 2, "corrosive"),
        ({"corrosive_sulphur_verdict": 2}, {}, 2, "corrosive"),
        ({"dbds_ppm": 90, "passivator_ppm": 100}, {}, 1, None),
        ({"passivator_ppm": 20}, {}, 1, "Passivator 20 ppm"),
        ({"inhibitor_pct": 0.05}, {"inhibited": True}, 1, "Inhibitor 0.05%"),
        ({"inhibitor_pct": 0.05}, {}, 1, None),
        ({"pcb_ppm": 50}, {}, 1, "legal limit"),
        ({"water_ppm": 25, "oil_temperature_c": 20}, {}, 2, "45.5% of saturation at 20 °C"),
        ({"water_ppm": 25}, {}, 1, None),
    ],
)
def test_sulphur_additives_pcb_and_saturation(values, nameplate, floor, words):
    unit = judge(only(DAY, **values), **nameplate)
    assert unit.floor == floor
    assert words in unit.reason if words else unit.reason == ""


def test_water_in_paper_follows_the_published_isotherm_and_needs_warm_oil():
    assert water_in_paper(np.array([5, 10, 20, 30]), np.full(4, 40.0)).round(1).tolist() == [2.2, 2.9, 3.8, 4.6]
    estimates = [judge(only(DAY, water_ppm=12.4, oil_temperature_c=c)).water_in_paper_pct for c in (40, 30)]
    assert estimates == [2.9, None]


def test_a_lone_furan_spike_is_doubtful_until_a_retest_settles_it():
    record = [only(f"2020-0{month}-01", furan_ppm=furan) for month, furan in enumerate([0.02, 9, 0.1], 1)]
    unit = judge(*record)
    assert (unit.floor, unit.worst_furan_ppm, "doubtful" in unit.reason) == (3, 0.1, True)
    assert judge(*record, only(LATER, furan_ppm=0.1)).floor == 1
    assert judge(*record, only(LATER, furan_ppm=8)).floor == 5
    # An unrecorded oil change would explain a high first result, so that stands.
    assert judge(*record[1:], only(LATER, furan_ppm=0.1)).floor == 5


def test_one_bad_paper_result_sets_its_floor_and_is_called_unconfirmed():
    for result in ({"furan_ppm": 9}, {"dp": 180}):
        alone, twice = judge(only(DAY, **result)), judge(only(DAY, **result), only(LATER, **result))
        assert (alone.floor, twice.floor) == (5, 5)
        assert ("no second result" in alone.reason, "no second result" in twice.reason) == (True, False)


def test_dp_is_never_negative_and_upgraded_paper_is_older_than_its_furan_says():
    assert judge(only(DAY, furan_ppm=90)).dp == 100
    assert judge(only(DAY, furan_ppm=1), paper_type="upgraded")[["dp", "floor"]].tolist() == [345, 3]


@pytest.mark.parametrize(
    ("fluid", "healthy", "watch"),
    [
        ("soybean", {"c2h6_ppm": 230, "water_ppm": 180, "acidity_mgkoh_g": 0.25}, {"c2h6_ppm": 900}),
        ("ester", {"h2_ppm": 110, "ift_mn_m": 20}, {"co_ppm": 170}),
        ("sunflower", {"co_ppm": 490}, {"h2_ppm": 40}),
        ("synthetic", {"c2h2_ppm": 12, "co_ppm": 1300, "acidity_mgkoh_g": 0.9}, {"c2h4_ppm": 160}),
        ("silicone", {"co_ppm": 2900, "co2_ppm": 29_000, "water_ppm": 60}, {"co_ppm": 3100}),
    ],
)
def test_each_fluid_has_its_own_limits_and_none_hides_arcing(fluid, healthy, watch):
    samples = healthy, watch, {"c2h2_ppm": 60}, {"water_ppm": 2000}
    assert [judge(gas(DAY, **values), fluid=fluid).floor for values in samples] == [1, 2, 5, 3]


def test_triangle_3_moves_the_ethylene_lines_and_the_mineral_figures_are_left_out():
    sample = gas(DAY, ch4_ppm=700, c2h4_ppm=300)
    zones = {fluid: judge(sample, fluid=fluid).duval_triangle for fluid in ("mineral", "soybean", "silicone")}
    assert zones == {"mineral": "T2", "soybean": "T1", "silicone": "T2"}
    assert judge(sample, fluid="soybean")[["duval_pentagon", "duval_triangle_4"]].tolist() == [None, None]


def zone(codes):
    return duval.ZONES[codes[0]]


@pytest.mark.parametrize(
    ("gases", "centroid", "expected"),
    [
        ((29, 264, 204, 17, 0), (-22.24, -4.26), "O"),
        ((555, 489, 1050, 3520, 29), (6.29, -18.13), "T3-H"),
        ((754, 1127, 2647, 2590, 6), (-3.91, -14.63), "C"),
        ((2070, 1127, 31879, 38192, 55), (1.39, -25.29), "T3-H"),
        ((6, 12, 46, 9, 0), (-13.66, -15.93), "C"),
        ((31, 130, 192, 31, 0), (-17.30, -9.10), "O"),
    ],
)
def test_pentagon_2_gives_duvals_published_examples(gases, centroid, expected):
    gases = np.array(gases, float)[:, None]
    assert duval.pentagon_point(gases)[:, 0] == pytest.approx(centroid, abs=0.1)
    assert zone(duval.pentagon(gases, duval.PENTAGON_2_ZONES)) == expected


@pytest.mark.parametrize(
    ("figure", "zones"),
    [
        (
            duval.triangle_4,
            {(90, 9.5, 0.5): "PD", (5, 55, 40): "O", (20, 20, 60): "ND", (30, 60, 10): "C", (70, 15, 15): "S"},
        ),
        (
            duval.triangle_5,
            {
                (94, 5, 1): "O",
                (95, 0, 5): "PD",
                (65, 5, 30): "S",
                (75, 20, 5): "T2-H",
                (40, 20, 40): "ND",
                (50, 30, 20): "C",
                (30, 65, 5): "T3-H",
            },
        ),
    ],
)
def test_triangles_4_and_5(figure, zones):
    assert {gases: zone(figure(np.array(gases, float)[:, None])) for gases in zones} == zones


@given(st.lists(st.floats(1, 5000), min_size=5, max_size=5))
def test_the_finer_figures_never_rename_a_discharge_and_pentagon_2_leaves_no_thermal_point_out(values):
    gases = np.array(values)[:, None]
    first = duval.triangle(gases[2:])
    finer = duval.finer_zones(first, gases)
    if zone(first) in ("D1", "D2", "DT"):
        assert finer["duval_triangle_4"][0] == finer["duval_triangle_5"][0] == -1
    assert (finer["duval_pentagon_2"][0] >= 0) == zone(duval.pentagon(gases)).startswith("T")
