"""`thi models`: list, inspect, activate and roll back."""

import json
from dataclasses import asdict

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store import models as stored
from thi_platform.store.connection import Connection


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
    with connect(load_settings()) as db:
        model = stored.find_model(db, model_id)
        if model.status == "rejected" and not force:
            raise ThiError(f"Model {model_id} was rejected: {model.note} Add --force to activate it all the same.")
        _activate(db, model)


@models.command()
@click.argument("kind", type=click.Choice(["ageing", "condition", "imputer"]), required=False)
def rollback(kind: str | None) -> None:
    """Go back to the previous model of KIND. With no KIND, undo all that the last retraining activated."""
    with connect(load_settings()) as db, db.transaction():
        active = [model for model in stored.list_models(db, kind) if model.status == "active"]
        steps = [(model, _predecessor(db, model)) for model in active]
        # Grading goes on without a condition model, and not without the other two.
        steps = [(model, earlier) for model, earlier in steps if earlier or model.kind == "condition"]
        if not steps:
            raise ThiError("There is no earlier model to go back to. `thi models` lists them.")
        for model, earlier in steps:
            if model.run_id != steps[0][0].run_id:
                continue
            if earlier:
                _activate(db, earlier)
            else:
                stored.activate(db, model.kind, None)
                click.echo(f"No {model.kind} model is active now. The next run grades without one.")


def _predecessor(db: Connection, model: stored.ModelRecord) -> stored.ModelRecord | None:
    older = (m for m in stored.list_models(db, model.kind) if m.status == "retired" and m.model_id < model.model_id)
    return next(older, None)


def _activate(db: Connection, model: stored.ModelRecord) -> None:
    from thi_platform.artefacts import Artefact

    # Refuses a model in a newer format now, and not in the night.
    Artefact.from_bytes(stored.read_artefact(db, model.model_id))
    stored.activate(db, model.kind, model.model_id)
    click.echo(f"Model {model.model_id} is the active {model.kind} model. The next run grades with it.")
