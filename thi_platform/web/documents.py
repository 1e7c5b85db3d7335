"""The data behind the pages. The workbench reads a part when it is asked for, and the report holds them all."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from thi_platform.domain.state import sample_tdcg
from thi_platform.errors import ThiError
from thi_platform.settings import Settings
from thi_platform.standards.limits import Limits, load_limits
from thi_platform.standards.reference_lines import reference_lines
from thi_platform.store import alerts, manager, plans, report
from thi_platform.store.connection import Connection
from thi_platform.store.paging import Listing


def _limits(settings: Settings) -> tuple[Limits, str | None]:
    """To draw with, and what is wrong with the user's. A typo in their file must not hide the fleet and its alerts."""
    try:
        return load_limits(settings.limits_file), None
    except ThiError as error:
        return load_limits(), str(error)


def _summary(db: Connection, settings: Settings) -> dict[str, Any]:
    summary, (limits, error) = report.read_summary(db), _limits(settings)
    changed = not error and summary["limits_version"] not in (None, limits.version)
    return summary | {"limits_changed": changed, "limits_error": error}


# What is of the whole fleet. A script asks for one with `source.document(name)`.
DOCUMENTS: dict[str, Callable[[Connection, Settings], Any]] = {
    "summary": _summary,
    "alert_counts": lambda db, _: alerts.count_open(db),
    "urgent": lambda db, _: report.read_urgent_counts(db),
    "coverage": lambda db, _: report.read_coverage(db),
    "manager": lambda db, _: manager.read_manager(db),
    "plan": lambda db, _: next(iter(plans.list_plans(db, 1)), None),
}


def read_units(db: Connection, settings: Settings, unit_ids: Sequence[str], lists: Sequence[Listing]) -> dict[str, Any]:
    """Those units' rows and limits. Units that are judged alike share one set of lines."""
    units = report.read_limit_classes(db, unit_ids)
    sets, places = reference_lines(_limits(settings)[0], units)
    tables = {name: msgspec.Raw(text) for name, text in report.read_tables(db, unit_ids, lists).items()}
    return {
        "tables": tables | {"samples": _with_tdcg(tables["samples"])},
        "lineSets": sets,
        "lineSetOf": [(unit["unit_id"], place) for unit, place in zip(units, places, strict=True)],
    }


def _with_tdcg(samples: msgspec.Raw) -> msgspec.Raw:
    """Each sample's total as the grading takes it. Only the gases' columns are parsed."""
    columns = msgspec.json.decode(samples, type=dict[str, msgspec.Raw])
    blank = [None] * len(msgspec.json.decode(columns["unit_id"]) or ())
    total = sample_tdcg(lambda name: np.array(msgspec.json.decode(columns[name]) or blank, dtype=float))
    return msgspec.Raw(to_json(columns | {"tdcg_ppm": total.round(2).tolist()}))


# A numeric column reaches a script as a number.
to_json = msgspec.json.Encoder(decimal_format="number").encode
