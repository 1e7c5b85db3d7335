"""Which columns of a table hold electrical readings, and which say where they were taken."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from thi_platform.domain.electrical import READING, REDUCED_TO, STANDARD_TEMPERATURE_C, TEMPERATURE, Test
from thi_platform.domain.measurements import CATALOGUE, in_family, in_panel
from thi_platform.intake import electrical_words as words
from thi_platform.intake.blocks import Block, distinct, matching
from thi_platform.intake.headers import MAPPED, NOT_A_RESULT, OWN_NAME, WEAK, Meaning, recognise
from thi_platform.intake.places import WHERE, Said, is_understood, said_by, test_named
from thi_platform.intake.profile import Profile, line_for
from thi_platform.intake.questions import Question, lines_for
from thi_platform.intake.spelling import plain, quoted, squashed, tokens

PLACE_COLUMNS = ("bushing", "winding", "mode", "label", "phase", "tap", "fixed_tap")
_INSULATION_COLUMNS = {"bushing", "winding", "mode"}
# Oil has a power factor too, and gases have ratios.
_SURELY_ELECTRICAL = r"(?i)capacitan|\bcap\w*\W+[pn]f\b|collar|turns?.?ratio|\bttr|(winding|dc).?resist|excit|reactance"
_NOT_OF_OIL = rf"winding|doble|overall|{words.BUSHING}"
_UNIT_IN_BRACKETS = re.compile(r"[(\[] ?([WA]) ?[)\]]")
_CONTEXT_UNIT = re.compile(r"( (in|deg|degc|degf|oc|c|f|celsius|k ?v|v|w|m ?a))+$")
_KEPT = ("unit_id", "sampled_on", "time", "sample_id", "exclude", "station")
_OTHER_TESTS = ("electrical", "inspection")
_RATINGS = {"rated_kv", "kv_ratings", "rated_mva", "year_built", "maker"}
_OF_A_BUSHING = ("maker", "year_built", "rated_kv", "kv_ratings", "fluid", "in_service")


@dataclass(frozen=True)
class ElectricalColumns:
    readings: dict[int, str]
    """The columns of readings, with the words that describe each."""
    tests: dict[int, str]
    """The test of each, unless the row names its own."""
    context: dict[str, int]
    """By the roles of `electrical_words.COLUMNS`, and `test` and `uom`."""
    of_bushings: bool


def find_electrical(
    meanings: list[Meaning], top: Block, profile: Profile
) -> tuple[list[Meaning], ElectricalColumns | None]:
    """Reads each column again in the light of the others. Power factor beside capacitance is not the oil's."""
    targets = {meaning.target for meaning in meanings}
    has_bushings = any(words.COLUMNS.get(squashed(meaning.header)) == "bushing" for meaning in meanings)
    if not ("sampled_on" in targets or profile.sampled_on or profile.test or has_bushings) and targets & _RATINGS:
        # An equipment list has phases, a ratio and an impedance too.
        return meanings, None
    free = {at: m for at, m in enumerate(meanings) if _is_free(m, at, profile)}
    context = _context(free, meanings, top)
    stated = test_named(profile.test or "") or ""
    texts = {at: _described(m, at, profile) for at, m in free.items() if at not in context.values()}
    if not _oil_panels(meanings):
        texts = _without_the_sheets_own_words(texts, stated)
    texts = {
        at: text for at, text in texts.items() if is_understood(said_by(text, stated)) or _is_plain_value(free[at])
    }
    if _oil_panels(meanings):
        texts = {at: text for at, text in texts.items() if _stands_beside_oil(at, texts, meanings, context)}
    said = {at: said_by(text, stated) for at, text in texts.items()}
    # A sheet that is called "Power factor" may be the oil's, so its columns must tell.
    may_be_oil = stated == Test.POWER_FACTOR and not re.search(_NOT_OF_OIL, plain(profile.test or ""))
    may_be_oil &= any(meanings[at].target in in_family("loss") for at in said)
    if not _is_electrical(said, texts, context, meanings, top, "" if may_be_oil else stated):
        asked = _asking_for_the_test(meanings, said, context, top)
        return asked, None if asked is meanings else ElectricalColumns({}, {}, {}, of_bushings=False)

    is_placed = bool(context.keys() & {*PLACE_COLUMNS, "temperature"})
    # A unit's one result under the catalogue's own name needs no place, and stays where it always was.
    texts = {
        at: text
        for at, text in texts.items()
        if is_placed or meanings[at].target not in REDUCED_TO or said[at].keys() & WHERE
    }
    if not texts and "watts" not in context:
        return meanings, None
    texts = _with_the_low_side(texts, said)
    tests = _tests_of(texts, said, stated, context)
    # Sums and changes are cross-checks.
    texts = {
        at: text
        for at, text in texts.items()
        if (at in tests or "test" in context) and "derived" not in said_by(text, tests.get(at, ""))
    }
    if _oil_panels(meanings):
        context = {role: at for role, at in context.items() if meanings[at].target not in _RATINGS}
    of_bushings = bool(context.keys() & {"bushing", "serial"}) or "bushing" in said_by(
        f"{profile.test or ''} {profile.component or ''}"
    )
    columns = ElectricalColumns(texts, tests, context, of_bushings)
    # Beside oil results, a voltage or a temperature keeps the meaning that it had.
    kept = {at for at in context.values() if meanings[at].target and _oil_panels(meanings)}
    reread = [m if at in kept else _reread(m, at, columns) for at, m in enumerate(meanings)]
    return [_asking_for_the_unit(m, at, columns, top) for at, m in enumerate(reread)], columns


