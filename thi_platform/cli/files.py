"""`thi files`: the ledger of loaded files."""

from pathlib import Path
from typing import Any

import click

from thi_platform.cli.file_reports import (
    print_account,
    print_columns,
    print_lifted,
    print_refusal,
    print_reports,
    show_progress,
)
from thi_platform.cli.reading import chosen_profile, reading_options
from thi_platform.cli.terminal import paragraph, table
from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.intake.report import FileReport
from thi_platform.settings import load_settings
from thi_platform.store import files as ledger

_COUNTS = ("rows", "accepted", "merged", "skipped", "refused")
_file_id = click.argument("file_id", type=int)


@click.group(invoke_without_command=True)
@click.option("--limit", default=30, show_default=True, type=click.IntRange(1, 1_000_000), help="The newest so many.")
@click.pass_context
def files(context: click.Context, limit: int) -> None:
    """List the files that were loaded, refused or withdrawn."""
    if context.invoked_subcommand:
        return
    with connect(load_settings()) as db:
        found = ledger.newest(db, limit)
    if not found:
        click.echo("No file has been loaded. `thi ingest FILE` loads one.")
        return
    table(
        ("File", "When", "Status", *map(str.capitalize, _COUNTS), "Name"),
        (
            (
                *(file["file_id"], f"{file['loaded_at']:%Y-%m-%d %H:%M}", file["status"]),
                *(None if file["error"] else file[name] for name in _COUNTS),
                file["name"] + (f": {file['error']}" if file["error"] else ""),
            )
            for file in reversed(found)
        ),
    )


@files.command()
@_file_id
def show(file_id: int) -> None:
    """Show how a file was read: each column, each ignored one, and what became of its rows."""
    with connect(load_settings()) as db:
        entry = ledger.entry(db, file_id)
        report = FileReport(**ledger.report_of(db, file_id))
    print_columns(report)
    if report.error:
        print_refusal(report)
    else:
        print_account(report, list_ignored=False)
    if entry.status == "withdrawn":
        click.echo("It has since been withdrawn.")


@files.command()
@_file_id
def withdraw(file_id: int) -> None:
    """Take back all that a file gave. Its readings stay on record, and what it corrected counts again."""
    from thi_platform.workflows.loading import withdraw_file

    report = withdraw_file(load_settings(), file_id)
    paragraph(f"Withdrew {report.name}. The next run grades without it.")
    print_lifted(report)


@files.command()
@_file_id
@reading_options
def reload(file_id: int, profile: Path | None, **options: Any) -> None:
    """Read a refused, withdrawn or misread file again, from the original that was kept.

    Options add to the profile that it had, and --profile replaces that.
    """
    from thi_platform.workflows.loading import reload_file

    show_progress()
    report = reload_file(load_settings(), file_id, lambda old: chosen_profile(profile or old, **options))
    print_reports([report])
    if report.failed:
        raise SystemExit(1)


@files.command()
@_file_id
@click.argument("destination", type=click.Path(path_type=Path))
def export(file_id: int, destination: Path) -> None:
    """Write a file's original, byte for byte, to DESTINATION, which must not exist."""
    with connect(load_settings()) as db:
        if not ledger.entry(db, file_id).is_kept:
            raise ThiError(f"File {file_id} could not be opened, so there is no original.")
        with destination.open("xb") as stream:
            stream.writelines(ledger.original(db, file_id))
    paragraph(f"Wrote {destination}.")
