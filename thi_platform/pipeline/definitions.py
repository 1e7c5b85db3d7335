"""The code location that the web server and the daemon load."""

import dagster as dg

from thi_platform.pipeline.automation import schedules, sensors
from thi_platform.pipeline.jobs import JOBS
from thi_platform.settings import load_settings


@dg.definitions
def defs() -> dg.Definitions:
    settings = load_settings()
    return dg.Definitions.merge(JOBS, dg.Definitions(schedules=schedules(settings), sensors=sensors(settings)))
