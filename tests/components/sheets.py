"""Made-up test sheets, and what thi reads in them."""

from tests.intake.lab import write
from thi_platform.domain.electrical import READING
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import parse_profile


def fleet_of(folder, *contents, profile=""):
    names = [f"{at}.csv" if isinstance(content, str) else f"{at}.xlsx" for at, content in enumerate(contents)]
    paths = [write(folder, content, name) for content, name in zip(contents, names, strict=True)]
    return read_fleet_file(paths, parse_profile(profile))


def readings(folder, content, profile=""):
    """{(component, series): value}"""
    others = fleet_of(folder, content, profile=profile).others
    return others.dropna(subset=READING).set_index(["component", "series"])[READING].to_dict()


def sheet(headers, *rows, day="2026-03-01"):
    """Of unit T. A row that opens with a date has that one."""
    lines = [f"T,{row}" if row[4:5] == "-" and row[7:8] == "-" else f"T,{day},{row}" for row in rows]
    return "\n".join([f"Transformer,Date,{headers}", *lines, ""])
