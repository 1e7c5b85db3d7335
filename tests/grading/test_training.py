"""Whole trainings, with the real sampler."""

import json

import numpy as np
import pytensor
import pytest

from tests.grading.records import HEALTHY, from_rows, grade, problem, regraded, simulated
from thi_platform.evaluation.metrics import grade_of, summary
from thi_platform.grading.density import Density
from thi_platform.grading.fitting import fit
from thi_platform.grading.metropolis import Schedule, sample_metropolis
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.sampling import Effort, convergence_objections
from thi_platform.grading.training import train_grading


def healthy_units(count, labelled):
    random = np.random.default_rng(0)
    varied = ({name: value * random.uniform(0.85, 1.5) for name, value in HEALTHY.items()} for _ in range(count))
    return from_rows(
        [
            {"unit_id": f"T{n}", "sampled_on": "2020-01-01", "ageing_grade": labelled, **row}
            for n, row in enumerate(varied)
        ]
    )


@pytest.fixture(scope="module")
def fleet():
    return simulated(300, seed=1)


@pytest.fixture(scope="module")
def stricter(fleet):
    return train_grading("ageing", regraded(fleet, np.minimum(fleet.grade + 1, 5)), reference_model(), "monotone", 0)


@pytest.mark.parametrize("head", ["monotone", "softmax"])
def test_twenty_good_labels_do_not_make_spent_paper_good(head):
    candidate = train_grading("ageing", healthy_units(20, labelled=2), reference_model(), head, 0)
    model = GradingModel.from_artefact(candidate.artefact)
    assert candidate.objections == []
    assert model.posterior.head == head
    assert grade(model, HEALTHY | {"furan_ppm": 8}) >= 4
    assert "comparison" not in candidate.validation


def test_hundreds_of_labels_from_a_stricter_grader_move_the_model(stricter):
    unseen = simulated(200, seed=2)
    models = reference_model(), GradingModel.from_artefact(stricter.artefact)
    before, after = (grade_of(unseen.probabilities(model.posterior)) for model in models)
    assert stricter.objections == []
    assert (after - before).mean() > 0.5


def test_a_candidate_carries_its_evidence_as_plain_data(stricter, fleet):
    stored = json.loads(json.dumps([stricter.diagnostics, stricter.validation], allow_nan=False))
    diagnostics, validation = stored
    assert diagnostics["r_hat"] <= 1.02 and diagnostics["ess"] >= 400 and diagnostics["divergences"] == 0
    assert validation["holdout"]["records"] == fleet.held_out.sum()
    assert validation["training"]["records"] == (~fleet.held_out).sum()
    assert len(stricter.plots) == 4 and all(image.startswith(b"\x89PNG") for image in stricter.plots.values())


def test_labels_that_run_backwards_are_rejected():
    few = simulated(40, seed=3)
    candidate = train_grading("ageing", regraded(few, 6 - few.grade), reference_model(), "monotone", 0)
    assert any("labels do not get worse" in objection for objection in candidate.objections)


def test_a_model_that_is_worse_on_held_out_units_is_rejected(stricter, fleet):
    # A lenient grader labels the training units, and the strict one has labelled the held-out ones.
    some = fleet[np.arange(100)]
    mixed = regraded(some, np.minimum(some.grade + some.held_out, 5))
    candidate = train_grading("ageing", mixed, GradingModel.from_artefact(stricter.artefact), "monotone", 0)
    (objection,) = candidate.objections
    assert "worse than the active model" in objection


def test_a_condition_model_passes_its_gate_and_finds_bad_units():
    candidate = train_grading("condition", simulated(250, seed=4, kind="condition"), None, "monotone", 0)
    unseen = simulated(600, seed=5, kind="condition")
    figures = summary(unseen.probabilities(GradingModel.from_artefact(candidate.artefact).posterior), unseen.grade)
    assert candidate.objections == []
    assert candidate.validation["comparison"]["rival"] == "the grades' frequencies"
    assert figures["bad_found"] > figures["bad"] / 2 > figures["false_bad"]


def test_chains_that_are_too_short_are_extended_until_they_converge():
    records, short = healthy_units(10, labelled=1), Effort(tune=100, draws=30)
    assert convergence_objections(fit(records, "monotone", 0, efforts=(short,)).diagnostics)
    extended = fit(records, "monotone", 0, efforts=(short, Effort(), Effort())).diagnostics
    assert convergence_objections(extended) == []
    assert extended["draws"] == 530


def test_a_seed_fixes_the_model():
    records, efforts = healthy_units(10, labelled=1), (Effort(chains=2, tune=50, draws=20),)
    first, again, other = (fit(records, "monotone", seed, efforts=efforts).model.posterior.draws for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_metropolis_climbs_the_same_density_and_drops_its_burn_in():
    # The wide part alone, interpreted: compiling the whole model would take a minute.
    wide = problem("ageing", "monotone", "wide", records=20)
    with pytensor.config.change_flags(cxx="", mode="FAST_COMPILE"):
        chains = sample_metropolis(*wide, Schedule(tune=0, draws=40, burn_in=10, thin=3), seed=0)
    assert chains.normals.shape[:2] == (1, 10)
    density = Density(*wide)
    assert density(chains.normals[0, -1].astype(float))[0] > density(np.zeros(chains.normals.shape[2]))[0]
