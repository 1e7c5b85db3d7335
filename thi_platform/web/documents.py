"""The data behind the pages. The workbench reads a part when it is asked for, and the report holds them all."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from thi_platform.settings import Settings
from thi_platform.standards.limits import load_limits
from thi_platform.standards.reference_lines import reference_lines
from thi_platform.store import alerts, manager, plans, report
from thi_platform.store.connection import Connection
from thi_platform.store.paging import Listing


def _summary(db: Connection, settings: Settings) -> dict[str, Any]:
    summary = report.read_summary(db)
    version = load_limits(settings.limits_file).version
    return summary | {"limits_changed": summary["limits_version"] not in (None, version)}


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
    sets, places = reference_lines(load_limits(settings.limits_file), units)
    return {
        "tables": {name: msgspec.Raw(text) for name, text in report.read_tables(db, unit_ids, lists).items()},
        "lineSets": sets,
        "lineSetOf": [(unit["unit_id"], place) for unit, place in zip(units, places, strict=True)],
    }


# A numeric column reaches a script as a number.
to_json = msgspec.json.Encoder(decimal_format="number").encode
