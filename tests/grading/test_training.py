"""Whole trainings, with the real sampler. A process compiles each head once."""

import json
from dataclasses import replace

import numpy as np
import pytensor
import pytest

from benchmarks.graders import graded_by, two_thresholds
from tests.grading.records import HEALTHY, from_rows, grade, problem, regraded, simulated
from thi_platform.artefacts import Artefact
from thi_platform.evaluation.grading_plots import training_plots
from thi_platform.grading import contest, sampling
from thi_platform.grading.contest import hold_contest
from thi_platform.grading.fitting import FOLD_EFFORT, Recipe, fit
from thi_platform.grading.metrics import grade_of, summary
from thi_platform.grading.metropolis import Schedule, sample_metropolis
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.sampling import Effort, convergence_objections
from thi_platform.grading.training import train_grading

RECIPE = Recipe("monotone", 0)


def healthy_units(count, labelled):
    random = np.random.default_rng(0)
    varied = ({name: value * random.uniform(0.85, 1.5) for name, value in HEALTHY.items()} for _ in range(count))
    return from_rows(
        [
            {"unit_id": f"T{n}", "sampled_on": "2020-01-01", "ageing_grade": labelled, **row}
            for n, row in enumerate(varied)
        ]
    )


def objections(labelled, active=None):
    return hold_contest(labelled, RECIPE, active, lambda step: None)[2]


@pytest.fixture(scope="module")
def strict_labels():
    fleet = simulated(200, seed=1)
    return regraded(fleet, np.minimum(fleet.grade + 1, 5))


@pytest.fixture(scope="module")
def stricter(strict_labels):
    return train_grading(strict_labels, reference_model(), "monotone", 0)


@pytest.mark.parametrize("head", ["monotone", "softmax"])
def test_twenty_good_labels_do_not_make_spent_paper_good(head):
    model, _ = fit(healthy_units(20, labelled=2), Recipe(head, 0, reference_model()), (FOLD_EFFORT,))
    assert model.posterior.head == head
    assert grade(model, HEALTHY | {"furan_ppm": 8}) >= 4


def test_hundreds_of_labels_from_a_stricter_grader_move_the_model(stricter):
    unseen = simulated(200, seed=2)
    before, after = (grade_of(unseen.probabilities(model)) for model in (reference_model(), stricter.model))
    assert stricter.candidate.objections == []
    assert (after - before).mean() > 0.5


def test_a_candidate_carries_its_evidence_as_plain_data(stricter, strict_labels):
    candidate = stricter.candidate
    diagnostics, validation = json.loads(json.dumps([candidate.diagnostics, candidate.validation], allow_nan=False))
    assert diagnostics["r_hat"] <= 1.05 and diagnostics["ess"] >= 100
    assert validation["holdout"]["records"] == validation["training"]["records"] == len(strict_labels)
    assert validation["comparison"]["rival"] == "the active model"
    assert [image[:4] for image in training_plots(stricter, strict_labels, 0).values()] == [b"\x89PNG"] * 4


@pytest.mark.parametrize("spoil", [np.random.default_rng(0).permutation, lambda grade: 6 - grade, np.ones_like])
def test_shuffled_reversed_or_uniform_labels_cannot_be_predicted_from_the_inputs(spoil):
    few = simulated(60, seed=3, kind="condition")
    (objection,) = objections(regraded(few, spoil(few.grade)))
    assert objection.startswith("The labels cannot be predicted from the inputs.")


def test_many_labels_on_four_units_cannot_be_tested():
    few = simulated(20, seed=3)
    assert "grade more units" in objections(replace(few, unit_id=np.resize(list("ABCD"), len(few))))[0]


def test_a_model_of_a_few_labels_does_not_replace_a_better_one(stricter):
    others = simulated(15, seed=7)
    others = replace(regraded(others, np.minimum(others.grade + 1, 5)), unit_id=np.char.add("new ", others.unit_id))
    assert any("no better than the active model" in each for each in objections(others, stricter.model))


