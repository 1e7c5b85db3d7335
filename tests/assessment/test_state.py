import numpy as np
import pandas as pd
import pytest

from thi_platform.assessment.changes import input_hashes
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.domain.state import current_state
from thi_platform.imputation.drift import drifted
from thi_platform.simulation.fleet import simulate


def state_of(*rows, **nameplate):
    samples = pd.DataFrame([{"unit_id": "T1", "sampled_on": pd.Timestamp(day), **values} for day, values in rows])
    fleet = Fleet.from_frames(samples, pd.DataFrame([{"unit_id": "T1", **nameplate}]))
    return {name: column[0] for name, column in current_state(fleet, 90).value.items()}


def gases(each):
    return dict.fromkeys(COMBUSTIBLE_GASES, each)


def test_a_value_is_used_as_it_is_only_within_the_window():
    state = state_of(("2024-01-01", {"furan_ppm": 1}), ("2024-01-02", {"water_ppm": 9}), ("2024-04-01", {"h2_ppm": 3}))
    assert state["water_ppm"] == 9
    assert np.isnan(state["furan_ppm"])


def test_a_later_label_does_not_age_the_measurements():
    assert state_of(("2020-01-01", {"water_ppm": 9}), ("2024-01-01", {"ageing_grade": 2}))["water_ppm"] == 9


def test_tdcg_its_rate_and_the_age_are_derived():
    state = state_of(("2024-01-01", gases(10)), ("2024-01-31", gases(20)), year_built=2003)
    assert (state["tdcg_ppm"], state["tdcg_rate_ppm_day"]) == (120, 2)
    assert state["age_years"] == pytest.approx(20.58, abs=0.01)


def test_a_reported_tdcg_cannot_hide_its_own_gases():
    assert state_of(("2024-01-01", gases(1000) | {"tdcg_ppm": 6}))["tdcg_ppm"] == 6000


def test_a_units_hash_follows_its_own_results_and_no_others():
    fleet = simulate(30, seed=1, samples=4).fleet()
    hashes = input_hashes(fleet)
    assert (input_hashes(fleet.select(np.array([7, 3]))) == hashes[[7, 3]]).all()
    fleet.values["water_ppm"][fleet.start[3]] = 12.345
    assert np.flatnonzero(input_hashes(fleet) != hashes).tolist() == [3]


def test_a_laboratory_that_switches_to_ppb_is_noticed_and_ageing_is_not():
    simulated = simulate(200, seed=2)
    assert drifted(simulated.fleet()) == {}
    simulated.samples.loc[simulated.samples["sampled_on"] > "2025-06-01", "furan_ppm"] *= 1000
    assert list(drifted(simulated.fleet())) == ["furan_ppm"]