def _is_free(meaning: Meaning, at: int, profile: Profile) -> bool:
    """A header that surely names another measurement, such as a bushing CT's resistance, is left to it."""
    mapped = line_for(profile.columns, f"#{at + 1}", meaning.header)
    entry = CATALOGUE.get(meaning.target or "")
    is_taken = meaning.target in _KEPT or (entry and entry.panel in _OTHER_TESTS and entry.name not in REDUCED_TO)
    return bool(meaning.header) and not is_taken and mapped in (None, "test", "value", "uom", *REDUCED_TO)


def _is_plain_value(meaning: Meaning) -> bool:
    return meaning.target == "value" or squashed(meaning.header) in ("value", "reading", "measured", "measuredvalue")


def _described(meaning: Meaning, at: int, profile: Profile) -> str:
    names = (f"#{at + 1}", meaning.header)
    text = line_for(profile.places, *names) or meaning.header
    if meaning.target in REDUCED_TO and meaning.rank in (MAPPED, OWN_NAME):
        test = REDUCED_TO[meaning.target]
        text = f"{test} {meaning.unit or test.unit} corrected {STANDARD_TEMPERATURE_C:g} °C"
    text = _UNIT_IN_BRACKETS.sub(lambda found: f" {words.UNIT_LETTERS[found[1].lower()]} ", text)
    return f"{text} {line_for(profile.units, *names) or ''}".strip()


def _without_the_sheets_own_words(texts: dict[int, str], test: str) -> dict[int, str]:
    """A word that most of the places share tells none of them apart, whatever it means."""
    placed = [said for text in texts.values() if (said := said_by(text, test)).keys() & WHERE]
    counts = Counter(word for said in placed for word in set(said.get("unknown", "").split()))
    for word in (word for word, count in counts.items() if count > max(len(placed) / 2, 2) and word.isalpha()):
        texts = {at: re.sub(rf"(?i)(?<![a-z]){word}(?![a-z])", " ", text) for at, text in texts.items()}
    return texts


def _context(free: dict[int, Meaning], meanings: list[Meaning], top: Block) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, meaning in free.items():
        key = squashed(meaning.header)
        role = words.COLUMNS.get(key) or words.COLUMNS.get(
            squashed(_CONTEXT_UNIT.sub("", " ".join(tokens(meaning.header))))
        )
        is_weak = meaning.target is None or meaning.rank >= WEAK
        if meaning.target == "uom" or key in ("uom", "unit", "units"):
            role = "uom"
        elif meaning.target == "test" or key in ("test", "testtype"):
            # C2H2 is acetylene, and not the C2 of bushing H2.
            cells = [text for text in distinct(top.column(at))[0] if recognise(text).target not in in_panel("gas")]
            # A test set may call C1 and C2, or CH and CL, its tests.
            names_modes = any(
                "mode" in said_by(text, Test.POWER_FACTOR) and not recognise(text).resembles for text in cells
            )
            role = "test" if any("test" in said_by(text) for text in cells) else "mode" if names_modes else None
        elif meaning.target == "compartment" and not role:
            # The component column of a test sheet holds "bushing H1" or "HV winding".
            role = "label"
        elif is_weak and matching(top.column(at), r"^(OIP|RIP|S?RBP|RIS)$").any():
            role = "made"
        elif meaning.target == TEMPERATURE:
            role = "oil_temperature"
        if role:
            found.setdefault(role, at)
    if (at := found.get("high_volts", -1)) >= 0 and "tap" in found and len(distinct(top.column(at))[0]) == 1:
        # The rated voltage, which is that of one tap only.
        found = found if "tap" in squashed(free[at].header) else {r: i for r, i in found.items() if i != at}
    targets = [meaning.target for meaning in meanings]
    if "bushing" in found and "unit_id" in targets and "serial_number" in targets:
        found.setdefault("serial", targets.index("serial_number"))
    return found


