"""`thi report`."""

from pathlib import Path

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.terminal import printable
from thi_platform.settings import load_settings
from thi_platform.web.report import WHOLE_FLEET_UP_TO, WORST_OF_A_LARGER_FLEET, write_report


@click.command()
@demo_option
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for index.html.  [default: report in THI_HOME]",
)
@click.option(
    "--units",
    type=click.IntRange(1, 50_000),
    help=f"Show the worst this many.  [default: all of up to {WHOLE_FLEET_UP_TO:,}, else {WORST_OF_A_LARGER_FLEET:,}]",
)
def report(folder: Path | None, units: int | None) -> None:
    """Write the published results as one HTML file that needs no network, and print its path."""
    click.echo(printable(write_report(load_settings(), folder, units).resolve()))
