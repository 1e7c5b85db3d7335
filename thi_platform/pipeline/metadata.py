"""Tables and pictures for the Dagster UI."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import dagster as dg

from thi_platform.hosting.plots import plot_path
from thi_platform.store.connection import Connection
from thi_platform.store.models import list_models, read_plots
from thi_platform.store.summary import Summary
from thi_platform.workflows.retraining import Training

WORST_SHOWN = 5
_MOST_ROWS = 50
_BAR = 20


def table(rows: Sequence[Mapping[str, Any]]) -> dg.MetadataValue:
    """The UI shows these cells as plain text, which Markdown would not do for a user's file names and unit ids."""
    if not rows:
        return dg.MetadataValue.text("none")
    return dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows[:_MOST_ROWS]])


def grade_bars(fleet: Summary) -> dg.MetadataValue:
    return dg.MetadataValue.md("\n".join(["```", *fleet.bars(_BAR, "█"), "```"]))


def worst_units(fleet: Summary) -> dict[str, str]:
    """As text, since the UI gives a table's columns too little width for a reason."""
    return {
        f"worst {rank}": f"{unit['unit_id']}, grade {unit['grade']}: {unit['reason']}"
        for rank, unit in enumerate(fleet.worst, 1)
    }


def _figures(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, int | float | str]]:
    for name, value in document.items():
        if isinstance(value, Mapping):
            yield from _figures(value, f"{prefix}{name} ")
        elif isinstance(value, int | float | str):
            yield prefix + name, value


def describe_training(db: Connection, training: Training) -> dict[str, Any]:
    """The model that was just trained, else the active one."""
    stored = list_models(db, training.kind)
    active = next((model for model in stored if model.status == "active"), None)
    shown = next((model for model in stored if model.model_id == training.model_id), active)
    described: dict[str, Any] = {"outcome": training.summary, "active model": active.model_id if active else "none"}
    if shown:
        described["training records"] = shown.records
        for document in (shown.validation, shown.diagnostics):
            described |= dict(islice(_figures(document), _MOST_ROWS))
        described["all figures"] = f"thi models show {shown.model_id}"
        # The UI shows Markdown in place only if it is short, so a plot is linked and not embedded.
        for number, title in enumerate(read_plots(db, shown.model_id)):
            path = plot_path(shown.model_id, number)
            described[title] = dg.MetadataValue.md(f"[![{title}]({path}?small)]({path})")
    return {f"{training.kind}: {name}": value for name, value in described.items()}
