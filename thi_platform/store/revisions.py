"""Which revision of the schema a database has, and which ones this version knows."""

import psycopg

from thi_platform.errors import ThiError
from thi_platform.resources import MIGRATIONS
from thi_platform.store.connection import Connection

RELEASED = "0001"
"""The newest revision that a release has shipped. It and those before it are never edited."""


def known_revisions() -> list[str]:
    """Oldest first. Read from the files' names, since importing Alembic takes longer than a light command."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(db: Connection) -> str | None:
    try:
        row = db.execute("SELECT version_num FROM thi_meta.alembic_version").fetchone()
    except psycopg.errors.UndefinedTable:
        return None
    except psycopg.errors.InsufficientPrivilege:
        raise ThiError(
            f"The role {db.info.user} does not own thi's tables. Put their owner in THI_DATABASE_URL."
        ) from None
    return row[0] if row else None