def _is_sure(header: str) -> bool:
    return bool(re.search(_SURELY_ELECTRICAL, header.replace("_", " "))) or "farad" in said_by(header).get("unit", "")


def _oil_panels(meanings: list[Meaning]) -> set[str]:
    """Leaves out power factor and H2, which a sheet of bushings has too."""
    entries = [CATALOGUE[m.target] for m in meanings if m.target in CATALOGUE and m.target != "h2_ppm"]
    has_hydrogen = any(m.target == "h2_ppm" and m.unit in ("ppm", "ppb") for m in meanings)
    return ({entry.panel for entry in entries if entry.family != "loss"} & {"gas", "oil", "furan"}) | (
        {"gas"} if has_hydrogen else set()
    )


def _stands_beside_oil(at: int, texts: dict[int, str], meanings: list[Meaning], context: dict[str, int]) -> bool:
    """Whether a column is electrical in a table that has oil results too."""
    said, names_insulation = said_by(texts[at]), bool(context.keys() & _INSULATION_COLUMNS)
    if "test" not in said or meanings[at].target in REDUCED_TO:
        return "test" in said and (names_insulation or bool(said.keys() & WHERE))
    # "HV/LV ratio" may be copied from the nameplate.
    where = WHERE - {"winding"} if said["test"] in (Test.TURNS_RATIO, Test.REACTANCE) else WHERE
    if said.keys() & where or _is_sure(texts[at]):
        return True
    if said["test"] != Test.POWER_FACTOR or said.get("temperature", "20") != "20":
        return False
    capacitances = [
        other for other, text in texts.items() if said_by(text).get("test") == Test.CAPACITANCE and _is_sure(text)
    ]
    if "oil" in _oil_panels(meanings):
        return "winding" in context or any(abs(other - at) == 1 for other in capacitances)
    return names_insulation or bool(capacitances)


def _is_electrical(
    said: dict[int, Said],
    texts: dict[int, str],
    context: dict[str, int],
    meanings: list[Meaning],
    top: Block,
    test: str,
) -> bool:
    has_places = bool(context.keys() & (set(PLACE_COLUMNS) - {"label"}))
    if not said and not {"watts", "milliamps"} & context.keys():
        return False
    if test or ({"watts", "milliamps"} <= context.keys() and context.keys() & _INSULATION_COLUMNS):
        return True
    named = [(texts[at], one) for at, one in said.items()]
    if "test" in context:
        named += [(text, said_by(text)) for text in distinct(top.column(context["test"]))[0]]
    in_label = "label" in context and any(
        said_by(text, Test.POWER_FACTOR).keys() & WHERE and is_understood(said_by(text, Test.POWER_FACTOR))
        for text in distinct(top.column(context["label"]))[0]
    )
    has_loss = any(one.get("test") == Test.POWER_FACTOR for one in said.values())
    # Oil is tested in a cell, at a voltage that no laboratory reports.
    is_applied = has_loss and context.keys() & {"kv", "serial"} and not _oil_panels(meanings)
    is_applied = is_applied and any(
        meanings[context[role]].target is None for role in ("kv", "serial") if role in context
    )
    is_heated = "temperature" in context and not _oil_panels(meanings)
    return any(
        is_understood(one)
        and "test" in one
        and (
            has_places
            or in_label
            or is_applied
            or one.keys() & WHERE
            or _is_sure(text)
            or (one["test"] == Test.CAPACITANCE and has_loss)
            or (is_heated and one["test"] == Test.INSULATION)
        )
        for text, one in named
    )


