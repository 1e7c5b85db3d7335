"""Numbers as laboratories write them: either decimal mark, grouped digits, bounds, units and warning marks."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import Measurement
from thi_platform.intake.blocks import Cells, distinct, filled, matching
from thi_platform.intake.measures import Conversion, conversion, unit_named
from thi_platform.intake.questions import Question, UnansweredError, lines_for
from thi_platform.intake.spelling import quoted, squashed
from thi_platform.intake.words import MISSING, NOT_DETECTED

UNREADABLE = -np.inf
"""Stands for text that is not a number. It fails every range check."""
# A result beyond its bound is put just beyond it, so that ">35" is past a limit of 35.
_JUST_BEYOND = 1e-6

_CELL = re.compile(
    r"[*~≈]?\s*(?P<bound>[<>]=?|[≤≥]|less than|(?:more|greater) than|l(?=\s?\d\.\d$))?\s*"
    r"(?P<digits>[-+]?(?:\d[\d.,' ]*\d|\d|[.,]\d+)\.?)(?P<exponent>e[-+]?\d{1,3})?"
    r"(?P<plus>\s?\+(?!/))?\s*(?:(?:±|\+/-)\s*[\d.,]+)?(?P<unit>[^*!↑↓▲▼]*?)"
    # Laboratories mark the very results that matter most.
    r"\s*(?:[*!↑↓▲▼]+|\((?:hh?|ll?|high|low|[*!])\)|(?<= )(?:hh?|ll?|high|low))?",
    re.IGNORECASE,
)
# "ND (<0.5)", and the "0.5 U" (undetected) of environmental laboratories.
_WITH_ITS_LIMIT = re.compile(r"(?P<before>[^\d<]{0,20})<? ?(?P<limit>\d[\d.,]{0,9}) ?(?P<after>\D{0,20})")
_GROUPED = {
    mark: re.compile(rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?P<group>[{other}' ])\d{{3}}(?:(?P=group)\d{{3}})*)(?:\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
# A raised digit is a footnote, which must not become part of the number.
_LOOK_ALIKES = str.maketrans({"−": "-", "’": "'"} | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "*"))
_AMBIGUOUS = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}(?:[^\d.,eE][^\d]*)?$"
_EVIDENCE = {
    mark: rf"^[^\d.,]*(?:(?:0?|\d{{4,}}|\d+(?:[{other}' ]\d{{3}})+)\{mark}\d+|\d+\{mark}(?:\d\d?|\d{{4,}})"
    rf"|\d{{1,3}}(?:\{other}\d{{3}}){{2,}})(?:[^\d.,eE][^\d]*)?$"
    for mark, other in (".,", ",.")
}

MarkFinder = Callable[[Cells, str], str]
"""The decimal mark for a column that holds this ambiguous text."""


@dataclass(frozen=True)
class Values:
    numbers: Floats
    """(rows,) NaN where nothing was reported."""
    qualifiers: pa.Array | None = None
    """(rows,) such as '<0.5' or 'ND', else null."""


def marks_shown(cells: Cells) -> set[str]:
    """The decimal marks that some cell proves: 0,5 and 1.234,5 do, and 1,234 does not."""
    return {mark for mark, pattern in _EVIDENCE.items() if matching(cells, pattern).any()}


def ambiguous_number(text: str) -> UnansweredError:
    doubt = f"{quoted(text)} may have a decimal mark or a thousands separator, and the file does not settle which."
    return UnansweredError(Question(doubt, lines_for("decimal", ".,")))


def to_number(digits: str, mark: Callable[[], str]) -> float:
    """`mark` is asked only if the digits can be read in two ways."""
    readings = {}
    for candidate, pattern in _GROUPED.items():
        if match := pattern.fullmatch(digits):
            readings[candidate] = float(digits.replace(match["group"] or "_", "").replace(candidate, "."))
    if len(set(readings.values())) > 1:
        return readings[mark()]
    return next(iter(readings.values()), UNREADABLE)


def read_result(
    text: str, entry: Measurement, convert: Conversion, mark: Callable[[], str]
) -> tuple[float, str | None]:
    """The value that grading uses, in the catalogue's unit, and the qualifier."""
    if (both := _WITH_ITS_LIMIT.fullmatch(text)) and squashed(both["before"] + both["after"]) in {*NOT_DETECTED, "u"}:
        text = f"<{both['limit']}" if "<" in text or both["after"].upper() == "U" else text
    match = _CELL.fullmatch(unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))) if len(text) < 80 else None
    if not match:
        return _read_word(text, entry)
    if match["exponent"]:
        digits = match["digits"].replace(",", ".")
        value = float(digits + match["exponent"]) if re.fullmatch(r"[-+]?\d*\.?\d*", digits) else UNREADABLE
    else:
        value = to_number(match["digits"], mark)
    if match["unit"].strip():
        own = conversion(unit_named(match["unit"]) or "?", entry)
        if own is None:
            return UNREADABLE, None
        convert = own
    value = float(convert(value))
    bound = match["bound"] or match["plus"]
    if not bound or not 0 <= value < np.inf:
        return value, None
    if bound[0].lower() in "<≤l":
        # Where more is worse, a result below detection must trip no limit, however high the detection limit is.
        # A colour of L3.5 is no detection limit: it lies between 3 and 3.5.
        is_near = entry.worse == "low" or entry.name == "colour"
        below = max(value * (1 - _JUST_BEYOND), entry.low) if is_near else entry.low
        return (UNREADABLE, None) if entry.is_whole or value > entry.high else (float(max(below, 0)), f"<{value:.10g}")
    above = value if entry.worse == "low" else value * (1 + _JUST_BEYOND)
    return float(min(above, entry.high)), f">{value:.10g}"


