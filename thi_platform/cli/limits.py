"""`thi limits`."""

import math

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.terminal import counted, paragraph, table
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.standards.limits import AGE_BANDS, DEFAULTS_FILE, VOLTAGE_CLASSES, load_limits
from thi_platform.store.units import fluid_of, unknown_units


@click.command()
@demo_option
@click.argument("unit_id", metavar="[UNIT]", required=False)
@click.option("--defaults", is_flag=True, help="Print the file of default limits, which explains how to change them.")
def limits(unit_id: str | None, defaults: bool) -> None:
    """Check your limits file, and show the limits in force for the fleet or for UNIT."""
    if defaults:
        click.echo(DEFAULTS_FILE.read_text(encoding="utf-8"), nl=False)
        return
    settings = load_settings()
    loaded = load_limits(settings.limits_file)
    fluid, strangers = "mineral", []
    if unit_id is not None or loaded.user.units:
        with connect(settings) as db:
            fluid = fluid if unit_id is None else fluid_of(db, unit_id)
            strangers = unknown_units(db, list(loaded.user.units))

    lines = (
        (
            key,
            "none" if math.isnan(limit.figures[0]) else _spelt(limit.figures),
            "yours" if limit.is_custom else limit.source,
        )
        for key, limit in loaded.in_force(fluid, unit_id).items()
    )
    table(("Limit", "Value", "Source"), lines)
    click.echo()
    paragraph(
        f"Tables 1 and 2 go by age: {', '.join(AGE_BANDS)}. Oil limits go by class: {', '.join(VOLTAGE_CLASSES)}."
    )
    whose = "the fleet" if unit_id is None else f"unit {unit_id}"
    paragraph(f"These are version {loaded.version}, for {whose}, with {fluid} fluid.")
    if not settings.limits_file.exists():
        paragraph(f"To change them, write {settings.limits_file}. `thi limits --defaults` shows how.")
    elif unit_id is None and loaded.user.units:
        paragraph(f"{settings.limits_file} also has limits for {counted(len(loaded.user.units), 'unit')}.")
    if strangers:
        paragraph(f"It names units that are not in the fleet: {', '.join(strangers)}.")


def _spelt(numbers: tuple[float, ...]) -> str:
    return " / ".join(f"{number:.10g}" for number in (numbers[:1] if len(set(numbers)) == 1 else numbers))
