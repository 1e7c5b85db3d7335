"""Which column of a table is read as what."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.errors import ThiError
from thi_platform.intake.blocks import Block, Cells, distinct, filled, matching
from thi_platform.intake.context import TESTS, in_context
from thi_platform.intake.dates import is_date
from thi_platform.intake.electrical_layout import ElectricalColumns, find_electrical
from thi_platform.intake.fields import NAMEPLATE
from thi_platform.intake.headers import (
    NEVER_DROPPED,
    NOT_A_RESULT,
    NOT_RECOGNISED,
    READ_INSTEAD,
    Meaning,
    interpret,
    recognise,
)
from thi_platform.intake.lexicon import LOOSE, MAPPED, OWN_NAME, WEAK
from thi_platform.intake.measures import unit_named
from thi_platform.intake.profile import IGNORE, Profile, line_for
from thi_platform.intake.questions import Line, Question, UnansweredError, which_column
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.toa4 import is_toa4, with_toa4_conventions
from thi_platform.intake.words import MAIN_TANK, TAP_CHANGER

# Any of these columns may show that a row is not from a main tank.
_ALL_READ = ("apparatus", "compartment")
_MOST_CHOICES = 6
_A_BUSHING = r"(?i)^(\w{1,3} )?bushing( \w{1,3})?$"
OWN_TYPE, OWN_MODEL = "the type, in a tap changer's row", "the model, in a tap changer's row"
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Layout:
    meanings: list[Meaning]
    """One for each column. Those that are not read have no target."""
    width: int
    """Cells in the header row, blank ones included."""
    profile: Profile
    electrical: ElectricalColumns | None = None

    @cached_property
    def place(self) -> dict[str, int]:
        return {meaning.target: index for index, meaning in enumerate(self.meanings) if meaning.target}

    @property
    def headers(self) -> list[str]:
        return [meaning.header for meaning in self.meanings]

    @property
    def is_long(self) -> bool:
        """One row a result, and not one row a sample."""
        return "test" in self.place

    @property
    def results(self) -> dict[str, int]:
        return {name: index for name, index in self.place.items() if name in CATALOGUE}

    @property
    def has_results(self) -> bool:
        return self.is_long or bool(self.results) or self.electrical is not None

    @property
    def has_ids(self) -> bool:
        return bool(self.profile.unit_id or self.place.keys() & {"unit_id", "serial_number"})

    @property
    def has_dates(self) -> bool:
        return bool(self.profile.sampled_on) or "sampled_on" in self.place

    @property
    def is_equipment_list(self) -> bool:
        return not self.has_results and self.has_ids and bool(self.place.keys() & {*NAMEPLATE})

    def column_named(self, name: str) -> int:
        """By its header, its number such as #3, or what it is read as."""
        for index, header in enumerate(self.headers):
            if name == f"#{index + 1}" or (not name.startswith("#") and squashed(name) == squashed(header)):
                return index
        if name in self.place:
            return self.place[name]
        raise ThiError(f"The profile names a column {quoted(name)}, which the file does not have. Mend the profile.")

    def id_pieces(self) -> list[str]:
        """The profile's `unit_id`: plain text at even places, and the names in braces at odd ones."""
        return _PLACEHOLDER.split(self.profile.unit_id or "")

    def check(self, top: Block, sheet: str | None = None) -> None:
        """`top` holds the first rows under the header."""
        if not self.has_results or (self.has_ids and self.has_dates):
            return
        unread = {m.header: distinct(top.column(at))[0] for at, m in enumerate(self.meanings) if not m.target}
        unread = {header: [*filter(None, texts)] for header, texts in unread.items() if header and any(texts)}
        dated = [header for header, texts in unread.items() if 2 * sum(map(is_date, texts)) > len(texts)]
        where, questions = f" in sheet {quoted(sheet)}" if sheet else "", []
        if not self.has_ids:
            names = [header for header in unread if header not in dated and _may_be_an_id(recognise(header))]
            choices = [Line(header, "unit_id", "columns") for header in names[:_MOST_CHOICES]]
            choices += [Line("unit_id", "{sheet}")] * bool(sheet)
            doubt = f"No column{where} says which transformer a row is from."
            questions.append(Question(doubt, tuple(choices), typed=Line("unit_id", "T1")))
        if not self.has_dates:
            choices = [Line(header, "sampled_on", "columns") for header in dated[:_MOST_CHOICES]]
            doubt = f"No column{where} is known to hold the sample date."
            questions.append(Question(doubt, tuple(choices), typed=Line("sampled_on", "2025-01-31")))
        raise UnansweredError(*questions)


