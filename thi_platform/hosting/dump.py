"""The application's schemas out to a stream and back, with pg_dump and pg_restore."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from thi_platform.errors import ConflictError, ThiError
from thi_platform.hosting.binaries import find_program, newest_program
from thi_platform.hosting.database import lasting_address, open_connection
from thi_platform.settings import Settings
from thi_platform.store.connection import Connection, exclusive
from thi_platform.store.migration import upgrade

_SCHEMAS = ("thi", "thi_data", "thi_meta")
_COPY = re.compile(rb"COPY \S+ .*FROM stdin;\n")
# Commands for psql, and a setting that pg_restore 17 and later write and older servers refuse.
_LEFT_OUT = re.compile(rb"\\(un)?restrict \w+\n|SET transaction_timeout = 0;\n")
_ROWS_PER_WRITE = 200


@contextmanager
def _running(program: Path, *arguments: str, **options: Any) -> Iterator[IO[bytes]]:
    """Yields the program's output."""
    with tempfile.TemporaryFile() as errors:
        command = [str(program), "--no-owner", "--no-privileges", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, **options) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()
            cure = "\nA newer PostgreSQL wrote it. Install that one's programs." * ("unsupported version" in said)
            raise ThiError(f"{program.name} failed: {said}{cure}")


def _pg_dump(db: Connection, settings: Settings) -> Path:
    """Of the server's own version if possible, since an older pg_restore may not read a newer one's archive."""
    major = db.info.server_version // 10_000
    with suppress(ThiError):
        return find_program("pg_dump", settings.postgres_bin, major, exact=True)
    return find_program("pg_dump", settings.postgres_bin, major)


def dump(db: Connection, settings: Settings, target: IO[bytes]) -> None:
    """One snapshot, so a run may go on meanwhile."""
    address = lasting_address(db, settings)
    # Any user can read a command line, but not an environment.
    environment = os.environ | {"PGPASSWORD": address.pop("password", "")}
    where = ("--no-password", f"--dbname={make_conninfo(**address)}", *(f"--schema={name}" for name in _SCHEMAS))
    with _running(_pg_dump(db, settings), "--format=custom", "--compress=1", *where, env=environment) as archive:
        shutil.copyfileobj(archive, target)


def _holds_data(db: Connection) -> bool:
    """Runs and models do not count: a service that was started on an empty home makes them from nothing."""
    tables = (sql.Identifier("thi_data", name) for name in ("units", "files", "staging"))
    return any(db.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(table)).rowcount for table in tables)


def _play(db: Connection, script: IO[bytes]) -> None:
    """pg_restore could do this itself, but only for a server as new as it is."""
    statements: list[bytes] = []
    for line in script:
        if _COPY.fullmatch(line):
            db.execute(b"".join(statements))
            statements.clear()
            rows = takewhile(b"\\.\n".__ne__, script)
            with db.cursor().copy(line) as copy:
                while some := b"".join(islice(rows, _ROWS_PER_WRITE)):
                    copy.write(some)
        elif not _LEFT_OUT.fullmatch(line):
            statements.append(line)
    db.execute(b"".join(statements))


def restore_dump(db: Connection, settings: Settings, archive: Path) -> None:
    """Into a database with no data. If it fails or is killed, the database is as it was."""
    program = newest_program("pg_restore", settings.postgres_bin)
    with exclusive(db, "run"), exclusive(db, "migration"):
        if _holds_data(db):
            raise ConflictError(
                "This database already holds data, which a restore would destroy. Set THI_HOME to an empty folder, "
                "or THI_DATABASE_URL to an empty database."
            )
        try:
            # The script changes its session's settings.
            with open_connection(settings) as own, own.transaction():
                own.execute(f"DROP SCHEMA {', '.join(_SCHEMAS)} CASCADE")
                with _running(program, "--file=-", str(archive)) as script:
                    _play(own, script)
        except psycopg.Error as error:
            raise ThiError(f"The server did not take the backup, and nothing was changed: {error}") from None
        upgrade(db)
        tables = db.execute("SELECT schemaname, tablename FROM pg_tables WHERE schemaname = 'thi_data'")
        db.execute(sql.SQL("ANALYZE {}").format(sql.SQL(", ").join(sql.Identifier(*table) for table in tables)))
