"""Switching a schedule or a sensor, as the Dagster UI does."""

from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteInstigatorOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
)

from thi_platform.hosting.instance import LOCATION, open_instance


def set_state(settings, name, status, cron="0 0 * * *", since=None):
    origin = RemoteInstigatorOrigin(
        RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__"), name
    )
    kind, data = InstigatorType.SENSOR, None
    if name.endswith("_schedule"):
        kind, data = InstigatorType.SCHEDULE, ScheduleInstigatorData(cron, since)
    with open_instance(settings) as instance:
        instance.add_instigator_state(InstigatorState(origin, kind, InstigatorStatus(status), data))
