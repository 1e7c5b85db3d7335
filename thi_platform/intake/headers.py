"""What a header means. Its words are weighed one by one, so "H2 rate" is never taken for hydrogen."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache

from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES, Measurement, in_family, in_panel
from thi_platform.intake.apparatus import apparatus_named
from thi_platform.intake.fields import NAMEPLATE, NAMEPLATE_NUMBERS
from thi_platform.intake.lexicon import (
    ALIAS,
    FIELD_WORDS,
    LOOSE,
    MAPPED,
    MEASUREMENT_WORDS,
    OWN_NAME,
    WEAK,
    Word,
    abbreviated,
    best_rank,
    segment,
    values,
)  # fmt: skip
from thi_platform.intake.measures import UNITS, Conversion, conversion, unit_named
from thi_platform.intake.prices import PRICE, without_money
from thi_platform.intake.profile import IGNORE, DateOrder, Profile, line_for
from thi_platform.intake.questions import Question, lines_for, which_column
from thi_platform.intake.spelling import plain, quoted, squashed, tokens

ENTRIES = CATALOGUE | NAMEPLATE_NUMBERS
LONGEST_HEADER = 200
NOT_A_RESULT = "a limit, rate or note, not a result"
PERHAPS_NOT_A_RESULT = "perhaps a limit or an earlier result"
NOT_RECOGNISED = "not recognised"
READ_INSTEAD = "is read instead"
ALL_GASES = "gases"
"""Under [units], it stands for every gas whose header gives no unit."""
OTHER_TEST = "a test that thi does not judge"
NEVER_DROPPED = (*FAULT_GASES, "furan_ppm")
"""To pass over what may be the only acetylene result would grade an arcing unit good."""

# The limits at room temperature serve from 20 to 30 °C: standards put it at 20, 23, 25 or 27.
_TEMPERATURES = dict.fromkeys(range(20, 31), "df_25c_pct") | {90: "df_90c_pct", 100: "df_100c_pct"}
# A unit of measure alone can name a rating.
_RATINGS = {"kv": "rated_kv", "mva": "rated_mva", "kva": "rated_mva"}
_OF_THE_OIL = (*in_panel("gas"), *in_panel("oil"))
_ABBREVIATED_FIELDS = ("sampled_on", "serial_number", "year_built")
_PIECES = re.compile(r"[()\[\]（）:|/\n]| [-–] ")
_NOT_THE_OIL = re.compile(r"paper|cellulos|winding|core|cool|insulation")

# Words that make any other column a note, and say only what these are.
_OWN_HELPERS = {
    "o2_n2_ratio": r"\b(relacion|relacao|razao|rapporto?|verhaltnis|rasio|orani|отношение)\b",
    "dp": r"\b(min|minimum|lowest|paper)\b",
}
_FAULT_GAS_WORDS = {
    key: word.value for key, word in MEASUREMENT_WORDS.items() if word.value in FAULT_GASES and len(key) > 5
}
_SPELLING_LIKENESS = 0.84

_STANDARD = re.compile(
    r"(?<![a-z])(?:(?:astm|iec|cei|iso|din|en|nbr|vde|is|bs|une|gb[/ ]?t|dl[/ ]?t)[ _-]*)*"
    r"(?:d|astm|iec|cei|iso|din|en|nbr|vde|is|bs|une|gb[/ ]?t|dl[/ ]?t)[ _-]*0?(\d{3,5})"
    r"(?:[-:/]\d\d(?:\d\d)?(?![\d.]| ?mm| ?°| ?c\b)|(?<=62021)-\d)?(?:[ab]\b)?"
)
_BREAKDOWN_METHODS = {"877": "bdv_d877_kv", "6869": "bdv_d877_kv", "1816": "bdv_d1816_{}mm_kv"}
_BREAKDOWN_METHODS |= dict.fromkeys(("156", "60156", "370", "507", "6792"), "bdv_iec60156_kv")
# A standard's number alone can name a test.
_TESTS_BY_STANDARD = dict.fromkeys(_BREAKDOWN_METHODS, "bdv_kv") | {"924": "df_pct", "60247": "df_pct"}
_TESTS_BY_STANDARD |= {"974": "acidity_mgkoh_g", "971": "ift_mn_m", "1533": "water_ppm", "1500": "colour"}
_TESTS_BY_STANDARD |= dict.fromkeys(("1275", "62535"), "corrosive_sulphur_verdict")

_DATE_PATTERN = re.compile(r"\b([djt]{1,2}|m{1,2}|[yaj]{4})[-/. ](m{1,3}|d{1,2})[-/. ]([yaj]{2,4}|[djt]{2})\b")
_PERCENT_BY_CONVENTION = re.compile(r"pf(25|100)c?")
# Laboratories differ by a factor of 100 or 1,000 on these, so no unit is assumed.
UNIT_NEEDED: dict[str, tuple[str, ...]] = {
    "furan_ppm": ("ppm", "ppb"),
    "resistivity_gohm_m": ("Gohm m", "10^12 ohm cm", "ohm cm"),
    "tdcg_rate_ppm_day": ("ppm/day", "ppm/month"),
    **dict.fromkeys(in_family("loss"), ("%", "fraction")),
    **dict.fromkeys(("insulation_resistance_mohm", "bushing_ct_resistance_mohm"), ("Mohm", "Gohm")),
}
# Not worth refusing a file for.
_MINOR = ("resistivity_gohm_m",)


@dataclass(frozen=True)
class Meaning:
    header: str
    target: str | None = None
    rank: int = ALIAS
    unit: str | None = None
    convert: Conversion = Conversion()  # noqa: RUF009 (it is frozen)
    date_order: DateOrder | None = None
    question: Question | None = None
    """What must be settled before the column is read."""
    ignored: str = NOT_RECOGNISED
    resembles: str | None = None
    """The measurement that an unrecognised header names among other words."""
    strange: frozenset[str] = frozenset()
    """Those words."""
    qualifies: str | None = None
    """The measurement whose < and > signs the column holds."""
    unit_column: int | None = None
    """The column that gives each row's unit of measure."""


