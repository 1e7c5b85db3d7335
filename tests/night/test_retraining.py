"""Retraining, its gate and rolling back, on a simulated fleet."""

from datetime import date

import pytest

from thi_platform.grading import training
from thi_platform.hosting.instance import open_instance
from thi_platform.simulation.fleet import simulate
from thi_platform.workflows.retraining import retrain_grader
from thi_platform.workflows.turn import take_turn


@pytest.fixture
def graded(service):
    fleet = simulate(120, seed=5, samples=1, end=date.today(), graded=1.0)
    service.load(fleet.units, fleet.samples)
    service.night()
    return service


def active(service):
    return {row["kind"]: row["model_id"] for row in service.rows("SELECT * FROM thi.models WHERE status = 'active'")}


def test_models_are_retrained_only_on_news_and_rolling_back_returns_the_old_scores(graded, thi, settings):
    before, first = graded.results(), active(graded)
    assert thi("train").exit_code == 0
    trained = active(graded)
    assert trained["ageing"] > first["ageing"]
    assert "condition" in trained
    with open_instance(settings) as instance:
        shown = instance.get_latest_materialization_event(instance.get_asset_keys(["health_model"])[0])
    assert any("/model-plots/" in str(item.value) for item in shown.asset_materialization.metadata.values())

    graded.night()
    after = graded.results()["fleet_health"]
    assert after != before["fleet_health"]
    assert all(unit["grade"] >= max(unit["condition_grade"], unit["ageing_grade"]) for unit in after if unit["grade"])

    assert thi("train").output.count("Not retrained") == 3
    assert active(graded) == trained

    assert thi("models", "rollback").exit_code == 0
    graded.night()
    assert active(graded) == first
    assert graded.results() == before


def test_a_rejected_model_is_kept_with_its_reason_and_the_old_one_goes_on(graded, thi, settings, monkeypatch):
    objection = "It gives grade 1 to spent paper."
    monkeypatch.setattr(training, "check_safety", lambda model: ({}, [objection]))
    first = active(graded)
    with take_turn(settings, "retraining", None) as turn:
        rejected = retrain_grader(turn, "ageing")

    assert active(graded) == first
    assert graded.night().counts["units scored"] == 0
    assert objection in thi("models").output
    assert thi("models", "activate", rejected.model_id).exit_code == 1
    assert thi("models", "activate", rejected.model_id, "--force").exit_code == 0
    assert active(graded)["ageing"] == rejected.model_id
