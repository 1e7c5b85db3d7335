import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.standards.cases import CLEAN, findings_of, gas, judge, one_unit, only
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.simulation.fleet import simulate
from thi_platform.standards.findings import FLOOR_COLUMNS

DAY = "2020-01-01"


@pytest.fixture(scope="module")
def fleet():
    simulated = simulate(300, seed=3, graded=0.3)
    rng = np.random.default_rng(0)
    samples = simulated.samples.copy()
    for name in CLEAN:
        samples[name] = samples[name].mask(rng.random(len(samples)) < 0.1)
    events = samples.sample(80, random_state=0).rename(columns={"sampled_on": "effective_on"})
    events["kind"] = rng.choice(["degassing", "oil_change", "rewind", "clearance"], len(events))
    return Fleet.from_frames(samples, simulated.units, events)


def test_a_units_findings_do_not_depend_on_its_neighbours(fleet):
    whole = findings_of(fleet)
    assert set(whole.floor) == {1, 2, 3, 4, 5}
    for units in np.array_split(np.random.default_rng(1).permutation(len(fleet)), [1, 2, 3, 40]):
        part = findings_of(fleet.select(units))
        assert part.reason.tolist() == whole.reason[units].tolist()
        expected = whole.diagnostics.iloc[units].reset_index(drop=True)
        pd.testing.assert_frame_equal(part.diagnostics, expected, check_dtype=False)


def test_every_floor_has_a_reason_and_nothing_else_does(fleet):
    found = findings_of(fleet)
    assert ((found.reason != "") == (found.floor > 1)).all()
    assert not any("nan" in reason.lower().split() or "NaT" in reason for reason in found.reason)


def test_units_without_samples_and_empty_fleets_are_examined(fleet):
    assert findings_of(fleet.select(np.arange(3), until=-1e6)).floor.tolist() == [1, 1, 1]
    assert findings_of(fleet.select(np.arange(0))).diagnostics.empty


@given(st.sampled_from(FLOOR_COLUMNS), st.floats(0, 1), st.floats(0, 1))
def test_a_worse_result_never_lowers_the_floor_or_the_excess(name, first, second):
    entry = CATALOGUE[name]
    low, high = sorted(entry.low + (entry.high - entry.low) * share**4 for share in (first, second))
    values = (round(low), round(high)) if entry.is_verdict else (low, high)
    better, worse = (judge(gas("2019-01-01"), gas(DAY, **{name: value})) for value in values)
    if entry.worse == "low":
        better, worse = worse, better
    assert worse.floor >= better.floor
    assert worse.excess >= better.excess


def test_a_draw_meets_the_limits_that_it_would_meet_if_it_were_measured():
    rng, count = np.random.default_rng(2), 400
    scales = {"h2_ppm": 60, "c2h2_ppm": 0.6, "water_ppm": 15, "bdv_kv": 80, "furan_ppm": 0.2, "winding_pf_pct": 0.1}
    draws = {name: np.float32(scale * rng.lognormal(0, 1.2, count)).round(2) for name, scale in scales.items()}
    draws["h2_ppm"] = draws["h2_ppm"].clip(max=1500)
    before, now = gas("2019-01-01", h2_ppm=60), only(DAY, co2_ppm=900)

    drawn = findings_of(one_unit([before, now])).floor_of_draws(np.array([0]), {k: v[None] for k, v in draws.items()})
    samples = pd.concat([pd.DataFrame([before] * count), pd.DataFrame(now | draws)]).reset_index(names="unit_id")
    assert drawn[0].tolist() == findings_of(Fleet.from_frames(samples)).floor.tolist()
    assert set(drawn[0]) == {1, 2, 3, 4, 5}


def test_draws_add_to_measured_findings_and_never_lift_them():
    found = findings_of(one_unit([only("2010-01-01", water_ppm=45), gas(DAY)]))
    draws = {"water_ppm": [[5, 45, 5, np.nan]], "bdv_kv": [[70, 70, 25, np.nan]], "h2_ppm": [[np.nan]]}
    floors = found.floor_of_draws(np.array([0]), {name: np.float32(values) for name, values in draws.items()})
    assert floors.tolist() == [[2, 2, 3, 2]]
