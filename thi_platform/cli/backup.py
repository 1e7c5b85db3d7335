"""`thi backup` and `thi restore`."""

from datetime import datetime
from pathlib import Path

import click

from thi_platform.errors import ThiError
from thi_platform.settings import load_settings
from thi_platform.workflows.backup import restore_backup, write_backup


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default=".")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, force: bool) -> None:
    """Write samples, original files, results, alerts, models, limits and profiles to FILE.

    If FILE is a folder, or is not given, the backup is named after the time. It is safe to take during a run.
    """
    if file.is_dir():
        file /= f"thi-{datetime.now():%Y%m%d-%H%M%S}.zip"
    if not file.parent.is_dir():
        raise ThiError(f"There is no folder {file.parent}. Create it first.")
    if file.exists() and not file.is_file():
        raise ThiError(f"{file} is not a regular file. Give the name of a file or a folder.")
    if file.exists() and file.stat().st_size and not force:
        raise ThiError(f"{file} exists. Choose another name, or replace it with --force.")
    write_backup(load_settings(), file.resolve())
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Restore a backup into a home or database that holds no data, and upgrade it if it is an older version's."""
    settings = load_settings()
    for kept in restore_backup(settings, file):
        click.echo(f"Kept {kept}, which differs from the copy in the backup.", err=True)
    click.echo(f"Restored {file} into {settings.home}.")
