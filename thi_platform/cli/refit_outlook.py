"""For maintainers: `python -m thi_platform.cli.refit_outlook FOLDER FOLDER...`."""

import json
from pathlib import Path

import click

from thi_platform.errors import ThiError
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.outlook.shipped import SHIPPED_FILE, fit_shipped


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED_FILE)
def refit_outlook(folders: tuple[Path, ...], output: Path) -> None:
    """Fit the outlook's shipped parameters, and replace those in the package.

    Each of FOLDERS is named after a fleet, and holds its CSV files and, if they need one, a profile.toml.
    """
    if len(folders) < 2:
        raise click.UsageError("Give at least two fleets, so that each can be tested on parameters from the others.")
    try:
        fleets = {
            folder.name: read_fleet_file(sorted(folder.glob("*.csv")), next(folder.glob("profile.toml"), None))
            for folder in folders
        }
    except ThiError as error:
        raise click.ClickException(str(error)) from error
    output.write_text(json.dumps(fit_shipped(fleets), indent=1) + "\n", encoding="utf-8")
    click.echo(f"Wrote {output}")


if __name__ == "__main__":
    refit_outlook()
