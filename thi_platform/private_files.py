"""Folders and files that only their owner can read, and locks that end with their holder."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from thi_platform.errors import ThiError

_LOG_BYTES = 10_000_000


def private_folder(folder: Path) -> Path:
    """Creates the folder and any missing parent. A folder that exists keeps its permissions."""
    if not folder.is_dir():
        private_folder(folder.parent)
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise ThiError(
                f"Cannot create {folder}: {error.strerror}. Choose a folder that you can write to."
            ) from None
    return folder


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """A private file that takes `file`'s place once it is whole and on disk."""
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=".thi-", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)


def write_private(file: Path, text: str) -> None:
    with replacing(file) as stream:
        stream.write(text.encode())


def trim_log(file: Path) -> None:
    """Keeps one old part. The log is emptied in place, because a running process goes on appending to it."""
    if file.exists() and file.stat().st_size > _LOG_BYTES:
        shutil.copy(file, file.with_suffix(".log.old"))
        os.truncate(file, 0)


@contextmanager
def locked(file: Path) -> Iterator[int]:
    """Waits for the lock. A process that inherits the yielded descriptor holds the lock for as long as it lives."""
    with file.open("ab") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        yield stream.fileno()


def is_locked(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
