"""`thi evaluate outlook`."""

import json
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from thi_platform.cli.evaluating import evaluation_options, plot_folder, progress, save_plots
from thi_platform.cli.record import date_option
from thi_platform.cli.terminal import counted, paragraph, table
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile

_RANKING = {"average_precision": ("average precision", ".2f"), "caught_in_top_tenth": ("faults in top tenth", ".0%")}
_FORECAST = {
    "brier_skill": ("Brier skill", ".2f"),
    "expected_over_seen": ("expected / seen", ".2f"),
    "times_best_standard": ("times best standard", ".1f"),
    "times_nearness": ("times nearness", ".2f"),
}


@click.command()
@evaluation_options
@date_option("--cut", "Refit once, on this day, and test on later samples.  [default: nine cuts through the history]")
@click.option(
    "--most-units", default=2000, show_default=True, type=click.IntRange(2, 10_000), help="At most this many."
)
def outlook(
    files: Sequence[Path], profile: "Profile", plots: Path | None, as_json: bool, cut: date | None, most_units: int
) -> None:
    """Back-test the forecast of gas faults, beside IEEE status, energy intensity, CNAIM, nearness and health_index.

    It reads the gas history from each FILE, or from the database.
    """
    from thi_platform.evaluation import outlook_plots
    from thi_platform.workflows.evaluating import back_test_outlook

    settings = load_settings()
    folder = plot_folder(settings, plots, "outlook")
    with progress():
        test = back_test_outlook(settings, files, profile, most_units, cut)
        images = {
            "reliability": outlook_plots.reliability(test, settings.seed),
            "precision": outlook_plots.precision(test),
        }
    figures: dict[str, Any] = test.figures | {"plots": save_plots(folder, images)}
    if as_json:
        click.echo(json.dumps(figures, indent=2))
        return
    paragraph(
        f"{counted(figures['cases'], 'gas sample')} of {counted(figures['units'], 'unit')}. A gas fault followed "
        f"{figures['faults']:,} of them within two years, in {counted(figures['units_with_a_fault'], 'unit')}."
    )
    if name := figures["shipped_parameters_fitted_without"]:
        paragraph(f"The shipped parameters were fitted on this fleet ({name}), so those fitted without it are used.")
    for columns in (_RANKING, _FORECAST):
        click.echo()
        _print_table(figures["rankings"], columns)
    click.echo()
    paragraph(
        "Brackets are 90% intervals, from resampling whole units. The last two columns are ratios of average "
        "precision; the best standard is the best of IEEE status, energy intensity and CNAIM. Brier skill is above 0 "
        "where a forecast beats the fleet's own share of faults. No ranking foresees a sudden fault."
    )
    paragraph(f"Plots are in {folder}")


def _print_table(rankings: dict[str, Any], columns: dict[str, tuple[str, str]]) -> None:
    def cell(found: dict[str, float], form: str) -> str:
        return f"{found['value']:{form}} ({found['low']:{form}} to {found['high']:{form}})"

    rows = (
        (name, *(cell(each[key], form) for key, (_, form) in columns.items()))
        for name, each in rankings.items()
        if columns.keys() <= each.keys()
    )
    table(("ranking", *(title for title, _ in columns.values())), rows)
