"""`thi record`."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.people import ID, who_option, why_option
from thi_platform.cli.terminal import printable, table
from thi_platform.domain.grades import VERY_BAD, VERY_GOOD
from thi_platform.errors import ConflictError
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store import decisions
from thi_platform.workflows.deciding import record_decision, revoke_decision

_DATE = click.DateTime(["%Y-%m-%d"])
_GRADE = click.IntRange(VERY_GOOD, VERY_BAD)
_NEXT_RUN = "It takes effect at the next run: tonight's, or `thi run` now."
_unit = click.argument("unit_id", metavar="UNIT")


def _day(ctx: click.Context, param: click.Parameter, moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def date_option(name: str, text: str, required: bool = False) -> Callable[[Any], Any]:
    return click.option(name, type=_DATE, callback=_day, metavar="YYYY-MM-DD", required=required, help=text)


_from = date_option("--on", "From this day.  [default: that of the published grades]")
component_option = click.option("--component", help="Only this component, such as diverter or 'bushing H1'.")


@click.group()
@demo_option
def record() -> None:
    """Record an engineer's decision. Each takes effect at the next run, and can be revoked."""


def record_and_report(unit_id: str, kind: str, who: str, why: str, **details: Any) -> None:
    try:
        recorded = record_decision(load_settings(), unit_id, kind, who, why, **details)
    except ConflictError as error:
        raise click.ClickException(f"{error} `thi record revoke` takes it back.") from error
    on, what = recorded.decision.effective_on, " ".join(filter(None, (unit_id, recorded.decision.component)))
    done = (recorded.decision.task or kind).replace("_", " ")
    click.echo(f"Recorded decision {recorded.decision_id}: {done}, {printable(what)}, {on}.")
    if floor := recorded.floor:
        click.echo(f"Measured values put this unit at grade {floor} or worse. That stays visible beside your grade.")
    click.echo(f"It takes effect at the first run on or after {on}." if recorded.starts_later else _NEXT_RUN)


@record.command()
@_unit
@click.argument("sampled_on", type=_DATE, callback=_day, metavar="DATE")
@component_option
@who_option
@why_option(required=True)
def exclude(unit_id: str, sampled_on: date, component: str | None, who: str, why: str) -> None:
    """Leave the sample of DATE out of the unit's grade. Results of that day which are loaded later still count."""
    record_and_report(unit_id, "exclusion", who, why, on=sampled_on, component=component)


def _maintenance(kind: str, summary: str) -> None:
    @record.command(kind.replace("_", "-"), help=summary)
    @_unit
    @date_option("--on", "The day on which it was done.", required=True)
    @component_option
    @who_option
    @why_option(required=False)
    def command(unit_id: str, on: date, component: str | None, who: str, why: str) -> None:
        record_and_report(unit_id, kind, who, why, on=on, component=component)


_maintenance("degassing", "The oil was degassed: gas rises and rates start again.")
_maintenance("oil_change", "The oil was changed or reclaimed: rises and rates start again. The paper is as it was.")
_maintenance("rewind", "The unit was rewound: its earlier furans and gas faults no longer count.")
_maintenance("replacement", "A component was replaced: its history starts again.")


@record.command()
@_unit
@date_option("--on", "The day on which it failed.", required=True)
@component_option
@who_option
@why_option(required=False)
def failure(unit_id: str, on: date, component: str | None, who: str, why: str) -> None:
    """Keep a major failure, to compare with those that were expected. It changes no grade."""
    record_and_report(unit_id, "failure", who, why, on=on, component=component)
    click.echo("It changes no grade. If the unit will not return to service, `thi record retire` says so.")


@record.command()
@_unit
@_from
@component_option
@who_option
@why_option(required=True)
def clearance(unit_id: str, on: date | None, component: str | None, who: str, why: str) -> None:
    """A gas fault was repaired or explained: end the hold on the grade.

    A gas that is still high in the newest sample keeps its floor until it is measured again.
    """
    record_and_report(unit_id, "clearance", who, why, on=on, component=component)


@record.command()
@_unit
@_from
@who_option
@why_option(required=False)
def retire(unit_id: str, on: date | None, who: str, why: str) -> None:
    """Take a unit out of service. It is still graded, and raises no alerts."""
    record_and_report(unit_id, "retirement", who, why, on=on)


