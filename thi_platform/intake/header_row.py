"""Finding the header among title rows, and joining one that is spread over two rows."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.intake.headers import ENTRIES, recognise
from thi_platform.intake.measures import unit_named
from thi_platform.intake.places import joined_places
from thi_platform.intake.profile import Profile, line_for
from thi_platform.intake.spelling import squashed
from thi_platform.intake.words import TAP_CHANGER

HEAD_ROWS = 100
_DATA = re.compile(r"[<>]?\s*-?[\d.,]+(e-?\d+%?)?|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}.*")


def target_of(cell: str, profile: Profile) -> str | None:
    if not cell or _DATA.fullmatch(cell):
        return None
    return (profile.columns and line_for(profile.columns, cell)) or recognise(cell).target


def header_score(cells: Sequence[str], profile: Profile) -> int:
    """How many different things the cells name."""
    named = {target_of(cell.strip(), profile) for cell in cells} - {None}
    # A formula among strange words counts only beside others, since a title or a remark may hold one.
    hinted = {recognise(cell).resembles for cell in cells if not _DATA.fullmatch(cell) and recognise(cell).strange}
    return len(named | hinted) if len(hinted) > 1 else len(named)


def is_another_header(row: list[str], is_long: bool, profile: Profile) -> bool:
    """For a row in the midst of a table."""
    targets = {target_of(cell, profile) for cell in row} - {None}
    if targets & {"unit_id", "sampled_on", "test"}:
        return len(targets) >= 2 + has_data(row)
    return len(targets) >= 2 and not is_long and not has_data(row)


def find_header(rows: list[list[str]], numbers: Sequence[int], profile: Profile) -> tuple[list[str], int] | None:
    """The headers, and the position of the last row that they take."""
    # A row such as "Dielectric, D877, 40, kV" names things too.
    scores = [header_score(row, profile) * (0.5 if has_data(row) else 1) for row in rows]
    if profile.header_row:
        if profile.header_row not in numbers:
            return None
        at = list(numbers).index(profile.header_row)
    elif not any(scores):
        return None
    else:
        at = _first_table(rows, scores)
    headers = rows[at]
    if at + 1 < len(rows) and (joined := with_second_row(headers, rows[at + 1], profile)):
        return joined, at + 1
    if at and not profile.header_row and numbers[at] - numbers[at - 1] == 1:
        if joined := _joined_places(rows[at - 1], headers):
            return joined, at
        if _is_upper_half(rows[at - 1], headers):
            return _joined(rows[at - 1], headers, profile), at
    return headers, at


def with_second_row(headers: list[str], below: list[str], profile: Profile) -> list[str] | None:
    if joined := _joined_places(headers, below):
        return joined
    return _joined(headers, below, profile) if _continues(headers, below, profile) else None


def _joined_places(upper: list[str], lower: list[str]) -> list[str] | None:
    """A row of data has a unit or a date under those headers, and a second row of headers has not."""
    if sum(recognise(cell).target in FAULT_GASES for cell in upper) > 1:
        return None
    keys = [at for at, cell in enumerate(upper[: len(lower)]) if recognise(cell).target in ("unit_id", "sampled_on")]
    if any(lower[at] not in ("", upper[at]) for at in keys) or (not keys and has_data(upper) and has_data(lower)):
        return None
    return joined_places(upper, lower, lambda cell: recognise(cell).target in ("unit_id", "sampled_on"))


def _first_table(rows: list[list[str]], scores: list[float]) -> int:
    """The best header, unless a table with a shorter one stands above it, which must not pass for a title."""
    best = scores.index(max(scores))
    for at in range(best - 1):
        names_results = any(recognise(cell).target in ENTRIES for cell in rows[at])
        below = rows[at + 1 : min(at + 3, best)]
        if scores[at] >= 3 and names_results and not has_data(rows[at]) and any(map(has_data, below)):
            return at
    return best


def has_data(row: list[str]) -> bool:
    return any(_DATA.fullmatch(cell) for cell in row)


def _continues(headers: list[str], below: list[str], profile: Profile) -> bool:
    """Whether the row under the header holds units of measure, methods or sub-headings."""
    if has_data(below) or below == headers:
        return False
    if any(target_of(upper, profile) == "test" for upper in headers):
        return False
    pairs = list(zip_longest(headers, below, fillvalue=""))
    if any(
        target_of(upper, profile) in ("unit_id", "sampled_on") and re.search(r"\d", lower) for upper, lower in pairs
    ):
        return False
    return any(unit_named(lower) and target_of(upper, profile) in ENTRIES for upper, lower in pairs) or any(
        target_of(lower, profile) in (*CATALOGUE, "value") or (not upper and target_of(lower, profile))
        for upper, lower in pairs
    )


def _is_upper_half(above: list[str], headers: list[str]) -> bool:
    """Whether the row over the header names columns that the header leaves blank, or gives a group's unit or tank."""
    if has_data(above) or sum(map(bool, above)) < 2:
        return any(recognise(cell).unit for cell in above[1:]) and not has_data(above)
    pairs = list(zip_longest(above, headers, fillvalue=""))
    return any(
        (recognise(upper).target and not lower)
        or recognise(upper).unit
        or (re.match(TAP_CHANGER, upper) and recognise(lower).target in FAULT_GASES)
        for upper, lower in pairs
    )


def _joined(uppers: list[str], lowers: list[str], profile: Profile) -> list[str]:
    headers, group = [], ""
    for upper, lower in zip_longest(uppers, lowers, fillvalue=""):
        # A merged cell keeps its text in its first column.
        group = upper or group
        own = recognise(lower)
        if not squashed(lower) or lower == upper:
            headers.append(upper)
        elif own.target in ENTRIES and recognise(f"{group} {lower}").target is None and not _names_another(group):
            # Under a heading such as "Dissolved gases (ppm)", only the unit matters, and only if it is unmistakable.
            unit = recognise(group).unit
            inherits = unit and not own.unit and (upper or ENTRIES[own.target].panel == "gas")
            headers.append(f"{lower} ({unit})" if inherits else lower)
        elif own.target and own.target not in (*ENTRIES, "value", "uom", "unit_id") and not target_of(upper, profile):
            headers.append(lower)
        elif target_of(upper, profile) not in (None, *ENTRIES) and recognise(f"{upper} {lower}").target is None:
            headers.append(upper)
        elif own.target and own.target not in ENTRIES and target_of(group, profile) not in ENTRIES:
            headers.append(lower)
        else:
            headers.append(f"{group} {lower}".strip())
    return headers


def _names_another(group: str) -> bool:
    """Whether a heading makes the columns under it limits, rates, earlier results or a tap changer's."""
    return bool(
        re.search(r"limit|rate|previous|prior|alarm|change|ratio", squashed(group)) or re.match(TAP_CHANGER, group)
    )