def _takes(field: str, unit: str) -> bool:
    return conversion(unit, ENTRIES[field]) is not None if field in ENTRIES else field == "value" and "pp" in unit


def _as_field(header: str) -> Meaning | None:
    text, order = plain(header), None
    if pattern := _DATE_PATTERN.search(text):
        text = text.replace(pattern[0], " ")
        order = "ymd" if len(pattern[1]) == 4 else "mdy" if pattern[1][0] == "m" else "dmy"
    words = segment(parts := tokens(text), FIELD_WORDS)
    targets, units = values(words, "name"), values(words, "unit")
    if targets == {"sampled_on", "time"}:
        targets = {"sampled_on"}
    # "Transformer manufacturer" is the maker, and "Manufacturer serial number" is the number.
    if "serial_number" in targets:
        targets -= {"unit_id", "maker"}
    elif len(targets) == 2 and words[0].value == "unit_id" and words[0].rank < WEAK and words[-1].value in NAMEPLATE:
        targets -= {"unit_id"}
    if squashed(text) in _RATINGS:
        return Meaning(header, _RATINGS[squashed(text)], WEAK, unit_named(text))
    if targets == {"rated_mva"} and (power := re.search("[km]va", squashed(text))):
        units = {UNITS[power[0]]}
    if values(words, "unknown") and (spelt_out := abbreviated(parts, _ABBREVIATED_FIELDS, fewest_words=2)):
        return Meaning(header, spelt_out, LOOSE, date_order=order)  # type: ignore[arg-type]
    if values(words, "unknown") or len(targets) != 1 or not all(_takes(min(targets), unit) for unit in units):
        return None
    target = targets.pop()
    return Meaning(header, target, best_rank(words, target), min(units, default=None), date_order=order)  # type: ignore[arg-type]


def _as_translated_field(header: str) -> Meaning | None:
    """A known name beside its translation into a language that thi does not have."""
    pieces = [piece for piece in _PIECES.split(header) if piece.strip()]
    known = [found for found in map(_as_field, pieces) if found]
    if len(pieces) == 2 and len(known) == 1 and known[0].rank < WEAK and not header.isascii():
        # Beside a price, the strange words may be a multiple, such as lakh.
        return replace(known[0], header=header, rank=LOOSE) if known[0].target != PRICE else None
    return None


def _as_price(header: str) -> Meaning | None:
    name, multiple = without_money(header)
    found = _as_field(name) if name != header else None
    return replace(found, header=header, convert=Conversion(multiple)) if found and found.target == PRICE else None


