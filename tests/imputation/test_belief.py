from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from thi_platform.artefacts import Artefact
from thi_platform.assessment.grade import Models, assess
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, NAMES, in_family
from thi_platform.domain.state import current_state
from thi_platform.grading.inputs import AGEING, CONDITION, columns, severities
from thi_platform.grading.model import reference_model
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.noise import correlated_normals
from thi_platform.imputation.priors import population
from thi_platform.standards.limits import load_limits

GAS = {"h2_ppm": 12, "ch4_ppm": 8, "c2h6_ppm": 6, "c2h4_ppm": 4, "c2h2_ppm": 0, "co_ppm": 150, "co2_ppm": 1500}
OIL = {"water_ppm": 10, "acidity_mgkoh_g": 0.02, "bdv_kv": 65, "furan_ppm": 0.02}
ARCING = GAS | {"h2_ppm": 900, "c2h4_ppm": 300, "c2h2_ppm": 500}


def without(sample, *names):
    return {name: value for name, value in sample.items() if name not in names}


def test_every_measurement_has_a_prior_that_is_not_dangerous(unit, believe):
    belief, _ = believe(Imputer.untrained(), unit({"oil_temperature_c": 30, "colour": 1}))
    for name in NAMES:
        prior = population(name)
        assert (np.diff(prior.knots) > 0).all()
        if belief.imputed[name][0] and prior.danger is not None:
            assert (belief.value[name][0] < prior.danger) == (CATALOGUE[name].worse == "high"), name


@pytest.mark.parametrize("name", ["water_ppm", "tdcg_rate_ppm_day", "oil_temperature_c"])
def test_a_measurement_without_a_prior_may_have_any_possible_value(name, unit, believe, monkeypatch, request):
    entry = replace(CATALOGUE[name], prior=None)
    monkeypatch.setitem(CATALOGUE, name, entry)
    population.cache_clear()
    request.addfinalizer(population.cache_clear)
    belief, _ = believe(Imputer.untrained(), unit({"colour": 1}))
    assert entry.low <= belief.low[name][0] < belief.value[name][0] < belief.high[name][0] <= entry.high


@pytest.mark.parametrize("inputs", [AGEING, CONDITION])
def test_every_model_input_has_draws_however_little_is_known(imputer, unit, believe, inputs):
    _, draws = believe(imputer, unit({"colour": 1}), columns(inputs))
    assert np.isfinite(severities(inputs, {name: draws[name] for name in columns(inputs)})).all()


def test_measured_values_are_untouched_and_gaps_have_ordered_intervals(imputer, unseen_fleet, believe):
    belief, draws = believe(imputer, unseen_fleet)
    for name, value in current_state(unseen_fleet, 90).value.items():
        known, imputed = ~np.isnan(value), belief.imputed[name]
        assert not (known & imputed).any()
        assert (draws[name][known] == value[known, None].astype(np.float32)).all()
        assert (np.isfinite(belief.value[name]) == imputed).all()
        assert (belief.low[name] <= belief.value[name])[imputed].all()
        assert (belief.value[name] <= belief.high[name])[imputed].all()


def test_a_unit_gets_the_same_answer_alone_and_in_any_order(trained, unseen_fleet, believe):
    whole, whole_draws = believe(trained, unseen_fleet)
    for units in (np.arange(len(unseen_fleet))[::-1], *np.arange(12)[:, None]):
        part, draws = believe(trained, unseen_fleet.select(units))
        for name in NAMES:
            np.testing.assert_array_equal(part.high[name], whole.high[name][units])
            np.testing.assert_array_equal(*np.broadcast_arrays(draws[name], whole_draws[name][units]))


def test_a_stored_imputer_gives_the_same_draws(imputer, unseen_fleet, believe):
    restored = Imputer.from_artefact(Artefact.from_bytes(imputer.artefact.to_bytes()))
    np.testing.assert_equal(believe(restored, unseen_fleet)[1], believe(imputer, unseen_fleet)[1])


