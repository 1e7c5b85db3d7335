"""Loading files, the inbox and the staging table. A file is stored whole or not at all."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psycopg
import pyarrow as pa
from pyarrow import csv

from thi_platform.errors import ConflictError, ThiError
from thi_platform.hosting.database import connect
from thi_platform.intake.formats import check_file
from thi_platform.intake.profile import Profile, load_profile, parse_profile
from thi_platform.intake.reading import Batch, read_file
from thi_platform.intake.report import FileReport
from thi_platform.settings import Settings
from thi_platform.store import arrivals, files, readings, serials
from thi_platform.store.connection import Connection, exclusive
from thi_platform.store.watch import staged_rows
from thi_platform.workflows import storing
from thi_platform.workflows.corrections import Corrections
from thi_platform.workflows.inbox import Arrival, earlier_sightings, finished_arriving, text_of

STAGING = "thi_data.staging"
_STAGED = Profile(date_order="ymd", decimal=".", encoding="utf-8", header_row=1)
_STAGED_AT_ONCE = 1_000_000


def load_files(settings: Settings, paths: Sequence[Path], profile: Profile | Path | None = None) -> list[FileReport]:
    """Content that is on record is read again with another profile, or if a later file has said otherwise."""
    profile = load_profile(profile)
    with loader(settings) as turn:
        # A list that is given again, with a file and then its correction, must not undo and redo the correction.
        hashes = [_hash(path) for path in paths] if len(paths) > 1 else []
        return [turn.load(path, text_of(path.name), profile, to_come=hashes[at + 1 :]) for at, path in enumerate(paths)]


def load_pending(settings: Settings) -> list[FileReport]:
    """The inbox and the staging table."""
    settings.inbox.mkdir(parents=True, exist_ok=True)
    with loader(settings) as turn:
        db, waiting = turn.db, finished_arriving(turn.db, settings)
        reports = [report for arrival in waiting if (report := turn.take(arrival, is_last=arrival is waiting[-1]))]
        taken = _STAGED_AT_ONCE if staged_rows(db)[0] is not None else 0
        while taken == _STAGED_AT_ONCE:
            with db.transaction(), turn.scratch() as path:
                with path.open("wb") as stream:
                    taken = arrivals.take_staged(db, stream, _STAGED_AT_ONCE)
                reports.append(turn.load(path, STAGING, _STAGED))
    return reports


def load_frame(settings: Settings, frame: pd.DataFrame, name: str) -> FileReport:
    """As a CSV file of that name would be loaded."""
    with loader(settings) as turn, turn.scratch() as path:
        csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)
        return turn.load(path, name, Profile(decimal=".", encoding="utf-8"), given=name)


def reload_file(settings: Settings, file_id: int, revise: Callable[[Profile], Profile] = lambda old: old) -> FileReport:
    """From the original that was kept, with what `revise` makes of the profile that it had."""
    with loader(settings) as turn:
        entry = files.entry(turn.db, file_id)
        if not entry.is_kept:
            raise ConflictError(f"File {file_id} could not be opened, so there is no original. Load it again.")
        with turn.original(entry) as path:
            return turn.read(path, entry.name, revise(parse_profile(entry.profile)), entry)


def withdraw_file(settings: Settings, file_id: int) -> FileReport:
    """The report has its name, and the floors that the withdrawal lifted."""
    with loader(settings) as turn:
        return turn.withdraw(file_id)


@contextmanager
def loader(settings: Settings) -> Iterator["Loader"]:
    """Waits for any other load to end."""
    with connect(settings) as db, exclusive(db, "load"), tempfile.TemporaryDirectory(prefix="thi-") as folder:
        storing.prepare(db)
        turn = Loader(db, Corrections(db, settings), Path(folder))
        yield turn
        turn.read_again()
        turn.corrections.confirm()


def _hash(path: Path) -> str | None:
    with suppress(OSError, ThiError):
        check_file(path)
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


class Loader:
    """One turn at changing what the files say."""

    def __init__(self, db: Connection, corrections: Corrections, folder: Path) -> None:
        self.db, self.corrections, self._folder = db, corrections, folder

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.NamedTemporaryFile(dir=self._folder) as file:
            yield Path(file.name)

    @contextmanager
    def original(self, entry: files.Entry) -> Iterator[Path]:
        with self.scratch() as path:
            with path.open("wb") as stream:
                stream.writelines(files.original(self.db, entry.file_id))
            yield path

    def take(self, arrival: Arrival, is_last: bool) -> FileReport | None:
        """There is no report of a file that was only touched or moved."""
        db, report, sha256 = self.db, None, _hash(arrival.path)
        with db.transaction():
            if not is_last:
                arrivals.commit_lazily(db)
            known = earlier_sightings(db, arrival, sha256)
            if arrival.profile_stamp not in known:
                report = self.load(arrival.path, arrival.name, arrival.profile, revive=False, is_news=not known)
            arrivals.mark_read(db, arrival.name, arrival.signature, sha256)
        return report

    def load(
        self,
        path: Path,
        name: str,
        source: Profile | Path | None,
        given: str = "",
        revive: bool = True,
        is_news: bool = True,
        to_come: Collection[str | None] = (),
    ) -> FileReport:
        """Without `revive`, a withdrawn file stays so even under a new profile, which may be meant for its neighbours.

        Without `is_news`, nobody has sent it again, so it does not get the last word back.
        """
        db = self.db
        # A copy is read, so that what is kept is what was loaded, even if the sender writes again.
        with self.scratch() as copy, db.transaction():
            try:
                check_file(path)
                profile = load_profile(source)
            except ThiError as error:
                return self._refuse(FileReport(name, file_id=files.add(db, name)), "", error)
            shutil.copyfile(path, copy)
            sha256, given = _hash(copy), given or profile.given()

            def entered() -> files.Entry:
                return files.Entry(files.add(db, name, copy, sha256, given), name, "new", "")

            entry = files.find(db, sha256, given) or entered()
            is_settled = entry.status in ("loaded", "withdrawn") and profile.as_toml() in ("", entry.profile)
            if entry.status == "withdrawn" and (is_settled or not revive):
                return FileReport(name, "withdrawn", file_id=entry.file_id)
            if not is_settled:
                return self.read(copy, name, profile, entry)
            if is_news and files.is_corrected_since(db, entry.file_id, list(filter(None, to_come))):
                with suppress(ThiError), db.transaction():
                    report = FileReport(name)
                    if not self._store(copy, report, parse_profile(entry.profile), entered()):
                        raise psycopg.Rollback
                    return report
            return FileReport(name, "duplicate", file_id=entry.file_id)

    def read(self, path: Path, name: str, profile: Profile, entry: files.Entry) -> FileReport:
        # A fault in the limits file is not this file's fault.
        _ = self.corrections.limits
        report = FileReport(name)
        try:
            with self.db.transaction():
                self._store(path, report, profile, entry)
        except ThiError as error:
            if entry.status in ("new", "refused"):
                return self._refuse(report, profile.as_toml(), error)
            return report.as_refused(f"{error} File {entry.file_id} stays as it was.")
        return report

    def _store(self, path: Path, report: FileReport, profile: Profile, entry: files.Entry) -> bool:
        """Returns whether the file had news."""
        db, file_id, name = self.db, entry.file_id, report.name
        report.file_id = file_id
        taken_back = None
        if entry.status != "new":
            serials.doubt_matches(db, file_id)
            taken_back = storing.withdraw_records(db, file_id)
            files.doubt_repeats(db, file_id)
        stored = storing.store_file(db, file_id, _batches(path, name, profile, report), report, self.corrections.limits)
        report.settle(stored.accepted)
        storing.settle_twins(db, file_id, report)
        files.settle(db, file_id, profile.as_toml(), vars(report))
        if taken_back is not None and len(taken_back):
            self.corrections.suspect(report, f"Reading {name} again", taken_back)
        if stored.corrected:
            self.corrections.suspect(report, f"A correction in {name}", pd.concat(stored.corrected))
        return stored.has_news

    def _refuse(self, report: FileReport, profile: str, error: ThiError) -> FileReport:
        report = report.as_refused(text_of(str(error)))
        assert report.file_id is not None
        with self.db.transaction():
            files.settle(self.db, report.file_id, profile, vars(report))
        return report

    def withdraw(self, file_id: int) -> FileReport:
        db = self.db
        with db.transaction():
            entry = files.entry(db, file_id)
            if entry.status == "withdrawn":
                raise ConflictError(f"File {file_id} is already withdrawn.")
            serials.doubt_matches(db, file_id)
            taken_back = storing.withdraw_records(db, file_id)
            files.mark_withdrawn(db, file_id)
            # Later files left out what they repeated. The next export usually says it all again, and ends the search.
            for later in files.later_with_repeats(db, file_id):
                if not (keys := readings.not_said_again(db, file_id, later.file_id)):
                    break
                with self._or_give_up(later), self.original(later) as path:
                    batches = _batches(path, later.name, parse_profile(later.profile), FileReport(later.name))
                    storing.restore_repeats(db, later.file_id, later.name, batches, keys)
            self.read_again()
            report = FileReport(entry.name, "withdrawn", file_id=file_id)
            self.corrections.suspect(report, f"The withdrawal of {entry.name}", taken_back)
        return report

    def read_again(self) -> None:
        """Rows that were left out, as repeats or by an older release, may be needed now.

        Rows that were placed by their serial numbers are placed again, once more or less is known of those.
        """
        db = self.db
        while entry := files.next_to_reread(db):
            report, limits = FileReport(entry.name, file_id=entry.file_id), self.corrections.limits
            with self._or_give_up(entry), self.original(entry) as path:
                if entry.relies_on_serials:
                    storing.withdraw_records(db, entry.file_id)
                    files.doubt_repeats(db, entry.file_id)
                storing.withdraw_nameplates(db, entry.file_id)
                files.clear_issues(db, entry.file_id, but_of_units=True)
                batches = _batches(path, entry.name, parse_profile(entry.profile), report)
                stored = storing.store_file(db, entry.file_id, batches, report, limits, entry.relies_on_serials)
                if (before := files.report_of(db, entry.file_id))["skipped"] != report.skipped:
                    report.settle(min(stored.accepted + before["accepted"], report.merged))
                    files.correct_report(db, entry.file_id, vars(report))

    @contextmanager
    def _or_give_up(self, entry: files.Entry) -> Iterator[None]:
        """If the file can no longer be read, all that it gave stays as it was."""
        try:
            with self.db.transaction():
                yield
        except ThiError as error:
            cause = f"Rows that were left out of it may be missing, since it can no longer be read. {error}"
            files.give_up_rereading(self.db, entry.file_id, text_of(cause))


def _batches(path: Path, name: str, profile: Profile, report: FileReport) -> Iterator[Batch]:
    return read_file(path, profile, report, refuse_rows=name == STAGING)
