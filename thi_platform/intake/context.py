"""Each column read again in the light of its cells and of the other columns."""

import re
from dataclasses import replace

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.blocks import Block, Cells, distinct, filled, matching
from thi_platform.intake.dates import is_date
from thi_platform.intake.headers import (
    NEVER_DROPPED,
    NOT_RECOGNISED,
    PERHAPS_NOT_A_RESULT,
    Meaning,
    interpret,
    recognise,
)
from thi_platform.intake.lexicon import LOOSE, MAPPED, OWN_NAME, WEAK
from thi_platform.intake.measures import unit_named
from thi_platform.intake.profile import IGNORE, Profile
from thi_platform.intake.questions import Question, lines_for, which_column
from thi_platform.intake.spelling import quoted, squashed, tokens
from thi_platform.intake.vocabulary import keys_for

TESTS = {name for name, entry in CATALOGUE.items() if entry.panel != "context"}
NUMBER = r"^[<>≤≥]?\s*-?[\d.,]+(?:[eE][-+]?\d+)?%?$"
_YEAR = keys_for("headers", "year")
_GASES_OF_A_PANEL = 3
_GASES = {name for name, entry in CATALOGUE.items() if (entry.panel, entry.unit) == ("gas", "ppm")}
_GAS_UNITS = {"ppm", "ppb", "%", "vol %", "ml/l"}
_LIKE_A_CONCENTRATION = r"(?i)^(pp[mb]v?|vol\.? ?%|% ?(vol|v/v)|[uµμnm]l ?/ ?(100 ?ml|l))$"
# Insulation is tested at up to 12 kV.
_TEST_VOLTAGE = r"^(\d|1[012])([.,]\d+)?( ?kV)?$"
# The power factor of ASTM D924 is at 25 °C unless it says otherwise. The tan δ of IEC 60247 is as often at 90 °C.
_AT_25_BY_CUSTOM = re.compile(r"power|poten|^(oil|liquid|fluid)?(pf|fp)|924")


def in_context(meanings: list[Meaning], top: Block, profile: Profile) -> list[Meaning]:
    meanings = _with_gas_panel(meanings, profile)
    meanings = _with_test_names(_with_values(meanings, top), top)
    meanings = _with_unit_columns(_with_units_by_cells(meanings, top), top, profile)
    return [_reread(meaning, top.column(at), meanings, top) for at, meaning in enumerate(meanings)]


def _with_units_by_cells(meanings: list[Meaning], top: Block) -> list[Meaning]:
    """A column of ppm and the like gives units of measure, whether it is called "Unit" or something unknown."""
    if "uom" in (meaning.target for meaning in meanings):
        return meanings
    for at, meaning in enumerate(meanings):
        is_free = meaning.ignored == NOT_RECOGNISED and meaning.target in (None, "unit_id") and meaning.rank > OWN_NAME
        if is_free and meaning.header and matching(top.column(at), _LIKE_A_CONCENTRATION).any():
            return [*meanings[:at], Meaning(meaning.header, "uom", LOOSE), *meanings[at + 1 :]]
    return meanings


def _with_unit_columns(meanings: list[Meaning], top: Block, profile: Profile) -> list[Meaning]:
    """With one row a sample, "C2H2 unit" gives that gas's unit of measure, and "Units" may give every gas's."""
    if {"test", "value"} <= {meaning.target for meaning in meanings}:
        return meanings
    meanings = list(meanings)
    for at, source in enumerate(meanings):
        if source.target != "uom" and source.ignored != PERHAPS_NOT_A_RESULT:
            continue
        units = [unit_named(text) for text in distinct(top.column(at))[0] if text]
        if not any(units) or not (source.resembles or set(units) <= _GAS_UNITS):
            continue
        for other, meaning in enumerate(meanings):
            is_served = meaning.target == source.resembles if source.resembles else meaning.target in _GASES
            if is_served and not recognise(meaning.header).unit and meaning.rank != OWN_NAME:
                read = interpret(meaning.header, profile, f"#{other + 1}", unit=next(filter(None, units)))
                meanings[other] = replace(read, unit_column=at)
                meanings[at] = Meaning(source.header, ignored="gives the unit of measure")
    return meanings


def _with_gas_panel(meanings: list[Meaning], profile: Profile) -> list[Meaning]:
    """Strange words that differ from gas to gas are translations. The same ones might be a unit of measure."""
    read = {meaning.target for meaning in meanings}
    panel = {
        at: (meaning, meaning.resembles)
        for at, meaning in enumerate(meanings)
        if meaning.strange and meaning.resembles not in read and meaning.resembles
        if CATALOGUE[meaning.resembles].panel == "gas"
    }
    if len({meaning.strange for meaning, _ in panel.values()}) < max(len(panel), _GASES_OF_A_PANEL):
        return meanings
    meanings = list(meanings)
    for at, (meaning, gas) in panel.items():
        named = interpret(f"{CATALOGUE[gas].title} {meaning.unit or ''}", profile, meaning.header)
        meanings[at] = meaning if named.question else replace(named, header=meaning.header, rank=LOOSE)
    return meanings


