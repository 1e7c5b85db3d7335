"""Runs a job in this process, as a run that the Dagster UI shows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import click
import dagster as dg

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.hosting.failures import first_cause
from thi_platform.hosting.instance import DATABASE_LOST, RUN_TAGS, open_instance
from thi_platform.intake.profile import Profile
from thi_platform.intake.report import FileReport
from thi_platform.pipeline.jobs import JOBS, KEEP_MODELS
from thi_platform.settings import Settings
from thi_platform.store.summary import Summary
from thi_platform.workflows.digest import send_digests
from thi_platform.workflows.retraining import Training
from thi_platform.workflows.turn import calls_for_replay


@dataclass(frozen=True)
class Night:
    files: list[FileReport]
    fleet: Summary
    is_replay: bool
    report: Path | None


def run_nightly(
    settings: Settings, paths: Sequence[Path] = (), profile: Profile | None = None, as_of: date | None = None
) -> Night:
    files = {"paths": [str(path.absolute()) for path in paths], "profile": profile.as_toml() if profile else ""}
    with connect(settings) as db:
        is_replay = calls_for_replay(db, settings, as_of)
    if is_replay:
        reports, fleet = _run(settings, "replay", {"replay_day": {"config": files}}, as_of).output_for_node(
            "replay_day"
        )
        return Night(reports, fleet, True, None)
    value = _run(settings, "nightly", KEEP_MODELS | {"load": {"config": files}}, as_of).asset_value
    return Night(value("ingested_records"), value("health_scores"), False, value("fleet_report"))


def run_retraining(settings: Settings, force: bool = False) -> list[Training]:
    result = _run(settings, "retraining", {name: {"config": {"force": force}} for name in KEEP_MODELS}, None)
    return [training for name in KEEP_MODELS for training in result.asset_value(name)]


def _run(settings: Settings, job: str, ops: dict[str, Any], as_of: date | None) -> dg.ExecuteInProcessResult:
    config = {
        "ops": ops,
        "resources": {"turn": {"config": {"as_of": as_of and as_of.isoformat()}}},
        # The run's log is in the UI.
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    # Or each of Dagster's attempts to reach a database that has stopped is printed.
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        with open_instance(settings) as instance:
            result = JOBS.resolve_job_def(job).execute_in_process(config, instance, raise_on_error=False, tags=RUN_TAGS)
    except (dg.DagsterExecutionInterruptedError, *DATABASE_LOST):
        raise ThiError(
            "The run was interrupted, or its database stopped. Nothing is lost: the next run does what is left."
        ) from None
    for problem in send_digests(settings):
        click.echo(problem, err=True)
    if not result.success:
        cause = first_cause(result.all_events)
        raise ThiError(f"{cause}\nThe {job} run failed. Its log is run {result.run_id} in the UI (`thi up`).")
    return result
