"""The application's schemas out to a stream and back, with pg_dump and pg_restore."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from psycopg import sql
from psycopg.conninfo import make_conninfo

from thi_platform.errors import ThiError
from thi_platform.hosting.binaries import find_program
from thi_platform.hosting.database import lasting_address
from thi_platform.settings import Settings
from thi_platform.store.connection import Address, Connection, exclusive
from thi_platform.store.migration import upgrade

_SCHEMAS = ("thi", "thi_data", "thi_meta")


def _client(db: Connection, settings: Settings, name: str) -> Path:
    """Of the server's own version if possible: a later one writes settings that the server does not know."""
    major = db.info.server_version // 10_000
    with suppress(ThiError):
        return find_program(name, settings.postgres_bin, major, exact=True)
    return find_program(name, settings.postgres_bin, major)


@contextmanager
def _running(address: Address, program: Path, *arguments: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    # Any user can read a command line, but not an environment.
    environment = os.environ | {"PGPASSWORD": address.pop("password", "")}
    command = [str(program), "--no-password", "--no-owner", "--no-privileges", f"--dbname={make_conninfo(**address)}"]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([*command, *arguments], env=environment, stderr=errors, **pipes)
        with suppress(BrokenPipeError), process:
            yield process
        if process.wait():
            errors.seek(0)
            raise ThiError(f"{program.name} failed: {errors.read().decode(errors='replace').strip()}")


def dump(db: Connection, settings: Settings, target: IO[bytes]) -> None:
    """One snapshot, so a run may go on meanwhile."""
    arguments = ("--format=custom", "--compress=1", *(f"--schema={name}" for name in _SCHEMAS))
    program = _client(db, settings, "pg_dump")
    with _running(lasting_address(db, settings), program, *arguments, stdout=subprocess.PIPE) as process:
        assert process.stdout
        shutil.copyfileobj(process.stdout, target)


def _holds_data(db: Connection) -> bool:
    """Runs and models do not count: a service that was started on an empty home makes them from nothing."""
    tables = (sql.Identifier("thi_data", name) for name in ("units", "files", "staging"))
    return any(db.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(table)).rowcount for table in tables)


def restore_dump(db: Connection, settings: Settings, source: IO[bytes]) -> None:
    """Into a database with no data. If it fails or is killed, the database is still empty."""
    program = _client(db, settings, "pg_restore")
    with exclusive(db, "run"), exclusive(db, "migration"):
        if _holds_data(db):
            raise ThiError(
                "This database already holds data, which a restore would destroy. Set THI_HOME to an empty folder, "
                "or THI_DATABASE_URL to an empty database."
            )
        db.execute(f"DROP SCHEMA {', '.join(_SCHEMAS)} CASCADE")
        with _running(lasting_address(db, settings), program, "--single-transaction", stdin=subprocess.PIPE) as process:
            assert process.stdin
            shutil.copyfileobj(source, process.stdin)
        upgrade(db)
        tables = db.execute("SELECT schemaname, tablename FROM pg_tables WHERE schemaname = 'thi_data'")
        db.execute(sql.SQL("ANALYZE {}").format(sql.SQL(", ").join(sql.Identifier(*table) for table in tables)))
