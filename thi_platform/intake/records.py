"""From a block of text to checked readings and nameplates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.electrical import READING
from thi_platform.domain.fleet import Bools, Floats
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.nameplate import NAMEPLATE, Item
from thi_platform.intake import selection
from thi_platform.intake.blocks import Cells, as_typed, blanks, filled, matching, translated
from thi_platform.intake.component_rows import of_the_right_component
from thi_platform.intake.dates import EPOCH, OrderFinder, from_other_epoch, read_days, split_times
from thi_platform.intake.electrical_rows import read_electrical, with_electrical
from thi_platform.intake.fields import NAMEPLATE_NUMBERS, NAMEPLATE_TEXT
from thi_platform.intake.headers import ENTRIES
from thi_platform.intake.identities import check_ids_are_distinct
from thi_platform.intake.monitors import stated_series
from thi_platform.intake.numbers import UNREADABLE, MarkFinder
from thi_platform.intake.omissions import check_blank_gases, note_dangerous_skips, note_unread_columns
from thi_platform.intake.placeholders import read_blank_gases, set_aside_placeholders
from thi_platform.intake.results import read_block
from thi_platform.intake.rows import LONGEST_QUOTE, Result, Rows
from thi_platform.intake.spelling import squashed
from thi_platform.intake.unread import unread_results
from thi_platform.intake.validation import EARLIEST_SAMPLE, LONGEST_ID, possible, unexpected
from thi_platform.intake.words import MISSING, YES_OR_NO, choice_named

_UNCALCULATED = "Its formula was never calculated. Open the file in a spreadsheet, recalculate it and save it."
_SUMMARY_ROW = r"(?i)^(total|totals|sum|average|avg|mean|median|min|max|minimum|maximum|count|limits?)\b[^\d]*$"


@dataclass(frozen=True)
class Conventions:
    """How to settle what a cell alone leaves open."""

    find_mark: MarkFinder
    orders: OrderFinder
    refuse_rows: bool = False
    serial_offset: int = 0


@dataclass(frozen=True)
class Records:
    readings: pa.Table
    """`unit_id`, `sampled_on`, `component`, `series`, `slot`, `excluded`, `qualifiers`, `sheet`, `source_row`, and
    some catalogue columns."""
    nameplates: pa.Table
    """`unit_id` and some nameplate items, with one row a unit."""
    checks: dict[str, int]
    """Failures of each expectation that was run."""
    serials: list[str]
    """The ids that are only serial numbers."""
    unread: pa.Table


def read_records(rows: Rows, conventions: Conventions) -> Records:
    """Afterwards `rows.live` marks the rows that were used."""
    layout = rows.layout
    if not (layout.has_results or layout.is_equipment_list):
        rows.skip(rows.live.copy(), "under a header that names no result")
    rows.unit_ids, serials = selection.unit_ids(rows)
    selection.select(rows)
    days, slots = _moments(rows, conventions)
    if not conventions.refuse_rows:
        _skip_footers(rows, days)
        selection.check_no_tap_changer_section(rows, ~np.isnan(days))
    selection.refuse_short(rows, ~np.isnan(days))
    electrical = read_electrical(rows, conventions.find_mark)
    results = read_block(rows, conventions.find_mark, conventions.refuse_rows)
    if electrical is not None:
        # Stands for the row's readings, so that the row is checked like any other.
        results[READING] = Result(np.where(rows.is_electrical, 0.0, np.nan), 0)
    measured = {name: result for name, result in results.items() if name in CATALOGUE}
    if layout.has_results:
        has_number = _any(measured, len(days), np.isfinite)
        rows.skip(np.isnan(days) & ~has_number & (not conventions.refuse_rows), "a footer or remark")
        rows.skip(~_any(measured, len(days), lambda numbers: ~np.isnan(numbers)), "no results")
    else:
        rows.skip((rows.block.extents <= 1) & ~filled(rows.unit_ids), "a footer or remark")
    flagged = _flagged(rows)
    as_read = {name: result.numbers.copy() for name, result in measured.items()}
    checks = _validate(rows, results, days)
    if layout.has_results:
        set_aside_placeholders(rows, measured, as_read, days)
        rows.refuse(~_any(measured, len(days), np.isfinite), "None of its values can be used.")
    check_ids_are_distinct(rows, measured)
    note_unread_columns(rows)
    unread = unread_results(rows, measured, as_read, days, rows.components, flagged, conventions.find_mark)
    if layout.profile.blank_gas:
        read_blank_gases(rows, measured)
    else:
        checks |= check_blank_gases(rows, measured)
    readings = _readings(rows, measured, days, slots, flagged)
    if electrical is not None:
        readings = with_electrical(readings, rows, electrical)
    rows.leave_out(flagged, "flagged as excluded")
    note_dangerous_skips(rows, conventions.find_mark)
    return Records(readings, _nameplates(rows, results, days), checks, serials, unread)


def _any(results: dict[str, Result], count: int, test: Callable[[Floats], Bools]) -> Bools:
    found = np.zeros(count, bool)
    for result in results.values():
        found |= test(result.numbers)
    return found


def _moments(rows: Rows, conventions: Conventions) -> tuple[Floats, Cells]:
    """Each row's day, and the time and sample number that tell two readings of one day apart."""
    layout, count = rows.layout, len(rows.block)
    days, times = np.full(count, np.nan), None
    if not layout.has_results:
        return days, blanks(count)
    if "sampled_on" in layout.place:
        dates, times = split_times(pc.if_else(rows.live, rows.cells("sampled_on"), ""))
        stated = layout.profile.date_order or layout.meanings[layout.place["sampled_on"]].date_order
        days = from_other_epoch(dates, read_days(dates, stated, conventions.orders), conventions.serial_offset)
    elif layout.profile.sampled_on:
        days[:] = (layout.profile.sampled_on - EPOCH).days
    if "time" in layout.place and (own := split_times(rows.cells("time"))[1]) is not None:
        times = own
    slots = blanks(count) if times is None else times
    if "sample_id" in layout.place:
        slots = pc.utf8_trim_whitespace(pc.binary_join_element_wise(slots, as_typed(rows.cells("sample_id")), " "))
    return days, pc.utf8_slice_codeunits(slots, 0, LONGEST_QUOTE)


