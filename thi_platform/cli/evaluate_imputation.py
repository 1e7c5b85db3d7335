"""`thi evaluate imputation`: hide known results, and see how well they and the grade are recovered."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from thi_platform.cli.evaluating import evaluation_options, plot_folder, progress, save_plots
from thi_platform.cli.imputation_tables import print_figures
from thi_platform.cli.terminal import paragraph
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile


@click.command()
@evaluation_options
@click.option("--seeds", type=click.IntRange(1, 20), default=1, show_default=True, help="Times to repeat it all.")
@click.option(
    "--leave-out",
    type=click.IntRange(min=1),
    help="Units to leave out of each split of the classifier experiment.  [default: a fifth]",
)
@click.option(
    "--trained-on",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Train the imputers on this file's units instead of cross-validating. Repeat it for more files. "
    "The profile does not apply to them.",
)
def imputation(
    files: Sequence[Path],
    profile: "Profile",
    plots: Path | None,
    as_json: bool,
    seeds: int,
    leave_out: int | None,
    trained_on: Sequence[Path],
) -> None:
    """Validate imputation on units that it has not seen, beside the baselines.

    It hides results in each FILE, or in the database's fleet, and measures the error, the intervals and the final
    grade. Where records are graded, it also repeats the autoencoder paper's experiment with four classifiers.
    """
    from thi_platform.evaluation.imputation import MOST_UNITS, Protocol, evaluate_imputation
    from thi_platform.evaluation.imputation_plots import experiment_plots
    from thi_platform.intake.fleet_files import read_fleet_file
    from thi_platform.standards.limits import load_limits
    from thi_platform.workflows.evaluating import fleet_and_models

    settings = load_settings()
    folder = plot_folder(settings, plots, "imputation")
    with progress() as show:
        fleet, models = fleet_and_models(settings, files, profile, MOST_UNITS)
        protocol = Protocol(
            models,
            load_limits(settings.limits_file),
            settings.state_window_days,
            range(settings.seed, settings.seed + seeds),
            leave_out,
            read_fleet_file(trained_on) if trained_on else None,
        )
        evaluation = evaluate_imputation(fleet, protocol, show)
    experiment = evaluation.experiment
    images = experiment_plots(experiment.figures, experiment.names, experiment.tables) if experiment else {}
    saved = save_plots(folder, images)
    if as_json:
        # msgspec writes null for NaN, which stands for a figure with no cases behind it.
        click.echo(msgspec.json.format(msgspec.json.encode(evaluation.figures | {"plots": saved})))
        return
    print_figures(evaluation.figures)
    if saved:
        click.echo()
        paragraph(f"Plots are in {folder}")
