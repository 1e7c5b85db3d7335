"""Dates and times of day as people write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.fleet import Floats
from thi_platform.intake.blocks import Cells, distinct, matching, translated
from thi_platform.intake.profile import DateOrder
from thi_platform.intake.questions import Question, UnansweredError, lines_for
from thi_platform.intake.spelling import keys, plain, quoted
from thi_platform.intake.vocabulary import TABLES

EPOCH = date(1970, 1, 1)
_MOST_DATES = 200_000
_EXCEL_EPOCH = date(1899, 12, 30)
_FIRST_LIKELY_YEAR = 1940
_SERIAL = r"([1-7]\d{4})(?:[.,]\d+(?:e0)?)?"
_MILLISECONDS_A_DAY = 86_400_000

# A zone is dropped, not applied: the day that the sampler wrote is the day of the sample.
_TIME = (
    r"(?i)(?:^|T|[\s,_@]+|日)(?P<time>\d{1,2}[:h]\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s*[ap]\.?\s?m\b\.?)?)"
    r"(?:\s*(?:Z|UTC|GMT|[ECMPW][ESD]?S?T|BST|IST|h|hrs|Uhr)\b)?(?:\s*[-+]\d\d(?::?\d\d)?$)?"
)
_MONTH_NAMES = [keys(*names) for names in TABLES["cells"]["months"]]
_SMALL_WORDS = re.compile(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|\b(?:de|del|of|le|г|года)\b|(?<=\d)(?:st|nd|rd|th|er)\b"
)

Readings = dict[str, date]
"""What a text means under each order in which it is a real date. The key is '' if the order plays no part."""


def _month(word: str) -> int | None:
    months = [n for n, names in enumerate(_MONTH_NAMES, 1) if any(name.startswith(word) for name in names)]
    return months[0] if len(months) == 1 and len(word) >= 3 else None


def _real(**candidates: tuple[str, str | int, str]) -> Readings:
    found = {}
    for order, (year, month, day) in candidates.items():
        if len(year) not in (2, 4) or len(day) > 2 or len(str(month)) > 2:
            continue
        # Next year's number stays in this century, to be refused as a date in the future.
        century = 0 if len(year) == 4 else 2000 if int(year) <= date.today().year % 100 + 1 else 1900
        try:
            found[order.strip("_")] = date(century + int(year), int(month), int(day))
        except (ValueError, OverflowError):
            continue
    return found


@lru_cache(maxsize=1 << 15)
def readings_of(text: str) -> Readings:
    text = unicodedata.normalize("NFKC", text[:60]).strip()
    if serial := re.fullmatch(_SERIAL, text, re.ASCII):
        return {"": _EXCEL_EPOCH + timedelta(int(serial[1]))}
    if re.fullmatch(r"\d{12,13}", text, re.ASCII) and (len(text) == 13 or int(text) % _MILLISECONDS_A_DAY == 0):
        return {"": EPOCH + timedelta(milliseconds=int(text))}
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:T?\d{4}(?:\d\d)?Z?|\.0)?", text, re.ASCII):
        return _real(_=(compact[1], compact[2], compact[3]))
    if spelt_out := re.fullmatch(r"(?:ngay )?(\d\d?) thang (\d\d?),? (?:nam )?(\d{4})", plain(text.lower())):
        return _real(_=(spelt_out[3], spelt_out[2], spelt_out[1]))
    parts = re.findall(r"[0-9]+|[a-zа-я]+", _SMALL_WORDS.sub(" ", plain(text.lower())))
    digits = [part for part in parts if part.isdigit()]
    if len(parts) != 3 or len(digits) < 2:
        return {}
    if len(digits) == 2:
        month = _month(next(part for part in parts if not part.isdigit()))
        first, last = digits
        if month is None:
            return {}
        if len(first) == 4 or len(last) == 4:
            return _real(_=(first, month, last) if len(first) == 4 else (last, month, first))
        return _real(_=(last, month, first), ymd=(first, month, last))
    a, b, c = parts
    if len(a) == 4 or "年" in text:
        return _real(_=(a, b, c))
    return _real(dmy=(c, b, a), mdy=(c, a, b), ymd=(a, b, c))


def is_date(text: str) -> bool:
    """A bare number is not taken for one here, though in a column of dates it may be a serial date."""
    return not re.fullmatch(_SERIAL, text) and bool(readings_of(re.sub(_TIME, " ", text[:80])))


def choose(readings: Readings, stated: DateOrder | None, find_order: Callable[[], DateOrder]) -> date | None:
    """A two-digit year is taken to come last unless the user says otherwise; `year_may_lead` doubts that."""
    if "" in readings:
        return readings.get(stated or "", readings[""])
    if stated:
        return readings.get(stated)
    possible = {readings[order] for order in ("dmy", "mdy") if order in readings}
    return readings[find_order()] if len(possible) > 1 else min(possible, default=None)


def from_other_epoch(cells: Cells, days: Floats, offset: int) -> Floats:
    """With `offset` added to the days that were written as a spreadsheet's serial number."""
    return days + offset * matching(cells, f"^{_SERIAL}$") if offset else days


