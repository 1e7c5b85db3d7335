"""Loading files, the inbox and the staging table. A file is stored whole or not at all."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.intake.formats import check_file
from thi_platform.intake.profile import Profile, load_profile, parse_profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport
from thi_platform.settings import Settings
from thi_platform.store import arrivals, files, serials
from thi_platform.store.connection import Connection, exclusive
from thi_platform.store.watch import staged_rows
from thi_platform.workflows.inbox import finished_arriving, text_of
from thi_platform.workflows.storing import settle_twins, store_batches, withdraw_records

STAGING = "thi_data.staging"
_STAGED = Profile(date_order="ymd", decimal=".", encoding="utf-8", header_row=1)
_STAGED_AT_ONCE = 1_000_000


def load_files(settings: Settings, paths: Sequence[Path], profile: Profile | Path | None = None) -> list[FileReport]:
    """Content that was loaded or withdrawn before is read again only with another profile."""
    profile = load_profile(profile)
    with _loader(settings) as db:
        return [_load(db, path, text_of(path.name), profile) for path in paths]


def load_pending(settings: Settings) -> list[FileReport]:
    """The inbox and the staging table."""
    settings.inbox.mkdir(parents=True, exist_ok=True)
    reports = []
    with _loader(settings) as db:
        for arrival in finished_arriving(db, settings):
            with db.transaction():
                reports.append(_load(db, arrival.path, arrival.name, arrival.profile, revive=False))
                arrivals.mark_read(db, arrival.name, arrival.signature)
        taken = _STAGED_AT_ONCE if staged_rows(db)[0] is not None else 0
        while taken == _STAGED_AT_ONCE:
            with db.transaction(), _scratch() as path:
                with path.open("wb") as stream:
                    taken = arrivals.take_staged(db, stream, _STAGED_AT_ONCE)
                reports.append(_load(db, path, STAGING, _STAGED))
    return reports


def load_frame(settings: Settings, frame: pd.DataFrame, name: str) -> FileReport:
    """As a CSV file of that name would be loaded."""
    with _loader(settings) as db, _scratch() as path:
        csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)
        return _load(db, path, name, Profile(decimal=".", encoding="utf-8"), given=name)


def reload_file(settings: Settings, file_id: int, revise: Callable[[Profile], Profile] = lambda old: old) -> FileReport:
    """From the original that was kept, with what `revise` makes of the profile that it had."""
    with _loader(settings) as db:
        entry = files.entry(db, file_id)
        if not entry.is_kept:
            raise ThiError(
                f"File {file_id} could not be opened, so there is no original. Pass it to `thi ingest` again."
            )
        with _original(db, entry) as path:
            return _read(db, path, entry.name, revise(parse_profile(entry.profile)), entry)


def withdraw_file(settings: Settings, file_id: int) -> str:
    """Returns its name."""
    with _loader(settings) as db, db.transaction():
        entry = files.entry(db, file_id)
        if entry.status == "withdrawn":
            raise ThiError(f"File {file_id} is already withdrawn.")
        serials.doubt_matches(db, file_id)
        withdraw_records(db, file_id)
        files.mark_withdrawn(db, file_id)
        _read_again(db)
    return entry.name


@contextmanager
def _loader(settings: Settings) -> Iterator[Connection]:
    with connect(settings) as db, exclusive(db, "load"):
        yield db
        _read_again(db)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="thi-") as folder:
        yield Path(folder, "file")


@contextmanager
def _original(db: Connection, entry: files.Entry) -> Iterator[Path]:
    with _scratch() as path:
        with path.open("wb") as stream:
            stream.writelines(files.original(db, entry.file_id))
        yield path


def _load(
    db: Connection, path: Path, name: str, source: Profile | Path | None, given: str = "", revive: bool = True
) -> FileReport:
    """Without `revive`, a withdrawn file stays so even under a new profile, which may be meant for its neighbours."""
    # A copy is read, so that what is kept is what was loaded, even if the sender writes again.
    with _scratch() as copy, db.transaction():
        try:
            check_file(path)
            profile = load_profile(source)
        except ThiError as error:
            return _refuse(db, files.add(db, name), name, "", error)
        shutil.copyfile(path, copy)
        with copy.open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        given = given or profile.given()
        entry = files.find(db, sha256, given)
        if entry is None:
            entry = files.Entry(files.add(db, name, copy, sha256, given), name, "new", "")
        elif (entry.status == "withdrawn" and not revive) or (
            entry.status != "refused" and profile.as_toml() in ("", entry.profile)
        ):
            return FileReport(name, "duplicate" if entry.status == "loaded" else "withdrawn", file_id=entry.file_id)
        return _read(db, copy, name, profile, entry)


def _read(db: Connection, path: Path, name: str, profile: Profile, entry: files.Entry) -> FileReport:
    report = FileReport(name, file_id=entry.file_id)
    try:
        with db.transaction():
            if entry.status != "new":
                serials.doubt_matches(db, entry.file_id)
                withdraw_records(db, entry.file_id)
            store_batches(db, entry.file_id, read_file(path, profile, report, refuse_rows=name == STAGING), report)
            settle_twins(db, entry.file_id, report)
            files.settle(db, entry.file_id, profile.as_toml(), vars(report))
    except ThiError as error:
        if entry.status in ("new", "refused"):
            return _refuse(db, entry.file_id, name, profile.as_toml(), error)
        return FileReport(name, "refused", f"{error} File {entry.file_id} stays as it was.", entry.file_id)
    return report


def _refuse(db: Connection, file_id: int, name: str, profile: str, error: ThiError) -> FileReport:
    report = FileReport(name, "refused", text_of(str(error)), file_id)
    with db.transaction():
        files.settle(db, file_id, profile, vars(report))
    return report


def _read_again(db: Connection) -> None:
    """Rows that were left out as repeats are needed once what they repeated is gone.

    Rows that were placed by their serial numbers are placed again, once more or less is known of those.
    """
    while entry := files.next_to_reread(db):
        report = FileReport(entry.name)
        try:
            with db.transaction(), _original(db, entry) as path:
                if entry.relies_on_serials:
                    withdraw_records(db, entry.file_id)
                batches = read_file(path, parse_profile(entry.profile), report, entry.name == STAGING)
                store_batches(db, entry.file_id, batches, report)
        except ThiError as error:
            cause = f"Rows that relied on another file may be missing, since this one can no longer be read. {error}"
            files.give_up_rereading(db, entry.file_id, text_of(cause))
