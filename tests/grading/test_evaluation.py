import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.grading.records import from_rows, regraded, simulated
from thi_platform.cli.main import main
from thi_platform.domain.splits import grouped_folds, leave_p_out
from thi_platform.evaluation.cross_validation import cross_validate
from thi_platform.evaluation.grading_baselines import CLASSIFIERS, classify
from thi_platform.evaluation.paper_experiment import Table, augment, min_max
from thi_platform.grading import metrics
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.model import reference_model
from thi_platform.imputation.imputer import Imputer
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import parse_profile
from thi_platform.simulation.fleet import simulate

FILES_PAGE = Path(__file__).parents[2] / "docs" / "files.md"


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """With a file, the command needs no database."""
    monkeypatch.setenv("THI_HOME", str(tmp_path / "home"))
    return lambda *arguments: CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def graded_file(tmp_path):
    file = tmp_path / "graded.csv"
    simulate(24, seed=6, samples=2, graded=1.0).samples.to_csv(file, index=False)
    return file


def test_the_ranked_probability_score_counts_how_far_off_a_forecast_is():
    forecasts = np.vstack([np.eye(5)[[0, 1, 4]], np.full(5, 0.2)])
    scores = metrics.ranked_probability_scores(forecasts, np.ones(4, int))
    np.testing.assert_allclose(scores, [0, 0.25, 1, (0.64 + 0.36 + 0.16 + 0.04) / 4])


def test_the_summary_counts_missed_and_false_bad_units():
    figures = metrics.summary(np.eye(5)[[0, 3, 2, 3, 4]], np.array([1, 2, 4, 5, 5]))
    counts = [figures[name] for name in ("correct", "within_one", "bad", "bad_found", "false_bad")]
    assert counts == [2, 4, 3, 2, 1]


def test_an_overconfident_forecast_has_a_calibration_error():
    truth = np.resize([1, 2], 100)
    assert metrics.summary(np.tile([0.5, 0.5, 0, 0, 0], (100, 1)), truth)["calibration_error"] == 0
    assert metrics.summary(np.tile([1.0, 0, 0, 0, 0], (100, 1)), truth)["calibration_error"] == pytest.approx(0.2)


@given(
    st.lists(st.integers(0, 12), min_size=4, max_size=40).filter(lambda units: len(set(units)) > 2), st.integers(2, 15)
)
def test_no_split_puts_a_unit_on_both_sides(owners, folds):
    units = np.array(owners)
    splits = grouped_folds(units, folds, seed=0)
    assert sorted(np.concatenate([tested for _, tested in splits])) == list(range(len(units)))
    for trained, tested in splits + leave_p_out(units, 2, repeats=3, seed=0):
        assert len(trained) and len(tested) and not set(units[trained]) & set(units[tested])


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_baseline_puts_its_probabilities_on_the_grades_that_it_has_seen(name):
    known = np.append(np.linspace(0, 1, 8), np.linspace(9, 10, 8))[:, None]
    grades, probabilities = classify(name, 0, known, np.repeat([2, 5], 8), np.array([[0.5], [9.5]]))
    assert grades.tolist() == (probabilities.argmax(axis=1) + 1).tolist() == [2, 5]
    assert classify(name, 0, known, np.full(16, 3), known[:1])[1].tolist() == [[0, 0, 1, 0, 0]]


def test_a_units_own_label_has_no_part_in_its_validation():
    labelled = simulated(10, seed=5)
    changed = np.append(5, labelled.grade[1:])
    before, after = (
        cross_validate(regraded(labelled, grades), "monotone", 0, folds=2, models=["wide", "knn"]).probabilities
        for grades in (labelled.grade, changed)
    )
    for name in before:
        np.testing.assert_array_equal(before[name][0], after[name][0])
        assert (before[name] != after[name]).any()


def test_the_papers_copies_carry_five_percent_noise_and_stay_non_negative():
    values = np.array([[1000.0, 1200], [0, 10]])
    copies, grades = augment(Table(["A", "B"], values, np.array([1, 2])), np.random.default_rng(0))
    assert np.bincount(grades).tolist() == [0, 100, 100]
    assert (copies[0] - values[0, grades - 1]).std() == pytest.approx(5, rel=0.15)
    assert copies.min() == 0
    assert min_max(values, values).tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize(("kind", "ensembles"), [("ageing", set()), ("condition", {"bagged", "boosted"})])
