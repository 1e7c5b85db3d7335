"""`thi ingest`: load files, or show how they would be read."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from thi_platform.cli.file_reports import print_columns, print_reports, show_progress
from thi_platform.cli.terminal import paragraph
from thi_platform.settings import load_settings

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile
    from thi_platform.intake.report import FileReport

_NOT_SHOWN = ("sheet", "source_row", "excluded")
_OPTIONS = (
    click.option("--profile", type=click.Path(path_type=Path), help="A TOML file that says how to read the files."),
    click.option("--unit-id", help="The transformer, for files that do not name it."),
    click.option("--sampled-on", type=click.DateTime(["%Y-%m-%d"]), help="The sample date, for files without one."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/03."),
    click.option("--decimal", type=click.Choice([".", ","]), metavar="MARK", help="The decimal mark: . or ,"),
    click.option("--units", multiple=True, metavar="HEADER=UNIT", help="A column's unit of measure, as in Furan=ppb."),
    click.option("--encoding", help="For text in a rare encoding, such as cp1251."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen_profile(
    profile: "Profile | Path | None", units: tuple[str, ...], sampled_on: datetime | None, **lines: Any
) -> "Profile":
    """From the values of `reading_options`."""
    from thi_platform.intake.profile import load_profile

    if any("=" not in item for item in units):
        raise click.BadParameter("write it as HEADER=UNIT, such as Furan=ppb", param_hint="--units")
    by_header = {header.strip(): unit.strip() for header, _, unit in (item.rpartition("=") for item in units)}
    return load_profile(profile).with_options(units=by_header, sampled_on=sampled_on and sampled_on.date(), **lines)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--dry-run", is_flag=True, help="Show how each column would be read, and load nothing.")
@click.option(
    "--write-profile", type=click.Path(path_type=Path), help="Write a profile to start from. Implies --dry-run."
)
@reading_options
def ingest(files: tuple[Path, ...], dry_run: bool, write_profile: Path | None, **options: Any) -> None:
    """Load FILES without grading: CSV, TSV, xlsx, xls, Parquet or JSON Lines.

    The exit code is 1 if a file, or every row of one, was refused; the others are still loaded.
    """
    profile = chosen_profile(**options)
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
