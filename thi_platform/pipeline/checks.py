"""What an operator should look into. No check stops a night: old grades are worse than new ones with a warning."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from thi_platform.domain.checks import SLIPS
from thi_platform.imputation.drift import DRIFT_FACTOR, drifted
from thi_platform.pipeline.metadata import table
from thi_platform.store import summary
from thi_platform.store.batches import batches
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import read_fleet
from thi_platform.store.intake_summary import refused_files, standing_doubts, standing_issues
from thi_platform.store.models import list_models
from thi_platform.store.summary import Summary
from thi_platform.store.units import Row
from thi_platform.text import one_line
from thi_platform.workflows.turn import Turn

MOST_STALE_SHARE = 0.25
MOST_QUIET_DAYS = 400
MOST_REGRADED_SHARE, FEWEST_REGRADED = 0.1, 10
_DRIFT_UNITS = 1000
_MOST_SHOWN = 10

_CHECKS = {
    "files_were_read": (
        "ingested_records",
        "Every file of the last week could be read, or has been mended.",
    ),
    "no_rows_refused": (
        "validated_inspections",
        "No row that was refused in the last week still waits to be mended.",
    ),
    "values_are_possible": (
        "validated_inspections",
        "No value that was set aside in the last week, as impossible or unreadable, still waits to be mended.",
    ),
    **{check.value: ("validated_inspections", text) for check, text in SLIPS.items()},
    "imputer_passed_its_gate": ("imputer", "The newest imputer was good enough to activate."),
    "models_passed_their_gate": ("health_model", "The newest models converged, validated and passed the safety cases."),
    "outlook_passed_its_gate": ("outlook_model", "The newest refit forecast unseen units as well as its rivals."),
    "inputs_have_not_drifted": (
        "imputed_inputs",
        f"No measurement moved {DRIFT_FACTOR}-fold across the units with new samples, as after a change of units.",
    ),
    "data_is_recent": (
        "health_scores",
        f"Some sample is under {MOST_QUIET_DAYS} days old, and at most {MOST_STALE_SHARE:.0%} of units are stale.",
    ),
    "grades_are_steady": ("health_scores", f"At most {MOST_REGRADED_SHARE:.0%} of the fleet changed grade in one run."),
}


def specs(*assets: str) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=asset, description=description)
        for name, (asset, description) in _CHECKS.items()
        if asset in assets
    ]


def _result(name: str, passed: bool, metadata: dict[str, Any], error: bool = False) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity.ERROR if error else dg.AssetCheckSeverity.WARN
    asset = _CHECKS[name][0]
    return dg.AssetCheckResult(asset_key=asset, check_name=name, passed=passed, severity=severity, metadata=metadata)


def _none_of(name: str, found: Sequence[Row], error: bool = False) -> dg.AssetCheckResult:
    """Each finding is a sentence: the UI gives a table's columns too little width for a cause."""
    shown = {f"problem {number}": _sentence(row) for number, row in enumerate(found[:_MOST_SHOWN], 1)}
    more = {"the rest": "thi.data_issues lists them all."} if found[_MOST_SHOWN:] else {}
    return _result(name, not found, shown | more, error)


def _sentence(issue: Row) -> str:
    place = [issue["file"], issue.get("row") and f"row {issue['row']}", issue.get("unit"), issue.get("column")]
    text = f' = "{issue["text"]}"' if issue.get("text") else ""
    return one_line(f"{', '.join(filter(None, place))}{text}: {issue['cause']}")


def files_were_read(db: Connection) -> dg.AssetCheckResult:
    return _none_of("files_were_read", refused_files(db), error=True)


def no_rows_refused(db: Connection) -> dg.AssetCheckResult:
    return _none_of("no_rows_refused", standing_issues(db, "row", _MOST_SHOWN + 1))


def values_are_possible(db: Connection) -> dg.AssetCheckResult:
    return _none_of("values_are_possible", standing_issues(db, "value", _MOST_SHOWN + 1))


def no_slips(db: Connection) -> list[dg.AssetCheckResult]:
    found = standing_doubts(db, _MOST_SHOWN + 1)
    return [_none_of(check.value, [row for row in found if row["check_name"] == check]) for check in SLIPS]


def passed_gate(turn: Turn, name: str, *kinds: str) -> dg.AssetCheckResult:
    newest = [model for kind in kinds for model in list_models(turn.db, kind)[:1]]
    rejected = [{"model": m.model_id, "kind": m.kind, "why": m.note} for m in newest if m.status == "rejected"]
    return _result(name, not rejected, {"rejected": table(rejected)})


def inputs_have_not_drifted(turn: Turn) -> dg.AssetCheckResult:
    keys = next(batches(turn.db, sorted(summary.recently_sampled_unit_keys(turn.db, _DRIFT_UNITS))), ())
    ratios = drifted(read_fleet(turn.db, turn.as_of, keys)) if len(keys) else {}
    moved = [{"measurement": name, "newest / previous": ratio} for name, ratio in ratios.items()]
    return _result("inputs_have_not_drifted", not moved, {"units compared": len(keys), "drifted": table(moved)})


def data_is_recent(turn: Turn, fleet: Summary) -> dg.AssetCheckResult:
    newest, stale = fleet.newest_sample, fleet.by_evidence.get("stale", 0)
    recent = newest is not None and (turn.as_of - newest).days <= MOST_QUIET_DAYS
    passed = recent and stale <= MOST_STALE_SHARE * fleet.units
    return _result("data_is_recent", passed, {"newest sample": str(newest or "none"), "stale units": stale})


def grades_are_steady(turn: Turn, fleet: Summary) -> dg.AssetCheckResult:
    worse, better = summary.count_regraded(turn.db)
    passed = worse + better <= max(MOST_REGRADED_SHARE * fleet.units, FEWEST_REGRADED)
    return _result("grades_are_steady", passed, {"units worse": worse, "units better": better})