def _skip_footers(rows: Rows, days: Floats) -> None:
    if not (undated := (np.isnan(days) | ("sampled_on" not in rows.layout.place)) & rows.live).any():
        return
    for index in {0, *(rows.layout.place.get(name, 0) for name in ("unit_id", "sampled_on"))}:
        rows.skip(undated & matching(rows.block.column(index), _SUMMARY_ROW), "a footer or remark")
    if not rows.layout.has_results:
        is_remark = (rows.block.extents == 1) & matching(rows.block.column(0), r"\S+\s+\S+\s+\S+|:")
        rows.skip(is_remark, "a footer or remark")


def _flagged(rows: Rows) -> Bools:
    def flag(text: str) -> int:
        return 0 if squashed(text) in MISSING else YES_OR_NO.get(squashed(text), -1)

    flags = translated(rows.cells("exclude"), flag, int)
    rows.refuse(flags < 0, "The exclude flag is neither yes nor no.", rows.layout.place.get("exclude"))
    return flags > 0


def _validate(rows: Rows, results: dict[str, Result], days: Floats) -> dict[str, int]:
    place = rows.layout.place
    columns = {"unit_id": pc.utf8_length(rows.unit_ids).to_numpy()}
    if rows.layout.has_results:
        columns["sampled_on"] = days
    columns |= {name: result.numbers for name, result in results.items()}
    suite = {name: possible(name) for name in columns}
    failures = unexpected({suite[name]: np.where(rows.live, values, np.nan) for name, values in columns.items()})
    broken = {name: failures[expectation] for name, expectation in suite.items()}

    no_id = 'It names no unit. If the id above is meant, put fill_down = ["unit_id"] in a profile.'
    rows.refuse(broken["unit_id"] & ~filled(rows.unit_ids), no_id, place.get("unit_id"))
    rows.refuse(broken["unit_id"], f"The unit id is longer than {LONGEST_ID} characters.", place.get("unit_id"))
    if rows.layout.has_results:
        dated = place.get("sampled_on")
        rows.refuse(np.isnan(days), "The sample date is missing or is not a date.", dated)
        rows.refuse(broken["sampled_on"] & (days > 0), "The sample date is in the future.", dated)
        rows.refuse(broken["sampled_on"], f"The sample date is before {EARLIEST_SAMPLE.year}.", dated)
    for name, result in results.items():
        if broken[name].any():
            entry = ENTRIES[name]
            is_formula = (result.numbers == UNREADABLE) & matching(rows.block.column(result.column), "^=")
            rows.set_aside(result, is_formula, _UNCALCULATED)
            rows.set_aside(result, result.numbers == UNREADABLE, f"It cannot be read as {entry.title}.")
            span = f"{entry.low:,.10g} to {entry.high:,.10g} {'in whole numbers' if entry.is_whole else entry.unit}"
            impossible = broken[name] & ~np.isnan(result.numbers)
            rows.set_aside(result, impossible, f"It is impossible: {entry.title} runs from {span.strip()}.")
    return {expectation.name: int(failed.sum()) for expectation, failed in failures.items()}


