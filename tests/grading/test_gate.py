from dataclasses import replace

import numpy as np
import pytest

from tests.grading.records import from_prior, problem, simulated
from thi_platform.grading.gate import check_safety, compare, comparison_objections, label_objections
from thi_platform.grading.layout import FUSION, WIDE
from thi_platform.grading.model import reference_model
from thi_platform.grading.sampling import Chains, convergence_objections, diagnose, posterior_of

CONVERGED = {"r_hat": 1.02, "ess": 400, "divergences": 0}


def diagnosed(normals):
    prior, observations, objective = problem("ageing", "monotone", records=10)
    chains = Chains(normals(np.random.default_rng(0).normal(size=(4, 400, len(prior.centre)))), 0, 0)
    return convergence_objections(diagnose(chains, posterior_of(chains, prior, observations, objective), observations))


@pytest.fixture(scope="module")
def holdout():
    return simulated(40, seed=1)


def forecast(holdout, sureness):
    """Puts `sureness` on the true grade, and spreads the rest evenly."""
    sureness = np.reshape(sureness, (-1, 1))
    return sureness * np.eye(5)[holdout.grade - 1] + (1 - sureness) / 5


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"r_hat": 1.021}, "R-hat"),
        ({"r_hat": np.nan}, "R-hat"),
        ({"ess": 399}, "effective"),
        ({"divergences": 1}, "diverged"),
    ],
)
def test_each_sign_of_bad_sampling_is_an_objection(change, word):
    assert convergence_objections(CONVERGED) == []
    (objection,) = convergence_objections(CONVERGED | change)
    assert word in objection


def test_chains_are_judged_on_their_predictions():
    assert diagnosed(lambda normals: normals) == []
    assert "disagree" in diagnosed(lambda normals: normals + 0.3 * (np.arange(4) == 0)[:, None, None])[0]
    assert "effective sample size" in diagnosed(lambda normals: normals[:, ::20].repeat(20, axis=1))[-1]


def test_a_model_that_ignores_furan_fails_the_safety_cases():
    model = reference_model()
    draws = model.posterior.draws.copy()
    draws[:, FUSION], draws[:, WIDE + 5] = 1, 0
    _, objections = check_safety(replace(model, posterior=replace(model.posterior, draws=draws)))
    assert any("8 ppm of furan" in objection for objection in objections)


@pytest.mark.parametrize("kind", ["ageing", "condition"])
def test_the_priors_alone_grade_the_dangerous_cases_as_bad(kind):
    grades, objections = check_safety(from_prior(kind, draws=200))
    assert objections == []
    assert list(grades.values())[-1] >= 4


def test_a_candidate_is_rejected_only_if_it_is_worse_beyond_noise(holdout):
    rival = forecast(holdout, 0.6)

    def objections(sureness):
        return comparison_objections(compare(holdout, forecast(holdout, sureness), rival), against_active=True)

    assert objections(0.9) == objections(0.6) == objections(0.599) == []
    # Worse on average by more than a hair, but better on half of the units.
    scattered = np.resize([0.37, 0.95], len(holdout))
    comparison = compare(holdout, forecast(holdout, scattered), rival)
    assert comparison["rps"] > comparison["rival_rps"] + 0.002
    assert objections(scattered) == []
    assert "worse than the active model" in objections(0.4)[0]


def test_a_unit_with_many_labels_counts_once(holdout):
    repeated = np.append(np.arange(len(holdout)), np.zeros(30, int))
    ours, rival = forecast(holdout, np.linspace(0, 1, len(holdout))), forecast(holdout, 0.5)
    assert compare(holdout[repeated], ours[repeated], rival[repeated]) == compare(holdout, ours, rival)


def test_the_first_model_of_its_kind_must_beat_knowing_nothing(holdout):
    blind = forecast(holdout, 0)
    assert "no better" in comparison_objections(compare(holdout, blind, blind), against_active=False)[0]
    assert comparison_objections(compare(holdout, forecast(holdout, 0.5), blind), against_active=False) == []


def test_shuffled_or_reversed_labels_are_an_objection_and_uniform_or_rare_ones_are_not():
    fleet = simulated(400, seed=2)
    probabilities = fleet.probabilities(reference_model().posterior)
    for wrong in (np.random.default_rng(0).permutation(fleet.grade), 6 - fleet.grade):
        assert "do not get worse" in label_objections(probabilities, wrong)[0]
    for sound in (fleet.grade, np.full(400, 2), np.where(fleet.grade >= 4, 5, 2)):
        assert label_objections(probabilities, sound) == []
