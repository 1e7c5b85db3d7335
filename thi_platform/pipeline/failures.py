"""Why a run failed, in one sentence for the terminal."""

from collections.abc import Iterable

import dagster as dg

from thi_platform.errors import ThiError


def first_cause(events: Iterable[dg.DagsterEvent]) -> str:
    for event in events:
        error = getattr(event.event_specific_data, "error", None)
        if error:
            while error.cls_name.startswith("Dagster") and error.cause:
                error = error.cause
            return error.message.strip().removeprefix(f"{ThiError.__module__}.ThiError: ")
    return "The run was interrupted."
