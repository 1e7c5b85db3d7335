"""What a night's run found, for the terminal."""

import click

from thi_platform.cli.launch import Night
from thi_platform.cli.terminal import counted, paragraph, printable
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.summary import count_open_alerts

_BAR = 40


def print_night(settings: Settings, night: Night, demo: bool = False) -> None:
    fleet = night.fleet
    if not fleet.units:
        click.echo(f"There are no units yet. Name a laboratory file (`thi run FILE`), or put it in {settings.inbox}.")
        return
    click.secho(f"\n{counted(fleet.units, 'simulated ' * demo + 'transformer')} as of {fleet.as_of}", bold=True)
    for line in fleet.bars(_BAR, "#"):
        click.echo(f"  {line}")

    click.secho("\nWorst units", bold=True)
    for unit in fleet.worst:
        click.echo(f"  {printable(unit['unit_id'])}  grade {unit['grade']}, index {unit['health_index']:.2f}")
        paragraph(unit["reason"], " " * 6)

    if night.is_replay:
        click.echo(
            "\nThis date lies before that of the published results, so they and the alerts are unchanged.\n"
            'All units on that day: thi sql "SELECT * FROM thi.replayed_health"'
        )
        return
    with connect(settings) as db:
        alerts = count_open_alerts(db)
    listed = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in alerts.items())
    flag = " --demo" * demo
    click.echo(
        f"\nOpen alerts  {listed or 'none'}\n"
        f"Report       {night.report}\n"
        f"Workbench    thi up{flag}\n"
        f'SQL          thi sql{flag} "SELECT unit_id, grade, reason FROM thi.fleet_health"\n'
        f"psql or BI   thi connect{flag}"
    )
