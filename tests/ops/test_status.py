import json
import os
import re

import pytest

from tests.ops.instigators import set_state
from thi_platform.hosting.control import Service
from thi_platform.store.connection import exclusive


@pytest.fixture
def published(db):
    db.execute("""
        INSERT INTO thi_data.runs (job, as_of, status, finished_at)
        VALUES ('nightly', current_date, 'published', now());
        INSERT INTO thi_data.published (run_id, as_of, stale_after_days, basis) VALUES (1, current_date, 730, '')""")


def test_a_home_that_never_graded_is_not_called_healthy(thi):
    result = thi("status")
    assert result.exit_code == 1
    assert "No run has published" in result.stdout


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ("SELECT", 0, "OK\nLast good run  1"),
        ("UPDATE thi_data.runs SET finished_at = now() - interval '30 hours'", 2, "for 30 hours"),
        ("INSERT INTO thi_data.runs (job, as_of) VALUES ('nightly', current_date)", 2, "stopped before it finished"),
        ("INSERT INTO thi_data.runs (job, as_of) VALUES ('retraining', current_date)", 1, "(retraining) failed"),
        ("INSERT INTO thi_data.runs (job, as_of, started_at) VALUES ('nightly', current_date, '2001-01-01')", 0, "OK"),
        ("UPDATE thi_data.runs SET error = 'no room for the report'", 1, "no room for the report"),
        ("INSERT INTO thi_data.files (name, status) VALUES (E'lab\\x1b.csv', 'refused')", 1, "Refused in the last"),
        ("UPDATE thi_meta.alembic_version SET version_num = '9999'", 2, "newer thi"),
    ],
)
def test_the_exit_code_tells_a_monitor_how_bad_it_is(thi, db, published, change, code, words):
    db.execute(change)
    result = thi("status", color=True)
    assert (result.exit_code, words in result.stdout) == (code, True), result.stdout
    assert "\x1b" not in result.stdout
    assert json.loads(thi("status", "--json").stdout)["status"] == ["ok", "warning", "critical"][code]


def test_a_run_under_way_is_not_a_failure(thi, db, published):
    db.execute("INSERT INTO thi_data.runs (job, as_of) VALUES ('nightly', current_date)")
    with exclusive(db, "run"):
        result = thi("status")
    assert result.exit_code == 0
    assert "Running since" in result.stdout


def test_a_silent_scheduler_is_critical_under_compose_too(thi, settings, published, served):
    service = Service(settings)
    assert thi("status").exit_code == 0
    os.utime(service.workspace, (0, 0))
    result = thi("status")
    assert (result.exit_code, "scheduler has been silent" in result.stdout) == (2, True)
    thi("down")
    assert thi("status").exit_code == 0


def test_down_leaves_a_server_that_thi_did_not_start(thi, db):
    assert thi("down").stdout == "Nothing was running.\n"
    assert db.execute("SELECT 1").fetchone() == (1,)


@pytest.fixture
def served(settings):
    """As Compose leaves the home."""
    service = Service(settings)
    service.folder.mkdir()
    service.workspace.touch()


def test_the_next_run_and_every_time_are_given_in_the_set_zone(thi, published, served, monkeypatch):
    monkeypatch.setenv("THI_TIMEZONE", "Asia/Tokyo")
    monkeypatch.setenv("THI_NIGHTLY_AT", "3:30")
    shown = thi("status").stdout
    assert re.search(r"Last good run .* JST.*\nNext run +[\d-]+ 03:30 JST\nNext training +[\d-]+ 20:00 JST", shown)
    facts = json.loads(thi("status", "--json").stdout)
    assert facts["finished_at"].endswith("+09:00")
    assert facts["now"] < facts["next_nightly_at"]


def test_no_next_run_is_promised_without_the_service(thi, published):
    assert "Next run       none is scheduled" in thi("status").stdout


@pytest.mark.parametrize(("name", "code"), [("nightly_schedule", 2), ("inbox", 1)])
def test_a_paused_schedule_or_sensor_is_not_called_well(thi, settings, published, served, name, code):
    set_state(settings, name, "STOPPED")
    result = thi("status")
    assert (result.exit_code, f"`{name}` is paused" in result.stdout) == (code, True)
    assert ("Next run       none" in result.stdout) == (name == "nightly_schedule")


def test_down_needs_no_readable_settings(thi, settings, served):
    (settings.home / "thi.toml").write_text("nightly_at = 02:00")
    assert thi("down").exit_code == 0
    assert not Service(settings).workspace.exists()


@pytest.mark.parametrize(
    ("night", "words"),
    [
        ("UPDATE thi_data.runs SET finished_at = now() - interval '30 hours'", "for 30 hours"),
        ("INSERT INTO thi_data.runs (job, as_of, status) VALUES ('nightly', current_date, 'failed')", "failed"),
    ],
)
def test_grading_from_the_workbench_does_not_pass_for_a_night(thi, db, published, night, words):
    db.execute(night)
    db.execute("""
        INSERT INTO thi_data.runs (job, as_of, status, finished_at)
        VALUES ('workbench', current_date, 'published', now());
        UPDATE thi_data.published SET run_id = (SELECT max(run_id) FROM thi_data.runs)""")
    result = thi("status")
    assert (result.exit_code, words in result.stdout) == (2, True)
