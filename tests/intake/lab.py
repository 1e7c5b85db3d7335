"""Made-up laboratory files, and what thi makes of them."""

import csv
import io

import numpy as np

from thi_platform.domain.fleet import to_dates
from thi_platform.domain.measurements import LABEL_NAMES, NAMES
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import parse_profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport


def write(folder, content, name="lab.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def xlsx(sheets, change=lambda book: None):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


def samples_of(fleet):
    """{(unit, day): {measurement: value}}"""
    return {
        (fleet.units["unit_id"][unit], str(to_dates(day))): {
            name: values[row] for name, values in fleet.values.items() if not np.isnan(values[row])
        }
        for row, (unit, day) in enumerate(zip(fleet.unit, fleet.day, strict=True))
    }


def samples(folder, content, profile=""):
    return samples_of(read_fleet_file(write(folder, content), parse_profile(profile)))


def account(folder, content, profile=""):
    report = FileReport("lab.csv")
    list(read_file(write(folder, content), parse_profile(profile), report))
    assert adds_up(report)
    return report


def adds_up(report):
    fates = (report.accepted, report.merged, report.skipped, report.refused)
    return report.rows == sum(fates) and min(fates) >= 0


def inspections(db):
    """In the form of `samples_of`."""
    names = NAMES + LABEL_NAMES
    rows = db.execute(f"SELECT unit_id, sampled_on::text, {', '.join(names)} FROM thi.inspections")
    return {
        (unit, day): {name: value for name, value in zip(names, values, strict=True) if value is not None}
        for unit, day, *values in rows
    }
