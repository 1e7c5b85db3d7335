"""Actions that were answered as pending. Whoever left the page must still learn that one was not done."""

import hashlib
import logging
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import msgspec

from thi_platform.errors import ThiError
from thi_platform.private_files import private_folder, write_private

_STOPPED = "The workbench stopped while it was pending. Look whether it is on record, and if not, do it again."
_log = logging.getLogger("thi.web")


class Undone(msgspec.Struct):
    key: str
    about: str
    note: str
    """What the person wrote, so that they need not write it again."""
    cause: str = _STOPPED


def plain_cause(error: BaseException) -> str:
    return str(error) if isinstance(error, ThiError) else "The workbench's log has the cause."


class Pending:
    """Each is a file until it succeeds or is dismissed: the database may be what failed, and the process may end."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._at_work: set[Path] = set()
        self._lock = threading.RLock()

    def follow(self, who: str, action: Undone, started: Future[Any]) -> None:
        file = self._file(who, action.key)
        with self._lock:
            if file not in self._at_work:
                private_folder(file.parent)
                write_private(file, msgspec.json.encode(action).decode())
                self._at_work.add(file)
                started.add_done_callback(lambda done: self._settle(file, action, done.exception()))

    def undone(self, who: str) -> list[Undone]:
        with self._lock:
            files = sorted(set(self._file(who, "").parent.glob("*.json")) - self._at_work)
            return [msgspec.json.decode(file.read_bytes(), type=Undone) for file in files]

    def dismiss(self, who: str, key: str) -> None:
        with self._lock:
            self._file(who, key).unlink(missing_ok=True)

    def _settle(self, file: Path, action: Undone, error: BaseException | None) -> None:
        with self._lock:
            self._at_work.remove(file)
            if error is None:
                file.unlink(missing_ok=True)
                return
            _log.error("A pending action failed: %s", error, exc_info=None if isinstance(error, ThiError) else error)
            action.cause = f"It was not done. {plain_cause(error)}"
            write_private(file, msgspec.json.encode(action).decode())

    def _file(self, who: str, key: str) -> Path:
        owner, name = (hashlib.sha256(text.encode()).hexdigest()[:32] for text in (who, key))
        return self._folder / owner / f"{name}.json"
