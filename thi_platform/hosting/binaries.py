"""Finds PostgreSQL's own programs. `python -m thi_platform.hosting.binaries` prints their folder, or fails."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from thi_platform.errors import ThiError

OLDEST_MAJOR = 14
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/libexec/postgresql*",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
    "opt/thi-postgres/bin",
)


def _folders() -> Iterator[Path]:
    for program in ("initdb", "pg_dump"):
        if found := shutil.which(program):
            yield Path(found).resolve().parent
    yield Path(sys.prefix).parent / ".postgres" / "bin"
    for pattern in _USUAL_PLACES:
        yield from sorted(Path("/").glob(pattern), reverse=True)
    if config := shutil.which("pg_config"):
        yield Path(_output(config, "--bindir"))


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _programs(name: str, chosen: str | None) -> Iterator[tuple[int, Path]]:
    """Each with its major version. Only `chosen` is searched if given."""
    for folder in [Path(chosen).expanduser().absolute()] if chosen else _folders():
        program = folder / name
        if os.access(program, os.X_OK) and (version := re.search(r"\) (\d+)", _output(program, "--version"))):
            yield int(version[1]), program


def newest_program(name: str, chosen: str | None = None) -> Path:
    return find_program(name, chosen, max([OLDEST_MAJOR, *(major for major, _ in _programs(name, chosen))]))


def find_program(name: str, chosen: str | None = None, oldest: int = OLDEST_MAJOR, exact: bool = False) -> Path:
    """The first `name` of major version `oldest` or, unless `exact`, later."""
    for major, program in _programs(name, chosen):
        if major == oldest or (major > oldest and not exact):
            return program
    raise ThiError(
        f"Found no `{name}` of PostgreSQL {oldest}{'' if exact else ' or later'}{f' in {chosen}' if chosen else ''}. "
        "Install it (`make install`, `apt install postgresql` or `brew install postgresql`), or set THI_POSTGRES_BIN "
        "to the folder that holds it."
    )


if __name__ == "__main__":
    from thi_platform.settings import load_settings

    try:
        print(find_program("initdb", load_settings().postgres_bin).parent)
    except ThiError as error:
        sys.exit(str(error))
