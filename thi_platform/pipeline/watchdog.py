"""The sensor that accounts for runs that died, or failed before they could say so."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from thi_platform.hosting.database import connect
from thi_platform.hosting.failures import first_cause
from thi_platform.hosting.instance import job_title, run_lock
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
            # A re-execution inherits the tags of the run that it repeats.
            if run.tags.get(_RECORDED_TAG) == run.run_id:
                continue
            cause = _cause(instance, run)
            with db.transaction():
                # The next run may have marked a killed one already, but it tells nobody.
                is_new = record_failure(db, run.run_id, job_title(run), record.create_timestamp, cause)
                if is_new or cause == STOPPED:
                    queue_failure(db, settings, cause)
            instance.add_run_tags(run.run_id, {_RECORDED_TAG: run.run_id})


def _cause(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    events = instance.all_logs(run.run_id, of_type={dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE})
    if not events:
        return "The run was cancelled."
    event = events[0].get_dagster_event()
    if getattr(event.event_specific_data, "error", None):
        return first_cause([event])
    # That is all that the code server says of a run whose process has died.
    return STOPPED if not event.message or "from outside the execution context" in event.message else event.message


def watchdog_sensor(settings: Settings) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Marks dead runs as failed, records every failure in SQL, and sends the digest.",
    )
    def watchdog(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        settle_runs(context.instance, settings)
        # thi.runs keeps every run for good. Dagster's logs of old ones would only fill the disk.
        old = dg.RunsFilter(created_before=datetime.now(UTC) - _KEEP_RUNS)
        for run_id in context.instance.get_run_ids(old, limit=5):
            context.instance.delete_run(run_id)
        if problems := send_digests(settings):
            raise dg.Failure(" ".join(problems))
        return dg.SkipReason("All is on record, and no message is due.")

    return watchdog
