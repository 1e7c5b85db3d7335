import json
from datetime import date

import pytest

from thi_platform.simulation.fleet import simulate
from thi_platform.workflows.retraining import retrain_outlook
from thi_platform.workflows.turn import take_turn

GRADES = "SELECT unit_id, grade, health_index, limits_grade FROM thi.fleet_health ORDER BY 1"
ALERTS = "SELECT alert_id, kind, severity FROM thi.open_alerts ORDER BY 1"
OUTLOOK = "SELECT model_id, sum(p_gas_fault_2y) AS expected FROM thi.unit_outlook GROUP BY 1"


@pytest.fixture(scope="module")
def simulated():
    return simulate(120, seed=5, samples=8, end=date(2024, 1, 1))


def test_a_refit_and_its_rollback_move_the_outlook_and_no_grade_or_alert(service, simulated, thi):
    service.load(simulated.units, simulated.samples)
    service.night("2024-01-01")
    grades, alerts, (refitted,) = service.rows(GRADES), service.rows(ALERTS), service.rows(OUTLOOK)
    assert refitted["model_id"]
    with take_turn(service.settings, "retraining", date(2024, 1, 1)) as turn, turn.step():
        assert retrain_outlook(turn).summary.startswith("Not retrained")

    assert "shipped parameters" in thi("models", "rollback", "outlook").output
    service.night("2024-01-01")
    (shipped,) = service.rows(OUTLOOK)
    assert shipped["model_id"] is None
    assert shipped["expected"] != pytest.approx(refitted["expected"], rel=0.02)
    assert (service.rows(GRADES), service.rows(ALERTS)) == (grades, alerts)


def test_the_back_test_reads_files_and_refuses_a_history_without_faults(simulated, thi, tmp_path):
    simulated.samples.to_csv(tmp_path / "all.csv", index=False)
    figures = json.loads(thi("evaluate", "outlook", tmp_path / "all.csv", "--json").output)
    assert list(figures["rankings"])[3:] == [
        "IEEE status",
        "energy intensity",
        "CNAIM gas score",
        "nearness",
        "health_index",
    ]
    found = figures["rankings"]["outlook, cut in time"]["average_precision"]
    assert figures["faults"] / figures["cases"] < found["value"]
    assert found["low"] < found["value"] < found["high"]
    assert len(figures["plots"]) == 2

    late = thi("evaluate", "outlook", tmp_path / "all.csv", "--cut", "2030-01-01")
    assert late.exit_code == 1
    assert "A back-test needs some with a fault" in late.output
