"""Why a run failed, in one sentence for the terminal, for SQL and for the run's page."""

import re
from collections.abc import Iterable

import dagster as dg
from dagster._core.events import JobFailureData
from dagster._utils.error import SerializableErrorInfo

from thi_platform.store.runs import STOPPED

_OURS = re.compile(r"^thi_platform\.[\w.]+: ")
_INTERRUPTIONS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


def _root(event: dg.DagsterEvent) -> SerializableErrorInfo | None:
    """The error that Dagster's own wrap."""
    error = getattr(event.event_specific_data, "error", None)
    while error and (error.cls_name or "").startswith("Dagster") and error.cause:
        error = error.cause
    return error


def _sentence(error: SerializableErrorInfo) -> str:
    return STOPPED if error.cls_name in _INTERRUPTIONS else _OURS.sub("", error.message.strip())


def first_cause(events: Iterable[dg.DagsterEvent]) -> str:
    return next((_sentence(error) for event in events if (error := _root(event))), STOPPED)


def in_plain_words(event: dg.DagsterEvent) -> dg.DagsterEvent:
    """A run's page opens on its last event, which is to give the cause. Only a fault of thi's keeps a stack trace."""
    data, error = event.event_specific_data, _root(event)
    if isinstance(data, JobFailureData) and data.first_step_failure_event:
        step = in_plain_words(data.first_step_failure_event)
        data = data._replace(error=None, first_step_failure_event=step)
        return event._replace(message=first_cause([step]), event_specific_data=data)
    if error and (_OURS.match(error.message) or error.cls_name in _INTERRUPTIONS):
        plain = SerializableErrorInfo(_sentence(error), [], None)
        return event._replace(message=plain.message, event_specific_data=data._replace(error=plain))  # type: ignore
    return event