def test_the_active_model_is_never_tested_on_units_that_it_learnt_from(stricter, strict_labels, monkeypatch):
    fits = []

    def record(known, unseen, recipe):
        fits.append((known, unseen))
        return np.full((len(unseen), 5), 0.2)

    monkeypatch.setattr(contest, "predict_unseen", record)
    _, figures, _ = hold_contest(regraded(strict_labels, 1), RECIPE, stricter.model, lambda step: None)
    assert figures["comparison"]["rival_rps"] == figures["comparison"]["rps"]
    assert len(fits) == 10 and not any(set(known.unit_id) & set(unseen.unit_id) for known, unseen in fits)
    assert all(known.grade.min() >= 2 for known, _ in fits[5:])


def test_a_condition_model_passes_its_gate_and_finds_bad_units():
    candidate, model, _ = train_grading(simulated(250, seed=4, kind="condition"), None, "monotone", 0)
    unseen = simulated(600, seed=5, kind="condition")
    figures = summary(unseen.probabilities(model), unseen.grade)
    assert candidate.objections == []
    assert candidate.validation["comparison"]["rival"] == "the grades' frequencies"
    assert figures["bad_found"] > figures["bad"] / 2 > figures["false_bad"]


@pytest.fixture(scope="module")
def by_tension():
    def grader(values):
        return 1 + (values["ift_mn_m"] < 33) + (values["ift_mn_m"] < 26) + (values["age_years"] > 35)

    model, _ = fit(graded_by(grader, 300, seed=1), RECIPE, (FOLD_EFFORT,))
    return GradingModel.from_artefact(Artefact.from_bytes(model.artefact.to_bytes())), graded_by(grader, 300, seed=2)


def test_the_model_takes_up_another_measurement_that_the_grader_follows(by_tension):
    model, unseen = by_tension
    assert "interfacial tension" in [entry.title for entry in model.other_inputs]
    assert summary(unseen.probabilities(model), unseen.grade)["correct"] > 0.8 * len(unseen)


def test_a_test_that_no_labelled_unit_had_still_condemns_a_unit(by_tension):
    model, _ = by_tension
    assert grade(model, {"ift_mn_m": 45}) == 1
    assert grade(model, {"ift_mn_m": 45, "coil_displacement_verdict": 2, "sfra_verdict": 2}) >= 3


def test_hard_thresholds_are_learnt_from_hundreds_of_labels():
    model, _ = fit(graded_by(two_thresholds, 400, seed=1), RECIPE, (FOLD_EFFORT,))
    unseen = graded_by(two_thresholds, 500, seed=2)
    figures = summary(unseen.probabilities(model), unseen.grade)
    assert figures["rps"] < 0.04 and figures["calibration_error"] < 0.04


def test_chains_that_are_too_short_are_run_again_longer():
    records, short = healthy_units(10, labelled=1), Effort(tune=100, draws=10)
    assert convergence_objections(fit(records, RECIPE, (short,))[1])
    _, longer = fit(records, RECIPE, (short, Effort(target_accept=0.9), Effort(draws=999)))
    assert convergence_objections(longer) == []
    assert longer["draws"] == Effort.draws


def test_a_seed_fixes_the_model():
    records, efforts = healthy_units(10, labelled=1), (Effort(chains=2, tune=50, draws=20),)
    models = (fit(records, Recipe("monotone", seed), efforts)[0] for seed in (1, 1, 2))
    first, again, other = (model.posterior.weights["wide"] for model in models)
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_both_models_and_each_of_their_parts_share_one_compilation():
    first, second = problem("ageing", "monotone", "wide", records=20), problem("condition", "monotone")
    assert sampling.compiled(first).compiled_logp_func is sampling.compiled(second).compiled_logp_func


def test_metropolis_moves_and_drops_its_burn_in():
    # Interpreted, since compiling would take longer than these few steps do.
    with pytensor.config.change_flags(cxx="", mode="FAST_COMPILE"):
        posed = problem("ageing", "monotone", records=5)
        chains = sample_metropolis(posed, Schedule(tune=0, draws=4, burn_in=1, thin=2), seed=0)
    first, second = chains.variables["normals"]
    assert (first != second).any()
