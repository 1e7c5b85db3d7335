"""When the schedules fire."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import tzlocal
from croniter import croniter

from thi_platform.errors import InvalidError
from thi_platform.settings import Settings

_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_CLOCK = re.compile(rf"(?:({'|'.join(_DAYS)}) +)?([01]?\d|2[0-3]):([0-5]\d)")
SETTINGS = {"nightly": "nightly_at", "retraining": "retrain_at"}


def time_zone(settings: Settings) -> ZoneInfo:
    return settings.zone or ZoneInfo(tzlocal.get_localzone_name() or "UTC")


def cron_line(settings: Settings, job: str) -> str:
    """From "02:00" or "saturday 20:00". Anything else is taken for a cron line."""
    when = getattr(settings, SETTINGS[job])
    if clock := _CLOCK.fullmatch(when.strip().lower()):
        day, hour, minute = clock.groups()
        return f"{int(minute)} {int(hour)} * * {_DAYS.index(day) if day else '*'}"
    # Dagster takes no field for seconds.
    if len(when.split()) > 5 or not croniter.is_valid(when, strict=True):
        raise InvalidError(
            f'THI_{SETTINGS[job].upper()} is {when!r}. Write a time ("02:00"), a day and a time ("saturday 20:00") or '
            "a cron line."
        )
    return when


def next_run(settings: Settings, job: str, now: datetime) -> datetime:
    return croniter(cron_line(settings, job), now.astimezone(time_zone(settings))).get_next(datetime)