@record.command()
@_unit
@click.argument("grade", type=_GRADE, metavar="GRADE")
@date_option("--until", "The last day on which it holds.", required=True)
@_from
@who_option
@why_option(required=True)
def override(unit_id: str, grade: int, until: date, on: date | None, who: str, why: str) -> None:
    """Set a unit's GRADE (1 to 5) yourself. The computed one stays visible."""
    record_and_report(unit_id, "override", who, why, on=on, until=until, grade=grade)


@record.command()
@_unit
@click.option("--ageing", type=_GRADE, help="Its thermal ageing, from 1 (very good) to 5 (very bad).")
@click.option("--condition", type=_GRADE, help="Its overall condition, from 1 (normal) to 5 (beyond repair).")
@date_option("--on", "The date of the sample.  [default: the newest]")
@who_option
def grade(unit_id: str, ageing: int | None, condition: int | None, on: date | None, who: str) -> None:
    """Grade a sample, for the models to learn from. To set a unit's own grade, use `override`."""
    if not (ageing or condition):
        raise click.UsageError("Give --ageing, --condition or both.")
    # pandas is needed by this command alone.
    from thi_platform.workflows.labelling import label_sample

    day, file_id = label_sample(load_settings(), unit_id, on, who, ageing_grade=ageing, condition_grade=condition)
    click.echo(f"Graded {printable(unit_id)}'s sample of {day}. `thi files withdraw {file_id}` takes it back.")
    click.echo("It takes effect at the next retraining: the weekly one, or `thi train` now.")


@record.command()
@click.argument("other_id", metavar="OTHER")
@_unit
@who_option
@why_option(required=False)
def alias(other_id: str, unit_id: str, who: str, why: str) -> None:
    """OTHER is a second id of UNIT: its results, past and future, count for UNIT."""
    from thi_platform.workflows.regrouping import record_alias

    number = record_alias(load_settings(), other_id, unit_id, who, why)
    click.echo(f"Recorded decision {number}: {printable(other_id)} is another id of {printable(unit_id)}.")
    click.echo(f"{_NEXT_RUN} `thi record revoke {number}` parts them again.")


@record.command()
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 100_000), help="At most this many.")
def suggest(limit: int) -> None:
    """List the units whose grade would teach the ageing model most."""
    with connect(load_settings()) as db:
        units = decisions.units_to_grade(db, limit)
    if not units:
        click.echo("No graded unit is waiting for a label.")
        return
    table(
        ("Unit", "Sample", "Model's grade", "Doubt", "Unfamiliar inputs"),
        (
            (u["unit_id"], u["last_sampled_on"], u["ageing_grade"], f"{u['label_value']:.3f}", u["unfamiliar_inputs"])
            for u in units
        ),
    )


@record.command("list")
@click.argument("unit_id", metavar="[UNIT]", required=False)
@click.option("--all", "revoked", is_flag=True, help="Revoked decisions too.")
def list_(unit_id: str | None, revoked: bool) -> None:
    """List the decisions that stand."""
    with connect(load_settings()) as db:
        found = decisions.list_decisions(db, unit_id, revoked)
    if found:
        print_decisions(found)
    else:
        click.echo("No decisions are on record.")


def print_decisions(found: list[dict[str, Any]], indent: str = "") -> None:
    def what(decision: dict[str, Any]) -> str:
        text = (decision["task"] or decision["kind"]).replace("_", " ")
        if decision["alias"]:
            text += f" {decision['alias']}"
        if decision["component"]:
            text += f" of {decision['component']}"
        if decision["grade"]:
            text += f" to {decision['grade']}" + (f" until {decision['until']}" if decision["until"] else "")
        if decision["revoked_at"]:
            return f"{text} (revoked by {decision['revoked_by']})"
        return text if decision["state"] == "in force" else f"{text} ({decision['state']})"

    lines = ((d["decision_id"], d["unit_id"], d["effective_on"], what(d), d["who"], d["why"]) for d in found)
    table(("No.", "Unit", "Date", "Decision", "By", "Why"), lines, indent)


@record.command()
@click.argument("decision_id", type=ID, metavar="NUMBER")
@who_option
def revoke(decision_id: int, who: str) -> None:
    """Take a decision back. It stays on record."""
    revoked = revoke_decision(load_settings(), decision_id, who)
    click.echo(f"Revoked decision {decision_id}: {revoked['kind'].replace('_', ' ')}, {printable(revoked['unit_id'])}.")
    click.echo(_NEXT_RUN)
