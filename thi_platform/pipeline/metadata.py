"""Tables and pictures for the Dagster UI."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from thi_platform.store.connection import Connection
from thi_platform.store.models import list_models, read_plots
from thi_platform.store.runs import dagster_run_id
from thi_platform.store.summary import Summary
from thi_platform.workflows.retraining import Training

_MOST_ROWS = 50
_BAR = 20


def table(rows: Sequence[Mapping[str, Any]]) -> dg.MetadataValue:
    """The UI shows these cells as plain text, which Markdown would not do for a user's file names and unit ids."""
    if not rows:
        return dg.MetadataValue.text("none")
    return dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows[:_MOST_ROWS]])


def picture(png: bytes) -> dg.MetadataValue:
    return dg.MetadataValue.md(f"![](data:image/png;base64,{base64.b64encode(png).decode()})")


def grade_bars(fleet: Summary) -> dg.MetadataValue:
    return dg.MetadataValue.md("\n".join(["```", *fleet.bars(_BAR, "█"), "```"]))


def worst_units(fleet: Summary) -> dict[str, str]:
    """As text, since the UI gives a table's columns too little width for a reason."""
    return {
        f"worst {rank}": f"{unit['unit_id']}, grade {unit['grade']}: {unit['reason']}"
        for rank, unit in enumerate(fleet.worst, 1)
    }


def describe_training(db: Connection, training: Training, with_plots: bool) -> dict[str, Any]:
    """The model that was just trained, else the active one."""
    stored = list_models(db, training.kind)
    active = next((model for model in stored if model.status == "active"), None)
    shown = next((model for model in stored if model.model_id == training.model_id), active)
    described: dict[str, Any] = {"outcome": training.summary, "active model": active.model_id if active else "none"}
    if shown:
        plots = read_plots(db, shown.model_id)
        if with_plots or training.model_id:
            described |= {title: picture(png) for title, png in plots.items()}
        elif plots and (run_id := dagster_run_id(db, shown.run_id)):
            # A copy of the plots every night would soon be most of Dagster's database.
            described["plots are in run"] = dg.MetadataValue.dagster_run(run_id)
        figures = shown.diagnostics | shown.validation
        described["training records"] = shown.records
        described |= {name: value for name, value in figures.items() if isinstance(value, int | float | str)}
        described["all figures"] = f"thi models show {shown.model_id}"
    return {f"{training.kind}: {name}": value for name, value in described.items()}
