"""The compiled density and kernel compute the model that definition.py defines."""

import numpy as np
import pytensor
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.grading.records import from_prior, problem
from thi_platform.grading.audit import INTERPRETED, disagreement
from thi_platform.grading.definition import build, by_variable
from thi_platform.grading.density import Density
from thi_platform.grading.model import reference_model
from thi_platform.grading.priors import vague_prior
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.sampling import Chains, posterior_of
from thi_platform.grading.thinning import thinned

MODELS = [
    ("ageing", "monotone", "joint"),
    ("ageing", "softmax", "joint"),
    ("ageing", "monotone", "wide"),
    ("ageing", "monotone", "deep"),
    ("condition", "monotone", "joint"),
]


def some_normals(prior):
    return np.random.default_rng(2).normal(0, 0.7, len(prior.centre))


@pytest.mark.parametrize("model", MODELS)
def test_the_kernel_and_the_likelihood_agree_with_pymc(model):
    prior, observations, objective = problem(*model)
    differences = disagreement(prior, observations, objective, some_normals(prior))
    assert differences["probability"] < 1e-5
    assert differences["log_likelihood"] < 1e-5


def test_they_agree_under_the_papers_priors_too():
    _, observations, objective = problem("ageing", "softmax")
    prior = vague_prior(6, fusion_penalty=4)
    assert max(disagreement(prior, observations, objective, some_normals(prior)).values()) < 1e-4


def test_the_audit_notices_a_kernel_that_computes_something_else(monkeypatch):
    monkeypatch.setattr("thi_platform.grading.definition.LEAK", 0.11)
    prior, observations, objective = problem("ageing", "monotone")
    assert min(disagreement(prior, observations, objective, some_normals(prior)).values()) > 1e-3


@pytest.mark.parametrize("head", ["monotone", "softmax"])
def test_the_gradient_agrees_with_pymcs(head):
    prior, observations, objective = problem("ageing", head)
    normals = some_normals(prior)
    model = build(prior, observations, objective)
    with pytensor.config.change_flags(cxx=""):
        expected = model.compile_dlogp(mode=INTERPRETED)(by_variable(prior, normals))
    np.testing.assert_allclose(Density(prior, observations, objective)(normals)[1], expected, rtol=1e-3, atol=1e-3)


@given(st.lists(st.integers(0, 36), min_size=1, max_size=20), st.integers(1, 70))
def test_a_score_does_not_depend_on_the_batch_or_on_the_number_of_draws(rows, count):
    model = reference_model()
    severity = probe_severities(model.inputs, 37 * 70).reshape(-1, 37, 70)
    whole = model.cumulative(severity, 70)
    np.testing.assert_array_equal(model.cumulative(severity[:, rows, :count], count), whole[:, rows, :count])


def test_one_value_for_all_draws_scores_like_that_value_repeated():
    model = reference_model()
    severity = probe_severities(model.inputs, 9)[:, :, None]
    np.testing.assert_array_equal(model.cumulative(severity, 50), model.cumulative(severity.repeat(50, axis=2), 50))


@pytest.mark.parametrize("head", ["monotone", "softmax"])
def test_probabilities_stay_proper_far_beyond_any_limit(head):
    model = from_prior("ageing", head, spread=2)
    severity = probe_severities(model.inputs, 50)[:, :, None] * np.geomspace(1e-3, 1e3, 50)[:, None]
    assert (np.diff(model.cumulative(severity, 40), axis=0, prepend=0, append=1) >= 0).all()


def test_an_unknown_input_is_never_scored_as_a_good_one():
    severity = np.zeros((6, 2, 1))
    severity[5, 0] = np.nan
    cumulative = reference_model().cumulative(severity, 16)
    assert np.isnan(cumulative[:, 0]).all()
    assert np.isfinite(cumulative[:, 1]).all()


@pytest.mark.parametrize("shape", [(5, 3, 1), (6, 3, 7)])
def test_the_kernel_refuses_an_array_of_the_wrong_shape(shape):
    with pytest.raises(ValueError, match="Expected shape"):
        reference_model().cumulative(np.zeros(shape), 16)


def test_the_first_stored_draws_stand_for_the_whole_posterior_better_than_random_ones():
    prior, observations, objective = problem("ageing", "monotone")
    normals = np.random.default_rng(3).normal(0, 0.5, (1, 1000, len(prior.centre)))
    posterior = posterior_of(Chains(normals, 0, 0), prior, observations, objective)
    probes = probe_severities(reference_model().inputs, 400)
    unseen = probes[:, 200:, None]
    whole = posterior.probabilities(unseen, 1000)
    error = np.abs(thinned(posterior, probes[:, :200]).probabilities(unseen, 128) - whole).mean()
    assert error < np.abs(posterior.probabilities(unseen, 128) - whole).mean() / 2
