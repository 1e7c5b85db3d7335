"""`thi run`, through Dagster."""

from datetime import date

import pytest

from thi_platform.hosting.instance import open_instance

ARCING = f"unit_id,sampled_on,c2h2_ppm,water_ppm,bdv_kv\nT1,{date.today()},500,5,651\n"


def last_run(settings):
    """Each asset's metadata, and whether each check passed."""
    with open_instance(settings) as instance:
        run = instance.get_runs(limit=1)[0]
        events = [entry.dagster_event for entry in instance.all_logs(run.run_id) if entry.dagster_event]
    made = [event.event_specific_data.materialization for event in events if event.is_step_materialization]
    checks = [event.event_specific_data for event in events if event.event_type_value == "ASSET_CHECK_EVALUATION"]
    assert run.is_success
    return {each.asset_key.path[0]: each.metadata for each in made}, {each.check_name: each.passed for each in checks}


def test_an_empty_home_runs_and_says_what_to_do(thi):
    result = thi("run")
    assert result.exit_code == 0
    assert "no units yet" in result.output


def test_an_unreadable_file_is_named_and_does_not_stop_the_others(thi, service, settings, tmp_path):
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 20)
    (tmp_path / "lab.csv").write_text(ARCING)
    result = thi("run", tmp_path / "photo.csv", tmp_path / "absent.csv", tmp_path / "lab.csv")

    assert result.exit_code == 1
    assert "photo.csv" in result.stderr
    assert "absent.csv" in result.stderr
    assert service.health("T1")["grade"] == 5
    assert service.rows("SELECT water_ppm, bdv_kv FROM thi.inspections") == [{"water_ppm": 5, "bdv_kv": None}]

    assets, checks = last_run(settings)
    assert assets["validated_inspections"]["values set aside"].value == 1
    assert assets["health_scores"]["very_bad"].value == 1
    assert assets["alerts"]["open: high_risk"].value == 1
    assert len(assets) == 10
    assert {name for name, passed in checks.items() if not passed} == {"files_were_read", "values_are_possible"}


def test_a_failed_night_names_its_cause_in_the_terminal_and_in_sql(thi, service, settings):
    service.sample("T1", "2024-01-01")
    settings.limits_file.write_text("this is not TOML")
    result = thi("run")
    assert result.exit_code == 1
    assert "limits.toml" in result.stderr
    (run,) = service.rows("SELECT status, error FROM thi.runs")
    assert run["status"] == "failed"
    assert "limits.toml" in run["error"]


def test_a_utilitys_export_is_graded_and_a_second_run_changes_nothing(thi, service, reference_data):
    files = [reference_data / "toa4" / name for name in ("equipment.csv", "test_data.csv")]
    assert thi("run", *files, "--as-of", "2016-05-01").exit_code == 0
    first = service.results()
    others = ("inspections", "open_alerts", "health_history")
    before = [service.rows(f"SELECT * FROM thi.{view} v ORDER BY v::text") for view in others]

    # Three ids have only a tap changer.
    assert len(first["fleet_health"]) == 236 + 3
    for unit in first["fleet_health"]:
        assert sum(unit[f"p_{name}"] for name in ("very_good", "good", "moderate", "bad", "very_bad")) == pytest.approx(
            1
        )
    (file,) = service.rows("SELECT * FROM thi.source_files WHERE name = 'test_data.csv'")
    assert file["accepted"] + file["merged"] + file["skipped"] + file["refused"] == file["rows"] == 5561

    assert thi("run", *files, "--as-of", "2016-05-01").exit_code == 0
    assert service.results() == first
    assert [service.rows(f"SELECT * FROM thi.{view} v ORDER BY v::text") for view in others] == before
