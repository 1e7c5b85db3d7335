"""Whether the grades can be trusted to be current, and if not, why."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from thi_platform.hosting.control import WORKBENCH, Service
from thi_platform.hosting.dagster_database import last_heartbeat, paused
from thi_platform.hosting.database import connect
from thi_platform.hosting.timetable import SETTINGS, next_run, time_zone
from thi_platform.settings import Settings
from thi_platform.store.watch import vital_signs
from thi_platform.workflows.inbox import waiting_files

_LONG_RUN = timedelta(hours=6)
_LONG_WAIT = timedelta(hours=1)
_SILENT_DAEMON = timedelta(minutes=10)
_LITTLE_SPACE = 1e9


class Level(IntEnum):
    """The exit codes of a Nagios plugin, which most monitors understand."""

    OK = 0
    WARNING = 1
    CRITICAL = 2


class Problem(NamedTuple):
    level: Level
    text: str


_WHILE_PAUSED = {
    "nightly_schedule": (Level.CRITICAL, "the fleet is not graded each night"),
    "inbox": (Level.WARNING, "a file that arrives is not graded at once, and no failed run is retried"),
    "retraining_schedule": (Level.WARNING, "the models are not retrained"),
    "watchdog": (Level.WARNING, "the service sends no digest"),
}


def examine(settings: Settings) -> tuple[dict[str, Any], list[Problem]]:
    """The facts, and the problems among them, worst first."""
    with connect(settings) as db:
        facts = vital_signs(db)
    service = Service(settings)
    facts["ui"] = service.url(WORKBENCH) if service.is_running() and service.is_expected() else None
    facts["waiting_files"] = [str(path) for path in waiting_files(settings)]
    is_scheduled = service.is_running() if service.is_expected() else service.started_at() is not None
    facts["paused"] = paused(settings) if is_scheduled else []
    for job in SETTINGS:
        is_on = is_scheduled and f"{job}_schedule" not in facts["paused"]
        facts[f"next_{job}_at"] = next_run(settings, job, facts["now"]) if is_on else None
    zone = time_zone(settings)
    facts |= {name: value.astimezone(zone) for name, value in facts.items() if isinstance(value, datetime)}
    problems = [
        *pause_problems(facts["paused"]),
        *_of_runs(facts, settings),
        *_of_data(facts, settings),
        *_of_service(facts, service),
    ]
    return facts, sorted(problems, key=lambda problem: -problem.level)


def pause_problems(names: list[str]) -> Iterator[Problem]:
    for name, (level, effect) in _WHILE_PAUSED.items():
        if name in names:
            yield Problem(level, f"`{name}` is paused, so {effect}. Switch it on under Automation in the Dagster UI.")


def _hours(span: timedelta) -> str:
    return f"{span / timedelta(hours=1):,.0f} hours"


def _of_runs(facts: dict[str, Any], settings: Settings) -> Iterator[Problem]:
    for failure in facts["failures"]:
        # The nights go on after a failed retraining, or a failure in the workbench.
        level = Level.WARNING if failure["job"] in ("retraining", "workbench") else Level.CRITICAL
        yield Problem(level, "Run {run_id} ({job}) failed: {error}".format(**failure))
    if not facts["run_id"]:
        yield Problem(Level.WARNING, "No run has published grades yet. Start one with `thi run FILE`.")
    elif (age := facts["now"] - facts["finished_at"]) > timedelta(hours=settings.late_after_hours):
        yield Problem(Level.CRITICAL, f"No run has published grades for {_hours(age)}.")
    if facts["error"]:
        yield Problem(Level.WARNING, f"Run {facts['run_id']} published its grades, and then failed: {facts['error']}")
    if facts["running_since"] and (age := facts["now"] - facts["running_since"]) > _LONG_RUN:
        yield Problem(Level.WARNING, f"A run has been going for {_hours(age)}.")


def _of_data(facts: dict[str, Any], settings: Settings) -> Iterator[Problem]:
    newest = facts["newest_sample_on"]
    if newest and (days := (facts["as_of"] - newest).days) > settings.stale_after_days:
        yield Problem(
            Level.WARNING, f"The newest sample was {days:,} days old at the last run. Is data still arriving?"
        )
    if refused := facts["refused_files"]:
        names = ", ".join(refused[:5]) + (f" and {len(refused) - 5} more" if refused[5:] else "")
        yield Problem(Level.WARNING, f"Refused in the last week: {names}. `thi files` says why.")
    long_ago = (facts["now"] - _LONG_WAIT).timestamp()
    if stuck := [
        path for path in map(Path, facts["waiting_files"]) if path.exists() and path.stat().st_ctime < long_ago
    ]:
        yield Problem(Level.WARNING, f"Files have waited over an hour in the inbox: {len(stuck)}, such as {stuck[0]}.")


def _of_service(facts: dict[str, Any], service: Service) -> Iterator[Problem]:
    settings = service.settings
    if service.is_expected() and not service.is_running():
        yield Problem(Level.CRITICAL, f"The service has died. See {service.logs}, and start it with `thi up`.")
    elif started_at := service.started_at():
        if service.is_expected() and not service.answers(timeout=10):
            yield Problem(Level.CRITICAL, f"The workbench or the Dagster UI does not answer. See {service.logs}.")
        beat = max(last_heartbeat(settings) or started_at, started_at).astimezone(time_zone(settings))
        if facts["now"] - beat > _SILENT_DAEMON:
            yield Problem(Level.CRITICAL, f"The scheduler has been silent since {beat:%F %R %Z}. See the daemon's log.")
    if settings.digest_urls and (facts["unsent_messages"] or facts["digest_error"]):
        waiting = f"Digests not yet sent: {facts['unsent_messages']}. " if facts["unsent_messages"] else ""
        yield Problem(Level.WARNING, waiting + (facts["digest_error"] or "Check THI_DIGEST_URLS."))
    if settings.home.exists() and (free := shutil.disk_usage(settings.home).free) < _LITTLE_SPACE:
        yield Problem(Level.WARNING, f"The disk of {settings.home} has only {free / 1e6:,.0f} MB free.")
