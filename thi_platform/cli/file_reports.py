"""What became of each file, for the terminal."""

import logging
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import click

from thi_platform.cli.terminal import counted, paragraph, table
from thi_platform.intake.report import FileReport
from thi_platform.private_files import private_folder, write_private
from thi_platform.settings import home_folder
from thi_platform.text import one_line, printable

_IGNORED_SHOWN, _LIFTED_SHOWN = 8, 20
_SCOPES = {"row": "Refused", "value": "Set aside", "unit": "Check"}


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
            print_refusal(report)
        elif report.status == "duplicate":
            paragraph(f"{report.name}: nothing new; the same content is file {report.file_id}.")
        elif report.status == "withdrawn":
            paragraph(
                f"{report.name}: not loaded, since it was withdrawn. `thi files reload {report.file_id}` loads it."
            )
        else:
            print_account(report, list_ignored=report.status != "previewed")


def print_refusal(report: FileReport) -> None:
    """With each question on a line of its own, and the profile that answers them written to the home."""
    text = printable(f"Refused {report.name}: {report.error}")
    if len(report.questions) > 1:
        text = re.sub(r"(?<=\.) (?=\(\d+\) |Do not leave it)", "\n  ", text)
    if report.draft_profile and report.file_id:
        # Named by its content, so that a draft which someone has begun to fill in is never overwritten.
        name = f"file-{report.file_id}-{zlib.crc32(report.draft_profile.encode()) % 10_000:04}.toml"
        if not (draft := private_folder(home_folder() / "profiles") / name).exists():
            write_private(draft, report.draft_profile)
        text += f"\n  Fill in the answers in {draft}, and run: thi files reload {report.file_id} --profile {draft}"
    click.echo(text, err=True)


def print_columns(report: FileReport) -> None:
    ignored = defaultdict(list)
    for header, why in report.ignored.items():
        ignored[why].append(one_line(header))
    if report.read_as:
        table(("Column", "Read as"), ((one_line(header)[:50], text) for header, text in report.read_as.items()))
    for why, headers in ignored.items():
        paragraph(f"Ignored, {why}: {', '.join(headers)}")


def print_account(report: FileReport, list_ignored: bool = True) -> None:
    counts = {name: getattr(report, name) for name in ("accepted", "merged", "skipped", "refused")}
    if report.status == "previewed":
        counts = {"usable": counts.pop("accepted") + counts.pop("merged")} | counts
    aside = f"; {counted(report.values_set_aside, 'value')} set aside" if report.values_set_aside else ""
    fates = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    paragraph(f"{report.name}: {counted(report.rows, 'row')}: {fates}{aside}.")
    if report.why_skipped:
        skipped = Counter(report.why_skipped).most_common()
        paragraph("; ".join(f"{why} ({count:,})" for why, count in skipped), "  Skipped: ")
    if report.ignored and list_ignored:
        # Whole sheets, and columns that may hold results, come first.
        telling = sorted(
            report.ignored,
            key=lambda name: not (name.startswith("sheet ") or report.ignored[name].startswith("not surely")),
        )
        names = list(map(one_line, telling))
        rest = f" and {len(names) - _IGNORED_SHOWN} more, which `thi files show {report.file_id}` lists"
        is_short = len(names) <= 2 * _IGNORED_SHOWN
        paragraph(", ".join(names) if is_short else ", ".join(names[:_IGNORED_SHOWN]) + rest, "  Ignored: ")
    with_advice = {question.text: str(question) for question in report.open_questions()}
    for cause, count in report.causes.items():
        examples = [issue for issue in report.first_issues if issue["cause"] == cause]
        more = [f"and {count - len(examples):,} more"] if count > len(examples) else []
        paragraph(with_advice.get(cause, cause), f"  {_SCOPES[examples[0]['scope']]}: ")
        paragraph("; ".join([*map(_place, examples), *more]), "    ")
    for question in report.open_questions():
        if report.causes.keys().isdisjoint((question.text, str(question))):
            paragraph(str(question), "  Optional: ")
    if report.file_id and report.issues > len(report.first_issues):
        click.echo(f'  All of them: thi sql "SELECT * FROM thi.data_issues WHERE file_id = {report.file_id}"')
    print_lifted(report)


def print_lifted(report: FileReport) -> None:
    for sentence in report.lifted[:_LIFTED_SHOWN]:
        paragraph(sentence, "  Lifted: ")
    if report.floors_lifted:
        units = counted(report.floors_lifted, "unit")
        paragraph(
            f"A floor of 4 or 5 was lifted from {units}. Each that is still in service gets an alert to acknowledge.",
            "  ",
        )


def _place(issue: dict[str, Any]) -> str:
    if not issue["source_row"]:
        return issue["raw_text"]
    parts = [issue["sheet"], f"row {issue['source_row']}", issue["unit_id"], issue["source_column"]]
    text = f' = "{one_line(issue["raw_text"][:60])}"' if issue["raw_text"] else ""
    return ", ".join(one_line(part[:60]) for part in parts if part) + text
