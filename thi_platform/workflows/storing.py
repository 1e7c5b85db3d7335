"""A file's records into the database, and out of it again. All of it happens in the caller's transaction."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.checks import Check
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.reading import PROGRESS, Batch
from thi_platform.intake.report import FileReport
from thi_platform.intake.rows import ISSUES
from thi_platform.intake.slips import Known, find_slips
from thi_platform.intake.spelling import quoted
from thi_platform.standards.limits import Limits
from thi_platform.store import earlier, files, nameplates, readings, scratch, serials
from thi_platform.store.connection import Connection
from thi_platform.store.unread import add_unread
from thi_platform.workflows.merging import merge_again, merge_staged
from thi_platform.workflows.set_aside import worth_keeping

_NEAR = (
    "These ids differ only in case, punctuation or leading zeros, and were loaded as two units. If they are one, "
    "join them with `thi record alias FIRST SECOND`, or put strip_zeros = true in a profile."
)
_MOVED = (
    "The id was known with another serial number or station. If this is another transformer, withdraw the file and "
    'give it its own id, as with unit_id = "{station} {unit_id}" in a profile.'
)
_CHANGED = "The file changes the nameplate. If the old value is right, withdraw the file or load a list that gives it."
_TWIN = (
    "The first id is the serial number of the second, and they were kept as two units: several have that number, the "
    "first has an engineer's decision, or one file names both. If they are one, join them with "
    "`thi record alias FIRST SECOND`."
)


@dataclass
class Stored:
    accepted: int
    has_news: bool
    has_repeats: bool
    corrects: bool
    """Whether it changed a result or a nameplate that was on record."""
    corrected: list[pd.DataFrame]
    """`unit_key` and `sampled_on` of the samples in which it changed a result."""


def prepare(db: Connection) -> None:
    """Once for a connection, outside any transaction."""
    scratch.create(db, readings.SCRATCH | nameplates.SCRATCH)


def store_file(
    db: Connection, file_id: int, batches: Iterator[Batch], report: FileReport, limits: Limits, check_ids: bool = True
) -> Stored:
    """With its issues. Whatever it gave before, and has not been withdrawn, stays."""
    staging = _Staging(db, file_id)
    known = Known(partial(earlier.years_built, db), partial(earlier.samples_before, db))
    for batch in staging.placed(batches):
        # When a file is only read again, the doubts about its units are still on record.
        files.add_issues(db, file_id, batch.issues if check_ids else batch.issues.filter(pc.field("scope") != "unit"))
        slips, doubted = find_slips(batch.readings, batch.nameplates, known, report if check_ids else FileReport(""))
        if check_ids:
            files.add_issues(db, file_id, slips)
        staging.add(batch)
        found = pa.concat_tables([batch.unread.select(doubted.column_names), doubted])
        if len(found) and len(unread := worth_keeping(db, found, limits)):
            add_unread(db, file_id, unread)
    if check_ids:
        _report_doubts(db, file_id, report, staging.doubts_about_ids())
    stored = staging.finish(report.name)
    files.note_effects(db, file_id, stored.has_repeats, stored.corrects)
    return stored


def restore_repeats(db: Connection, file_id: int, name: str, batches: Iterator[Batch], unit_keys: list[int]) -> None:
    """Stores what a loaded file says of these units, and was left out for repeating what is now gone."""
    staging = _Staging(db, file_id)
    for batch in staging.placed(batches):
        staging.add(batch, pa.array(unit_keys, pa.int32()))
    staging.finish(name)


class _Staging:
    """One file on its way in."""

    def __init__(self, db: Connection, file_id: int) -> None:
        self.db, self.file_id = db, file_id
        self.newest_old_key = nameplates.newest_key(db)
        self.names: set[str] = set()
        self.has_new_units = self.names_places = False
        self.entries = self.equipment_rows = self.stored = self.new_samples = self.waiting = 0

    def placed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """With serial numbers replaced by their owners' ids. The next is read while the server stores this one."""
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(next, batches, None)
            while batch := coming.result():
                coming = reader.submit(next, batches, None)
                owners = batch.serials and serials.owners(self.db, batch.serials)
                yield batch.with_owners(owners) if owners else batch

    def add(self, batch: Batch, only: pa.Array | None = None) -> None:
        entries, samples = nameplates.with_keys(self.db, batch.nameplates, batch.readings)
        if only is not None:
            entries, samples = (table.filter(pc.is_in(table["unit_key"], only)) for table in (entries, samples))
        newest_key = max(pc.max(table["unit_key"]).as_py() or 0 for table in (entries, samples))
        self.has_new_units |= newest_key > self.newest_old_key
        if len(entries):
            nameplates.stage(self.db, entries, self.entries)
            self.entries += len(entries)
            self.equipment_rows += len(entries) * batch.is_equipment_list
            self.names_places |= not {"serial_number", "station"}.isdisjoint(entries.column_names)
        if len(samples):
            stored, usable = readings.add(self.db, self.file_id, samples)
            self.stored, self.new_samples = self.stored + stored, self.new_samples + usable
            self.waiting += len(samples) - stored
            self.names.update(samples.column_names)

    def doubts_about_ids(self) -> list[tuple[str, str, str]]:
        """The unit, the text in question and the cause."""
        near = nameplates.near_matches(self.db, self.newest_old_key) if self.has_new_units else []
        moved = nameplates.contradicted(self.db) if self.names_places else []
        changed = nameplates.changed(self.db, self.newest_old_key) if self.entries else []
        return (
            [(unit, f"{quoted(unit)}: {item} {old}, now {new}", _CHANGED) for unit, item, old, new in changed]
            + [(new, f"{quoted(new)} and {quoted(old)}", _NEAR) for new, old in near]
            + [(unit, f"{quoted(unit)}: {quoted(old)}, now {quoted(new)}", _MOVED) for unit, old, new in moved]
        )

    def finish(self, name: str) -> Stored:
        db, file_id = self.db, self.file_id
        entered, corrects, has_repeats = nameplates.store(db, file_id) if self.entries else (0, False, False)
        accepted, corrected = self.new_samples + min(entered, self.equipment_rows), []
        if self.waiting:
            added, repeats = readings.store_lone(db, file_id, [name for name in CATALOGUE if name in self.names])
            accepted, has_repeats = accepted + added, has_repeats or repeats
            for turn, days in enumerate(readings.contested_days(db)):
                if turn % 3 == 1:
                    PROGRESS.info("%s: merging with the samples on record", name)
                added, repeats, changed = merge_staged(db, days, file_id)
                accepted, has_repeats = accepted + added, has_repeats or repeats
                corrected += [changed] if len(changed) else []
        has_news = _end(db, self.newest_old_key) > 0 or entered + accepted > 0
        return Stored(accepted, has_news, has_repeats, corrects or bool(corrected), corrected)


