from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from thi_platform.domain.fleet import Fleet
from thi_platform.evaluation.outlook import cut_in_time, energy_intensity
from thi_platform.outlook import shipped
from thi_platform.outlook.cases import MOST_CASES_OF_A_UNIT, Cases
from thi_platform.outlook.fitting import refit
from thi_platform.outlook.forecast import forecast
from thi_platform.outlook.history import FAULT_PPM, GASES
from thi_platform.outlook.paper import years_left
from thi_platform.outlook.shipped import shipped_forecaster
from thi_platform.outlook.skill import Ranking
from thi_platform.outlook.training import train_outlook
from thi_platform.simulation.fleet import simulate

QUIET = {"h2_ppm": 8.0, "ch4_ppm": 4.0, "c2h4_ppm": 2.0, "c2h2_ppm": 0.0}
CHANCES = ["p_gas_fault_1y", "p_gas_fault_2y"]


def unit(*samples, every=365, events=None):
    days = pd.Timestamp("2010-01-01") + pd.to_timedelta(np.arange(len(samples)) * every, "D")
    frame = pd.DataFrame([QUIET | sample for sample in samples]).assign(unit_id="T", sampled_on=days)
    return Fleet.from_frames(frame, events=events)


def outlook(*samples, **options):
    return forecast(unit(*samples, **options), shipped_forecaster()).iloc[0]


@pytest.fixture(scope="module")
def fleet():
    return simulate(300, seed=1).fleet()


def test_one_sample_of_one_unit_has_an_outlook():
    found = outlook({})
    assert 0 < found["p_gas_fault_1y"] < found["p_gas_fault_2y"] < 0.1
    assert found["drivers"] == "No fault gas is near its fault level."


@pytest.mark.parametrize("gas", GASES)
def test_a_gas_is_a_fault_past_its_level_and_not_at_it(gas):
    at, past = outlook({}, {gas: FAULT_PPM[gas]}), outlook({}, {gas: FAULT_PPM[gas] + 0.1})
    assert at["p_gas_fault_2y"] > 5 * outlook({}, {})["p_gas_fault_2y"]
    assert past[CHANCES].isna().all()
    assert past["drivers"].startswith("The newest sample is a gas fault already.")


def test_the_drivers_quote_the_level_the_rise_and_the_past_peak():
    assert outlook({"c2h2_ppm": 20}, {"c2h2_ppm": 1}, {"c2h2_ppm": 6})["drivers"] == (
        "C2H2 6 ppm is 67% of the fault level of 9 ppm, up from 1 ppm on 2011-01-01, and has been as high as 20 ppm."
    )


def test_a_gas_that_was_never_measured_is_named_as_a_guess():
    assert "C2H2 was not measured" in outlook({"c2h2_ppm": np.nan})["drivers"]


def test_a_repair_wipes_a_past_fault_from_the_outlook_and_degassing_does_not():
    def after(kind):
        events = pd.DataFrame({"unit_id": ["T"], "effective_on": [pd.Timestamp("2010-06-01")], "kind": [kind]})
        return outlook({"c2h2_ppm": 80}, {}, {}, events=events)["p_gas_fault_2y"]

    assert after("clearance") == outlook({}, {})["p_gas_fault_2y"] < after("degassing") / 2


@given(
    st.lists(
        st.fixed_dictionaries({gas: st.floats(0, limit) for gas, limit in FAULT_PPM.items()}), min_size=1, max_size=5
    ),
    st.sampled_from(GASES),
    st.floats(0, 1),
    st.integers(1, 4000),
)
def test_less_gas_in_the_newest_sample_never_raises_the_outlook(samples, gas, share, every):
    less = [*samples[:-1], samples[-1] | {gas: samples[-1][gas] * share}]
    assert (outlook(*less, every=every)[CHANCES] <= outlook(*samples, every=every)[CHANCES]).all()


def test_an_outlook_does_not_depend_on_the_rest_of_the_fleet(fleet):
    some = np.array([7, 250, 3])
    alone = forecast(fleet.select(some), shipped_forecaster())
    pd.testing.assert_frame_equal(alone, forecast(fleet, shipped_forecaster()).iloc[some].reset_index(drop=True))


