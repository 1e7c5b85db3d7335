from dataclasses import replace

import numpy as np
import pytest

from tests.grading.records import from_prior, problem, simulated, variables
from thi_platform.grading.gate import active_objections, base_rate_objections, check_safety, compare
from thi_platform.grading.model import reference_model
from thi_platform.grading.sampling import Chains, convergence_objections, diagnose

CONVERGED = {"r_hat": 1.05, "ess": 100, "divergences": 5, "chains": 4, "draws": 500}


def diagnosed(normals):
    posed = problem("ageing", "monotone", records=10)
    drawn = variables(posed, 1600)
    drawn["normals"] = normals(drawn["normals"].reshape(4, 400, -1)).reshape(1600, -1)
    return convergence_objections(diagnose(Chains(4, drawn, 0, 0), posed.posterior(drawn), posed.observations))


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
        ({"r_hat": 1.051}, "R-hat"),
        ({"r_hat": np.nan}, "R-hat"),
        ({"ess": 99}, "effective"),
        ({"divergences": 6}, "diverged"),
    ],
)
def test_each_sign_of_bad_sampling_is_an_objection(change, word):
    assert convergence_objections(CONVERGED) == []
    (objection,) = convergence_objections(CONVERGED | change)
    assert word in objection


def test_chains_are_judged_on_their_predictions():
    assert diagnosed(lambda normals: normals) == []
    assert "disagree" in diagnosed(lambda normals: normals + 0.8 * (np.arange(4) == 0)[:, None, None])[0]
    assert "effective sample size" in diagnosed(lambda normals: normals[:, ::40].repeat(40, axis=1))[-1]


def test_a_model_that_ignores_furan_fails_the_safety_cases():
    model = reference_model()
    weights = {name: each.copy() for name, each in model.posterior.weights.items()}
    weights["fusion"][:], weights["wide"][..., 5] = 1, 0
    _, objections = check_safety(replace(model, posterior=replace(model.posterior, weights=weights)))
    assert any("8 ppm of furan" in objection for objection in objections)


@pytest.mark.parametrize("kind", ["ageing", "condition"])
def test_the_priors_alone_grade_the_dangerous_cases_as_bad(kind):
    grades, objections = check_safety(from_prior(kind, draws=200))
    assert objections == []
    assert list(grades.values())[-1] >= 4


def test_a_candidate_must_beat_the_active_model_and_only_a_refit_may_tie(holdout):
    def objections(sureness, refitted):
        comparison = compare(holdout, forecast(holdout, sureness), forecast(holdout, 0.6))
        return active_objections(comparison | {"refitted": refitted})

    assert objections(0.61, False) == objections(0.599, True) == []
    assert "no better than the active model" in objections(0.599, False)[0]
    assert "no better than the active model" in objections(0.5, True)[0]


def test_a_unit_with_many_labels_counts_once(holdout):
    repeated = np.append(np.arange(len(holdout)), np.zeros(30, int))
    ours, rival = forecast(holdout, np.linspace(0, 1, len(holdout))), forecast(holdout, 0.5)
    assert compare(holdout[repeated], ours[repeated], rival[repeated]) == compare(holdout, ours, rival)


def test_a_win_over_the_base_rates_that_could_be_luck_does_not_count(holdout):
    rival = forecast(holdout, 0.5)
    lucky = compare(holdout, forecast(holdout, np.resize([0.31, 0.95], len(holdout))), rival)
    assert lucky["rps"] < lucky["rival_rps"]
    assert "cannot be predicted from the inputs" in base_rate_objections(lucky)[0]
    assert base_rate_objections(compare(holdout, forecast(holdout, 0.6), rival)) == []
