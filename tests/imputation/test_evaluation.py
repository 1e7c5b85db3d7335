import json

import numpy as np
import pytest

from thi_platform.assessment.grade import Models, assess
from thi_platform.domain.measurements import in_panel
from thi_platform.evaluation import imputation as evaluation
from thi_platform.evaluation import imputation_classifiers
from thi_platform.evaluation.imputation_grades import score_grades, summarise_grades
from thi_platform.evaluation.imputation_hiding import Cells, HighValues, Panel
from thi_platform.grading.model import reference_model
from thi_platform.imputation import baselines, plain_autoencoder
from thi_platform.imputation.examples import blank
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.plain_autoencoder import PlainAutoencoder
from thi_platform.imputation.training import train_imputer
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.simulation.fleet import simulate
from thi_platform.standards.limits import load_limits

COLUMNS = ["unit_id", "sampled_on", "h2_ppm", "ch4_ppm", "c2h2_ppm", "water_ppm"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Writes a small simulated table, and cuts the protocol down to two folds."""
    monkeypatch.setattr(evaluation, "FOLDS", 2)
    monkeypatch.setattr(plain_autoencoder, "UPDATES", 20)
    monkeypatch.setattr(baselines, "TREES_IN_A_FOREST", 3)
    monkeypatch.setattr(imputation_classifiers, "CLASSIFIERS", ("svm", "knn"))

    def write(units, graded=False):
        frame = simulate(units, seed=3, samples=3).samples[COLUMNS].dropna(subset="h2_ppm")
        if graded:
            frame["condition_grade"] = 1 + 2 * (frame["h2_ppm"] > frame["h2_ppm"].median())
        frame.to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return write


def test_each_way_of_hiding_takes_what_it_says():
    rng = np.random.default_rng(0)
    values = {name: rng.random(4000) for name in ("h2_ppm", "co_ppm", "water_ppm")} | {
        "furan_ppm": np.full(4000, np.nan)
    }
    cells, high, panel = (hiding(values, rng) for hiding in (Cells(0.2), HighValues(0.2), Panel()))
    assert cells["h2_ppm"].mean() == pytest.approx(0.2, abs=0.02)
    assert high["h2_ppm"].mean() == pytest.approx(0.2, abs=0.02)
    assert values["h2_ppm"][high["h2_ppm"]].mean() > 0.62
    assert (panel["h2_ppm"] == panel["co_ppm"]).all()
    assert (panel["h2_ppm"] != panel["water_ppm"]).all()
    assert not any(hidden["furan_ppm"].any() for hidden in (cells, high, panel))


@pytest.mark.parametrize("loss", ["cross_entropy", "squared"])
def test_the_plain_autoencoder_restores_correlated_columns_and_leaves_the_rest(loss):
    rng = np.random.default_rng(0)
    table = rng.random((200, 1)) * np.arange(1, 7) + rng.normal(0, 0.02, (200, 6))
    gapped = np.where(rng.random(table.shape) < 0.15, np.nan, table)[100:]
    filled, gaps = PlainAutoencoder(0, loss).fit(table[:100]).transform(gapped), np.isnan(gapped)
    assert (filled[~gaps] == gapped[~gaps]).all()
    assert np.abs(filled - table[100:])[gaps].mean() < 0.4 * np.abs(table.mean(0) - table[100:])[gaps].mean()


@pytest.mark.parametrize(
    ("title", "expected"),
    [(baselines.MEAN, 35), (baselines.LOG_MEAN, 1600 ** (1 / 3) - 1), (baselines.MODE, 3), (baselines.PREVIOUS, 7)],
)
def test_the_simple_baselines_give_their_textbook_answers(unit, believe, title, expected):
    imputer = baselines.fit_baseline(title, unit({"h2_ppm": 3}, {"h2_ppm": 3}, {"h2_ppm": 99}), 0)
    _, draws = believe(imputer, unit({"h2_ppm": 7}, {"water_ppm": 10}))
    np.testing.assert_allclose(draws["h2_ppm"], expected, atol=0.001)


def test_a_mean_written_in_as_measured_hides_a_fault_that_thi_keeps(unit):
    def grade(fleet, imputer):
        return assess(fleet, Models(imputer, reference_model()), load_limits(), 90).scores["grade"].to_numpy(float)

    arcing, healthy = {"h2_ppm": 20, "c2h2_ppm": 60}, {"h2_ppm": 20, "c2h2_ppm": 0}
    imputers = {"thi": Imputer.untrained(), "mean": baselines.fit_baseline("mean", unit(healthy), 0)}
    rows = score_grades(imputers, unit(arcing, arcing), {"C2H2": {"c2h2_ppm": np.array([True])}}, grade)
    figures = summarise_grades(rows.assign(seed=0, is_last=True))
    assert [figures[title]["missed"] for title in ("thi", "mean", "mean, written in")] == [0, 0, 1]


def test_a_labelled_table_gives_only_json_and_its_plots(thi, table, monkeypatch):
    trained_on, tested = [], []
    score_fold = evaluation._score_fold

    def watched(training, unseen, *rest):
        trained_on.append(set(training.units["unit_id"]))
        tested.append(set(unseen.units["unit_id"]))
        return score_fold(training, unseen, *rest)

    monkeypatch.setattr(evaluation, "_score_fold", watched)
    figures = json.loads(thi("evaluate", "imputation", table(24, graded=True), "--json").stdout)
    assert not any(map(set.intersection, trained_on, tested))
    assert len(set.union(*tested)) == figures["units"] == 24
    errors = figures["values"]["20% of cells"]["error"]
    assert errors["thi"] < errors["mean"]
    assert figures["grades"]["20% of cells"]["thi"]["agreement"] > 0.8
    accuracy = figures["classifiers"]["accuracy"]["svm"]["mode"]
    assert accuracy[0] > accuracy[-1]
    assert len(figures["plots"]) == 3


def test_with_no_file_it_uses_the_database(thi, table):
    assert "takes 5 units" in thi("evaluate", "imputation").stderr
    thi("ingest", table(8))
    result = thi("evaluate", "imputation")
    assert result.stdout.startswith("8 units")
    assert "Final grade unchanged" in result.stdout


@pytest.fixture(scope="module")
def real_split(reference_data):
    """Three quarters of the real fleet, the other quarter, and an imputer trained on the first."""
    fleet = read_fleet_file([reference_data / "toa4" / name for name in ("equipment.csv", "test_data.csv")])
    units = np.arange(len(fleet))
    training, unseen = fleet.select(units[units % 4 > 0]), fleet.select(units[units % 4 == 0])
    return training, unseen, Imputer.from_artefact(train_imputer(training, 0, 90, None, quick=True).artefact)


def test_on_a_real_fleet_the_next_test_settles_more_grades_than_any_fixed_choice(real_split):
    _, unseen, imputer = real_split
    panels, models = ("gas", "oil", "furan"), Models(imputer, reference_model())
    cases = unseen.at_rows(
        np.flatnonzero(np.isfinite([unseen.values[f"{n}_ppm"] for n in ("h2", "water", "furan")]).all(0))
    )

    def scores(*missing):
        hidden = {name: np.ones(len(cases), bool) for panel in missing for name in in_panel(panel)}
        return assess(blank(cases, hidden, 90), models, load_limits(), 90).scores

    whole, advised = scores()["grade"], scores(*panels)["next_test"]
    settled = {panel: scores(*set(panels) - {panel})["grade"] == whole for panel in panels}
    followed = sum((advised == panel) & settled[panel] for panel in panels)
    assert followed.mean() > max(each.mean() for each in settled.values()) + 0.02


def test_on_a_real_fleet_it_beats_the_previous_value_and_the_mean(real_split):
    training, unseen, trained = real_split
    imputers = {title: baselines.fit_baseline(title, training, 0) for title in (baselines.PREVIOUS, baselines.LOG_MEAN)}
    imputers["thi"] = trained
    cases = unseen.at_rows(np.flatnonzero(unseen.is_sample))
    truth = evaluation.newest_results(cases)
    hidden = Cells(0.2)(truth, np.random.default_rng(0))
    cells = evaluation.score_values(imputers, cases, truth, hidden, evaluation._spreads(training, list(truth)), {})
    assert cells["thi"].mean() < 0.85 * cells[baselines.PREVIOUS].mean()
    assert cells["thi"].mean() < 0.55 * cells[baselines.LOG_MEAN].mean()
    assert 0.87 < cells["covered"].mean() < 0.94