def _may_be_an_id(meaning: Meaning) -> bool:
    return meaning.ignored == NOT_RECOGNISED and meaning.unit is None


def lay_out(headers: Sequence[str], width: int, top: Block, profile: Profile) -> Layout:
    """`top` holds the first rows under the header."""
    if is_toa4(headers):
        profile = with_toa4_conventions(profile, headers)
    meanings = [interpret(header, profile, f"#{index + 1}") for index, header in enumerate(headers)]
    meanings = [_as_component(meaning, meanings, top.column(at)) for at, meaning in enumerate(meanings)]
    meanings = in_context(meanings, top, profile)
    targets = {meaning.target for meaning in meanings}
    if "sampled_on" not in targets:
        meanings = [_as_timestamp(meaning, top.column(at)) for at, meaning in enumerate(meanings)]
    tests = {text for at, m in enumerate(meanings) if m.target == "test" for text in distinct(top.column(at))[0]}
    # A sheet of samples may have a "Test" (routine) and a "Result" (pass) as well.
    is_wide = targets & TESTS and not any(interpret(test, profile).target in TESTS for test in tests)
    if {"test", "value"} <= targets and not is_wide:
        meanings = [_in_long_form(meaning, top, index) for index, meaning in enumerate(meanings)]
    else:
        unused = {"test", "value", "uom", "method", "qualifier"}
        if targets & CATALOGUE.keys() == {"age_years"} and "sampled_on" not in targets:
            unused.add("age_years")
        meanings = [Meaning(m.header, ignored="not needed") if m.target in unused else m for m in meanings]
    meanings = _without_rivals(meanings, top)
    ids = next((top.column(at) for at, m in enumerate(meanings) if m.target == "unit_id"), None)
    meanings = [_by_its_cells(m, top.column(at), ids, profile) for at, m in enumerate(meanings)]
    if profile.component or {meaning.target for meaning in meanings} & set(_ALL_READ):
        meanings = [_of_a_tap_changer(meaning, top.column(at), profile) for at, meaning in enumerate(meanings)]
    meanings, electrical = find_electrical(meanings, top, profile)
    return Layout(meanings, max(width, len(headers)), profile, electrical)


def _of_a_tap_changer(meaning: Meaning, cells: Cells, profile: Profile) -> Meaning:
    """On a tap changer's own row, the model and the type are its own. TOA4 has the type in the name of its limits."""
    key = squashed(meaning.header)
    is_type = key == "type" and matching(cells, "(?i)vacuum|resist|non.?diverter").any()
    if line_for(profile.columns, meaning.header) or (meaning.target and not is_type):
        return meaning
    if is_type or key in ("normused", "normname"):
        return Meaning(meaning.header, OWN_TYPE)
    return Meaning(meaning.header, OWN_MODEL) if key in ("model", "modelno", "modelname") else meaning