def _readings(rows: Rows, measured: dict[str, Result], days: Floats, slots: Cells, flagged: Bools) -> pa.Table:
    count = len(days)
    notes = [
        pc.if_else(np.isnan(result.numbers), None, pc.binary_join_element_wise(f"; {name}", result.qualifiers, " "))
        for name in CATALOGUE
        if (result := measured.get(name)) and result.qualifiers is not None
    ]
    joined = pc.binary_join_element_wise(blanks(count), *(note.fill_null("") for note in notes), "")
    columns = {
        "unit_id": rows.unit_ids,
        "sampled_on": pa.array(np.where(rows.live, np.nan_to_num(days), 0).astype(np.int32)).cast(pa.date32()),
        "component": rows.components,
        "series": stated_series(rows),
        "slot": _null_if_blank(slots),
        "excluded": flagged,
        "qualifiers": _null_if_blank(pc.utf8_slice_codeunits(joined, 2)),
        "sheet": pa.repeat(pa.scalar(rows.sheet, pa.string()), count),
        "source_row": rows.block.numbers.astype(np.int32),
    }
    table = pa.table(columns | {name: pa.array(result.numbers, from_pandas=True) for name, result in measured.items()})
    kept = rows.live & rows.layout.has_results
    return table if kept.all() else table.filter(kept)


def _null_if_blank(cells: Cells) -> pa.Array:
    return pc.if_else(filled(cells), cells, None)


def _nameplates(rows: Rows, results: dict[str, Result], days: Floats) -> pa.Table:
    """The newest word on each item."""
    items = {
        name: _null_if_blank(pc.utf8_slice_codeunits(as_typed(rows.cells(name)), 0, LONGEST_QUOTE))
        for name in NAMEPLATE_TEXT
        if name in rows.layout.place
    }
    items |= {name: pa.array(results[name].numbers, from_pandas=True) for name in NAMEPLATE_NUMBERS if name in results}
    if (ratings := items.pop("kv_ratings", None)) is not None:
        items["rated_kv"] = pc.coalesce(ratings, items.get("rated_kv", ratings))
    if "fluid" in items and "inhibited" not in items:
        # Lists give "uninhibited" as the type of oil.
        said = translated(rows.cells("fluid"), _inhibition, float)
        items["inhibited"] = pa.array(said, from_pandas=True)
    items = of_the_right_component(rows, items)
    used = np.flatnonzero(rows.live if items or not rows.layout.has_results else [])
    table = pa.table({"unit_id": rows.unit_ids} | items).take(used[np.argsort(days[used], kind="stable")])
    newest = table.group_by("unit_id", use_threads=False).aggregate([(name, "last") for name in items])
    if len(newest) < len(table):
        _note_disagreements(rows, items, newest)
    columns = {name: _as_stored(NAMEPLATE[name], newest[f"{name}_last"]) for name in items}
    return pa.table({"unit_id": newest["unit_id"]} | columns)


def _note_disagreements(rows: Rows, items: dict[str, pa.Array], newest: pa.Table) -> None:
    """Of the items that can change a grade."""
    unit = pc.index_in(rows.unit_ids, newest["unit_id"].combine_chunks())
    for name, values in items.items():
        if NAMEPLATE[name].grades and name in rows.layout.place:
            differs = pc.not_equal(values, newest[f"{name}_last"].combine_chunks().take(unit)).fill_null(False)
            cause = "A newer row of the file gives the unit another value for this, and that one counts."
            rows.note_units(differs.to_numpy(zero_copy_only=False), cause, rows.layout.place[name], Check.NAMEPLATE)


def _inhibition(fluid: str) -> int | None:
    return None if squashed(fluid) in YES_OR_NO else choice_named(NAMEPLATE["inhibited"], fluid)


def _as_stored(item: Item, values: pa.ChunkedArray) -> pa.ChunkedArray:
    if item.kind == "choice":
        return pa.array(list(item.choices)).take(values.cast(pa.int8()))
    return values.cast({"whole": pa.int16(), "flag": pa.bool_()}.get(item.kind, values.type), safe=False)
