"""Brings a database's schema up to date, with Alembic."""

import psycopg
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from thi_platform.errors import ThiError
from thi_platform.resources import MIGRATIONS
from thi_platform.store.analyst import grant_views
from thi_platform.store.connection import Connection, address_of, exclusive, known_revisions, stored_revision


def refuse_newer(revision: str | None, what: str) -> None:
    if revision is not None and revision not in known_revisions():
        raise ThiError(
            f"{what} was written by a newer thi (schema {revision}; this version knows up to "
            f"{known_revisions()[-1]}). Nothing was changed. Upgrade thi."
        )


def upgrade(db: Connection) -> None:
    """All or nothing, and safe to call from two processes at once."""
    with exclusive(db, "migration"):
        refuse_newer(stored_revision(db), "This database")
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        engine = sa.create_engine("postgresql+psycopg://", connect_args=address_of(db), poolclass=sa.NullPool)
        try:
            with engine.begin() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except (sa.exc.DBAPIError, psycopg.Error) as error:
            raise ThiError(
                f"Cannot create thi's tables in the database {db.info.dbname}: {getattr(error, 'orig', error)}\n"
                f"Nothing was changed. The role {db.info.user} must own the database, or have CREATE on it."
            ) from error
        grant_views(db)
