"""`thi status`."""

import json
from collections.abc import Iterator
from typing import Any

import click
import psycopg

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.terminal import printable
from thi_platform.errors import ThiError
from thi_platform.settings import load_settings
from thi_platform.workflows.health import Level, Problem, examine


def _lines(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if facts["run_id"]:
        yield "Last good run", f"{facts['run_id']}, at {facts['finished_at']:%F %R %Z}, as of {facts['as_of']}"
    if facts["running_since"]:
        yield "Running since", f"{facts['running_since']:%F %R %Z}"
    for name, job in (("Next run", "nightly"), ("Next training", "retraining")):
        when = facts[f"next_{job}_at"]
        yield name, f"{when:%F %R %Z}" if when else "none is scheduled"
    if newest := facts["newest_sample_on"]:
        yield "Newest sample", f"{newest}, {(facts['now'].date() - newest).days:,} days ago"
    if facts["last_loaded_at"]:
        yield "Last file", f"loaded at {facts['last_loaded_at']:%F %R %Z}"
    models = ("{kind} {model_id} ({trained_on})".format(**model) for model in facts["models"])
    yield "Active models", ", ".join(models) or "none yet"
    yield "Inbox", f"{len(facts['waiting_files'])} waiting"
    yield "Service", f"up at {facts['ui']}" if facts["ui"] else "not started by `thi up`"


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@demo_option
def status(as_json: bool) -> None:
    """Show the last good run and the next, the age of the data, the active models and anything stuck.

    Exits with 0 if all is well, 1 if something needs a look, and 2 if the grades are not being kept current.
    """
    try:
        facts, problems = examine(load_settings())
    except (ThiError, OSError, psycopg.Error) as error:
        facts, problems = {}, [Problem(Level.CRITICAL, str(error))]
    level = problems[0].level if problems else Level.OK
    if as_json:
        listed = [{"level": problem.level.name.lower(), "text": problem.text} for problem in problems]
        click.echo(json.dumps({"status": level.name.lower(), "problems": listed, **facts}, default=str))
    else:
        for line in [f"{problem.level.name}: {problem.text}" for problem in problems] or ["OK"]:
            click.echo(printable(" ".join(line.split())))
        for name, text in _lines(facts) if facts else ():
            click.echo(f"{name:<15}{text}")
    raise SystemExit(level)
