import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from thi_platform.domain.fleet import Fleet
from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.domain.state import current_state
from thi_platform.grading.reading import for_models
from thi_platform.imputation import training
from thi_platform.imputation.examples import MOST_SAMPLES_PER_UNIT, blank, make_examples, sample_rows
from thi_platform.imputation.gate import judge
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.training import train_imputer


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(training, "VALIDATION_CASES", 500)
    monkeypatch.setattr(training, "MOST_UPDATES", 200)


def snapshots(units, seed, level=1.0):
    """One sample a unit, in which the gases rise together."""
    rng = np.random.default_rng(seed)
    activity = level * rng.lognormal(3, 1, units)
    gases = {gas: (activity * rng.lognormal(0, 0.2, units)).round() for gas in COMBUSTIBLE_GASES}
    frame = pd.DataFrame(gases).assign(water_ppm=rng.lognormal(2.5, 0.4, units).round())
    return Fleet.from_frames(frame.assign(unit_id=np.arange(units).astype(str), sampled_on=pd.Timestamp("2020-01-01")))


def test_a_trained_imputer_beats_the_priors_and_passes_the_gate(candidate):
    figures = candidate.validation
    assert candidate.objections == []
    assert figures["candidate"]["loss"] < 0.95 * figures["priors"]["loss"]
    assert 0.85 < figures["candidate"]["coverage"] < 0.95
    assert {"h2_ppm", "water_ppm", "furan_ppm"} <= set(candidate.diagnostics["learnt"])
    json.dumps([candidate.settings, candidate.diagnostics, figures], allow_nan=False)


def test_the_gate_refuses_an_imputer_that_is_biased_or_overconfident(trained, unseen_fleet):
    def objections(imputer):
        return " ".join(judge(imputer, trained, unseen_fleet, 90, np.random.default_rng(0))[1])

    weights = trained.network.weights
    biased = replace(trained.network, weights=weights | {"output_bias": weights["output_bias"] + 1})
    assert objections(trained) == ""
    assert "population priors" in objections(replace(trained, network=biased))
    assert "active imputer" in objections(replace(trained, network=biased))
    assert "intervals hold only" in objections(replace(trained, widths=dict.fromkeys(trained.widths, 0.3)))


def test_a_shrunken_fleet_does_not_replace_a_trained_imputer(trained):
    assert train_imputer(snapshots(3, 0), 0, 90, trained).objections
    assert not train_imputer(snapshots(3, 0), 0, 90, Imputer.untrained()).objections


def test_the_same_seed_gives_the_same_imputer(brief):
    first, again, other = (train_imputer(snapshots(80, 0), seed, 90, None).artefact for seed in (0, 0, 1))
    np.testing.assert_equal(first.arrays, again.arrays)
    assert first.config == again.config != other.config


def test_one_sample_a_unit_teaches_how_the_gases_go_together(brief, believe):
    imputer = Imputer.from_artefact(train_imputer(snapshots(150, 0), 0, 90, None).artefact)
    unseen = snapshots(100, 1)
    belief, _ = believe(imputer, blank(unseen, {"ch4_ppm": np.ones(100, bool)}))
    assert belief.learnt["ch4_ppm"].all()
    assert np.abs(np.log((belief.value["ch4_ppm"] + 1) / (unseen.values["ch4_ppm"] + 1))).mean() < 0.3


def test_a_fleet_of_faults_does_not_make_an_untested_unit_faulty(brief, unit, believe):
    imputer = Imputer.from_artefact(train_imputer(snapshots(100, 0, level=100), 0, 90, None).artefact)
    belief, _ = believe(imputer, unit({"water_ppm": 10}))
    assert "c2h2_ppm" in imputer.widths
    assert not belief.learnt["c2h2_ppm"][0]
    assert belief.value["c2h2_ppm"][0] <= 1
    assert belief.value["h2_ppm"][0] < 100


