"""What became of each file, for the terminal."""

import logging
from collections.abc import Sequence
from itertools import groupby

import click

from thi_platform.cli.terminal import counted, paragraph, printable
from thi_platform.intake.report import FileReport


def show_progress() -> None:
    """On standard error, for files that take more than a moment."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            click.echo(printable(record.getMessage()), err=True)

    progress = logging.getLogger("thi.progress")
    progress.handlers, progress.propagate = [Handler()], False
    progress.setLevel(logging.INFO)


def print_reports(reports: Sequence[FileReport]) -> None:
    for report in reports:
        if report.error:
            click.echo(printable(f"Refused {report.name}: {report.error}"), err=True)
        elif report.status == "duplicate":
            paragraph(f"{report.name}: nothing new; the same content is file {report.file_id}.")
        elif report.status == "withdrawn":
            paragraph(
                f"{report.name}: not loaded, since it was withdrawn. `thi files reload {report.file_id}` loads it."
            )
        else:
            _print_account(report)


def _print_account(report: FileReport) -> None:
    counts = ", ".join(f"{getattr(report, name):,} {name}" for name in ("accepted", "merged", "skipped", "refused"))
    aside = f"; {counted(report.values_set_aside, 'value')} set aside" if report.values_set_aside else ""
    paragraph(f"{report.name}: {counted(report.rows, 'row')}: {counts}{aside}.")
    if report.why_skipped:
        paragraph("; ".join(f"{count:,} {why}" for why, count in report.why_skipped.most_common()), "  Skipped: ")
    if report.ignored and report.status != "previewed":
        paragraph(", ".join(report.ignored), "  Ignored: ")
    for cause, issues in groupby(report.first_issues, lambda issue: issue["cause"]):
        paragraph(f"{'; '.join(map(_place, issues))}: {cause}", "  ")
    if report.file_id and report.refused + report.values_set_aside > len(report.first_issues):
        click.echo(f'  All of them: thi sql "SELECT * FROM thi.data_issues WHERE file_id = {report.file_id}"')


def _place(issue: dict[str, object]) -> str:
    sheet = f"{issue['sheet']}, " if issue["sheet"] else ""
    where = f"{sheet}row {issue['source_row']}" if issue["source_row"] else "unit"
    column = f", {issue['source_column']}" if issue["source_column"] else ""
    return where + column + (f' "{issue["raw_text"]}"' if issue["raw_text"] else "")