def _as_measurement(header: str) -> Meaning:
    text = plain(header.replace("‰", " permille ")).replace("(1-5)", "")
    text = re.sub(r"(?<=[a-z]{4})[ _(-]+(877|1816)(?!\d)", r" d\1", text)
    text = re.sub(r"\b[56]0 ?hz\b", " ", text)
    standards = set(_STANDARD.findall(text))
    parts = tokens(_STANDARD.sub(" ", text))
    if "1816" in standards:
        parts = [
            part + "mm" if part in ("1", "2") and parts[at + 1 : at + 2] in ([], ["kv"]) else part
            for at, part in enumerate(parts)
        ]
    words = segment(parts, MEASUREMENT_WORDS)
    kinds = {word.kind for word in words}
    targets, units, strange = (values(words, kind) for kind in ("name", "unit", "unknown"))
    unit = min(units) if len(units) == 1 else None
    if "other_test" in kinds:
        return Meaning(header, unit=unit, ignored=OTHER_TEST)
    is_loose = bool(strange)
    if strange and (spelt_out := abbreviated(parts, _OF_THE_OIL)):
        targets, strange = {spelt_out}, set()
    targets = targets or {_TESTS_BY_STANDARD[number] for number in standards if number in _TESTS_BY_STANDARD}
    if targets == {"winding_pf_pct", "df_pct"}:
        targets = {"winding_pf_pct"}
    if not targets and (gas := _misspelt_gas(strange)) and "helper" not in kinds:
        return Meaning(header, unit=unit, ignored=f"not surely {gas}", resembles=gas)
    if len(targets) != 1:
        is_note = bool(kinds & {"helper", "hedge"}) and not targets
        why = "derived from several results" if targets else NOT_A_RESULT if is_note else NOT_RECOGNISED
        return Meaning(header, unit=unit, ignored=why)
    entry = CATALOGUE[targets.pop()]
    if "qualifier" in kinds:
        return Meaning(header, qualifies=entry.name, ignored=f"holds the qualifiers of {entry.name}")
    if entry.name in _OWN_HELPERS and re.search(_OWN_HELPERS[entry.name], text):
        rest = _as_measurement(re.sub(_OWN_HELPERS[entry.name], " ", text))
        return replace(rest, header=header, rank=WEAK)
    is_rate = unit is not None and unit.startswith("ppm/") and entry.unit != "ppm/day"
    if "helper" in kinds or is_rate or (entry.name, unit) == ("water_ppm", "%"):
        return Meaning(header, unit=unit, ignored=NOT_A_RESULT, resembles=entry.name)
    if "hedge" in kinds:
        return Meaning(header, unit=unit, ignored=PERHAPS_NOT_A_RESULT, resembles=entry.name)
    takes_temperature = entry.family == "loss" or entry.panel in ("oil", "electrical")
    temperatures = values(words, "temperature")
    stray = (temperatures and not takes_temperature) or ("gap" in kinds and entry.family != "breakdown")
    unsure = Meaning(header, unit=unit, ignored=f"not surely {entry.name}", resembles=entry.name)
    if stray or len(units) > 1 or (unit and entry.is_verdict) or (strange and apparatus_named(header) == "other"):
        return unsure
    if strange and not _ends_in_its_name(header, words, entry):
        return replace(unsure, strange=frozenset(strange))
    # A breakdown voltage is the mean of six shots. Any other mean gives way to the result itself.
    rank = WEAK if "mean" in kinds and entry.family != "breakdown" else best_rank(words, entry.name)
    meaning = Meaning(header, entry.name, LOOSE if is_loose else rank, unit)
    if entry.family == "breakdown":
        return _with_method(meaning, standards, values(words, "gap"))
    if entry.name == "resistivity_gohm_m" and temperatures - {"90"}:
        return replace(unsure, ignored="not at 90 °C, where the limits hold")
    return _with_temperature(meaning, temperatures) if entry.family == "loss" else meaning


def _misspelt_gas(strange: set[str]) -> str | None:
    """The fault gas that a word all but names, misspelt or in a language that thi does not have."""
    close = (get_close_matches(word, _FAULT_GAS_WORDS, 1, _SPELLING_LIKENESS) for word in sorted(strange) if word[5:])
    return next((_FAULT_GAS_WORDS[found[0]] for found in close if found), None)


def _ends_in_its_name(header: str, words: list[Word], entry: Measurement) -> bool:
    """Whether the strange words only lead up to the name, as a prefix or a translation does.

    After the name they may be a unit of measure. An oil test's name is a common word, so it must be set apart too.
    """
    last = [word for word in words if word.kind in ("name", "unknown")][-1]
    if last.kind != "name" or _NOT_THE_OIL.search(plain(header)):
        return False
    if entry.panel == "gas":
        return entry.name != "co_ppm" or "Co" not in re.findall("[A-Za-z]+", header)
    is_set_apart = any(recognise(piece).target for piece in _PIECES.split(header)[1:])
    return entry.panel in ("oil", "furan") and entry.family != "loss" and is_set_apart


