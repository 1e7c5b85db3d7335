"""`thi run`: the main job."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thi_platform.cli.file_reports import print_reports, show_progress
from thi_platform.cli.reading import with_profile
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--as-of", type=click.DateTime(["%Y-%m-%d"]), help="Use only samples taken by this day.  [default: today]"
)
@with_profile
def run(files: tuple[Path, ...], as_of: datetime | None, profile: "Profile") -> None:
    """Load FILES and the inbox, then grade the fleet and raise alerts.

    An --as-of date before that of the published results replays that day and publishes nothing. The exit code is 1 if
    a file was refused; the other files are still graded.
    """
    from thi_platform.cli.launch import run_nightly
    from thi_platform.cli.summary import print_night

    settings = load_settings()
    show_progress()
    night = run_nightly(settings, files, profile, as_of.date() if as_of else None)
    print_night(settings, night)
    print_reports(night.files)
    if any(report.failed for report in night.files):
        raise SystemExit(1)
