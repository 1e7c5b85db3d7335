"""How a file would be read, and a profile to start from."""

from pathlib import Path

import msgspec

from thi_platform.errors import ThiError
from thi_platform.intake.formats import check_file
from thi_platform.intake.profile import Profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport
from thi_platform.intake.spelling import printable

_ROWS_SHOWN = 5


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
        return f'# {printable(msgspec.json.encode(key).decode())} = "{value}"  # {printable(remark)}'

    lines = msgspec.to_builtins(profile, builtin_types=[type(profile.sampled_on)] if profile.sampled_on else None)
    tables = {name: lines.pop(name, {}) for name in ("columns", "units", "keep", "skip", "bands")}
    read_as = {header: reading for report in reports for header, reading in report.read_as.items()}
    ignored = {header: why for report in reports for header, why in report.ignored.items()}
    suggestions = {
        "columns": [line(header, "ignore", f"now: {why}") for header, why in (read_as | ignored).items()],
        "units": [line(header, "", why) for header, why in read_as.items() if "[units]" in why],
    }
    text = [
        "# How thi reads these files. To use a line, remove its # and edit it; docs/files.md explains each.",
        *(f"# It is refused: {printable(report.error)}" for report in reports if report.error),
        msgspec.toml.encode(lines).decode().rstrip(),
        '# date_order = "dmy"',
        '# decimal = ","',
    ]
    for name, table in tables.items():
        text += ["", msgspec.toml.encode({name: table}).decode().rstrip(), *suggestions.get(name, [])]
    return "\n".join(text) + "\n"
