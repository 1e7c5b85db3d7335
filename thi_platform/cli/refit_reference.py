"""For maintainers: `python -m thi_platform.cli.refit_reference TABLE`."""

from pathlib import Path

import click

from thi_platform.errors import ThiError
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.model import REFERENCE_FILE
from thi_platform.grading.training import train_reference
from thi_platform.imputation.imputer import Imputer
from thi_platform.intake.fleet_files import read_fleet_file


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=REFERENCE_FILE)
def refit_reference(table: Path, output: Path) -> None:
    """Fit the reference model on TABLE, and replace the one in the package.

    TABLE is a copy of the 30-unit benchmark of Abu-Elanien, Salama and Ibrahim (2012), in thi's input columns.
    """
    try:
        model = train_reference(labelled_records(read_fleet_file(table), Imputer.untrained(), "ageing", window_days=0))
    except ThiError as error:
        raise click.ClickException(str(error)) from error
    output.write_bytes(model.artefact.to_bytes())
    click.echo(f"Wrote {output}: {model.provenance['diagnostics']}")


if __name__ == "__main__":
    refit_reference()