def _end(db: Connection, newest_old_key: int) -> int:
    touched = readings.tell_the_night(db, newest_old_key)
    scratch.empty(db, "incoming", "contested", "touched", "described", "affected")
    return touched


def settle_twins(db: Connection, file_id: int, report: FileReport) -> None:
    """Once a file is stored. Not when one is only read again, or two files could mark each other for ever."""
    twins = serials.settle_twins(db, file_id)
    _report_doubts(db, file_id, report, [(twin, f"{quoted(twin)} and {quoted(owner)}", _TWIN) for twin, owner in twins])


def withdraw_records(db: Connection, file_id: int) -> pd.DataFrame:
    """Returns the `unit_key` of each unit whose results it concerned."""
    files.clear_issues(db, file_id)
    scratch.empty(db, "taken", "taken_entries")
    keys = readings.withdraw(db, file_id)
    nameplates.withdraw(db, file_id)
    settle_contested(db)
    return pd.DataFrame({"unit_key": keys}, dtype="int32")


def withdraw_nameplates(db: Connection, file_id: int) -> None:
    """So that they can be read afresh."""
    nameplates.withdraw(db, file_id)
    scratch.empty(db, "affected", "taken_entries")


def settle_contested(db: Connection) -> None:
    """Gives the days in `contested` a current row again, from their readings in force."""
    for days in readings.contested_days(db):
        merge_again(db, days)
    _end(db, nameplates.newest_key(db))


def _report_doubts(db: Connection, file_id: int, report: FileReport, found: list[tuple[str, str, str]]) -> None:
    if found:
        rows = [{"scope": "unit", "unit_id": unit, "raw_text": text, "cause": cause} for unit, text, cause in found]
        rows = [
            row | {"check_name": Check.NAMEPLATE.value} if row["cause"] in (_CHANGED, _MOVED) else row for row in rows
        ]
        files.add_issues(db, file_id, issues := pa.Table.from_pylist(rows, ISSUES))
        report.add_issues(issues)
