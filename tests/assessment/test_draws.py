import numpy as np

from thi_platform.assessment.grade import Models, assess
from thi_platform.domain.grades import PROBABILITY_COLUMNS
from thi_platform.grading.model import reference_model
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate
from thi_platform.standards.limits import load_limits


def scores(fleet, tmp_path, **options):
    models = Models(Imputer.untrained(), reference_model())
    return assess(fleet, models, load_limits(tmp_path / "limits.toml"), 90, **options).scores


def test_the_nights_draws_are_within_two_points_of_four_thousand(tmp_path):
    fleet = simulate(1000, seed=11, samples=4).fleet()
    few, many = (scores(fleet, tmp_path, **options)[list(PROBABILITY_COLUMNS)] for options in ({}, {"draws": 4000}))
    gaps = (few - many).abs().max(axis=1)
    assert 0 < gaps.quantile(0.99) <= 0.02


def test_a_score_depends_on_neither_the_order_nor_the_company_of_the_unit(tmp_path):
    fleet = simulate(600, seed=12, samples=4).fleet()
    chosen = np.random.default_rng(0).permutation(len(fleet))[:70]
    assert scores(fleet.select(chosen), tmp_path).equals(scores(fleet, tmp_path).iloc[chosen].reset_index(drop=True))