def test_a_case_counts_if_a_fault_follows_or_the_unit_was_watched_for_a_year():
    fault = {"c2h4_ppm": 101}
    cases = Cases.of(unit({}, {}, {}, {}, fault, {}, {}, every=300))
    # The fault itself is no case, and the last sample has no future.
    assert cases.row.tolist() == [0, 1, 2, 3, 5]
    assert cases.fault.tolist() == [[False, False, False, True, False], [False, False, True, True, False]]
    assert cases.counts[1].tolist() == [True, True, True, True, False]
    assert not len(Cases.of(unit({}, fault, every=731)))


def test_a_unit_sampled_daily_gives_a_bounded_number_of_cases():
    assert 80 <= len(Cases.of(unit(*[{}] * 2000, every=1))) <= MOST_CASES_OF_A_UNIT


def test_adding_samples_after_the_cut_changes_no_forecast_made_at_it(fleet):
    cut, everyone = int(np.median(fleet.day)), np.arange(len(fleet))
    # Each unit's first sample after the cut is forecast with what was fitted at it. All that follows turns to arcing.
    first = fleet.last_row(fleet.previous_row(fleet.day > cut) < 0)
    later = np.arange(len(fleet.day)) > first[fleet.unit]
    arcing = replace(fleet, values=fleet.values | {"c2h2_ppm": np.where(later, 500, fleet.values["c2h2_ppm"])})
    found = []
    for each in (fleet, arcing):
        cases = Cases.of(each)
        chance = cut_in_time(each, cases, shipped_forecaster(), np.array([cut]))
        found.append(pd.DataFrame(chance.T, cases.row).reindex(first).dropna())
    both = found[0].index.intersection(found[1].index)
    assert len(both) > 200
    pd.testing.assert_frame_equal(found[0].loc[both], found[1].loc[both])

    known = refit(Cases.of(fleet.select(everyone, cut)), shipped_forecaster())
    assert not np.allclose(known.weights, shipped_forecaster().weights)
    assert np.allclose(forecast(fleet.at_rows(both.to_numpy()), known)[CHANCES], found[0].loc[both], atol=1e-4)


def test_a_refit_expects_about_as_many_faults_as_its_fleet_had(fleet):
    cases = Cases.of(fleet)
    seen = cases.fault[cases.teaches].sum()
    expected = refit(cases, shipped_forecaster()).predict(cases.history)[cases.teaches].sum()
    assert seen > 30
    assert expected == pytest.approx(seen, rel=0.15)


def test_the_gate_passes_a_sound_refit_and_stops_one_that_is_worse_than_the_active_model(fleet):
    cases, start = Cases.of(fleet), shipped_forecaster()
    assert not train_outlook(cases, start, None, 0).objections
    upside_down = replace(start, calibration=np.array([0.3, 12.0]))
    objections = train_outlook(cases, upside_down, refit(cases, start), 0).objections
    assert "the active model's is" in objections[0]


def test_a_fleet_behind_the_shipped_parameters_is_given_those_fitted_without_it(fleet, monkeypatch):
    other = simulate(60, seed=2).fleet()
    document = shipped.fit_shipped({"one": fleet, "other": other})
    monkeypatch.setattr(shipped, "_document", lambda: document)
    blind, name = shipped.never_fitted_on(fleet.select(np.arange(len(fleet)), np.median(fleet.day)))
    assert name == "one"
    assert not np.allclose(blind.weights, shipped.shipped_forecaster().weights)
    assert shipped.never_fitted_on(simulate(60, seed=3).fleet())[1] is None


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(1, 3)), min_size=1).filter(lambda r: r[0][1]))
def test_average_precision_is_scikit_learns_with_ties_and_weights(rows):
    score, fault, weight = map(np.array, zip(*rows, strict=True))
    expected = average_precision_score(fault, score, sample_weight=weight)
    assert Ranking(score, fault).average_precision(weight) == pytest.approx(expected)


def test_energy_intensity_has_its_worked_value():
    assert energy_intensity({"ch4_ppm": 94, "c2h6_ppm": 134, "c2h4_ppm": 30, "c2h2_ppm": 0}) == pytest.approx(
        1.0248, 1e-4
    )


@pytest.mark.parametrize(
    ("dp", "age", "years"), [(400, 40, 66.67), (250, 30, 10), (180, np.nan, 0), (400, np.nan, np.nan), (400, 0, np.nan)]
)
def test_paper_life_extrapolates_the_inverse_of_dp(dp, age, years):
    assert years_left(np.array([dp], float), np.array([age]))[0] == pytest.approx(years, abs=0.01, nan_ok=True)
