"""What a header means. Every word of it must be accounted for, so "H2 rate" is never taken for hydrogen."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from thi_platform.domain.measurements import CATALOGUE, Measurement, in_family
from thi_platform.intake.fields import FIELDS, NAMEPLATE_NUMBERS
from thi_platform.intake.measures import UNITS, Conversion, conversion, unit_named
from thi_platform.intake.profile import IGNORE, DateOrder, Profile, line_for
from thi_platform.intake.spelling import keys, listed, plain, quoted, squashed, tokens

ENTRIES = CATALOGUE | NAMEPLATE_NUMBERS
# The lowest rank is read. A field's aliases take the ranks from ALIAS upwards.
MAPPED, OWN_NAME, ALIAS, WEAK = 0, 1, 2, 1000
LONGEST_HEADER = 200
NOT_A_RESULT = "a limit, rate or note, not a result"

_FILLERS = """dissolved, gas, DGA, DGAR, content, concentration, conc, level, value, result, results, measured, test,
    reading, oil, in oil, liquid, fluid, of, in, at, by, the, method, ASTM, gap, deg, number, no, index, verdict,
    lab, current, latest,
    disuelto, contenido, valor, aceite, índice, número, de, del, en, a, teor, óleo, do, da, em, teneur, huile, dissous,
    l, d, indice, valeur, Gehalt, Öl, im, bei, 含量, 油中, 油, 值, 浓度"""
_HELPERS = """rate, limit, limits, max, maximum, min, minimum, alarm, alert, warning, caution, threshold, delta, change,
    diff, difference, increase, rise, trend, ratio, previous, prev, prior, last, old, baseline, ref, reference, typical,
    norm, spec, status, condition, score, rating, class, code, diagnosis, comment, comments, remark, remarks, note,
    notes, day, month, ROC, per, LOD, LOQ, MDL, DL, RL, detection, uncertainty, error, std, saturation, sat, relative,
    RS, RH, unit, units, uom, date, total, percentile, predicted, estimated, est, calculated, calc,
    forecast, weight, tasa, límite, variación, anterior,
    taxa, taux, seuil, Grenzwert, Anstieg, Zunahme, 速率, 增长, 注意值, 限值"""
_TEMPERATURES = {20: "df_25c_pct", 23: "df_25c_pct", 25: "df_25c_pct", 90: "df_90c_pct", 100: "df_100c_pct"}
_GAPS = {"1": "1 mm, 1.0 mm, 0.04, 0.040, 0.04 in, 0.040 in", "2": "2 mm, 2.0 mm, 0.08, 0.080, 0.08 in, 0.080 in"}
_GAPS |= {"2.5": "2.5 mm, IEC, CEI, VDE"}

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

_DATE_PATTERN = re.compile(r"\b([djt]{1,2}|m{1,2}|[yaj]{4})[-/. ](m{1,3}|d{1,2})[-/. ]([yaj]{2,4}|[djt]{2})\b")
_PERCENT_BY_CONVENTION = re.compile(r"pf(25|100)c?")
# Laboratories differ by a factor of 100 or 1,000 on these, so no unit is assumed.
UNIT_NEEDED = {
    "furan_ppm": ("ppm", "ppb"),
    "resistivity_gohm_m": ("Gohm m", "ohm cm"),
    "tdcg_rate_ppm_day": ("ppm/day", "ppm/month"),
    **dict.fromkeys(in_family("loss"), ("%", "fraction")),
    **dict.fromkeys(("insulation_resistance_mohm", "bushing_ct_resistance_mohm"), ("Mohm", "Gohm")),
}

Word = tuple[str, str, int]
"""Its kind, its value, and a name's rank."""


def _names(aliases: dict[str, tuple[str, ...]], ranked: bool) -> dict[str, Word]:
    return {
        squashed(alias): ("name", target, (WEAK if alias[0] == "~" else ALIAS) + place * ranked)
        for target, lists in aliases.items()
        for place, alias in enumerate(listed(*lists))
    }


# The methods of a family are told apart by their standard or temperature, not by their names.
_PLAIN_ENTRIES = [entry for entry in CATALOGUE.values() if not entry.family or entry.aliases]
_UNIT_WORDS: dict[str, Word] = {key: ("unit", unit, 0) for key, unit in UNITS.items()}
_MEASUREMENT_WORDS: dict[str, Word] = {
    **dict.fromkeys(keys(_FILLERS), ("filler", "", 0)),
    **dict.fromkeys(keys("average, avg, mean, promedio, média, moyenne, Mittelwert, 平均"), ("mean", "", 0)),
    **dict.fromkeys(keys(_HELPERS), ("helper", "", 0)),
    **dict.fromkeys(keys("qualifier, qual, flag, sign, prefix, operator"), ("qualifier", "", 0)),
    **_UNIT_WORDS,
    **{key: ("gap", gap, 0) for gap, spellings in _GAPS.items() for key in keys(spellings)},
    **{f"{t}{c}": ("temperature", str(t), 0) for t in range(15, 121) for c in ("", "c", "degc", "oc")},
    **_names({entry.name: (entry.title, *entry.aliases) for entry in _PLAIN_ENTRIES}, ranked=False),
}
_FIELD_UNITS = {"ppm", "ppb", "kV", "V", "MVA", "kVA", "%"}
# A unit of measure alone can name a rating.
_RATINGS = {"kv": "rated_kv", "mva": "rated_mva", "kva": "rated_mva"}
_FIELD_WORDS: dict[str, Word] = {
    **dict.fromkeys(keys("UTC, GMT, local, hh:mm, hh:mm:ss, 1-5, Y/N"), ("filler", "", 0)),
    **_names(FIELDS, ranked=True),
    **{key: word for key, word in _UNIT_WORDS.items() if word[1] in _FIELD_UNITS},
}


