"""How a file would be read, and a profile to start from."""

import re
from datetime import date
from pathlib import Path

import msgspec

from thi_platform.errors import ThiError
from thi_platform.intake.formats import check_file
from thi_platform.intake.profile import IGNORE, TARGETS, Profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import UNDECIDED, FileReport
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
            rows = batch.nameplates if batch.is_equipment_list else batch.readings
            first += rows.slice(0, _ROWS_SHOWN - len(first)).to_pylist()
    except ThiError as error:
        return FileReport(path.name, "refused", str(error), read_as=report.read_as, ignored=report.ignored), []
    report.settle(report.merged)
    return report, first


def starting_profile(profile: Profile, reports: list[FileReport]) -> str:
    """The lines already given, then the others as comments to edit."""

    def line(key: str, value: str, remark: str) -> str:
        return f'# {msgspec.json.encode(one_line(key)).decode()} = "{value}"  # {one_line(remark)}'

    lines = msgspec.to_builtins(profile, builtin_types=[date])
    tables = {name: lines.pop(name, {}) for name in ("columns", "units", "keep", "skip", "bands")}
    read_as = {header: text for report in reports for header, text in report.read_as.items()}
    ignored = {header: why for report in reports for header, why in report.ignored.items()}
    undecided = {header: text for header, text in read_as.items() if text.startswith(UNDECIDED)}
    suggestions = {
        "columns": [
            *(
                line(header, text.partition(",")[0], "as now")
                for header, text in read_as.items()
                if text.partition(",")[0] in TARGETS
            ),
            *(line(header, IGNORE, text) for header, text in undecided.items() if "[columns]" in text),
            *(line(header, IGNORE, why) for header, why in ignored.items() if not header.startswith("sheet ")),
        ],
        "units": [
            line(header, "?", " or ".join(re.findall(r'--units "[^"]*=([^"=]+)"', text)))
            for header, text in undecided.items()
            if "[units]" in text
        ],
        "keep": ['# "Type" = ["Transformer"]  # load only such rows'],
        "skip": ['# "Status" = ["Void"]  # leave such rows out'],
        "bands": ["# condition_grade = [30, 50, 70, 85]  # cut an index into grades, from best to worst"],
    }
    text = [
        "# How thi reads these files. To use a line, remove its # and edit it; docs/files.md explains each.",
        *(f"# {one_line(report.name)} is refused: {one_line(report.error)}" for report in reports if report.error),
        msgspec.toml.encode(lines).decode().rstrip(),
        *(f"# {name} = {example}" for name, example in _EXAMPLES.items() if name not in lines),
    ]
    for name, table in tables.items():
        text += ["", msgspec.toml.encode({name: table}).decode().rstrip(), *suggestions[name]]
    return "\n".join(text) + "\n"
