"""Pictures of the classifier experiment: accuracy as cells go missing, and what each imputer put in the gaps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.evaluation.png import png

_MARKERS = "os^Dv"
_MOST_PICTURED = 40


def experiment_plots(
    figures: Mapping[str, Any], names: Sequence[str], tables: Mapping[str, Floats]
) -> dict[str, bytes]:
    return {
        "accuracy-curves": png(_accuracy_curves(figures)),
        "accuracy-heat-maps": png(_accuracy_heat_maps(figures)),
        "restoration-heat-maps": png(_restoration_heat_maps(names, tables)),
    }


def _accuracy_curves(figures: Mapping[str, Any]) -> Figure:
    figure = Figure((3.2 * len(figures["accuracy"]), 4), layout="constrained")
    panels = figure.subplots(1, len(figures["accuracy"]), sharey=True)
    for axes, (kind, curves) in zip(panels, figures["accuracy"].items(), strict=True):
        for marker, (title, accuracy) in zip(_MARKERS, curves.items(), strict=True):
            axes.plot(figures["rates"], accuracy, marker=marker, markersize=4, label=title)
        axes.axhline(figures["commonest_grade_share"], color="grey", linestyle=":", label="commonest grade")
        axes.set(title=kind, xlabel="Cells hidden")
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Records graded correctly")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def _accuracy_heat_maps(figures: Mapping[str, Any]) -> Figure:
    figure = Figure((3.2 * len(figures["accuracy"]) + 2, 3), layout="constrained")
    panels = figure.subplots(1, len(figures["accuracy"]), sharey=True)
    accuracy = 100 * np.array([list(curves.values()) for curves in figures["accuracy"].values()])
    low, high = accuracy.min(), accuracy.max()
    for axes, (kind, curves), grid in zip(panels, figures["accuracy"].items(), accuracy, strict=True):
        axes.imshow(grid, cmap="Blues", vmin=low, vmax=high, aspect="auto")
        for (row, column), value in np.ndenumerate(grid):
            colour = "white" if value > low + 0.6 * (high - low) else "black"
            axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(grid.shape[1]), [f"{rate:.0%}" for rate in figures["rates"]])
        axes.set_yticks(range(len(grid)), list(curves))
        axes.set(title=kind, xlabel="Cells hidden")
    figure.suptitle("Records graded correctly, %")
    return figure


def _restoration_heat_maps(names: Sequence[str], tables: Mapping[str, Floats]) -> Figure:
    """`tables` are (records, names) on the imputation scales, and the first is the original."""
    original = next(iter(tables.values()))
    shown = ~np.isnan(original).all(axis=0)
    low, high = np.nanmin(original[:, shown], axis=0), np.nanmax(original[:, shown], axis=0)
    titles = [CATALOGUE[name].title for name in np.array(names)[shown]]
    figure = Figure((11, (0.17 * len(titles) + 0.5) * -(-len(tables) // 2) + 0.5), layout="constrained")
    panels = figure.subplots(-(-len(tables) // 2), 2, sharex=True, sharey=True).ravel()
    colours = colormaps["viridis"].with_extremes(bad="white")
    for axes, (title, table) in zip(panels, tables.items(), strict=False):
        scaled = (table[:_MOST_PICTURED, shown] - low) / np.maximum(high - low, 1e-9)
        image = axes.imshow(scaled.T, cmap=colours, vmin=0, vmax=1, aspect="auto")
        axes.set_yticks(range(len(titles)), titles, fontsize=8)
        axes.set(title=title, xticks=[])
    for axes in panels[len(tables) :]:
        axes.set_axis_off()
    figure.supxlabel("Held-out records; white is missing")
    figure.colorbar(image, ax=list(panels), shrink=0.5, label="Lowest to highest original value, on a log scale")
    return figure
