"""The options that say how to read a file."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from thi_platform.intake.profile import Profile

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


def with_profile(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and gives the command one `profile` in their place."""

    @wraps(command)
    def invoke(**given: Any) -> None:
        names = ("profile", "unit_id", "sampled_on", "date_order", "decimal", "units", "encoding")
        profile = chosen_profile(**{name: given.pop(name) for name in names})
        command(profile=profile, **given)

    return reading_options(invoke)