def _with_values(meanings: list[Meaning], top: Block) -> list[Meaning]:
    """Every laboratory system has its own name for the value, such as RESULT_NUM."""
    if {meaning.target for meaning in meanings} & {"value", *TESTS}:
        return meanings
    found = [
        at
        for at, meaning in enumerate(meanings)
        if meaning.target is None and meaning.ignored == NOT_RECOGNISED and matching(top.column(at), NUMBER).any()
        if any(recognise(word).target == "value" for word in tokens(meaning.header))
    ]
    return [replace(m, target="value", rank=LOOSE) if [at] == found else m for at, m in enumerate(meanings)]


def _with_test_names(meanings: list[Meaning], top: Block) -> list[Meaning]:
    """Beside a value, the column that names the tests is the one whose cells do, whatever it is called."""
    targets = {meaning.target: meaning.rank for meaning in meanings}
    if "value" not in targets or targets.keys() & TESTS or targets.get("test") == MAPPED:
        return meanings
    named = {
        at: sum(recognise(text).target in TESTS for text in distinct(top.column(at))[0])
        for at, meaning in enumerate(meanings)
        if meaning.target == "test"
        or (meaning.ignored == NOT_RECOGNISED and (not meaning.target or meaning.rank >= WEAK))
    }
    best = max(named, key=lambda at: (named[at], meanings[at].target == "test", -meanings[at].rank), default=None)
    if best is None or not named[best]:
        return meanings
    return [Meaning(m.header, "test", OWN_NAME) if at == best else m for at, m in enumerate(meanings)]


def _reread(meaning: Meaning, cells: Cells, meanings: list[Meaning], top: Block) -> Meaning:
    header, target = meaning.header, meaning.target
    if not header and "sampled_on" not in (other.target for other in meanings) and _holds_dates(cells):
        # A monitor's export, like a data frame's, leaves its time stamps without a header.
        return Meaning(header, "sampled_on", LOOSE)
    is_a_guess = target in CATALOGUE and meaning.rank == LOOSE and target not in NEVER_DROPPED
    if is_a_guess and filled(cells).any() and not matching(cells, r"\d").any():
        return Meaning(header)
    is_bare = target == "rated_kv" and (meaning.rank >= WEAK or _may_be_applied(meaning, cells, meanings))
    if is_bare and _is_a_test_sheet(meanings):
        return Meaning(header, ignored="the voltage of a test, not the rating")
    if target == "rated_kv" and meaning.rank >= WEAK and _varies_within_units(cells, meanings, top):
        return Meaning(header, ignored="varies within a unit, so it is not the rating", resembles="bdv_kv")
    if target == "rated_mva" and not meaning.unit and meaning.rank > OWN_NAME and matching(cells, NUMBER).any():
        doubt = f"{quoted(header)} may be the rated power, and has no unit of measure."
        return replace(
            meaning, question=Question(doubt, lines_for(header, ("MVA", "kVA"), "units"), header, optional=True)
        )
    is_year = target is None and meaning.ignored == NOT_RECOGNISED and squashed(header) in _YEAR
    if is_year and "year_built" not in (other.target for other in meanings):
        asked = which_column(header, "may be the year of manufacture", "year_built", IGNORE, optional=True)
        return replace(meaning, question=asked)
    return meaning


def _holds_dates(cells: Cells) -> bool:
    texts = list(filter(None, distinct(cells)[0]))
    return bool(texts) and all(map(is_date, texts))


def _may_be_applied(meaning: Meaning, cells: Cells, meanings: list[Meaning]) -> bool:
    """As "HV (kV)" may be, where it is 10 beside an electrical test."""
    says_rated = meaning.rank <= OWN_NAME or re.search("rat|nom|nenn|class", squashed(meaning.header))
    panels = {CATALOGUE[other.target].panel for other in meanings if other.target in CATALOGUE}
    is_low = (matching(cells, _TEST_VOLTAGE) == filled(cells)).all()
    return bool(is_low and not says_rated and panels == {"electrical"})


def _is_a_test_sheet(meanings: list[Meaning]) -> bool:
    """Whether a bare "Voltage" is what was applied. It is the rating in an equipment list, and beside oil results."""
    targets = {meaning.target for meaning in meanings}
    panels = {CATALOGUE[target].panel for target in targets if target in CATALOGUE}
    is_of_oil = (bool(targets & TESTS - {"df_pct"}) and panels & {"gas", "oil", "furan"}) or {
        "test",
        "value",
    } <= targets
    return "electrical" in panels or (not is_of_oil and bool(targets & {"sampled_on", "df_pct"}))


def _varies_within_units(cells: Cells, meanings: list[Meaning], top: Block) -> bool:
    ids = [top.column(at).to_pylist() for at, m in enumerate(meanings) if m.target in ("unit_id", "serial_number")]
    pairs = {row for row in zip(cells.to_pylist(), *ids, strict=True) if row[0]}
    return len(pairs) >= 2 * len({row[1:] for row in pairs}) > 0


def temperature_question(meaning: Meaning) -> Question | None:
    """For a dissipation factor whose header gives no temperature."""
    if meaning.target != "df_pct" or meaning.rank <= OWN_NAME or _AT_25_BY_CUSTOM.search(squashed(meaning.header)):
        return None
    doubt = "gives no temperature, and has values that are good at 90 °C and not at 25 °C"
    return which_column(meaning.header, doubt, "df_90c_pct", "df_25c_pct", "df_100c_pct")
