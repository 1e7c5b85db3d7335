"""`thi export`."""

from pathlib import Path

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.terminal import counted, printable
from thi_platform.errors import ThiError
from thi_platform.private_files import replacing
from thi_platform.settings import load_settings
from thi_platform.workflows.exporting import write_workbook


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.xlsx")
@demo_option
def export(file: Path) -> None:
    """Write the fleet, its components, the open alerts, the work list and the plan as one Excel workbook."""
    if file.suffix.lower() != ".xlsx":
        raise click.BadParameter("its name must end in .xlsx.", param_hint="FILE.xlsx")
    try:
        with replacing(file) as stream:
            written = write_workbook(load_settings(), stream)
    except OSError as error:
        raise ThiError(f"Cannot write {file}: {error.strerror}.") from None
    sheets = ", ".join(f"{name} ({counted(rows, 'row')})" for name, rows in written.items())
    click.echo(f"Wrote {printable(file)}: {sheets}.")
