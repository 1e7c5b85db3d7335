"""What a user says about a laboratory's files that the files do not say themselves."""

import codecs
import re
import tomllib
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec

from thi_platform.domain.electrical import Test
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import InvalidError, ThiError
from thi_platform.intake.components import component_named
from thi_platform.intake.fields import FIELDS
from thi_platform.intake.measures import unit_named
from thi_platform.intake.places import is_understood, said_by, test_named
from thi_platform.intake.questions import Line
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.words import TAP_CHANGER

IGNORE = "ignore"
UNANSWERED = "?"
TARGETS = {*CATALOGUE, *FIELDS, IGNORE}
DateOrder = Literal["dmy", "mdy", "ymd"]
Filters = dict[str, list[str | int] | str | int]


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    unit_id: str | None = None
    """For files without ids. May hold {row}, {sheet} and {a header}."""
    sampled_on: date | None = None
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: Annotated[int, msgspec.Meta(ge=1, le=100)] | None = None
    sheets: list[str] = []
    strip_zeros: bool = False
    series: Literal["monitor", "laboratory"] | None = None
    blank_gas: Literal["not detected"] | None = None
    fill_down: list[str] = []
    component: str | None = None
    """For a file or sheet of one component, such as a diverter."""
    test: str | None = None
    """For electrical readings whose headers name only the place."""
    columns: dict[str, str] = {}
    places: dict[str, str] = {}
    """Electrical columns, in words that thi knows."""
    units: dict[str, str] = {}
    keep: Filters = {}
    skip: Filters = {}
    bands: dict[Literal["ageing_grade", "condition_grade"], list[float]] = {}

    def __post_init__(self) -> None:
        for header, target in self.columns.items():
            if target not in TARGETS:
                raise ValueError(f"{quoted(header)} is mapped to {quoted(target)}, which is not a column of thi")
        for header, unit in self.units.items():
            if unit_named(unit) is None:
                raise ValueError(f"{quoted(unit)}, given for {quoted(header)}, is not a unit of measure that thi knows")
        if self.component and not component_named(self.component):
            raise ValueError(f"{quoted(self.component)} is not a component, such as diverter, selector or bushing H1")
        if self.test and not test_named(self.test):
            raise ValueError(f"{quoted(self.test)} is not one of the tests: {', '.join(Test)}")
        for text in self.places.values():
            if not is_understood(said_by(text, test_named(self.test or "") or "")):
                raise ValueError(f'{quoted(text)} is not a test or a place, such as "turns ratio tap 3 phase A"')
        for name, cuts in self.bands.items():
            if len(set(cuts)) != 4 or cuts not in (sorted(cuts), sorted(cuts, reverse=True)):
                raise ValueError(f"bands.{name} needs the four cuts between the grades, in order from best to worst")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except (LookupError, TypeError, AttributeError):
            raise ValueError(f"{quoted(self.encoding or '')} is not an encoding; try utf-8, cp1252 or gbk") from None

    def with_options(self, **options: Any) -> Self:
        """Options on the command line overrule the profile's lines."""
        chosen = {name: value for name, value in options.items() if value}
        chosen["units"] = self.units | chosen.get("units", {})
        try:
            return msgspec.convert(msgspec.to_builtins(self) | chosen, type(self))
        except msgspec.ValidationError as error:
            raise ThiError(f"An option is wrong: {error}") from None

    def for_sheet(self, name: str) -> Self:
        """A sheet's name says what the profile does not: "LTC", "Turns ratio", "Bushings"."""
        component = component_named(name) if re.match(TAP_CHANGER, name) else None
        test = name if test_named(name) and len(said_by(name).get("unknown", "").split()) <= 1 else None
        return msgspec.structs.replace(self, component=self.component or component, test=self.test or test)

    def answered(self, lines: Iterable[Line]) -> Self:
        """With these answers to thi's questions."""
        given = msgspec.to_builtins(self)
        for line in lines:
            (given.setdefault(line.table, {}) if line.table else given)[line.key] = line.value
        try:
            return msgspec.convert(given, type(self))
        except msgspec.ValidationError as error:
            raise InvalidError(f"An answer is wrong: {error}") from None

    def given(self) -> str:
        """The unit and date that come from outside the file. With others, the same bytes are another sample."""
        return " ".join(str(item) for item in (self.unit_id, self.sampled_on) if item and "{" not in str(item))

    def as_toml(self) -> str:
        return msgspec.toml.encode(self).decode()


def load_profile(source: Profile | Path | None) -> Profile:
    if source is None or isinstance(source, Profile):
        return source or Profile()
    try:
        return parse_profile(source.read_text(encoding="utf-8-sig"), f"The profile {source}")
    except OSError as error:
        raise ThiError(f"Cannot open the profile {source}: {error.strerror}.") from None
    except UnicodeError:
        raise ThiError(f"The profile {source} is not UTF-8 text. Save it as such.") from None


def parse_profile(text: str, called: str = "The profile") -> Profile:
    try:
        return msgspec.convert(_without_blanks(tomllib.loads(text)), Profile)
    except (msgspec.ValidationError, tomllib.TOMLDecodeError) as error:
        raise ThiError(f"{called} is wrong: {error}. docs/files.md lists its lines.") from None


def _without_blanks(lines: dict[str, Any]) -> dict[str, Any]:
    """A question that the user has not answered is asked again."""
    kept = {key: value for key, value in lines.items() if value != UNANSWERED}
    return {key: _without_blanks(value) if isinstance(value, dict) else value for key, value in kept.items()}


def line_for(table: dict[str, str], *names: str) -> str | None:
    """The entry of a profile's table for the first of these names that has one, however it is spelt."""
    loose = {squashed(key): value for key, value in table.items() if not key.startswith("#")}
    for name in names:
        if found := table.get(name) or (not name.startswith("#") and loose.get(squashed(name))):
            return found
    return None
