import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import dagster as dg
import psycopg
import pytest
from msgspec.structs import replace

from thi_platform.errors import ThiError
from thi_platform.hosting.dagster_database import dagster_address
from thi_platform.hosting.instance import open_instance, run_lock
from thi_platform.pipeline.automation import reason_to_run, schedules, sensors, waiting_data
from thi_platform.pipeline.watchdog import settle_runs
from thi_platform.settings import Settings
from thi_platform.store.connection import exclusive
from thi_platform.store.runs import STOPPED
from thi_platform.web.gate import is_own_request


def test_schedules_follow_the_settings_and_start_switched_on(tmp_path):
    settings = Settings(home=tmp_path, nightly_at="3:30", retrain_at="Sunday 22:05", timezone="Europe/Oslo")
    nightly, retraining = schedules(settings)
    assert (nightly.job_name, nightly.cron_schedule, nightly.execution_timezone) == (
        "nightly",
        "30 3 * * *",
        "Europe/Oslo",
    )
    assert (retraining.job_name, retraining.cron_schedule) == ("retraining", "5 22 * * 0")
    assert {each.default_status.value for each in [nightly, retraining, *sensors(settings)]} == {"RUNNING"}


@pytest.mark.parametrize(("name", "value"), [("nightly_at", "25:00"), ("retrain_at", "weekly"), ("timezone", "Oslo")])
def test_a_wrong_time_or_zone_is_named(tmp_path, name, value):
    with pytest.raises(ThiError, match=f"THI_{name.upper()}"):
        schedules(Settings(home=tmp_path, **{name: value}))


@pytest.mark.parametrize(
    ("outcomes", "waiting", "seconds", "reason"),
    [
        ("", "", 1e6, None),
        ("s", "", 1e6, None),
        ("s", "new", 0, "new data"),
        ("fff", "new", 0, "new data"),
        ("fs", "asked", 30, None),
        ("fs", "asked", 61, "retry"),
        ("fs", "", 61, "retry"),
        ("ffs", "asked", 61, None),
        ("f" * 10, "asked", 3601, "retry"),
        ("f" * 10, "", 1e6, None),
        ("s", "asked", 600, None),
    ],
)
def test_a_failed_run_is_tried_again_ever_less_often(outcomes, waiting, seconds, reason):
    ended = datetime.fromtimestamp(0, UTC)
    recent = [
        SimpleNamespace(dagster_run=SimpleNamespace(is_failure=outcome == "f"), update_timestamp=ended)
        for outcome in outcomes
    ]
    assert reason_to_run(recent, waiting, "asked", seconds) == reason


def test_staged_rows_ask_for_one_run(settings, db):
    inbox = sensors(settings)[0]
    with open_instance(settings) as instance:
        context = dg.build_sensor_context(instance=instance)
        assert isinstance(inbox(context), dg.SkipReason)
        db.execute("INSERT INTO thi_data.staging (unit_id) VALUES ('T1')")
        assert isinstance(inbox(context), dg.RunRequest)
        instance.add_run(dg.DagsterRun(job_name="nightly"))
        assert isinstance(inbox(context), dg.SkipReason)


def test_a_mended_profile_asks_for_a_run_at_once(settings, monkeypatch):
    monkeypatch.setattr("thi_platform.workflows.inbox.QUIET_SECONDS", 0)
    settings.inbox.mkdir()
    (settings.inbox / "lab.csv").write_text("Trafo;Dato\n")
    first = waiting_data(settings)
    assert first == waiting_data(settings) != ""
    (settings.inbox / "profile.toml").write_text("# mended")
    assert waiting_data(settings) not in (first, "")


HANGING_RUN = """
import time, dagster as dg
from thi_platform.hosting.instance import open_instance
from thi_platform.settings import load_settings

@dg.op
def hang():
    print(flush=True)
    time.sleep(600)

with open_instance(load_settings()) as instance:
    dg.GraphDefinition("nightly", node_defs=[hang]).to_job().execute_in_process(instance=instance)
"""


def test_a_killed_run_is_failed_in_dagster_in_sql_and_in_the_digest(settings, db, thi):
    settings = replace(settings, digest_urls="json://127.0.0.1")
    with open_instance(settings) as instance:
        with subprocess.Popen([sys.executable, "-c", HANGING_RUN], stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline()
                settle_runs(instance, settings)
                assert instance.get_runs()[0].status == dg.DagsterRunStatus.STARTED
            finally:
                process.kill()
        # The server takes a moment to notice, and this waits for it.
        with exclusive(db, run_lock(instance.get_run_ids()[0])):
            pass
        for _ in range(2):
            settle_runs(instance, settings)
        assert instance.get_runs()[0].is_failure
    assert db.execute("SELECT job, status FROM thi.runs").fetchall() == [("nightly", "failed")]
    assert db.execute("SELECT subject FROM thi_data.outbox").fetchall() == [("thi: a run failed",)]
    assert thi("status").exit_code == 2


def test_a_death_that_the_code_server_saw_first_is_put_in_plain_words(settings, db):
    with open_instance(settings) as instance:
        instance.report_run_failed(instance.add_run(dg.DagsterRun(job_name="nightly")))
        settle_runs(instance, settings)
    assert db.execute("SELECT status, error FROM thi.runs").fetchall() == [("failed", STOPPED)]


def test_dagsters_half_made_tables_are_made_again(settings):
    with open_instance(settings), psycopg.connect(**dagster_address(settings)) as dagster:
        dagster.execute("DROP TABLE run_tags; UPDATE thi_setup.dagster SET version = 'unfinished'")
    with open_instance(settings) as instance:
        instance.add_run(dg.DagsterRun(job_name="nightly", tags={"a": "b"}))
    with psycopg.connect(**dagster_address(settings)) as dagster:
        dagster.execute("UPDATE thi_setup.dagster SET version = '1.0.0'")
    with open_instance(settings) as instance:
        assert instance.get_runs()[0].tags == {"a": "b"}
        assert not instance.telemetry_enabled


@pytest.mark.parametrize(
    ("headers", "path", "allowed"),
    [
        ({"host": "localhost:8000"}, "/graphql", True),
        (
            {"host": "127.0.0.1:3000", "origin": "http://127.0.0.1:3000", "sec-fetch-site": "same-origin"},
            "/graphql",
            True,
        ),
        ({"host": "127.0.0.1:3000", "origin": "https://thi.example"}, "/graphql", True),
        ({"host": "127.0.0.1:3000", "sec-fetch-site": "cross-site"}, "/runs", True),
        ({"host": "127.0.0.1:3000", "sec-fetch-site": "cross-site"}, "/graphql", False),
        ({"host": "127.0.0.1:3000", "origin": "http://127.0.0.1:8000"}, "/graphql", False),
        ({"host": "127.0.0.1:3000", "origin": "null"}, "/graphql", False),
        ({"host": "other.example:3000"}, "/", False),
    ],
)
def test_the_ui_refuses_other_web_sites(headers, path, allowed):
    scope = {"path": path, "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    assert is_own_request(scope, {"thi.example"}) is allowed
