"""`thi alerts`."""

from collections.abc import Callable
from typing import Any

import click

from thi_platform.alerts.kinds import KINDS
from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.people import ID, who_option, why_option
from thi_platform.cli.terminal import counted, paragraph, printable, table
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store import alerts as store
from thi_platform.store.units import Row
from thi_platform.workflows.responding import acknowledge_alerts, annotate_alerts, assign_alerts, resolve_alerts

_COLOURS = {"critical": "red", "high": "yellow"}


def _response(needs_reason: bool) -> Callable[[Callable[..., None]], click.Command]:
    """A command that acts on alerts, with the options that they all have."""
    shared = (
        click.option("--work-order", help="The number of the work order for them. An empty one takes it off."),
        why_option(required=needs_reason),
        who_option,
        click.option("--unit", "unit_id", help="All of this unit's open alerts."),
        click.argument("alert_ids", nargs=-1, type=ID),
    )

    def decorate(command: Callable[..., None]) -> click.Command:
        for option in shared:
            command = option(command)
        return alerts.command()(command)

    return decorate


@click.group(invoke_without_command=True)
@demo_option
@click.option("--unit", "unit_id", help="Only this unit's.")
@click.option("--kind", type=click.Choice(KINDS), help="Only this kind.")
@click.option("--all", "everything", is_flag=True, help="Acknowledged alerts too.")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 100_000), help="At most this many.")
@click.pass_context
def alerts(ctx: click.Context, unit_id: str | None, kind: str | None, everything: bool, limit: int) -> None:
    """List the open alerts, the most pressing first, or act on them."""
    if ctx.invoked_subcommand:
        if unit_id or kind:
            raise click.UsageError("--unit and --kind before a command filter the list, and choose nothing to act on.")
        return
    with connect(load_settings()) as db:
        counts = store.count_open(db, unit_id, kind)
        shown = store.list_open(db, unit_id, kind, everything, limit)
    for alert in shown:
        print_alert(alert)
        click.echo()
    total = sum(count["alerts"] for count in counts)
    hidden = 0 if everything else sum(count["acknowledged"] for count in counts)
    by_kind = ", ".join(f"{count['alerts']:,} {count['kind'].replace('_', ' ')}" for count in counts)
    summary = f"{counted(total, 'open alert')}: {by_kind}." if total else "No alerts are open."
    if hidden:
        summary += f" {hidden:,} acknowledged, which --all shows."
    if more := total - hidden - len(shown):
        summary += f" {more:,} less pressing, which a higher --limit shows."
    paragraph(summary)


def print_alert(alert: Row, indent: str = "") -> None:
    severity = click.style(alert["severity"], fg=_COLOURS.get(alert["severity"]), bold=True)
    unit = printable(alert["unit_id"] + (f" ({alert['station']})" if alert["station"] else ""))
    seen = f", acknowledged by {printable(alert['acknowledged_by'])}" if alert["acknowledged_at"] else ""
    kind = alert["kind"].replace("_", " ")
    click.echo(f"{indent}Alert {alert['alert_id']}  {unit}  {kind}, {severity}, due {alert['due_on']}{seen}")
    paragraph(alert["message"], f"{indent}    ")
    if not alert["still_applies"]:
        awaited = "test" if alert["awaits"] == "any" else alert["awaits"]
        paragraph(f"This no longer applies, but stays open until a newer {awaited} result agrees.", f"{indent}    ")
    paragraph(alert["action"], f"{indent}    Do: ")
    for label, name in (("Assigned to", "assigned_to"), ("Work order", "work_order")):
        if alert[name]:
            paragraph(alert[name], f"{indent}    {label}: ")


@_response(needs_reason=False)
def acknowledge(alert_ids: tuple[int, ...], who: str, why: str, **options: Any) -> None:
    """Say that you have seen alerts. They stay open, and quiet until things worsen."""
    _print_done("Acknowledged", acknowledge_alerts(load_settings(), alert_ids, who, why, **options))


@_response(needs_reason=True)
def resolve(alert_ids: tuple[int, ...], who: str, why: str, **options: Any) -> None:
    """Close alerts. Only new evidence opens them again."""
    _print_done("Resolved", resolve_alerts(load_settings(), alert_ids, who, why, **options))
    click.echo("No grade has changed: see `thi record --help` for that.")


@_response(needs_reason=False)
@click.option("--to", required=True, help="Who is to deal with them. An empty name leaves them with nobody.")
def assign(alert_ids: tuple[int, ...], to: str, who: str, why: str, **options: Any) -> None:
    """Give alerts to a person or a crew."""
    _print_done("Assigned", assign_alerts(load_settings(), alert_ids, who, why, to=to, **options))


@_response(needs_reason=False)
def annotate(alert_ids: tuple[int, ...], who: str, why: str, **options: Any) -> None:
    """Add a note, a work order or both to alerts, open or resolved."""
    _print_done("Annotated", annotate_alerts(load_settings(), alert_ids, who, why, **options))


def _print_done(done: str, changed: list[Row]) -> None:
    for alert in changed:
        click.echo(f"{done} alert {alert['alert_id']}: {printable(alert['unit_id'])}, {alert['kind']}.")


@alerts.command()
@click.argument("unit_id", metavar="UNIT")
def history(unit_id: str) -> None:
    """Show all that has happened to a unit's alerts."""
    with connect(load_settings()) as db:
        events = store.history(db, unit_id)
    if not events:
        click.echo("This unit has never had an alert.")
        return
    table(
        ("When", "Alert", "Kind", "Event", "By", "Note"),
        (
            (e["happened_at"].date(), e["alert_id"], e["kind"], e["event"], e["who"] or f"run {e['run_id']}", e["note"])
            for e in events
        ),
    )


alerts.add_command(acknowledge, "ack")
