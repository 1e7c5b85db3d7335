"""What starts runs when nobody is there: two schedules, the inbox sensor and the watchdog."""

import hashlib
import time
from collections.abc import Sequence
from itertools import takewhile

import dagster as dg

from thi_platform.hosting.database import connect
from thi_platform.hosting.timetable import cron_line, time_zone
from thi_platform.pipeline.watchdog import watchdog_sensor
from thi_platform.settings import Settings
from thi_platform.store.watch import staged_rows
from thi_platform.workflows.inbox import unread

_FIRST_RETRY_S, _LONGEST_RETRY_S = 60, 3600
_RETRIES_WITHOUT_NEWS = 5


def _schedule(settings: Settings, job: str, description: str) -> dg.ScheduleDefinition:
    return dg.ScheduleDefinition(
        name=f"{job}_schedule",
        job_name=job,
        cron_schedule=cron_line(settings, job),
        execution_timezone=time_zone(settings).key,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=description,
    )


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    return [
        _schedule(settings, "nightly", "Loads what is waiting, grades the fleet and raises alerts."),
        _schedule(settings, "retraining", "Retrains the models, and activates those that pass the gate."),
    ]


def waiting_data(settings: Settings) -> str:
    """A fingerprint of the files and staged rows that wait to be loaded; empty if none do."""
    with connect(settings) as db:
        files = [(arrival.name, arrival.signature) for arrival in unread(db, settings) if arrival.is_settled]
        staged = staged_rows(db)
    return hashlib.sha256(repr((files, staged)).encode()).hexdigest() if files or any(staged) else ""


def reason_to_run(recent: Sequence[dg.RunRecord], waiting: str, last_asked: str | None, now: float) -> str | None:
    """`recent` are the nightly job's runs, newest first. `last_asked` is what was waiting at the last request."""
    if waiting and (waiting != last_asked or not recent):
        return "new data"
    failures = len(list(takewhile(lambda record: record.dagster_run.is_failure, recent)))
    if not waiting and not 0 < failures <= _RETRIES_WITHOUT_NEWS:
        return None
    pause = min(_FIRST_RETRY_S * 2 ** (failures - 1), _LONGEST_RETRY_S) if failures else _LONGEST_RETRY_S
    return "retry" if now - recent[0].update_timestamp.timestamp() >= pause else None


def sensors(settings: Settings) -> list[dg.SensorDefinition]:
    @dg.sensor(
        job_name="nightly",
        minimum_interval_seconds=settings.inbox_check_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Grades the fleet when files have finished arriving or rows are staged, and retries a failed run.",
    )
    def inbox(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        recent = context.instance.get_run_records(dg.RunsFilter(job_name="nightly"), limit=10)
        if any(not record.dagster_run.is_finished for record in recent):
            return dg.SkipReason("A run is under way.")
        waiting = waiting_data(settings)
        if not (reason := reason_to_run(recent, waiting, context.cursor, time.time())):
            return dg.SkipReason("The next attempt is not yet due." if waiting else "Nothing is waiting.")
        context.update_cursor(waiting)
        # No run key: Dagster would never again accept one whose run had failed.
        return dg.RunRequest(tags={"thi/reason": reason})

    return [inbox, watchdog_sensor(settings)]
