from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.grading.records import HEALTHY, from_prior, grade, probabilities
from thi_platform.artefacts import Artefact
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.grading.gate import check_safety
from thi_platform.grading.inputs import AGEING, CONDITION, INPUTS, columns, severities
from thi_platform.grading.model import REFERENCE_FILE, GradingModel, reference_model

ROUNDING = 1e-4


@cache
def monotone_model(name):
    """Draws from a prior twice as wide as ours stand for whatever labels could teach."""
    return reference_model() if name == "reference" else from_prior(name, spread=2)


def severity_of(**changes):
    return severities(AGEING, {name: np.array([value]) for name, value in (HEALTHY | changes).items()})


@pytest.mark.parametrize("name", ["reference", "ageing", "condition"])
@given(seed=st.integers(0, 2**32))
def test_making_any_measurement_worse_never_improves_the_grade(name, seed):
    model, random = monotone_model(name), np.random.default_rng(seed)
    names = columns(model.inputs)
    before, after = {}, {}
    for position, column in enumerate(names):
        entry = CATALOGUE[column]
        best, worst = (entry.high, entry.low) if entry.worse == "low" else (max(entry.low, 0), entry.high)
        # Mostly near the good end, where the grade has room to move.
        share = np.sort(10 ** random.uniform(-7, 0, (2, len(names), 1)), axis=0)
        better, worse = (worst + (best - worst) * (1 - share) ** 4) if entry.worse == "low" else best + worst * share
        before[column], after[column] = better, np.where(np.arange(len(names))[:, None] == position, worse, better)
    was, now = (model.cumulative(severities(model.inputs, values), 40) for values in (before, after))
    assert (now <= was + ROUNDING).all()
    assert (now < was).any()


@pytest.mark.parametrize("kind", ["ageing", "condition"])
@given(seed=st.integers(0, 2**32))
def test_every_draw_of_the_monotone_head_rises_with_every_severity(kind, seed):
    model, random = monotone_model(kind), np.random.default_rng(seed)
    size = len(model.inputs)
    severity = random.exponential(0.2, (size, size, 1))
    raised = severity + np.eye(size)[:, :, None] * random.exponential(0.5)
    assert (model.cumulative(raised, 40) <= model.cumulative(severity, 40) + ROUNDING).all()


@pytest.mark.parametrize("kind", INPUTS)
def test_every_scale_rises_the_way_that_its_measurement_gets_worse(kind):
    for name, scale in (source for entry in INPUTS[kind] for source in entry.sources.items()):
        entry = CATALOGUE[name]
        values = entry.low + (entry.high - entry.low) * np.append(0, np.geomspace(1e-8, 1, 300))
        severity = scale(values.astype(np.float32))[:: -1 if entry.worse == "low" else 1]
        assert np.isfinite(severity).all(), name
        assert (np.diff(severity) >= -1e-6).all(), name
        assert 0 <= severity[0] < 0.01 and severity[-1] >= 1, name


def test_the_condition_model_has_an_input_for_each_of_the_22_parameters():
    assert len({entry.name for entry in CONDITION}) == 22


def test_paper_life_is_spent_at_a_degree_of_polymerisation_of_200():
    assert severity_of(furan_ppm=10 ** (1.51 - 0.0035 * 200))[5] == pytest.approx(1, abs=1e-4)


def test_breakdown_methods_meet_at_their_own_limits_and_the_worst_counts():
    values = {"bdv_kv": np.array([30, np.nan, 70, np.nan]), "bdv_d877_kv": np.array([np.nan, 26, 26, np.nan])}
    np.testing.assert_allclose(severities(AGEING, values)[2], [1, 1, 1, np.nan], atol=1e-6)


def test_the_reference_model_passes_the_safety_cases():
    assert check_safety(reference_model())[1] == []


def test_treatable_oil_counts_for_less_than_spent_paper():
    assert (
        grade(reference_model(), HEALTHY | {"bdv_kv": 30}) < 4 <= grade(reference_model(), HEALTHY | {"furan_ppm": 6})
    )


def test_the_input_that_is_wrong_is_the_one_that_is_blamed():
    added = reference_model().contributions(np.hstack([severity_of(furan_ppm=6), severity_of(water_ppm=60)]))
    assert added.argmax(axis=0).tolist() == [5, 0]
    assert np.sort(added, axis=0)[-2].max() < 0.3


def test_two_inputs_that_each_condemn_a_unit_are_both_blamed():
    added = reference_model().contributions(severity_of(furan_ppm=30, df_pct=60))[:, 0]
    assert added[[3, 5]].min() > 1


def test_gassing_is_flagged_as_far_outside_what_the_reference_model_has_seen():
    flags = reference_model().unfamiliar(np.hstack([severity_of(), severity_of(tdcg_ppm=5000)]))
    assert np.argwhere(flags).tolist() == [[4, 1]]


def test_a_softmax_network_is_held_at_the_edge_of_its_data():
    posterior = from_prior("ageing", "softmax", spread=2).posterior
    network_alone = replace(posterior, weights=posterior.weights | {"fusion": 0 * posterior.weights["fusion"]})
    edge = np.full((len(AGEING), 1, 1), 2)
    np.testing.assert_array_equal(network_alone.cumulative(edge * 10, 40), network_alone.cumulative(edge, 40))
    assert (posterior.cumulative(edge * 10, 40) < posterior.cumulative(edge, 40)).any()


@pytest.mark.parametrize("head", ["monotone", "softmax"])
def test_a_stored_model_gives_exactly_the_same_scores(head):
    model = from_prior("ageing", head)
    restored = GradingModel.from_artefact(Artefact.from_bytes(model.artefact.to_bytes()))
    np.testing.assert_array_equal(probabilities(restored, HEALTHY), probabilities(model, HEALTHY))


@pytest.mark.parametrize("name", ["reference", "condition", "softmax"])
def test_a_model_stored_by_the_first_release_gives_the_scores_that_it_gave_then(name):
    # The files and their scores were written by thi 0.1.0, from draws of its priors.
    folder = Path(__file__).with_name("first_format")
    file = REFERENCE_FILE if name == "reference" else folder / f"{name}.npz"
    model = GradingModel.from_artefact(Artefact.from_bytes(file.read_bytes()))
    with np.load(folder / "scores.npz") as then:
        for each in (model, GradingModel.from_artefact(model.artefact)):
            now = each.cumulative(then[f"{name}_severity"], 16)
            np.testing.assert_allclose(now, then[f"{name}_cumulative"], atol=ROUNDING)


def test_a_model_with_other_inputs_is_refused_with_the_cure():
    artefact = reference_model().artefact
    with pytest.raises(ThiError, match="thi train"):
        GradingModel.from_artefact(replace(artefact, config=artefact.config | {"inputs": ["water"]}))
