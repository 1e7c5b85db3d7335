from datetime import date

import pytest

from thi_platform.errors import ThiError
from thi_platform.simulation.fleet import simulate
from thi_platform.store import runs
from thi_platform.workflows import scoring
from thi_platform.workflows.deciding import record_decision
from thi_platform.workflows.turn import take_turn


def decide(service, unit_id, kind, effective_on, until=None, grade=None):
    on, until = (day and date.fromisoformat(day) for day in (effective_on, until))
    record_decision(service.settings, unit_id, kind, "Ana", "inspected", on=on, until=until, grade=grade)


def test_a_night_that_scores_only_the_news_gives_the_tables_of_a_full_night(service, monkeypatch):
    simulated = simulate(60, seed=3, samples=6)
    late = simulated.samples["sampled_on"] > "2025-11-01"
    service.load(simulated.units, simulated.samples[~late])
    service.night("2026-01-01")
    service.load(simulated.samples[late])
    assert service.night("2026-01-01").counts["units scored"] == simulated.samples[late]["unit_id"].nunique() > 0
    incremental = service.results()

    service.db.execute("UPDATE thi_data.units SET revision = revision + 1")
    monkeypatch.setattr("thi_platform.store.batches.BATCH_UNITS", 17)
    counts = service.night("2026-01-01").counts
    assert (counts["units scored"], counts["results changed"]) == (60, 0)
    assert service.results() == incremental


def test_a_stored_sample_counts_once_the_date_reaches_it(service):
    service.sample("T1", "2023-01-01")
    service.sample("T1", "2024-01-01", c2h2_ppm=500)
    service.night("2023-12-31")
    assert service.health("T1")["grade"] <= 2
    service.night("2024-01-01")
    assert service.health("T1")["grade"] == 5


def test_an_earlier_date_is_replayed_and_nothing_published_changes(service):
    service.sample("T1", "2023-01-01")
    service.sample("T1", "2024-01-01", c2h2_ppm=500)
    service.night("2024-02-01")
    views = ("fleet_health", "open_alerts", "health_history")
    published = [service.rows(f"SELECT * FROM thi.{view}") for view in views]
    service.night("2023-06-01")
    assert [service.rows(f"SELECT * FROM thi.{view}") for view in views] == published
    (replayed,) = service.rows("SELECT * FROM thi.replayed_health")
    assert replayed["grade"] <= 2
    assert str(replayed["as_of"]) == "2023-06-01"


def test_a_date_mistyped_into_the_future_does_not_stop_later_nights(service):
    service.sample("T1", "2024-01-01")
    with pytest.raises(ThiError, match="in the future"):
        service.night("2204-02-01")
    service.sample("T1", "2024-06-01", c2h2_ppm=500)
    service.night()
    assert service.health("T1")["grade"] == 5


def test_history_gives_the_cause_of_each_change(service):
    service.sample("T1", "2023-01-01")
    service.night("2024-06-01")
    service.sample("T1", "2024-01-01", h2_ppm=3000)
    service.night("2024-06-01")
    service.sample("T1", "2024-01-01", h2_ppm=30)
    service.night("2024-06-01")
    service.settings.limits_file.write_text("[h2_ppm]\ntable1 = 5\ntable2 = 10\n")
    service.night("2024-06-01")
    decide(service, "T1", "exclusion", "2024-01-01")
    service.night("2024-06-01")
    service.night("2024-06-02")
    assert service.causes("T1") == ["first result", "new data", "correction", "new limits", "decision"]


def test_an_override_shows_beside_the_computed_grade_until_it_lapses(service):
    service.sample("T1", "2024-01-01")
    decide(service, "T1", "override", "2024-02-01", until="2024-03-01", grade=4)
    service.night("2024-03-01")
    unit = service.health("T1")
    assert (unit["grade"], unit["overridden"]) == (4, True)
    assert unit["computed_grade"] <= 2
    assert 0.6 <= unit["health_index"] < 0.8
    assert unit["reason"].startswith("Set to 4 by Ana until 2024-03-01: inspected.")
    service.night("2024-03-02")
    assert service.health("T1")["grade"] == unit["computed_grade"]


def test_a_run_that_fails_after_scoring_shows_nothing_of_its_results(service, monkeypatch):
    service.sample("T1", "2023-01-01")
    service.night("2024-06-01")
    before = service.results()
    service.sample("T1", "2024-01-01", c2h2_ppm=500)
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "update_alerts", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            service.night("2024-06-01")
    assert service.results() == before
    assert [row["status"] for row in service.rows("SELECT * FROM thi.runs ORDER BY run_id")] == ["published", "failed"]
    service.night("2024-06-01")
    assert service.health("T1")["grade"] == 5
    assert service.causes("T1") == ["first result", "new data"]


def test_a_straggler_from_an_abandoned_run_can_write_nothing(service):
    service.sample("T1", "2024-01-01")
    service.night("2024-06-01")
    with take_turn(service.settings, "nightly", None) as turn:
        plan = scoring.assign(turn)
    assert service.rows("SELECT error FROM thi.runs WHERE status = 'failed'") == [{"error": runs.STOPPED}]
    service.night("2024-06-02")
    with pytest.raises(ThiError, match="overtaken"):
        scoring.score_units(service.settings, plan, scoring.unit_keys(service.db))
    assert len(service.rows("SELECT * FROM thi.fleet_health")) == 1


def test_quiet_nights_write_no_result(service):
    fleet = simulate(40, seed=4, samples=3, end=date(2024, 1, 1))
    service.load(fleet.units, fleet.samples)
    service.night("2024-01-01")
    tables = ("scores", "score_inputs", "diagnostics", "history", "units", "samples")
    # ctid moves whenever a row is written again, even with the same values.
    places = (
        " UNION ALL ".join(f"SELECT '{table}', ctid::text FROM thi_data.{table}" for table in tables) + " ORDER BY 1, 2"
    )
    before = service.rows(places)
    for month in range(2, 13):
        assert service.night(f"2024-{month:02}-01").counts["units scored"] == 0
    assert service.rows(places) == before
