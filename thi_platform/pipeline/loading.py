"""The assets of laboratory files and their rows."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from thi_platform.intake.profile import parse_profile
from thi_platform.intake.report import FileReport
from thi_platform.pipeline import checks
from thi_platform.pipeline.metadata import table
from thi_platform.pipeline.steps import ROWS, Results, TurnParam, done, spec
from thi_platform.settings import Settings
from thi_platform.store import intake_summary
from thi_platform.workflows.loading import load_files, load_pending

_ROW_COUNTS = ("accepted", "merged", "skipped", "refused", "values_set_aside")


class Files(dg.Config):
    paths: list[str] = Field(default=[], description="Files to load, besides those in the inbox.")
    profile: str = Field(default="", description="The text of a profile that says how to read them.")

    def load(self, settings: Settings) -> list[FileReport]:
        return load_files(settings, [Path(path) for path in self.paths], parse_profile(self.profile))


@dg.multi_asset(
    specs=[
        spec("ingested_records", "Each laboratory file, kept as it came, and its rows."),
        spec(
            "validated_inspections",
            "One row for each unit and sample date that passed validation: thi.inspections.",
            "ingested_records",
            kind="greatexpectations",
        ),
    ],
    check_specs=checks.specs("ingested_records", "validated_inspections"),
)
def load(turn: TurnParam, config: Files) -> Results:
    """A file is read, validated and stored in one transaction, so these two assets are one step."""
    with turn.step():
        db, reports = turn.db, config.load(turn.settings) + load_pending(turn.settings)
        rows_on_record, accepted_on_record = intake_summary.count_loaded(db)
        files = [
            {"name": report.name, "status": "refused" if report.failed else report.status, "rows": report.rows}
            for report in reports
        ]
        read = {"files": len(reports), "rows read": sum(report.rows for report in reports), "by file": table(files)}
        yield done("ingested_records", read | {ROWS: rows_on_record}, checks.files_were_read(db), value=reports)
        counts = {name.replace("_", " "): sum(getattr(report, name) for report in reports) for name in _ROW_COUNTS}
        inspections, is_exact = intake_summary.count_inspections(db)
        counts |= {ROWS if is_exact else "rows, estimated": inspections, "accepted in all runs": accepted_on_record}
        yield done(
            "validated_inspections",
            counts,
            checks.no_rows_refused(db),
            checks.values_are_possible(db),
            *checks.no_slips(db),
        )