def _asking_for_the_test(
    meanings: list[Meaning], said: dict[int, Said], context: dict[str, int], top: Block
) -> list[Meaning]:
    """A hand-kept sheet names its places, and leaves the test to the file's name."""
    if any(meaning.target in CATALOGUE and meaning.target != "h2_ppm" for meaning in meanings):
        return meanings
    placed = [at for at, one in said.items() if one.keys() & WHERE]
    if len({tuple(said[at].get(name) for name in WHERE) for at in placed}) < 2:
        is_placed = context.keys() & {"tap", "phase", "mode"} and "test" not in context
        placed = [at for at in said if is_placed and meanings[at].target != "h2_ppm"]
    filled = [at for at in placed if matching(top.column(at), r"\d").any()]
    if not filled:
        return meanings
    choices = lines_for("test", (test.value for test in Test if test not in words.DEVIATIONS.values()))
    header = meanings[filled[0]].header
    question = Question(f"{quoted(header)} holds electrical readings, and nothing says of which test.", choices, header)
    asked = Meaning(header, question=question)
    return [asked if at == filled[0] else Meaning(m.header) if at in placed else m for at, m in enumerate(meanings)]


def _asking_for_the_unit(meaning: Meaning, at: int, columns: ElectricalColumns, top: Block) -> Meaning:
    """A loss factor of 0.021 is 2.1%, unless it is a slip."""
    if columns.tests.get(at) != Test.POWER_FACTOR or at not in columns.readings or "uom" in columns.context:
        return meaning
    cells = top.column(at)
    is_small = matching(cells, r"^0?[.,]0+[1-9]")
    if (
        "unit" in said_by(columns.readings[at])
        or not is_small.any()
        or (matching(cells, "^[^-]*[1-9]") & ~is_small).any()
    ):
        return meaning
    doubt = f"{quoted(meaning.header)} has no unit of measure, and its figures look like fractions."
    return replace(
        meaning, question=Question(doubt, lines_for(meaning.header, ("fraction", "%"), "units"), meaning.header)
    )


def _with_the_low_side(texts: dict[int, str], said: dict[int, Said]) -> dict[int, str]:
    """Where a sheet has both R-N and r-n, the small letters are the low-voltage winding's."""
    first = {at: said[at]["phase"][0] for at in texts if "phase" in said[at] and "winding" not in said[at]}
    is_small = {at: not re.search(rf"(?<![A-Za-z]){letter}(?![a-z])", texts[at]) for at, letter in first.items()}
    if len(set(is_small.values())) < 2:
        return texts
    return texts | {at: f"{'LV' if small else 'HV'} {texts[at]}" for at, small in is_small.items()}


def _tests_of(texts: dict[int, str], said: dict[int, Said], stated: str, context: dict[str, int]) -> dict[int, str]:
    """A column that names no test has the profile's or the sheet's, or else that of the column before it."""
    named = [
        said[at]["test"] for at in texts if "test" in said[at] and said[at]["test"] not in words.DEVIATIONS.values()
    ]
    tests, last = {}, next(iter(named), Test.POWER_FACTOR if "watts" in context else "")
    for at in texts:
        own = said[at].get("test")
        last = own if own in named else last
        if test := own or stated or last:
            tests[at] = str(test)
    return tests


def _reread(meaning: Meaning, at: int, columns: ElectricalColumns) -> Meaning:
    roles = {place: role for role, place in columns.context.items()}
    is_long = "test" in columns.context and meaning.target in ("test", "value", "uom")
    if is_long or meaning.target == TEMPERATURE or (meaning.target == "compartment" and roles.get(at) == "label"):
        # Other rows of the same table may hold the oil's results.
        return meaning
    if at in columns.readings:
        said = said_by(columns.readings[at], columns.tests.get(at, ""))
        where = [text for name, text in said.items() if name in (*WHERE, "role") and text != "?"]
        return Meaning(meaning.header, ", ".join([columns.tests.get(at, "electrical reading"), *where]))
    if at in roles:
        return Meaning(meaning.header, f"the test's {roles[at].replace('_', ' ')}")
    if columns.of_bushings and meaning.target in _OF_A_BUSHING:
        return Meaning(meaning.header, ignored="describes the bushing")
    said = said_by(meaning.header)
    if "derived" in said and is_understood(said):
        return Meaning(meaning.header, ignored=NOT_A_RESULT)
    if meaning.target is None and said.keys() & WHERE and meaning.ignored != "left out by the profile":
        return Meaning(meaning.header, ignored="names a place in words that are not known", resembles=READING)
    return meaning