def _as_component(meaning: Meaning, meanings: list[Meaning], cells: Cells) -> Meaning:
    """A laboratory system's "Component" is the gas that the row's value is of."""
    if meaning.target != "test" or squashed(meaning.header) != "component" or meaning.rank == MAPPED:
        return meaning
    targets = [other.target for other in meanings]
    names_tests = any(recognise(text).target in TESTS - {"h2_ppm"} for text in distinct(cells)[0])
    is_the_test = "value" in targets and (
        names_tests or (targets.count("test") == 1 and matching(cells, "(?i)^h(2|yd)").any())
    )
    return meaning if is_the_test else replace(meaning, target="compartment")


def _in_long_form(meaning: Meaning, top: Block, index: int) -> Meaning:
    """Beside a value, "Unit" is as often the unit of measure as the transformer."""
    if meaning.target != "unit_id" or meaning.rank <= OWN_NAME:
        return meaning
    holds_units = any(unit_named(text) for text in distinct(top.column(index))[0] if text[1:] or not text.isalpha())
    return replace(meaning, target="uom") if holds_units else meaning


def _as_timestamp(meaning: Meaning, cells: Cells) -> Meaning:
    """An online monitor's "Time" holds the date as well."""
    is_dated = meaning.target == "time" and matching(cells, r"\d[-/.]\w+[-/.]\d").any()
    return replace(meaning, target="sampled_on") if is_dated else meaning


def _by_its_cells(meaning: Meaning, cells: Cells, ids: Cells | None, profile: Profile) -> Meaning:
    """Whatever its header, a column that tells main tanks from tap changers must be heeded."""
    if meaning.target not in (None, "station") or meaning.question or line_for(profile.columns, meaning.header):
        return meaning
    is_part = matching(cells, TAP_CHANGER)
    if matching(cells, MAIN_TANK).any():
        tells = bool((is_part | matching(cells, _A_BUSHING)).any())
    else:
        # "OLTC" in all of a unit's rows may say only that it has one, and a remark may say anything.
        tells = bool(is_part.any() and meaning.ignored == NOT_RECOGNISED and filled(cells).all())
        tells = tells and ids is not None and not {*ids.filter(is_part)}.isdisjoint(ids.filter(~is_part))
    return Meaning(meaning.header, "compartment", WEAK) if tells else meaning


def _without_rivals(meanings: list[Meaning], top: Block) -> list[Meaning]:
    """Leaves one column for each target, or a question on the others."""
    rivals = defaultdict(list)
    for index, meaning in enumerate(meanings):
        if meaning.target and meaning.target not in _ALL_READ:
            rivals[meaning.target].append(index)
    chosen = list(meanings)
    for target, places in rivals.items():
        best, *others = sorted(places, key=lambda index: meanings[index].rank)
        for index in others:
            loser, winner = meanings[index], meanings[best]
            chosen[index] = Meaning(loser.header, ignored=f"{quoted(winner.header)} {READ_INSTEAD}")
            if loser.rank == LOOSE and target in CATALOGUE:
                # It may be another tank's or another day's, so its being left out is reported.
                chosen[index] = replace(chosen[index], resembles=target, convert=loser.convert)
            is_tie = loser.rank == winner.rank and (target in CATALOGUE or target == "value")
            if loser.question and loser.rank <= winner.rank:
                chosen[index] = replace(chosen[index], question=loser.question)
            elif is_tie and not top.column(index).equals(top.column(best)):
                doubt = (
                    f"{quoted(loser.header)} and {quoted(winner.header)} both hold {target}. Which is to be left out?"
                )
                choices = tuple(Line(f"#{at + 1}", IGNORE, "columns") for at in (index, best))
                chosen[index] = replace(chosen[index], question=Question(doubt, choices, loser.header))
    return [asked_if_risky(meaning) if meaning.resembles not in rivals else meaning for meaning in chosen]


def asked_if_risky(meaning: Meaning) -> Meaning:
    if meaning.resembles not in NEVER_DROPPED or meaning.ignored == NOT_A_RESULT:
        return meaning
    doubt = f"may or may not be {meaning.resembles}"
    return replace(meaning, question=which_column(meaning.header, doubt, meaning.resembles, IGNORE))
