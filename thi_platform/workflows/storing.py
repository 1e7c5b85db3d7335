"""A file's records into the database, and out of it again. All of it happens in the caller's transaction."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.merge import merge_days, same_results
from thi_platform.intake.reading import PROGRESS, Batch
from thi_platform.intake.report import FileReport
from thi_platform.intake.rows import ISSUES
from thi_platform.intake.spelling import quoted
from thi_platform.store import files, nameplates, readings, serials
from thi_platform.store.connection import Connection
from thi_platform.store.readings import DAY

_SLOT = [*DAY, "slot"]
_NEAR = (
    "These ids differ only in case, punctuation or leading zeros, and were loaded as two units. If they are one, "
    "withdraw the file and mend the id, or put strip_zeros = true in a profile."
)
_MOVED = (
    "The id was known with another serial number or station. If this is another transformer, withdraw the file and "
    'give it its own id, as with unit_id = "{station} {unit_id}" in a profile.'
)
_TWIN = (
    "The first id is the serial number of the second, and they were kept as two units: several have that number, the "
    "first has an engineer's decision, or one file names both. If they are one, withdraw the file and give it the id."
)


def store_batches(db: Connection, file_id: int, batches: Iterator[Batch], report: FileReport) -> None:
    files.clear_issues(db, file_id)
    newest_old_key = nameplates.begin(db)
    readings.begin(db)
    names: set[str] = set()
    equipment_rows = new_samples = 0
    for batch in _read_ahead(batches):
        if batch.serials and (owners := serials.owners(db, batch.serials)):
            batch = batch.with_owners(owners)
        files.add_issues(db, file_id, batch.issues)
        if len(batch.nameplates):
            nameplates.stage(db, batch.nameplates)
            equipment_rows += len(batch.nameplates) * batch.is_equipment_list
        if len(batch.readings):
            new_samples += readings.add(db, file_id, nameplates.with_keys(db, batch.readings))
            names.update(batch.readings.column_names)
    _report_doubts(db, file_id, report, _doubts_about_ids(db, newest_old_key))
    added, repeats_readings = readings.store_lone(db, file_id, [name for name in CATALOGUE if name in names])
    new_entries, repeats_entries = nameplates.store(db, file_id)
    new_samples, has_repeats = new_samples + added, repeats_readings or repeats_entries
    for turn, days in enumerate(readings.contested_days(db)):
        if turn % 3 == 1:
            PROGRESS.info("%s: merging with the samples on record", report.name)
        added, repeated = _merge(db, days, file_id)
        new_samples, has_repeats = new_samples + added, has_repeats or repeated
    readings.end(db, newest_old_key)
    nameplates.end(db)
    files.note_repeats(db, file_id, has_repeats)
    report.settle(new_samples + min(new_entries, equipment_rows))


def settle_twins(db: Connection, file_id: int, report: FileReport) -> None:
    """Once a file is stored. Not when one is only read again, or two files could mark each other for ever."""
    twins = serials.settle_twins(db, file_id)
    _report_doubts(db, file_id, report, [(twin, f"{quoted(twin)} and {quoted(owner)}", _TWIN) for twin, owner in twins])


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """The next batch is read while the server stores this one."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while batch := coming.result():
            coming = reader.submit(next, batches, None)
            yield batch


def withdraw_records(db: Connection, file_id: int) -> None:
    newest_key = nameplates.begin(db)
    readings.begin(db)
    readings.withdraw(db, file_id)
    for days in readings.contested_days(db):
        readings.store_merged(db, days.iloc[:0], merge_days(days, DAY))
    nameplates.withdraw(db, file_id)
    readings.end(db, newest_key)
    nameplates.end(db)
    files.doubt_repeats(db, file_id)


def _merge(db: Connection, days: pd.DataFrame, file_id: int) -> tuple[int, bool]:
    """Returns how many days gained a sample, and whether any reading was left out as a repeat."""
    is_staged = days["file_id"].isna()
    days = days.fillna({"file_id": file_id}).astype({"file_id": "int32"})
    staged, earlier, current = days[is_staged], days[~is_staged & ~days["is_merge"]], days[days["is_current"]]
    news = staged
    # Later files are not consulted, so that withdrawing a file can concern only the files after it.
    if len(elders := earlier[earlier["file_id"] <= file_id]):
        slots = merge_days(pd.concat([elders, staged]), _SLOT)
        news = staged.merge(slots.loc[~same_results(slots, merge_days(elders, _SLOT), _SLOT), _SLOT])
    if news.empty:
        return 0, True
    merged = merge_days(pd.concat([earlier.merge(news[DAY].drop_duplicates()), news]), DAY)
    readings.store_merged(db, news, merged)
    usable = merged.loc[~merged["excluded"], DAY]
    return len(usable) - len(usable.merge(current.loc[~current["excluded"], DAY])), len(news) < len(staged)


def _doubts_about_ids(db: Connection, newest_old_key: int) -> list[tuple[str, str, str]]:
    """The unit, the text in question and the cause."""
    found = [
        (new, f"{quoted(new)} and {quoted(old)}", _NEAR) for new, old in nameplates.near_matches(db, newest_old_key)
    ]
    return found + [
        (unit, f"{quoted(unit)}: {quoted(old)}, now {quoted(new)}", _MOVED)
        for unit, old, new in nameplates.contradicted(db)
    ]


def _report_doubts(db: Connection, file_id: int, report: FileReport, doubts: list[tuple[str, str, str]]) -> None:
    rows = [{"scope": "unit", "unit_id": unit, "raw_text": text, "cause": cause} for unit, text, cause in doubts]
    files.add_issues(db, file_id, issues := pa.Table.from_pylist(rows, ISSUES))
    report.add_issues(issues)
