"""How a file would be read, and a profile to start from."""

from pathlib import Path

import msgspec

from thi_platform.errors import ThiError
from thi_platform.intake.asking import draft_profile
from thi_platform.intake.formats import check_file
from thi_platform.intake.profile import IGNORE, TARGETS, Profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport
from thi_platform.intake.slips import Known, find_slips
from thi_platform.text import one_line

_ROWS_SHOWN = 3
_EXAMPLES = {
    "unit_id": '"T1"  # for files without ids; may hold {row}, {sheet} and {a header}',
    "sampled_on": "2025-01-31  # for files without dates",
    "date_order": '"dmy"  # or "mdy" or "ymd"',
    "decimal": '","  # or "."',
}


def preview(path: Path, profile: Profile) -> tuple[FileReport, list[dict[str, object]]]:
    """The account of the file, with every usable row counted as accepted, and its first readings."""
    report = FileReport(path.name, "previewed")
    first: list[dict[str, object]] = []
    try:
        check_file(path)
        for batch in read_file(path, profile, report):
            find_slips(batch.readings, batch.nameplates, Known(), report)
            rows = batch.nameplates if batch.is_equipment_list else batch.readings
            first += rows.slice(0, _ROWS_SHOWN - len(first)).to_pylist()
    except ThiError as error:
        return report.as_refused(str(error)), []
    report.settle(report.merged)
    return report, first


def starting_profile(profile: Profile, reports: list[FileReport]) -> str:
    """The lines already given, a line to fill in for each question, and the others as comments to edit."""

    def line(key: str, value: str, remark: str) -> str:
        return f'{msgspec.json.encode(one_line(key)).decode()} = "{value}"  # {one_line(remark)}'

    read_as = {header: text.partition(",")[0] for report in reports for header, text in report.read_as.items()}
    ignored = {header: why for report in reports for header, why in report.ignored.items()}
    questions = [asked for report in reports for asked in report.open_questions()]
    asked = {line.key for question in questions for line in question.answers if line.table == "columns"}
    remarks = {
        "": [f"{name} = {example}" for name, example in _EXAMPLES.items() if not getattr(profile, name)],
        "columns": [
            *(
                line(header, target, "as now")
                for header, target in read_as.items()
                if target in TARGETS and header not in asked
            ),
            *(
                line(header, IGNORE, why)
                for header, why in ignored.items()
                if not header.startswith("sheet ") and header not in asked
            ),
        ],
        "units": [],
        "keep": ['"Type" = ["Transformer"]  # load only such rows'],
        "skip": ['"Status" = ["Void"]  # leave such rows out'],
        "bands": ["condition_grade = [30, 50, 70, 85]  # cut an index into grades, from best to worst"],
    }
    return draft_profile(profile, questions, remarks)
