"""`thi ingest`: load files, or show how they would be read."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from thi_platform.cli.file_reports import print_columns, print_reports, show_progress
from thi_platform.cli.reading import with_profile
from thi_platform.cli.terminal import paragraph
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile
    from thi_platform.intake.report import FileReport

_NOT_SHOWN = ("sheet", "source_row", "excluded")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--dry-run", is_flag=True, help="Show how each column would be read, and load nothing.")
@click.option(
    "--write-profile", type=click.Path(path_type=Path), help="Write a profile to start from. Implies --dry-run."
)
@with_profile
def ingest(files: tuple[Path, ...], dry_run: bool, write_profile: Path | None, profile: "Profile") -> None:
    """Load FILES without grading: CSV, TSV, xlsx, xls, xlsb, ods, Parquet or JSON.

    The exit code is 1 if a file, or every row of one, was refused; the others are still loaded.
    """
    if write_profile and write_profile.exists():
        raise click.BadParameter(f"{write_profile} exists. Name a new file.", param_hint="--write-profile")
    show_progress()
    if dry_run or write_profile:
        reports = [_preview(file, profile) for file in files]
        if write_profile:
            from thi_platform.intake.preview import starting_profile

            with write_profile.open("x", encoding="utf-8") as stream:
                stream.write(starting_profile(profile, reports))
            paragraph(f"Wrote {write_profile}. Edit it, and pass it as --profile.")
        click.echo("Nothing was loaded.")
    else:
        from thi_platform.workflows.loading import load_files

        reports = load_files(load_settings(), files, profile)
        print_reports(reports)
    if any(report.failed for report in reports):
        raise SystemExit(1)


def _preview(file: Path, profile: "Profile") -> "FileReport":
    from thi_platform.intake.preview import preview

    report, first = preview(file, profile)
    print_columns(report)
    for row in first:
        shown = {name: value for name, value in row.items() if value is not None and name not in _NOT_SHOWN}
        text = ", ".join(
            f"{name}={value:.10g}" if type(value) is float else f"{name}={value}" for name, value in shown.items()
        )
        paragraph(text, "  Reads: ")
    print_reports([report])
    click.echo()
    return report