def test_a_test_that_is_kept_for_suspect_units_does_not_condemn_the_rest(brief, unit, believe):
    fleet, rng = snapshots(300, 0), np.random.default_rng(0)
    suspect = np.where(np.arange(300) < 100, rng.choice([0, 2], 300, p=[0.3, 0.7]), np.nan)
    fleet = replace(
        fleet, values=fleet.values | {"sfra_verdict": suspect, "winding_pf_pct": rng.uniform(0.2, 0.4, 300)}
    )
    imputer = Imputer.from_artefact(train_imputer(fleet, 0, 90, None).artefact)
    assert "sfra_verdict" in imputer.widths
    assert not believe(imputer, unit({"winding_pf_pct": 0.3}), ())[0].imputed["sfra_verdict"][0]
    belief, _ = believe(imputer, unit({"winding_pf_pct": 0.3}))
    assert belief.value["sfra_verdict"][0] == 0
    assert not belief.learnt["sfra_verdict"][0]


def test_daily_monitor_readings_do_not_make_a_year_long_gap_look_certain(brief, unit, believe):
    rng, units, days = np.random.default_rng(0), 40, 900
    hydrogen = 50 * np.exp(rng.normal(0, 0.02, (units, days)).cumsum(axis=1) + rng.normal(0, 0.8, (units, 1)))
    keys = pd.MultiIndex.from_product([np.arange(units).astype(str), pd.date_range("2020-01-01", periods=days)])
    fleet = Fleet.from_frames(keys.to_frame(False, ["unit_id", "sampled_on"]).assign(h2_ppm=hydrogen.ravel()))
    assert len(sample_rows(fleet, rng)) == units * MOST_SAMPLES_PER_UNIT
    imputer = Imputer.from_artefact(train_imputer(fleet, 0, 90, None).artefact)
    belief, _ = believe(imputer, unit({"h2_ppm": 50}, {"water_ppm": 10}))
    # In a year the walk spreads to between 27 and 94.
    assert 12 < belief.low["h2_ppm"][0] < 38 < 65 < belief.high["h2_ppm"][0] < 200


def test_training_cases_know_nothing_of_later_samples(trained, unseen_fleet):
    rows = unseen_fleet.start[:-1] + 4
    later = np.arange(len(unseen_fleet.day)) > rows[unseen_fleet.unit]
    changed = replace(unseen_fleet, values={name: v + later for name, v in unseen_fleet.values.items()})
    first, second = (make_examples(f, trained.network.columns, rows, 90, np.array(0)) for f in (unseen_fleet, changed))
    assert first.known.past.any()
    np.testing.assert_equal(vars(first.known), vars(second.known))


def test_hiding_a_gas_hides_the_total_and_the_rate_that_would_give_it_away(unit):
    sample = dict.fromkeys(COMBUSTIBLE_GASES, 10) | {"tdcg_ppm": 60, "tdcg_rate_ppm_day": 0}
    state = current_state(blank(unit(sample, sample), {"h2_ppm": np.array([True])}), 90)
    assert np.isnan([state.value[name] for name in ("h2_ppm", "tdcg_ppm", "tdcg_rate_ppm_day")]).all()
    assert state.last["h2_ppm"][0] == state.value["co_ppm"][0] == 10


def test_a_sample_with_every_result_hidden_is_still_the_newest(unit):
    fleet = unit({"h2_ppm": 10}, {"h2_ppm": 20})
    fleet = replace(fleet, units=fleet.units.assign(fluid="ester"))
    state = current_state(for_models(blank(fleet, {"h2_ppm": np.array([True])})), 90)
    assert state.day[0] == fleet.day[1]
    assert np.isnan(state.value["h2_ppm"][0])


def test_neither_a_small_fleet_nor_applying_a_network_imports_torch(candidate, tmp_path):
    (tmp_path / "imputer").write_bytes(candidate.artefact.to_bytes())
    script = """
import pathlib, sys
from thi_platform.artefacts import Artefact
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.training import train_imputer
from thi_platform.simulation.fleet import simulate
from thi_platform.domain.state import current_state
fleet = simulate(10, 0).fleet()
for units in (0, 1, 10):
    assert not train_imputer(fleet.select(fleet.units.index.to_numpy()[:units]), 0, 90, None).objections
imputer = Imputer.from_artefact(Artefact.from_bytes(pathlib.Path(sys.argv[1]).read_bytes()))
belief = imputer.impute(fleet, current_state(fleet, 90), ())
assert any(learnt.any() for learnt in belief.learnt.values())
assert not {"torch", "sklearn"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "imputer"], check=True)