def _with_method(meaning: Meaning, standards: set[str], gaps: set[str]) -> Meaning:
    methods = {_BREAKDOWN_METHODS.get(number, "") for number in standards}
    if not methods and gaps <= {"2.5"}:
        return replace(meaning, target="bdv_iec60156_kv" if gaps else "bdv_kv")
    if len(methods) == 1 and len(gaps) <= 1 and (target := min(methods).format(*gaps, "")) in CATALOGUE:
        return replace(meaning, target=target)
    doubt = "does not give both the method and the gap, which set the limit"
    return replace(meaning, question=which_column(meaning.header, doubt, *in_family("breakdown")[1:]))


def _with_temperature(meaning: Meaning, temperatures: set[str]) -> Meaning:
    if _PERCENT_BY_CONVENTION.fullmatch(squashed(meaning.header)):
        meaning = replace(meaning, unit="%")
    if not temperatures:
        return meaning
    if len(temperatures) == 1 and (target := _TEMPERATURES.get(int(min(temperatures)))):
        return replace(meaning, target=target)
    doubt = "is at a temperature for which there is no limit"
    asked = which_column(meaning.header, doubt, *in_family("loss")[1:], IGNORE, optional=True)
    return replace(meaning, rank=WEAK, question=asked)


@lru_cache(maxsize=4096)
def recognise(header: str) -> Meaning:
    """By the header's words alone."""
    name = "_".join(header.casefold().replace("-", " ").split())
    if name in ENTRIES or name in ("unit_id", "sampled_on"):
        return Meaning(header, name, OWN_NAME, (ENTRIES[name].unit or None) if name in ENTRIES else None)
    if not header or len(header) > LONGEST_HEADER:
        return Meaning(header)
    meaning = _as_price(header) or _as_field(header) or _as_measurement(header)
    return meaning if meaning.target or meaning.resembles else _as_translated_field(header) or meaning


def interpret(header: str, profile: Profile, *other_names: str, unit: str | None = None) -> Meaning:
    """The meaning, with the profile's lines applied and the unit of measure resolved. `unit` is the row's own."""
    meaning = recognise(header)
    mapped = line_for(profile.columns, *other_names, header)
    if mapped == IGNORE:
        return Meaning(header, ignored="left out by the profile")
    if mapped:
        # Where a header such as "Year" is mapped, it was no unit of measure after all.
        own_unit = meaning.unit if mapped not in ENTRIES or ENTRIES[mapped].unit or meaning.unit == "%" else None
        meaning = Meaning(header, mapped, MAPPED, own_unit, date_order=meaning.date_order)
    if meaning.target not in ENTRIES or meaning.question:
        return meaning
    entry = ENTRIES[meaning.target]
    of_its_kind = [ALL_GASES] * (entry.panel == "gas" and entry.unit == "ppm")
    given = unit_named(line_for(profile.units, *other_names, header, entry.name, *of_its_kind) or "")
    # A line that is meant for one column overrules its header; one for a whole measurement only fills a gap.
    for_this_column = line_for(profile.units, *other_names, header) and squashed(header) != squashed(entry.name)
    unit = unit or (given if for_this_column else meaning.unit or given)
    return _with_unit(meaning, entry, unit, stated=given in (unit, "vol %") or bool(mapped))


def _with_unit(meaning: Meaning, entry: Measurement, unit: str | None, stated: bool) -> Meaning:
    header = meaning.header

    def ask(doubt: str, *choices: str, optional: bool = False) -> Question:
        lines = lines_for(header, choices, "units")
        # A fraction is the larger reading, and so the one that may leave the temperature in doubt.
        searching = choices.index("fraction") if "fraction" in choices else 0
        return Question(f"{quoted(header)} {doubt}.", lines, header, optional=optional, searching=searching)

    if not unit and entry.name in UNIT_NEEDED:
        doubt = "has no unit of measure, and laboratories differ"
        return replace(meaning, question=ask(doubt, *UNIT_NEEDED[entry.name], optional=entry.name in _MINOR))
    if not unit:
        return meaning
    if unit == "%" and entry.worse == "high" and entry.panel == "gas" and not stated:
        doubt = "may be a share of the gases or of the oil's volume"
        return replace(meaning, rank=WEAK, question=ask(doubt, "vol %", optional=entry.name == "tdcg_ppm"))
    if (found := conversion(unit, entry)) is None:
        doubt = f"is in {unit}, which does not convert to {entry.name}"
        asked = which_column(header, doubt, IGNORE, optional=entry.name not in NEVER_DROPPED)
        choices = (*asked.choices, *lines_for(header, filter(unit_named, [entry.unit]), "units"))
        return replace(meaning, rank=LOOSE, question=replace(asked, choices=choices))
    return replace(meaning, unit=unit, convert=found)