def test_the_command_prints_every_model_as_json_and_draws_its_plots(evaluate, graded_file, kind, ensembles):
    figures = json.loads(evaluate(kind, graded_file, "--json", "--folds", 2).stdout)
    assert (
        figures["models"].keys()
        == {"joint", "wide", "deep", "svm", "knn", "forest", "monotone_trees", "base_rates"} | ensembles
    )
    for each in figures["models"].values():
        assert each.keys() >= {"correct", "within_one", "bad_found", "false_bad", "rps"}
        assert each["records"] == 24
    assert figures["models"]["joint"]["within_one"] >= 22
    assert [Path(file).read_bytes()[:4] for file in figures["plots"]] == [b"\x89PNG"] * 2


def test_with_no_file_it_reads_the_labels_in_the_database(thi, graded_file):
    assert "there are 0" in thi("evaluate", "ageing").stderr
    thi("ingest", graded_file)
    assert "23 records of 23 units" in thi("evaluate", "ageing", "--folds", 2, "--without", "SIM-0001").stdout


def test_the_papers_experiment_says_that_it_tests_on_its_training_units(evaluate, graded_file):
    graded = pd.read_csv(graded_file)
    graded.assign(bdv_kv=graded["bdv_d877_kv"].fillna(graded["bdv_d1816_2mm_kv"])).to_csv(graded_file, index=False)
    figures = json.loads(evaluate("ageing-paper", graded_file, "--tune", 30, "--draws", 20, "--json").stdout)
    assert "tests on its own training units" in figures["protocol"]
    assert figures["models"].keys() == {"wide", "deep", "joint"}
    assert figures["models"]["joint"]["correct"] >= 20
    assert len(figures["plots"]) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ageing", "--without", "nobody"], "'nobody'"),
        (["ageing-paper", "--unit", "nobody"], "'nobody'"),
        (["ageing-paper", "--thin", "2"], "belong to --sampler metropolis"),
        (["ageing-paper", "--sampler", "metropolis", "--draws", "20"], "Fewer than 4 draws"),
    ],
)
def test_a_wrong_option_gets_a_plain_error(evaluate, graded_file, arguments, message):
    result = evaluate(*arguments, graded_file)
    assert result.exit_code != 0
    assert message in result.stderr


@pytest.fixture
def benchmark(reference_data):
    return from_rows(pd.read_csv(reference_data / "benchmark-30.csv"))


def test_the_reference_model_was_fitted_on_the_benchmark_as_it_is_scaled_today(benchmark):
    model = reference_model()
    assert model.provenance["data_hash"] == benchmark.data_hash
    recorded = model.provenance["validation"]["training"]["rps"]
    assert metrics.summary(benchmark.probabilities(model), benchmark.grade)["rps"] == pytest.approx(recorded, abs=1e-3)


def test_the_joint_model_finds_the_benchmarks_bad_units_without_having_seen_them(benchmark):
    joint = cross_validate(benchmark, "monotone", 0, models=["joint"]).figures["models"]["joint"]
    assert joint["correct"] >= 21 and joint["within_one"] == 30
    assert joint["bad_found"] == 8 and joint["false_bad"] <= 1
    assert joint["rps"] == pytest.approx(0.039, abs=0.005)


def test_the_joint_model_learns_a_utilitys_own_index_as_well_as_the_trees_do(reference_data):
    profile = parse_profile(re.search(r'unit_id = "A{row}".*?bands[^\n]*', FILES_PAGE.read_text("utf-8"), re.S)[0])
    fleet = read_fleet_file(reference_data / "arias-470.csv", profile)
    labelled = labelled_records(fleet, Imputer.untrained(), "condition", 90)
    figures = cross_validate(labelled, "monotone", 0, models=["joint", "monotone_trees"]).figures
    joint, trees = figures["models"].values()
    assert joint["correct"] == pytest.approx(386, abs=8) and joint["calibration_error"] < 0.03
    assert joint["rps"] == pytest.approx(0.038, abs=0.002) and joint["rps"] < trees["rps"] + 0.002
    assert "DBDS" in figures["other_inputs"]
