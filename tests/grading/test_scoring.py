"""The one forward pass, as PyMC samples it and as a night scores with it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytensor.compile.mode import Mode

from tests.grading.records import from_prior, problem, variables
from thi_platform.grading.definition import build
from thi_platform.grading.model import reference_model
from thi_platform.grading.observations import Objective, Observations
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.thinning import thinned


@pytest.mark.parametrize(("kind", "head"), [("condition", "monotone"), ("ageing", "softmax")])
def test_training_and_scoring_give_a_label_the_same_probability_where_inputs_are_imputed(kind, head):
    posed = problem(kind, head)
    severity, doubt, grades = *posed.observations[:2], np.arange(70) % 5 + 1
    never_measured = replace(posed.prior, follow=np.zeros(len(severity)))
    posed = posed._make((never_measured, Observations.of(severity, grades, doubt=doubt), Objective(0, 0, 1)))
    drawn = variables(posed, 1)
    point = {name: each[0] for name, each in drawn.items()}
    trained = build(posed)["labels"].eval(point, mode=Mode(linker="py", optimizer="None"))

    draws = severity[..., None] + np.sqrt(doubt)[..., None] * [-1, 1]
    scored = posed.posterior(drawn).probabilities(draws, 2)[np.arange(70), grades - 1]
    assert np.log(scored).sum() == pytest.approx(trained, rel=1e-3)


@pytest.mark.parametrize("follow", [0.2, 1])
def test_a_gap_widens_the_answer_whether_or_not_the_labelled_records_had_that_input(follow):
    posterior = from_prior("ageing", draws=64, spread=0.2).posterior
    posterior = replace(posterior, follow=np.full(6, follow, np.float32))
    severity = np.full((6, 2, 64), 0.3)
    severity[5, 1] = np.linspace(0, 0.6, 64)
    known, gapped = posterior.probabilities(severity, 64)
    assert gapped.max() < known.max() - 0.02


@given(st.lists(st.integers(0, 287), min_size=1, max_size=60), st.integers(1, 70))
def test_a_score_does_not_depend_on_the_batch_or_on_the_number_of_draws(rows, count):
    model = reference_model()
    severity = probe_severities(model.inputs, 288 * 70).reshape(-1, 288, 70)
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
    assert (np.diff(model.cumulative(severity, 40), axis=0, prepend=0, append=1) >= -1e-6).all()


def test_an_unknown_input_is_never_scored_as_a_good_one():
    severity = np.zeros((6, 2, 1))
    severity[5, 0] = np.nan
    cumulative = reference_model().cumulative(severity, 16)
    assert np.isnan(cumulative[:, 0]).all()
    assert np.isfinite(cumulative[:, 1]).all()


@pytest.mark.parametrize("shape", [(5, 3, 1), (6, 3, 7)])
def test_an_array_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match="Expected shape"):
        reference_model().cumulative(np.zeros(shape), 16)


def test_the_first_stored_draws_stand_for_the_whole_posterior_better_than_random_ones():
    posterior = from_prior("ageing", draws=1000, spread=0.5).posterior
    probes = probe_severities(reference_model().inputs, 400)
    unseen = probes[:, 200:, None]
    whole = posterior.probabilities(unseen, 1000)
    error = np.abs(thinned(posterior, probes[:, :200]).probabilities(unseen, 128) - whole).mean()
    assert error < np.abs(posterior.probabilities(unseen, 128) - whole).mean() / 2
