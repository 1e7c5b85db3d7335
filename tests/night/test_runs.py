"""What the Dagster UI and `thi.runs` say of runs that fail, are repeated or replay a day."""

import os
from datetime import date, timedelta

import dagster as dg
import pytest

from thi_platform.hosting.instance import open_instance
from thi_platform.pipeline.definitions import defs
from thi_platform.pipeline.jobs import JOBS
from thi_platform.pipeline.watchdog import settle_runs
from thi_platform.store.runs import STOPPED
from thi_platform.workflows.inbox import waiting_files

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def nightly():
    return defs().resolve_job_def("nightly")


def re_execute(instance):
    """As the UI's "Re-execute from failure" does."""
    options = dg.ReexecutionOptions.from_failure(instance.get_run_ids(limit=1)[0], instance)
    return dg.execute_job(dg.reconstructable(nightly), instance, reexecution_options=options).success


def shown(instance, asset):
    metadata = instance.get_latest_materialization_event(dg.AssetKey(asset)).asset_materialization.metadata
    return {name: value.value for name, value in metadata.items()}


def test_a_failed_run_gives_its_cause_last_and_can_be_taken_up_again(thi, service, settings):
    service.sample("T1", "2024-01-01")
    settings.limits_file.write_text("this is not TOML")
    assert thi("run").exit_code == 1
    with open_instance(settings) as instance:
        log = instance.all_logs(instance.get_run_ids()[0])
        assert log[-1].message == service.rows("SELECT error FROM thi.runs")[0]["error"]
        (failure,) = (entry for entry in log if entry.dagster_event_type == dg.DagsterEventType.STEP_FAILURE)
        assert failure.dagster_event.step_failure_data.error.stack == []
        settle_runs(instance, settings)
        assert not re_execute(instance)
        settings.limits_file.unlink()
        assert re_execute(instance)
    assert [run["status"] for run in service.rows("SELECT * FROM thi.runs ORDER BY run_id")] == [
        "failed",
        "failed",
        "published",
    ]
    assert service.health("T1")["grade"]


def test_a_repeat_that_fails_before_it_starts_is_on_record_too(settings, db):
    with open_instance(settings) as instance:
        tags = {}
        for _ in range(2):
            instance.report_run_failed(run := instance.add_run(dg.DagsterRun(job_name="nightly", tags=tags)))
            settle_runs(instance, settings)
            tags = instance.get_run_by_id(run.run_id).tags
    assert db.execute("SELECT status FROM thi.runs").fetchall() == [("failed",)] * 2


def test_a_replay_leaves_the_assets_and_the_inbox_alone(thi, service, settings):
    service.sample("T1", "2024-01-01")
    service.sample("T1", date.today() - timedelta(days=2), c2h2_ppm=500)
    assert thi("run").exit_code == 0
    (settings.inbox / "lab.csv").write_text("unit_id,sampled_on,h2_ppm\nT2,2024-01-01,5\n")
    os.utime(settings.inbox / "lab.csv", (0, 0))
    assert "lies before" in thi("run", "--as-of", "2024-02-01").stdout
    assert service.rows("SELECT grade FROM thi.replayed_health")[0]["grade"] < service.health("T1")["grade"]
    assert waiting_files(settings) == [settings.inbox / "lab.csv"]
    with open_instance(settings) as instance:
        scores = shown(instance, "health_scores")
        assert (scores["very_bad"], scores["as of"]) == (1, str(date.today()))
        assert shown(instance, "validated_inspections")["dagster/row_count"] == 2
        models = shown(instance, "health_model")
    assert models["condition: active model"] == "none"
    assert any(name.startswith("ageing: ") and "rps" in name for name in models)
    assert thi("status").exit_code == 0


@pytest.mark.filterwarnings("ignore")
def test_a_cancelled_run_of_chosen_assets_is_named_in_plain_words(thi, settings, db, monkeypatch):
    def cancelled(*_):
        raise dg.DagsterExecutionInterruptedError

    monkeypatch.setattr("thi_platform.pipeline.loading.load_pending", cancelled)
    with open_instance(settings) as instance:
        chosen = [dg.AssetKey("ingested_records"), dg.AssetKey("validated_inspections")]
        job = JOBS.resolve_implicit_global_asset_job_def()
        job.execute_in_process(QUIET, instance, raise_on_error=False, asset_selection=chosen)
        settle_runs(instance, settings)
    assert db.execute("SELECT job, error FROM thi.runs").fetchall() == [("chosen assets", STOPPED)]