def test_a_healthy_unit_is_not_condemned_for_a_missing_gas_panel(imputer, unit):
    for history in ([], [GAS | OIL], [GAS | OIL] * 5):
        models = Models(imputer, reference_model())
        score = assess(unit(*history, OIL), models, load_limits(None), 90).scores.iloc[0]
        assert score["p_bad"] + score["p_very_bad"] < 0.04


@pytest.mark.parametrize("error", [-30, 30])
def test_a_test_that_the_unit_never_had_is_neither_perfect_nor_dangerous(trained, unit, believe, error):
    weights = trained.network.weights
    astray = replace(trained.network, weights=weights | {"shift": weights["shift"] * 0 + error})
    belief, _ = believe(replace(trained, network=astray), unit(ARCING))
    assert "acidity_mgkoh_g" in trained.widths
    assert 0.004 < belief.value["acidity_mgkoh_g"][0] < 0.15


def test_acetylene_that_was_never_detected_is_mostly_exactly_zero(imputer, unit, believe):
    _, draws = believe(imputer, unit(GAS, GAS, GAS, OIL))
    assert (draws["c2h2_ppm"] == 0).mean() > 0.75


@pytest.mark.parametrize("events", [(), [("degassing", 6)]])
@pytest.mark.parametrize("newest", [OIL, without(GAS, "c2h2_ppm")])
def test_one_arcing_sample_is_not_imputed_away(imputer, unit, believe, newest, events):
    belief, _ = believe(imputer, unit(*[GAS] * 5, ARCING, newest, events=events))
    assert belief.value["c2h2_ppm"][0] >= 499


def test_a_dangerous_total_is_not_forgotten_when_only_hydrogen_is_measured(imputer, unit, believe):
    belief, _ = believe(imputer, unit({"tdcg_ppm": 6000}, {"h2_ppm": 20}))
    assert belief.value["tdcg_ppm"][0] >= 5990
    assert not belief.learnt["c2h2_ppm"][0]


def test_new_oil_clears_the_acid_but_does_not_renew_the_paper(imputer, unit, believe):
    aged = GAS | {"acidity_mgkoh_g": 0.4, "furan_ppm": 3}
    before, _ = believe(imputer, unit(aged, aged, GAS))
    after, _ = believe(imputer, unit(aged, aged, GAS, events=[("oil_change", 2)]))
    assert after.value["acidity_mgkoh_g"][0] < 0.15 < 0.39 < before.value["acidity_mgkoh_g"][0]
    assert after.value["furan_ppm"][0] > 2.99


def test_an_abnormal_verdict_stays_abnormal_and_an_unknown_one_is_normal(imputer, unit, believe):
    belief, draws = believe(imputer, unit({"sfra_verdict": 2}, GAS))
    assert belief.value["sfra_verdict"][0] == 2
    assert {0, 1} <= set(np.unique(draws["degradation_verdict"])) <= {0, 1, 2}
    assert (draws["degradation_verdict"] == 0).mean() > 0.7


def test_the_gases_rise_together_and_add_up_to_the_total(imputer, unit, believe):
    belief, draws = believe(imputer, unit(GAS, GAS, OIL))
    np.testing.assert_allclose(draws["tdcg_ppm"], sum(draws[gas] for gas in COMBUSTIBLE_GASES), rtol=1e-5)
    np.testing.assert_allclose(draws["tdcg_rate_ppm_day"], (draws["tdcg_ppm"] - 180) / 365, atol=1e-5)
    assert np.corrcoef(belief.noise(256)["ch4_ppm"], belief.noise(256)["c2h6_ppm"])[0, 1] > 0.2


def test_missing_gases_share_what_is_left_of_a_measured_total(imputer, unit, believe):
    _, draws = believe(imputer, unit(GAS, without(GAS, "h2_ppm", "co_ppm") | {"tdcg_ppm": 400}))
    np.testing.assert_allclose(draws["h2_ppm"] + draws["co_ppm"], 400 - 18, atol=0.01)
    assert draws["h2_ppm"].std() > 1


