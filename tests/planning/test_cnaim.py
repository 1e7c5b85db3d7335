"""CNAIM against Ofgem's worked examples (appendix F), its tables of weights, and the reference cases."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.standards.cases import gas, one_unit, only
from thi_platform.planning.assumed import ASSUMPTIONS, assumed_bits
from thi_platform.planning.cnaim import consequence, curve
from thi_platform.planning.cnaim.oil import gas_score
from thi_platform.planning.cnaim.terms import Inputs, combine
from thi_platform.planning.costs import load_costs
from thi_platform.planning.inputs import inputs_of
from thi_platform.planning.risk import Risk, major_failure_scale
from thi_platform.workflows.scoring import score_fleet

COSTS = load_costs()
GASES = ("h2_ppm", "ch4_ppm", "c2h4_ppm", "c2h6_ppm", "c2h2_ppm")
EXAMPLE_4 = {"rated_kv": 33, "year_built": 1975, "age": 40, "coast_km": 5, "altitude_m": 100, "corrosion_category": 3}
EXAMPLE_4 |= {"peak_load_pct": 50, "taps_per_day": 5}


def one(value):
    return np.array([value], float)


def risk(grade=1, **inputs):
    return Risk(Inputs(1, {name: one(value) for name, value in inputs.items()}), one(grade), COSTS)


def stored(samples, events=(), **nameplate):
    return Risk(inputs_of(one_unit(samples, events, **nameplate), 2020), one(1), COSTS)


def assumed(unit):
    bits = int(assumed_bits(unit.inputs)[0])
    return "; ".join(text for place, (text, _) in enumerate(ASSUMPTIONS) if bits >> place & 1)


def near(value):
    return pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize(("factors", "result"), [((1.2, 1, 1.1, 1.02, 0.9), 1.26), ((1, 1, 0.8, 1, 0.9), 0.75)])
def test_factors_combine_as_in_ofgems_examples(factors, result):
    assert combine(list(map(one, factors)), 4, divider=2) == near(result)


@pytest.mark.parametrize(
    ("age", "factor", "collar", "initial", "later", "probability"),
    [
        (1, 1, 0.5, 0.52962, 0.70620, 0.00827),
        (50, 1, 0.5, 5.5, 6.45340, 0.02614),
        (25, 1.4, 5.5, 2.10768, 7.57208, 0.03945),
    ],
)
def test_scores_grow_as_in_ofgems_first_three_examples(age, factor, collar, initial, later, probability):
    rate = curve.ageing_rate(one(50 / 1.2))
    start = curve.initial_score(rate, one(age))
    ahead = curve.Path.of(np.maximum(start * factor, collar), rate, one(age)).after([5])[0]
    assert (start[0], ahead[0], 0.00029 * curve.failure_curve(ahead)[0]) == near((initial, later, probability))


def test_the_transformer_of_ofgems_fourth_example_is_in_the_best_band():
    unit = risk(**EXAMPLE_4)
    assert [part.expected_life[0] for part in (unit.main, unit.tap)] == near([54.54545, 60.60606])
    assert [part.score[0] for part in (unit.main, unit.tap)] == near([2.90174, 2.43382])
    assert curve.band(unit.cnaim_score) == 0


def test_the_oil_of_ofgems_fifth_example_raises_it_to_the_third_band():
    before, now = (
        gas_score(dict(zip(GASES, map(one, ppm), strict=True)))[0]
        for ppm in ((10, 10, 10, 10, 5), (50, 25, 25, 25, 10))
    )
    unit = risk(**EXAMPLE_4, water_ppm=15, acidity_mgkoh_g=0.2, bdv_kv=25, gas_score=now, previous_gas_score=before)
    assert (before, now) == (240, 1040)
    assert unit.main.modifiers["gas"].collar == near(4.727)
    assert unit.main.initial_score * unit.main.condition.factor == near(4.73950)
    assert (unit.cnaim_score, curve.band(unit.cnaim_score)) == (5.5, 2)


def test_the_consequences_are_those_of_ofgems_example_without_its_rounding():
    unit = risk(rated_kv=33, secondary_kv=11, rated_mva=24, bunded=1, watercourse_m=100, load_at_risk_mva=10)
    assert [part[0] for part in unit.parts.values()] == near([96_468, 23_502, 13_638, 19_293])
    assert consequence.criticality(unit.consequence, unit.reference_consequence) == 1


def test_the_long_term_weights_and_matrix_cells_are_ofgems():
    hv, ehv = (curve.long_term_weights(k) for k in curve.K_BY_CLASS[1:3])
    assert hv.round(4).tolist() == [0.0431, 0.1559, 0.3250, 0.5330, 0.8121]
    assert ehv == near([0.2511, 0.9075, 1.8915, 3.1021, 4.7271])
    cells = {kv: risk(rated_kv=kv).reference_consequence * ehv for kv in (33, 132)}
    assert cells[33] == near([39_470, 142_648, 297_320, 487_612, 743_041])
    assert cells[132] * consequence.MATRIX_MULTIPLIERS[3] == near([354_504, 1_281_212, 2_670_427, 4_379_556, 6_673_737])


def test_the_reference_cases_agree_from_file_to_view(thi, settings, db, tmp_path, reference_data):
    cases = pd.read_csv(reference_data / "cnaim-vectors.csv").rename(columns={"id": "unit_id"})
    names = {"kv": "rated_kv", "lv_kv": "secondary_kv", "mva": "rated_mva", "corrosion": "corrosion_category"}
    names |= {"water_m": "watercourse_m"}
    plain = ["placement", "coast_km", "altitude_m", "util_pct", "taps_per_day", "access", "type_risk", "location_risk"]
    plain += ["bunded", "customers", "load_mva", "secure"]
    # No one year suits every case's age and period of build, so there are two.
    cases["year"] = np.where(cases["pre1980"] == 1, 2009, 2026)
    cases["year_built"] = cases["year"] - cases["age"]
    tests = {"water_ppm": "water_ppm", "acid_mgkohg": "acidity_mgkoh_g", "bdv_kv": "bdv_kv", "ffa_ppm": "furan_ppm"}
    now = cases.rename(columns=tests | {name[:-4]: name for name in GASES})[["unit_id", *tests.values(), *GASES]]
    before = cases.rename(columns={f"prev_{name[:-4]}": name for name in GASES})[["unit_id", *GASES]]
    samples = pd.concat([before.assign(sampled_on="2007-01-01"), now.assign(sampled_on="2008-01-01")])
    samples.dropna(thresh=3).to_csv(tmp_path / "samples.csv", index=False)
    cases[["unit_id", "year_built", *names, *plain]].rename(columns=names).to_csv(tmp_path / "units.csv", index=False)
    assert thi("ingest", tmp_path / "units.csv", tmp_path / "samples.csv").exit_code == 0
    query = """
        SELECT expected_life_years, initial_score, condition_factor, collar, main_score, tap_changer_score,
            r.cnaim_score, r.cnaim_pof, f.cnaim_score, f.cnaim_pof, financial_consequence, safety_consequence,
            environmental_consequence, network_consequence, consequence, cnaim_risk, cnaim_band, cnaim_criticality
        FROM thi.unit_risk r JOIN thi.risk_forecast f USING (unit_id) WHERE unit_id = %s AND f.year = r.year + 10"""
    columns = "expected_life initial_score factor collar main_score tap_score score pof score_10y pof_10y "
    columns += "cof_financial cof_safety cof_environmental cof_network cof risk"
    for year, chosen in cases.groupby("year"):
        score_fleet(settings, date(year, 6, 1))
        for _, case in chosen.iterrows():
            expected = [case[f"expected_{name}"] for name in columns.split()]
            *figures, band, criticality = db.execute(query, (str(case["unit_id"]),)).fetchone()
            assert np.array(figures, float) == pytest.approx(expected, rel=1e-3, nan_ok=True), case["case"]
            assert (band, criticality) == (case["expected_hi_band"], case["expected_criticality"])
    assert len(cases) == 12


def test_inspections_combine_and_set_their_collars():
    unit = risk(rated_kv=66, age=10, tank_condition=3, cooler_condition=4, kiosk_condition=3, cable_box_condition=4)
    assert unit.main.modifiers["observed"].factor == near(1.4 + (0.4 + 0.3) / 1.5)
    assert unit.cnaim_score == 5.5
    assert risk(rated_kv=11, age=10, tank_condition=0, cooler_condition=4).main.condition.factor == near(0.9)
    assert risk(rated_kv=66, age=10, tap_interior_condition=4).tap.score == 8


def test_a_unit_with_no_age_has_no_score_but_keeps_the_risk_of_its_grade():
    unit = risk(5, rated_kv=66)
    assert np.isnan(unit.cnaim_score)
    assert assumed(unit).startswith("no age")
    assert unit.yearly([0])[0] == near(risk(5, rated_kv=66, age=5).yearly([0])[0])


@pytest.mark.parametrize(("kv", "is_outside"), [(0.4, True), (11, False), (69, True), (132, False), (400, True)])
def test_a_voltage_outside_cnaim_is_said_to_be(kv, is_outside):
    assert ("outside CNAIM's scope" in assumed(risk(rated_kv=kv, age=1))) is is_outside


def test_an_input_that_is_given_is_not_listed_as_assumed():
    assert len(ASSUMPTIONS) < 64
    assert "coast_km" in assumed(risk(rated_kv=33, age=1))
    assert "coast_km" not in assumed(risk(**EXAMPLE_4))


def test_a_units_own_price_overrules_its_class_and_scales_the_cost_of_repair():
    unit = risk(rated_kv=33, rated_mva=30, replacement_cost=1e6)
    assert (unit.replacement_cost[0], unit.parts["financial"][0]) == near((1e6, 0.22e6))


def test_astm_breakdown_and_an_esters_water_are_not_scored():
    unit = stored([only("2019-01-01", bdv_d877_kv=28, water_ppm=200)], fluid="ester", rated_kv=66, year_built=2000)
    assert unit.main.modifiers["oil"].factor == 1
    assert "ASTM" in assumed(unit) and "not mineral oil" in assumed(unit)


def test_a_rewind_renews_the_main_transformer_and_not_the_tap_changer():
    unit = stored(
        [gas("2010-01-01", c2h2_ppm=500, furan_ppm=8)], [("rewind", "2015-03-01")], rated_kv=66, year_built=1970
    )
    assert (unit.main.age, unit.main.collar, unit.tap.age) == (5, 0.5, 50)


def test_gas_is_not_compared_across_a_degassing():
    samples = [gas("2018-01-01", h2_ppm=500), gas("2019-01-01", h2_ppm=30)]
    assert stored(samples, rated_kv=66).main.modifiers["gas"].factor == 0.9
    assert stored(samples, [("degassing", "2018-06-01")], rated_kv=66).main.modifiers["gas"].factor == 1


def test_an_age_on_a_sample_is_carried_forward():
    assert stored([gas("2015-06-01", age_years=30)]).main.age == 35


def test_a_lone_bad_unit_is_not_given_the_average_rate():
    assert 10 * major_failure_scale(0.0053, 1, 10) > 4 * 0.0053


@given(st.sampled_from([11, 33, 132]), st.floats(0, 120) | st.just(np.nan), st.floats(0, 3440), st.integers(1, 4))
def test_risk_never_falls_with_time_or_a_worse_grade_or_below_cnaims(kv, age, gases, grade):
    better, worse = (risk(each, rated_kv=kv, age=age, gas_score=gases) for each in (grade, grade + 1))
    years = np.arange(31)
    assert (np.diff(better.yearly(years)) >= 0).all()
    assert (worse.yearly(years) >= better.yearly(years) * (1 - 1e-12)).all()
    assert not (better.scores(years) < better.main.path.after(years)).any()
