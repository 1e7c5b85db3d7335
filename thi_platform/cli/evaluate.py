"""`thi evaluate`: validation beside the baselines."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from thi_platform.cli.evaluate_imputation import imputation
from thi_platform.cli.evaluate_outlook import outlook
from thi_platform.cli.evaluating import evaluation_options, labelled_fleet, plot_folder, progress, save_plots
from thi_platform.cli.terminal import counted, paragraph, table
from thi_platform.errors import ThiError
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile

_LABELS = {"ageing": ("ageing_grade", "ageing_index"), "condition": ("condition_grade",)}
_HELP = """Validate the {kind} model on units that it has not seen, beside {peers}.

It reads `{kind}_grade` and the test results from each FILE, or from the database. No floor is applied, and the
reference model is not used.
"""


@click.group()
def evaluate() -> None:
    """Validate the models beside their baselines."""


def _add_cross_validation(kind: Literal["ageing", "condition"], peers: str) -> None:
    @evaluate.command(kind, help=_HELP.format(kind=kind, peers=peers))
    @evaluation_options
    @click.option("--head", type=click.Choice(["monotone", "softmax"]), help="[default: the deep_head setting]")
    @click.option("--folds", type=click.IntRange(min=2), help="[default: one for each unit up to 50 units, else 5]")
    @click.option("--without", metavar="UNIT", multiple=True, help="Leave this unit out altogether.")
    def command(
        files: Sequence[Path],
        profile: "Profile",
        plots: Path | None,
        as_json: bool,
        head: Literal["monotone", "softmax"] | None,
        folds: int | None,
        without: Sequence[str],
    ) -> None:
        import numpy as np

        from thi_platform.evaluation import grading_plots as plot
        from thi_platform.evaluation.cross_validation import cross_validate
        from thi_platform.grading.labelled import labelled_records
        from thi_platform.imputation.imputer import Imputer
        from thi_platform.standards.limits import load_limits

        settings = load_settings()
        folder = plot_folder(settings, plots, kind)
        with progress() as show:
            fleet = labelled_fleet(settings, files, profile, *_LABELS[kind])
            limits = load_limits(settings.limits_file)
            # A trained imputer would have seen the units under test.
            labelled = labelled_records(fleet, Imputer.untrained(), kind, settings.state_window_days, limits)
            if unknown := sorted(set(without) - set(labelled.unit_id)):
                raise ThiError(f"No graded record belongs to unit {unknown[0]!r}. Check --without against the labels.")
            labelled = labelled[~np.isin(labelled.unit_id, without)]
            show("Compiling the model, which takes about half a minute the first time")
            validation = cross_validate(labelled, head or settings.deep_head, settings.seed, folds, progress=show)
        figures = validation.figures
        images = {
            "reliability": plot.reliability(validation.probabilities, labelled.grade),
            "confusion": plot.confusions({name: each["confusion"] for name, each in figures["models"].items()}),
        }
        opening = (
            f"{counted(figures['records'], 'record')} of {counted(figures['units'], 'unit')}, {figures['protocol']}."
        )
        if figures["other_inputs"]:
            opening += f" Besides its own inputs, the model reads {', '.join(figures['other_inputs'])}."
        _report(figures | {"plots": save_plots(folder, images)}, opening, folder, as_json)


_add_cross_validation("ageing", "four classifiers and the base rates")
_add_cross_validation("condition", "six classifiers and the base rates")
evaluate.add_command(imputation)
evaluate.add_command(outlook)


@evaluate.command("ageing-paper")
@evaluation_options
@click.option("--sampler", type=click.Choice(["nuts", "metropolis"]), default="nuts", show_default=True)
@click.option("--tune", type=click.IntRange(20, 10**5), help="Tuning steps.  [default: 200; metropolis 4000]")
@click.option("--draws", type=click.IntRange(20, 10**5), help="For each chain.  [default: 250; metropolis 30000]")
@click.option("--burn-in", type=click.IntRange(min=0), help="Metropolis draws to discard.  [default: a tenth]")
@click.option("--thin", type=click.IntRange(min=1), help="Keep one Metropolis draw in this many.  [default: 10]")
@click.option("--fusion-penalty", type=click.FloatRange(0.01, 1000), default=1.0, show_default=True, help="Its λ.")
@click.option("--unit", help="The unit of the box plot.  [default: the best graded]")
def ageing_paper(
    files: Sequence[Path],
    profile: "Profile",
    plots: Path | None,
    as_json: bool,
    sampler: str,
    fusion_penalty: float,
    unit: str | None,
    **lengths: int | None,
) -> None:
    """Repeat the wide-and-deep paper's experiment, which tests on its own training units.

    The paper's own sampler is `--sampler metropolis`, and takes hours at its own length.
    """
    from thi_platform.evaluation.paper_experiment import complete_records, run_experiment
    from thi_platform.grading.metropolis import Schedule
    from thi_platform.grading.sampling import Effort

    given: dict[str, Any] = {name: value for name, value in lengths.items() if value is not None}
    plan: Effort | Schedule
    if sampler == "metropolis":
        plan = Schedule(**{"burn_in": given.get("draws", Schedule.draws) // 10} | given)
        if len(range(plan.burn_in, plan.draws, plan.thin)) < 4:
            raise ThiError("Fewer than 4 draws would be left. Raise --draws, or lower --burn-in or --thin.")
    elif given.keys() & {"burn_in", "thin"}:
        raise ThiError("--burn-in and --thin belong to --sampler metropolis.")
    elif sum(given.values()) > 5000:
        raise ThiError("NUTS takes at most 5,000 tuning steps and draws in all. Lower --tune or --draws.")
    else:
        plan = replace(Effort(draws=250), **given)

    settings = load_settings()
    folder = plot_folder(settings, plots, "ageing-paper")
    with progress() as show:
        fleet = labelled_fleet(settings, files, profile, *_LABELS["ageing"])
        records = complete_records(fleet, settings.state_window_days)
        figures, images = run_experiment(records, plan, fusion_penalty, unit, settings.seed, show)
    fusion = "The fusion weight α is {mean:.2f} (90%: {low:.2f} to {high:.2f}).".format(**figures["fusion_weight"])
    sizes = ", ".join(f"{name} {each['diagnostics']['ess']:.0f}" for name, each in figures["models"].items())
    opening = f"{figures['protocol']} {fusion} The least effective sample sizes are: {sizes}."
    _report(figures | {"plots": save_plots(folder, images)}, opening, folder, as_json)


def _report(figures: dict[str, Any], opening: str, folder: Path, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(figures, indent=2))
        return
    paragraph(opening)
    click.echo()
    cells = ("{correct} of {records}", "{within_one}", "{bad_found} of {bad}", "{false_bad}", "{rps:.4f}")
    table(
        ("model", "right", "within one", "bad found", "false bad", "RPS", "calibration error"),
        (
            (name, *(cell.format(**each) for cell in cells), f"{each['calibration_error']:.1%}")
            for name, each in figures["models"].items()
        ),
    )
    click.echo()
    paragraph(
        "Bad is grade 4 or 5. RPS is the ranked probability score: lower is better. --json has each grade's figures."
    )
    paragraph(f"Plots are in {folder}")