def _read_word(text: str, entry: Measurement) -> tuple[float, str | None]:
    key = squashed(text[:80])
    # With a stroke it is "no disponible" as often as "not detected". A gap cannot lift a floor, and a zero can.
    if key in MISSING or text.casefold() == "n/d":
        return np.nan, None
    if key in NOT_DETECTED and not text.startswith((">", "≥", "＞")):
        is_amount = entry.panel in ("gas", "oil", "furan") and entry.low == 0 and not entry.family
        return (0.0, "ND") if is_amount else (np.nan, None)
    return UNREADABLE, None


def read_results(
    cells: Cells, entry: Measurement, convert: Conversion, find_mark: MarkFinder, stated_mark: str | None = None
) -> Values:
    plain = _plain_numbers(cells, stated_mark)
    if plain is not None:
        return Values(convert(plain))
    texts, which = distinct(cells)
    known: list[str] = []

    def mark_for(text: str) -> str:
        if not known:
            known.append(stated_mark or find_mark(cells, text))
        return known[0]

    results = [read_result(text, entry, convert, lambda text=text: mark_for(text)) for text in texts]  # type: ignore[misc]
    numbers = np.array([value for value, _ in results], float)[which]
    qualifiers = pa.array([qualifier for _, qualifier in results], pa.string())
    return Values(numbers, qualifiers.take(which) if qualifiers.null_count < len(qualifiers) else None)


def _plain_numbers(cells: Cells, stated_mark: str | None) -> Floats | None:
    """The quick way, for a column of bare numbers whose decimal mark is beyond doubt."""
    # A cast that fails is slow, so the top of the column is tried first.
    top = cells.slice(0, 500)
    if re.search(r"[^-0-9.,e]", joined := "".join(top.to_pylist())):
        return None
    has_marks = "." in joined or "," in joined
    shown = {stated_mark} if stated_mark else marks_shown(top) if has_marks else set()
    if shown == {","} and not pc.any(pc.match_substring(cells, ".")).as_py():
        cells = pc.replace_substring(cells, ",", ".")
    elif shown != {"."} and pc.any(pc.match_substring(cells, ".")).as_py() and matching(cells, _AMBIGUOUS).any():
        return None
    try:
        numbers = pc.if_else(filled(cells), cells, None).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False, writable=True)
