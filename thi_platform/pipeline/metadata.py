"""Tables and pictures for the Dagster UI."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from thi_platform.store.connection import Connection
from thi_platform.store.models import list_models, read_plots
from thi_platform.workflows.retraining import Training

_MOST_ROWS = 50


def table(rows: Sequence[Mapping[str, Any]]) -> dg.MetadataValue:
    """The UI shows these cells as plain text, which Markdown would not do for a user's file names and unit ids."""
    if not rows:
        return dg.MetadataValue.text("none")
    return dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows[:_MOST_ROWS]])


def picture(png: bytes) -> dg.MetadataValue:
    return dg.MetadataValue.md(f"![](data:image/png;base64,{base64.b64encode(png).decode()})")


def describe_training(db: Connection, training: Training, with_plots: bool) -> dict[str, Any]:
    """The model that was just trained, else the active one."""
    stored = list_models(db, training.kind)
    active = next((model for model in stored if model.status == "active"), None)
    shown = next((model for model in stored if model.model_id == training.model_id), active)
    described: dict[str, Any] = {"outcome": training.summary, "active model": active.model_id if active else "none"}
    if shown:
        described |= {
            "training records": shown.records,
            "diagnostics": shown.diagnostics,
            "validation": shown.validation,
        }
        if with_plots or training.model_id:
            described |= {title: picture(png) for title, png in read_plots(db, shown.model_id).items()}
    return {f"{training.kind}: {name}": value for name, value in described.items()}
