"""`thi train`: the retraining job."""

import logging
import sys

import click

from thi_platform.settings import load_settings


@click.command()
@click.option("--force", is_flag=True, help="Retrain even if neither the data nor the settings have changed.")
def train(force: bool) -> None:
    """Retrain the imputer and the grading models, and activate each that passes its gate."""
    from thi_platform.cli.launch import run_retraining
    from thi_platform.workflows.retraining import PROGRESS

    PROGRESS.handlers = [logging.StreamHandler()] if sys.stderr.isatty() else []
    PROGRESS.setLevel(logging.INFO)
    trainings = run_retraining(load_settings(), force)
    for training in trainings:
        click.echo(f"{training.kind}: {training.summary}")
    if any(training.model_id for training in trainings):
        click.echo("The next run grades with the active models. `thi run` starts one now.")
