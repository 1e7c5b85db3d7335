"""Accounts for runs that died, or failed before they could say so."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from thi_platform.hosting.database import connect
from thi_platform.pipeline.failures import first_cause
from thi_platform.pipeline.instance import run_lock
from thi_platform.settings import Settings
from thi_platform.store.connection import exclusive, is_held
from thi_platform.store.runs import STOPPED
from thi_platform.store.watch import record_failure
from thi_platform.workflows.digest import queue_failure, send_digests

_RECORDED_TAG = "thi/failure_recorded"
_LOOK_BACK = timedelta(days=7)
_KEEP_RUNS = timedelta(days=400)


def settle_runs(instance: dg.DagsterInstance, settings: Settings) -> None:
    """Afterwards no dead run looks alive in Dagster, and each failed one is in `thi.runs` and the outbox."""
    status = dg.DagsterRunStatus
    with connect(settings) as db, exclusive(db, "watchdog"):
        for run_id in instance.get_run_ids(dg.RunsFilter(statuses=[status.STARTED])):
            # Asked in this order, a run that has just ended well is not taken for dead.
            if not is_held(db, run_lock(run_id)) and (run := instance.get_run_by_id(run_id)) and not run.is_finished:
                instance.report_run_failed(run, STOPPED)
        lately = dg.RunsFilter(statuses=[status.FAILURE, status.CANCELED], updated_after=datetime.now(UTC) - _LOOK_BACK)
        for record in instance.get_run_records(lately, ascending=True):
            run = record.dagster_run
            if _RECORDED_TAG in run.tags:
                continue
            cause = _cause(instance, run)
            with db.transaction():
                # The next run may have marked a killed one already, but it tells nobody.
                if record_failure(db, run.run_id, run.job_name, record.create_timestamp, cause) or cause == STOPPED:
                    queue_failure(db, settings, cause)
            instance.add_run_tags(run.run_id, {_RECORDED_TAG: "true"})


def _cause(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    events = instance.all_logs(run.run_id, of_type={dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE})
    if not events:
        return "The run was cancelled."
    event = events[0].get_dagster_event()
    if getattr(event.event_specific_data, "error", None):
        return first_cause([event])
    # That is all that the code server says of a run whose process has died.
    return STOPPED if not event.message or "from outside the execution context" in event.message else event.message


def keep_watch(instance: dg.DagsterInstance, settings: Settings) -> list[str]:
    """Returns what kept the digest from being sent."""
    settle_runs(instance, settings)
    # thi.runs keeps every run for good. Dagster's logs and plots of old ones would only fill the disk.
    for run_id in instance.get_run_ids(dg.RunsFilter(created_before=datetime.now(UTC) - _KEEP_RUNS), limit=5):
        instance.delete_run(run_id)
    return send_digests(settings)