@dataclass(frozen=True)
class Meaning:
    header: str
    target: str | None = None
    rank: int = ALIAS
    unit: str | None = None
    convert: Conversion = Conversion()  # noqa: RUF009 (it is frozen)
    date_order: DateOrder | None = None
    question: str | None = None
    """What must be settled before the column is read."""
    ignored: str = "not recognised"
    resembles: str | None = None
    """The measurement that an unrecognised header names among other words."""
    qualifies: str | None = None
    """The measurement whose < and > signs the column holds."""


def _segment(parts: list[str], vocabulary: dict[str, Word]) -> dict[str, list[Word]]:
    """The longest known phrases, from left to right, by kind."""
    found: dict[str, list[Word]] = defaultdict(list)
    start = 0
    while start < len(parts):
        ends = range(min(len(parts), start + 12), start, -1)
        end = next((end for end in ends if "".join(parts[start:end]) in vocabulary), start + 1)
        word = vocabulary.get("".join(parts[start:end]), ("unknown", parts[start], 0))
        found[word[0]].append(word)
        start = end
    return found


def _values(words: list[Word]) -> set[str]:
    return {value for _, value, _ in words}


def _takes(field: str, unit: str) -> bool:
    return conversion(unit, ENTRIES[field]) is not None if field in ENTRIES else field == "value" and "pp" in unit


def _as_field(header: str) -> Meaning | None:
    text, order = plain(header), None
    if pattern := _DATE_PATTERN.search(text):
        text = text.replace(pattern[0], " ")
        order = "ymd" if len(pattern[1]) == 4 else "mdy" if pattern[1][0] == "m" else "dmy"
    words = _segment(tokens(text), _FIELD_WORDS)
    targets, units = _values(words["name"]), _values(words["unit"])
    if targets == {"sampled_on", "time"}:
        targets = {"sampled_on"}
    if targets == {"unit_id", "serial_number"}:
        targets = {"serial_number"}
    if squashed(text) in _RATINGS:
        return Meaning(header, _RATINGS[squashed(text)], WEAK, unit_named(text))
    if targets == {"rated_mva"} and (power := re.search("[km]va", squashed(text))):
        units = {UNITS[power[0]]}
    if words["unknown"] or len(targets) != 1 or not all(_takes(min(targets), unit) for unit in units):
        return None
    rank = min(rank for _, _, rank in words["name"])
    return Meaning(header, targets.pop(), rank, min(units, default=None), date_order=order)  # type: ignore[arg-type]


def _as_measurement(header: str) -> Meaning:
    text = plain(header.replace("‰", " permille ")).replace("(1-5)", "")
    text = re.sub(r"(?<=[a-z]{4})[ _(-]+(877|1816)(?!\d)", r" d\1", text)
    standards = set(_STANDARD.findall(text))
    parts = tokens(_STANDARD.sub(" ", text))
    if "1816" in standards:
        parts = [
            part + "mm" if part in ("1", "2") and parts[at + 1 : at + 2] in ([], ["kv"]) else part
            for at, part in enumerate(parts)
        ]
    words = _segment(parts, _MEASUREMENT_WORDS)
    targets, units = _values(words["name"]), _values(words["unit"])
    targets = targets or {_TESTS_BY_STANDARD[number] for number in standards if number in _TESTS_BY_STANDARD}
    if targets == {"winding_pf_pct", "df_pct"}:
        targets = {"winding_pf_pct"}
    unit = min(units) if len(units) == 1 else None
    if len(targets) != 1:
        return Meaning(header, unit=unit, ignored="derived from several results" if targets else "not recognised")
    entry = CATALOGUE[targets.pop()]
    if words["qualifier"]:
        return Meaning(header, qualifies=entry.name, ignored=f"holds the qualifiers of {entry.name}")
    is_rate = unit is not None and unit.startswith("ppm/") and entry.unit != "ppm/day"
    if words["helper"] or is_rate or (entry.name, unit) == ("water_ppm", "%"):
        return Meaning(header, unit=unit, ignored=NOT_A_RESULT)
    takes_temperature = entry.family == "loss" or entry.panel in ("oil", "electrical")
    stray = (words["temperature"] and not takes_temperature) or (words["gap"] and entry.family != "breakdown")
    if words["unknown"] or stray or len(units) > 1 or (unit and entry.is_verdict):
        return Meaning(header, unit=unit, ignored=f"not surely {entry.name}", resembles=entry.name)
    # A breakdown voltage is the mean of six shots. Any other mean gives way to the result itself.
    rank = WEAK if words["mean"] and entry.family != "breakdown" else min((w[2] for w in words["name"]), default=ALIAS)
    meaning = Meaning(header, entry.name, rank, unit)
    if entry.family == "breakdown":
        return _with_method(meaning, standards, _values(words["gap"]))
    if entry.name == "resistivity_gohm_m" and _values(words["temperature"]) - {"90"}:
        return Meaning(header, ignored="not at 90 °C, where the limits hold", resembles=entry.name)
    if entry.family == "loss":
        return _with_temperature(meaning, _values(words["temperature"]))
    return meaning


