"""`thi models`: list, inspect, activate and roll back."""

import json
from dataclasses import asdict

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store import models as stored
from thi_platform.workflows.activating import RejectedModelError, activate_model, roll_back_models


@click.group(invoke_without_command=True)
@demo_option
@click.pass_context
def models(context: click.Context) -> None:
    """List, activate and roll back models. With no subcommand, list them."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@models.command("list")
def list_() -> None:
    """List every model, newest first."""
    with connect(load_settings()) as db:
        records = stored.list_models(db)
    if not records:
        click.echo("There are no models yet. The first `thi run` makes them.")
        return
    click.echo(f"{'id':>4}  {'kind':9}  {'status':8}  {'stored':16}  {'records':>7}  note")
    for m in records:
        when = f"{m.trained_at.astimezone():%Y-%m-%d %H:%M}"
        click.echo(f"{m.model_id:>4}  {m.kind:9}  {m.status:8}  {when}  {m.records:>7}  {m.note}")


@models.command()
@click.argument("model_id", type=int)
def show(model_id: int) -> None:
    """Print one model's settings, diagnostics and validation figures as JSON."""
    with connect(load_settings()) as db:
        click.echo(json.dumps(asdict(stored.find_model(db, model_id)), indent=2, default=str))


@models.command()
@click.argument("model_id", type=int)
@click.option("--force", is_flag=True, help="Activate it even though it failed its gate.")
def activate(model_id: int, force: bool) -> None:
    """Make a stored model the active one of its kind."""
    try:
        _announce(activate_model(load_settings(), model_id, force).kind, model_id)
    except RejectedModelError as error:
        raise click.ClickException(f"{error} Add --force to activate it all the same.") from error


@models.command()
@click.argument("kind", type=click.Choice(["ageing", "condition", "imputer", "outlook"]), required=False)
def rollback(kind: str | None) -> None:
    """Go back to the previous model of KIND. With no KIND, undo all that the last retraining activated."""
    for name, model_id in roll_back_models(load_settings(), kind).items():
        _announce(name, model_id)


def _announce(kind: str, model_id: int | None) -> None:
    if model_id is None and kind == "outlook":
        click.echo("No refitted outlook is active now. The next run forecasts with the shipped parameters.")
    elif model_id is None:
        click.echo(f"No {kind} model is active now. The next run grades without one.")
    else:
        click.echo(f"Model {model_id} is the active {kind} model. The next run grades with it.")
