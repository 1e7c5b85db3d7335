"""A column of cells as the numbers of one measurement or nameplate item."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from thi_platform.domain.nameplate import NAMEPLATE, Item
from thi_platform.intake import words
from thi_platform.intake.blocks import Cells, as_typed, translated
from thi_platform.intake.headers import ENTRIES, Meaning
from thi_platform.intake.lexicon import OWN_NAME, WEAK
from thi_platform.intake.numbers import UNREADABLE, MarkFinder, Values, read_results
from thi_platform.intake.prices import PRICE, without_currency
from thi_platform.intake.profile import Profile
from thi_platform.intake.spelling import squashed

Reader = Callable[[str], float | None]


def read_column(cells: Cells, name: str, meaning: Meaning, profile: Profile, find_mark: MarkFinder) -> Values:
    entry = ENTRIES[name]
    if cuts := profile.bands.get(name):  # type: ignore[call-overload]
        scale = replace(entry, unit="", low=0, high=np.inf)
        index = read_results(cells, scale, meaning.convert, find_mark, profile.decimal).numbers
        passed = sum(index >= cut if cuts[0] < cuts[-1] else index < cut for cut in cuts)
        return Values(np.where(np.isfinite(index), 1.0 + passed, index))
    if read := _word_reader(name, meaning):
        return Values(meaning.convert(translated(as_typed(cells), lambda text: _or_gap(read, text), float)))
    values = read_results(
        without_currency(cells) if name == PRICE else cells, entry, meaning.convert, find_mark, profile.decimal
    )
    if name.endswith("_deviation_pct"):
        # A ratio that is 2% low is as wrong as one that is 2% high.
        np.abs(values.numbers, out=values.numbers, where=values.numbers != UNREADABLE)
    if entry.panel == "oil" and entry.low > 0:
        # Laboratories write 0 for a breakdown voltage or tension that they did not test.
        values.numbers[values.numbers == 0] = np.nan
    return values


def _or_gap(read: Reader, text: str) -> float:
    if (found := read(unicodedata.normalize("NFKC", text[:80]))) is not None:
        return found
    return np.nan if squashed(text[:80]) in words.MISSING else UNREADABLE


def _word_reader(name: str, meaning: Meaning) -> Reader | None:
    entry = ENTRIES[name]
    if entry.is_verdict:
        known = words.VERDICTS | (words.PRESENCE if name in words.DEFECTS else {})
        # Under any other header, 1 may as well mean "failed" as "watch".
        return lambda text: known.get(squashed(text), _figure(text) if meaning.rank <= OWN_NAME else None)
    if entry.panel == "label" and entry.is_whole:
        return lambda text: words.GRADE_WORDS.get(squashed(text), _figure(text))
    readers: dict[str, Reader] = {
        "criticality": lambda text: words.CRITICALITY.get(squashed(text), _figure(text)),
        "year_built": _year,
        **dict.fromkeys(("rated_kv", "kv_ratings", "secondary_kv"), lambda text: _first_rating(text, meaning)),
        "rated_mva": lambda text: _rated_power(text, meaning),
        "in_service": lambda text: words.IN_SERVICE.get(squashed(text)),
    }
    if name not in readers and name in NAMEPLATE and NAMEPLATE[name].kind in ("choice", "flag"):
        return lambda text: _choice(NAMEPLATE[name], text, meaning)
    return readers.get(name)


def _choice(item: Item, text: str, meaning: Meaning) -> float | None:
    """Under a vague header, such as "Tank type", an unknown word is of something else and is no loss."""
    found = words.choice_named(item, text)
    return np.nan if found is None and meaning.rank >= WEAK else found


def _figure(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?([eE][-+]?\d\d?)?", text, re.ASCII) else None


def _year(text: str) -> float | None:
    if (figure := _figure(text)) is not None and not 0 < figure < 3:
        return figure or np.nan
    year = re.search(r"(?<!\d)\d{4}(?!\d)", re.sub(r"^(\d)[,.' ](\d{3})$", r"\1\2", text), re.ASCII)
    return float(year[0]) if year else None


def _first_rating(text: str, meaning: Meaning) -> float | None:
    """Of 69-13.8/7960, the first figure sets the voltage class. 0 means that it is not known."""
    text = _ungrouped(text) if meaning.unit == "V" else text
    if not (first := re.match(r"\d*[.,]?\d+(?:[eE][-+]?\d\d?)?", text, re.ASCII)):
        return None
    figure = float(first[0].replace(",", "."))
    # No winding is rated at thousands of kV, so such a figure is in volts.
    in_volts = meaning.unit is None and (figure >= 2000 or text[first.end() :].strip() == "V")
    return figure / (1000 if in_volts else 1) or np.nan


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d)[,.' ](?=\d{3}(?![\de]))", "", text)


def _rated_power(text: str, meaning: Meaning) -> float | None:
    """Of 12/16/20, the highest. A figure counts only if it or its header has a unit: a capacity may be in litres."""
    own = re.search(r"(?i)([km])va(?!r)", text)
    if not (own or meaning.unit or meaning.rank <= OWN_NAME):
        return np.nan
    in_kva = own[1] in "kK" if own else meaning.unit == "kVA"
    if in_kva:
        text = _ungrouped(text)
    figures = [float(figure.replace(",", ".")) for figure in re.findall(r"\d*[.,]?\d+", text, re.ASCII)]
    if not figures:
        return None
    return max(figures) / (1000 if in_kva else 1) / meaning.convert.factor or np.nan