def mapping_line(header: str, *targets: str) -> str:
    choices = " or ".join(f'"{target}"' for target in targets)
    return f"put {quoted(header)} = {choices} under [columns] in a profile"


def _with_method(meaning: Meaning, standards: set[str], gaps: set[str]) -> Meaning:
    methods = {_BREAKDOWN_METHODS.get(number, "") for number in standards}
    if not methods and gaps <= {"2.5"}:
        return replace(meaning, target="bdv_iec60156_kv" if gaps else "bdv_kv")
    if len(methods) == 1 and len(gaps) <= 1 and (target := min(methods).format(*gaps, "")) in CATALOGUE:
        return replace(meaning, target=target)
    cure = mapping_line(meaning.header, *in_family("breakdown")[1:])
    return replace(meaning, question=f"does not give both the method and the gap, which set the limit: {cure}")


def _with_temperature(meaning: Meaning, temperatures: set[str]) -> Meaning:
    if _PERCENT_BY_CONVENTION.fullmatch(squashed(meaning.header)):
        meaning = replace(meaning, unit="%")
    if not temperatures:
        return meaning
    if len(temperatures) == 1 and (target := _TEMPERATURES.get(int(min(temperatures)))):
        return replace(meaning, target=target)
    cure = mapping_line(meaning.header, *in_family("loss")[1:], IGNORE)
    return replace(meaning, question=f"is at a temperature for which there is no limit: {cure}")


@lru_cache(maxsize=4096)
def recognise(header: str) -> Meaning:
    """By the header's words alone."""
    name = "_".join(header.casefold().replace("-", " ").split())
    if name in ENTRIES or name in ("unit_id", "sampled_on"):
        return Meaning(header, name, OWN_NAME, (ENTRIES[name].unit or None) if name in ENTRIES else None)
    if not header or len(header) > LONGEST_HEADER:
        return Meaning(header)
    return _as_field(header) or _as_measurement(header)


def interpret(header: str, profile: Profile, *other_names: str, unit: str | None = None) -> Meaning:
    """The meaning, with the profile's lines applied and the unit of measure resolved. `unit` is the row's own."""
    meaning = recognise(header)
    mapped = line_for(profile.columns, *other_names, header)
    if mapped == IGNORE:
        return Meaning(header, ignored="left out by the profile")
    if mapped:
        meaning = Meaning(header, mapped, MAPPED, meaning.unit, date_order=meaning.date_order)
    if meaning.target not in ENTRIES or meaning.question:
        return meaning
    entry = ENTRIES[meaning.target]
    given = unit_named(line_for(profile.units, *other_names, header, entry.name) or "")
    # A line that is meant for one column overrules its header; one for a whole measurement only fills a gap.
    for_this_column = line_for(profile.units, *other_names, header) and squashed(header) != squashed(entry.name)
    unit = unit or (given if for_this_column else meaning.unit or given)
    return _with_unit(meaning, entry, unit, stated=unit == given or bool(mapped))


def _with_unit(meaning: Meaning, entry: Measurement, unit: str | None, stated: bool) -> Meaning:
    def ask(problem: str, *choices: str) -> Meaning:
        options = " or ".join(f"--units {quoted(f'{meaning.header}={choice}')}" for choice in choices)
        line = f'{quoted(meaning.header)} = "{choices[0]}" under [units] in a profile'
        return replace(meaning, question=f"{problem}: pass {options}, or put a line such as {line}")

    if not unit:
        needed = UNIT_NEEDED.get(entry.name)
        return ask("has no unit of measure, and laboratories differ", *needed) if needed else meaning
    if unit == "%" and entry.worse == "high" and entry.panel == "gas" and not stated:
        return replace(ask("may be a share of the gases or of the oil's volume", "vol %"), rank=WEAK)
    if (found := conversion(unit, entry)) is None:
        cure = mapping_line(meaning.header, IGNORE)
        return replace(meaning, rank=WEAK, question=f"is in {unit}, which does not convert to {entry.name}: {cure}")
    return replace(meaning, unit=unit, convert=found)
