"""Which files in the inbox wait to be loaded. Files stay where they were put, and the database remembers them."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import arrivals
from thi_platform.store.connection import Connection

PROFILE_NAME = "profile.toml"
QUIET_SECONDS = 10
_IN_TRANSIT = (".tmp", ".part", ".partial", ".filepart", ".crdownload", ".swp", "~")
_NOT_DATA = (".toml", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Arrival:
    path: Path
    name: str
    """Its path within the inbox."""
    profile: Path | None
    signature: str
    """Changes when the file or its profile does."""
    changed_at: float

    @property
    def profile_stamp(self) -> str:
        return self.signature.split(" ")[-1]

    @property
    def is_settled(self) -> bool:
        return abs(time.time() - self.changed_at) >= QUIET_SECONDS


def text_of(path: Path | str) -> str:
    """A name may hold bytes that are not text, which PostgreSQL would refuse."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def _arrivals(inbox: Path) -> Iterator[Arrival]:
    profiles: dict[Path, Path | None] = {}
    for top, folders, names in os.walk(inbox):
        folder = Path(top)
        folders[:] = [name for name in folders if not name.startswith(".")]
        own = (folder / name for name in sorted(names) if name.lower() == PROFILE_NAME)
        profile = profiles[folder] = next(own, profiles.get(folder.parent))
        stamp = ""
        with suppress(OSError):
            stamp = hashlib.sha256(profile.read_bytes()).hexdigest() if profile else ""
        for name in names:
            if name.startswith((".", "~$")) or name.lower().endswith(_IN_TRANSIT + _NOT_DATA):
                continue
            # It may have been renamed since it was listed.
            with suppress(OSError):
                status = (path := folder / name).stat()
                signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {stamp}"
                yield Arrival(path, text_of(path.relative_to(inbox)), profile, signature, status.st_mtime)


def unread(db: Connection, settings: Settings) -> list[Arrival]:
    """Oldest first, since a later file corrects an earlier one."""
    known = arrivals.signatures(db)
    found = (arrival for arrival in _arrivals(settings.inbox) if known.get(arrival.name) != arrival.signature)
    return sorted(found, key=lambda arrival: (arrival.changed_at, arrival.name))


def earlier_sightings(db: Connection, arrival: Arrival, sha256: str | None) -> set[str]:
    """The stamps of the profiles that this very file has been read with, if it has only been touched or moved since.

    A copy that is sent anew is another file, though its content is the same.
    """
    size, written = arrival.signature.split(" ")[:2]
    stamps = set()
    for name, signature, is_gone in arrivals.with_content(db, arrival.name, sha256) if sha256 else ():
        was_size, was_written, _, stamp = signature.split(" ")
        if was_size == size and (was_written == written if is_gone else name == arrival.name):
            stamps.add(stamp)
    return stamps


def finished_arriving(db: Connection, settings: Settings) -> list[Arrival]:
    """Waits for files that were written a moment ago, and leaves those that are still growing for the next run."""
    arrivals.note_gone(db, [arrival.name for arrival in _arrivals(settings.inbox)])
    first = unread(db, settings)
    if all(arrival.is_settled for arrival in first):
        return first
    newest = max(arrival.changed_at for arrival in first if not arrival.is_settled)
    time.sleep(min(max(newest + QUIET_SECONDS - time.time(), 0), QUIET_SECONDS))
    unchanged = set(first)
    return [arrival for arrival in unread(db, settings) if arrival in unchanged]


def waiting_files(settings: Settings) -> list[Path]:
    with connect(settings) as db:
        return [arrival.path for arrival in unread(db, settings) if arrival.is_settled]