def split_times(cells: Cells) -> tuple[Cells, Cells | None]:
    """The dates without their times, and the times as hh:mm:ss ('' for midnight or none)."""
    if not pc.any(pc.or_(pc.match_substring(cells, ":"), pc.match_substring(cells, "h"))).as_py():
        return cells, None
    encoded = cells.dictionary_encode()
    texts, which = encoded.dictionary, encoded.indices
    times = pc.struct_field(pc.extract_regex(texts, _TIME), "time").fill_null("")
    clocks = pa.array(translated(times, _clock, object), pa.string())
    return pc.replace_substring_regex(texts, _TIME, " ").take(which), clocks.take(which)


def _clock(text: str) -> str:
    if not text:
        return ""
    hour, minute, second = map(int, [*re.findall(r"\d+", text.partition(".")[0]), "0"][:3])
    if half := re.search(r"[ap]", text.lower()):
        hour = hour % 12 + 12 * (half[0] == "p")
    return f"{hour:02}:{minute:02}:{second:02}" if hour or minute or second else ""


def orders_shown(texts: Iterable[str]) -> dict[str, str]:
    """Each order that some date proves, with that date."""
    shown = {}
    for text in texts:
        orders = readings_of(text).keys() - {"ymd", ""}
        if len(orders) == 1:
            shown[orders.pop()] = text.strip()
    return shown


def year_may_lead(texts: Iterable[str]) -> str | None:
    """One of the dates, if every one could be yy-mm-dd and they have its dashes or are absurd when read otherwise."""
    suspect = None
    for text in texts:
        readings = readings_of(text)
        if "" in readings or not readings:
            continue
        if readings.get("ymd", date.max) > date.today():
            return None
        others = [day for order, day in readings.items() if order != "ymd"]
        if all(day.year < _FIRST_LIKELY_YEAR for day in others) or ("-" in text and readings["ymd"] not in others):
            suspect = text.strip()
    return suspect


def _ask(doubt: str, *orders: str) -> UnansweredError:
    return UnansweredError(Question(doubt, lines_for("date_order", orders)))


def ambiguous_year(text: str) -> UnansweredError:
    doubt = f"The date {quoted(text)} may begin or end with its year, and no date in the file settles which."
    return _ask(doubt, "ymd", "dmy", "mdy")


def ambiguous_date(text: str, shown: dict[str, str]) -> UnansweredError:
    why = "no date in the file settles which"
    if shown:
        why = f"the file has both {quoted(shown['dmy'])} and {quoted(shown['mdy'])}"
    return _ask(f"The date {quoted(text)} may be day-first or month-first, and {why}.", "dmy", "mdy")


class OrderFinder:
    """The order that all of a file's dates prove. `dates` yields them, and is called only if one is in doubt."""

    def __init__(self, dates: Callable[[], Iterable[Cells]]) -> None:
        self._dates = dates

    @cached_property
    def _texts(self) -> list[str]:
        found: set[str] = set()
        for cells in self._dates():
            # Thirty years have 11,000 days, so more texts than this are not dates.
            if len(found) < _MOST_DATES:
                found.update(distinct(split_times(cells)[0])[0])
        return sorted(found)

    @cached_property
    def _shown(self) -> dict[str, str]:
        return orders_shown(self._texts)

    @cached_property
    def _suspect(self) -> str | None:
        return year_may_lead(self._texts)

    def check_year_is_last(self) -> None:
        if self._suspect:
            raise ambiguous_year(self._suspect)

    def order(self, text: str) -> DateOrder:
        if len(self._shown) != 1:
            raise ambiguous_date(text, self._shown)
        return "dmy" if "dmy" in self._shown else "mdy"


def read_days(cells: Cells, stated: DateOrder | None, finder: OrderFinder) -> Floats:
    """(rows,) days since 1970, or NaN. The cells hold no times."""
    try:
        days = cells.cast(pa.date32()).cast(pa.int32()) if _is_iso(cells) else None
    except pa.ArrowInvalid:
        days = None
    if days is not None:
        return days.to_numpy().astype(float)

    if not stated:
        _check_not_swapped(distinct(cells)[0])

    def day(text: str) -> float:
        readings = readings_of(text)
        if not stated and "ymd" in readings and "" not in readings:
            finder.check_year_is_last()
        found = choose(readings, stated, lambda: finder.order(text.strip()))
        return (found - EPOCH).days if found else np.nan

    return translated(cells, day, float)


def _check_not_swapped(texts: list[str]) -> None:
    """A spreadsheet set to the other order swaps day and month where it can, and leaves the other dates as text."""
    readings = list(map(readings_of, texts))
    converted = [found[""] for found in readings if "" in found and found[""].day != found[""].month]
    left = [len(found.keys() & {"dmy", "mdy"}) for found in readings if found.keys() & {"dmy", "mdy"}]
    # By chance, so many dates would fall this way in under one mixed column in 400.
    if len(converted) >= 5 and len(left) >= 3 and max(day.day for day in converted) <= 12 and max(left) == 1:
        raise _ask(
            "Dates after the 12th of a month are all text and the others are all real dates, so a spreadsheet has "
            f"probably swapped day and month in those, such as {converted[0]}. Ask for the file again. If they are "
            "right as they stand, give the order of the others.",
            "dmy",
            "mdy",
        )


def _is_iso(cells: Cells) -> bool:
    return len(cells) > 0 and re.fullmatch(r"\d{4}-\d\d-\d\d", cells[0].as_py()) is not None
