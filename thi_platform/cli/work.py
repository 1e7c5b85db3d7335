"""`thi work`."""

import json
from dataclasses import asdict
from datetime import date

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.people import who_option, why_option
from thi_platform.cli.record import component_option, date_option, record_and_report
from thi_platform.cli.terminal import counted, paragraph, printable
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.severity import Severity
from thi_platform.domain.tasks import Task
from thi_platform.settings import load_settings
from thi_platform.store.units import Row
from thi_platform.workflows.working import Round, plan_round, spend_samples

_PERIOD_DAYS = 30
_TASK = click.Choice([str(task) for task in Task])
_COUNT = click.IntRange(1, 100_000)
_done_on = date_option("--on", "The day on which it was done.  [default: that of the published grades]")


@click.group(invoke_without_command=True)
@demo_option
@click.option("--days", type=click.IntRange(0, 36_500), help=f"Due within this many days.  [default: {_PERIOD_DAYS}]")
@date_option("--until", "Due by this day.")
@click.option("--station", help="Only this station's.")
@click.option("--unit", "unit_id", help="Only this unit's.")
@click.option("--task", type=_TASK, help="Only this kind.")
@click.option("--samples", type=_COUNT, help="Choose this many gas samples, those that find faults soonest.")
@click.option("--limit", default=50, show_default=True, type=_COUNT, help="Visit the stations of this many tasks.")
@click.option("--json", "as_json", is_flag=True, help="Print the visits as JSON, and nothing else.")
@click.pass_context
def work(
    ctx: click.Context,
    days: int | None,
    until: date | None,
    station: str | None,
    unit_id: str | None,
    task: str | None,
    samples: int | None,
    limit: int,
    as_json: bool,
) -> None:
    """List the work that is due, by station, the most pressing first; or record it as done."""
    if ctx.invoked_subcommand:
        return
    if days is not None and until:
        raise click.UsageError("Give either --days or --until.")
    if samples and (unit_id or task):
        raise click.UsageError("--samples chooses among the gas samples of all units, and takes no --unit or --task.")
    settings, period = load_settings(), until or (_PERIOD_DAYS if days is None else days)
    if samples:
        found = spend_samples(settings, period, samples, station=station)
    else:
        found = plan_round(settings, period, station=station, unit_id=unit_id, task=task, most=limit)
    if as_json:
        click.echo(json.dumps(asdict(found), indent=2, default=str))
        return
    for tasks in found.visits:
        click.secho(printable(tasks[0]["station"] or "No station"), bold=True)
        for row in tasks:
            print_task(row, f"  {printable(row['unit_id'])}  ", not samples and row["due_on"] > found.until)
        click.echo()
    paragraph(_summary(found, bool(samples)))


def print_task(row: Row, opening: str, is_early: bool = False) -> None:
    component = "" if row["component"] == MAIN_TANK else f"{row['component']}: "
    what = component + Task(row["task"]).words + (f" ({row['tests']})" if row["tests"] else "")
    urgency = Severity(int(row["priority"]))
    late = row["days_late"] and f"{counted(row['days_late'], 'day')} late"
    parts = (
        what,
        urgency.name.lower() if urgency else "routine",
        f"due {row['due_on']}",
        late,
        is_early and "while there",
    )
    paragraph(", ".join(part for part in parts if part), opening)
    if row["why"] != "Routine.":
        paragraph(row["why"], "      ")


def _summary(found: Round, by_budget: bool) -> str:
    tasks = [row for visit in found.visits for row in visit]
    period, visits = f"by {found.until} (as of {found.as_of})", counted(len(found.visits), "visit")
    if not tasks:
        return f"Nothing is due {period}."
    if by_budget:
        chosen = f"{counted(len(tasks), 'gas sample')} to take {period}, in {visits}."
        return chosen + f" That leaves {found.left_out:,} that are due untaken." * bool(found.left_out)
    early = sum(row["due_on"] > found.until for row in tasks)
    summary = f"{counted(len(tasks) - early, 'task')} due {period}, in {visits}"
    summary += f", and {early:,} due soon after, to do while there." if early else "."
    return summary + f" {found.left_out:,} less pressing, which a higher --limit shows." * bool(found.left_out)


@work.command()
@click.argument("unit_id", metavar="UNIT")
@click.argument("task", type=_TASK)
@_done_on
@component_option
@who_option
@why_option(required=False)
def done(unit_id: str, task: str, on: date | None, component: str | None, who: str, why: str) -> None:
    """Record a task as done.

    A treatment closes, and an oil test follows it. A sample or a test closes once its result is loaded.
    """
    record_and_report(unit_id, "work", who, why, on=on, component=component, task=task)


@work.command()
@click.argument("unit_id", metavar="UNIT")
@_done_on
@who_option
@why_option(required=False)
def confirm(unit_id: str, on: date | None, who: str, why: str) -> None:
    """Confirm that a long-unsampled unit is still in service. If it is not, `thi record retire` says so."""
    record_and_report(unit_id, "work", who, why, on=on, task=str(Task.CONFIRM_IN_SERVICE))