def test_rounding_in_a_reported_total_is_not_taken_for_acetylene(trained, unit, believe):
    sample = without(GAS, "c2h2_ppm")
    assert not believe(trained, unit(GAS, sample | {"tdcg_ppm": 183}))[0].learnt["c2h2_ppm"][0]
    assert believe(trained, unit(GAS, sample | {"tdcg_ppm": 230}))[0].learnt["c2h2_ppm"][0]


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([{"bdv_d877_kv": 40}, {"bdv_d1816_1mm_kv": 30}, GAS], ["bdv_d1816_1mm_kv"]),
        ([{"bdv_d877_kv": 40}, {"bdv_d1816_1mm_kv": 30}], []),
        ([GAS], ["bdv_iec60156_kv"]),
    ],
)
def test_one_method_of_a_test_is_imputed_at_most(imputer, unit, believe, samples, expected):
    imputer = replace(imputer, methods=imputer.methods | {"breakdown": "bdv_iec60156_kv"})
    belief, _ = believe(imputer, unit(*samples))
    assert [name for name in in_family("breakdown") if belief.imputed[name][0]] == expected


def test_the_prior_follows_the_units_last_value_and_widens_with_time(unit, believe):
    recent, _ = believe(Imputer.untrained(), unit({"water_ppm": 30}, GAS))
    old, _ = believe(Imputer.untrained(), unit({"water_ppm": 30}, *[GAS] * 10))
    assert recent.value["water_ppm"][0] == old.value["water_ppm"][0] == 30
    assert recent.high["water_ppm"][0] < old.high["water_ppm"][0]
    assert not recent.learnt["water_ppm"][0]


@pytest.mark.parametrize("count", [1, 7, 256, 4000])
def test_the_noise_is_evenly_spread_for_any_number_of_draws(unit, believe, count):
    noise = believe(Imputer.untrained(), unit(GAS))[0].noise(count)
    assert abs(noise["water_ppm"].mean()) < 1e-9
    if count >= 256:
        # Independent random draws would be off by 0.03 at 256.
        assert abs(np.mean((noise["water_ppm"] > 0) & (noise["furan_ppm"] > 0)) - 0.25) < 0.012


def _result(name):
    entry = CATALOGUE[name]
    return st.integers(0, 2) if entry.is_verdict else st.floats(entry.low, entry.high, allow_subnormal=False)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.fixed_dictionaries({}, optional={name: _result(name) for name in NAMES}), min_size=1, max_size=3))
@example(samples=[{"oil_temperature_c": 0.0, "age_years": 30.0}])
def test_draws_are_physically_possible_whatever_was_measured(trained, unit, believe, samples):
    belief, draws = believe(trained, unit(*samples))
    for name in NAMES:
        if belief.imputed[name][0]:
            assert (draws[name] >= CATALOGUE[name].low).all(), name
            assert (draws[name] <= CATALOGUE[name].high).all(), name


def test_a_measurement_that_is_new_to_a_stored_imputer_gets_draws_and_moves_no_others(unit, believe):
    stored = Imputer.untrained().artefact
    kept = [position for position, name in enumerate(stored.config["correlated"]) if name != "o2_ppm"]
    older = Artefact(
        stored.config | {"correlated": [stored.config["correlated"][position] for position in kept]},
        {"correlation": stored.arrays["correlation"][np.ix_(kept, kept)]},
    )
    belief, draws = believe(Imputer.from_artefact(older), unit({"colour": 1}))
    then = correlated_normals(older.arrays["correlation"], tuple(older.config["correlated"]), 256)
    assert all((belief.noise(256)[name] == normals).all() for name, normals in then.items())
    assert np.ptp(draws["o2_ppm"]) > 0
