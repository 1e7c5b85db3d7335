"""Brings a database's schema up to date: its tables with Alembic, and then its views from their definitions."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from psycopg import sql

from thi_platform.errors import ThiError
from thi_platform.resources import MIGRATIONS
from thi_platform.store.analyst import grant_views
from thi_platform.store.connection import SESSION, Connection, address_of, exclusive
from thi_platform.store.revisions import known_revisions, stored_revision
from thi_platform.store.schema import all_views

_VIEW_COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = to_regclass('thi.' || %s) AND attnum > 0 ORDER BY attnum"""


def refuse_newer(revision: str | None, what: str) -> None:
    if revision is not None and revision not in known_revisions():
        raise ThiError(
            f"{what} was written by a newer thi (schema {revision}; this version knows up to "
            f"{known_revisions()[-1]}). Nothing was changed. Upgrade thi."
        )


@contextmanager
def alembic_session(db: Connection) -> Iterator[Config]:
    """One transaction, on a connection of its own."""
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    engine = sa.create_engine("postgresql+psycopg://", connect_args=address_of(db), poolclass=sa.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(SESSION)
        config.attributes["connection"] = connection
        yield config


def upgrade(db: Connection) -> None:
    """All or nothing, and safe to call from two processes at once."""
    with exclusive(db, "migration"):
        refuse_newer(stored := stored_revision(db), "This database")
        if stored is None and (encoding := db.info.parameter_status("server_encoding")) != "UTF8":
            raise ThiError(
                f"The database {db.info.dbname} has the encoding {encoding}, and thi needs UTF8. Create one with "
                "CREATE DATABASE ... ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0, and name it in THI_DATABASE_URL."
            )
        try:
            with alembic_session(db) as config:
                session = config.attributes["connection"].connection.driver_connection
                if stored is None:
                    command.upgrade(config, known_revisions()[0])
                _detach_views(session)
                command.upgrade(config, "head")
                _rebuild_views(session)
                grant_views(session)
        except (sa.exc.DBAPIError, psycopg.Error) as error:
            cause = getattr(error, "orig", error)
            cure = f" The role {db.info.user} must own the database, or have CREATE on it."
            raise ThiError(
                f"Cannot {'upgrade' if stored else 'create'} thi's tables in the database {db.info.dbname}: {cause}\n"
                f"Nothing was changed.{cure if isinstance(cause, psycopg.errors.InsufficientPrivilege) else ''}"
            ) from error


def _detach_views(db: Connection) -> None:
    """Frees the tables for any change. Dropping the views instead would take users' own views and grants with them."""
    for view in all_views():
        if columns := db.execute(_VIEW_COLUMNS, [view.name]).fetchall():
            nulls = (sql.SQL("NULL::{} AS {}").format(sql.SQL(type_), sql.Identifier(name)) for name, type_ in columns)
            replace = sql.SQL("CREATE OR REPLACE VIEW {} AS SELECT {}")
            db.execute(replace.format(sql.Identifier("thi", view.name), sql.SQL(", ").join(nulls)))


def _rebuild_views(db: Connection) -> None:
    for view in all_views():
        existing = [name for name, _ in db.execute(_VIEW_COLUMNS, [view.name])]
        db.execute(";\n".join(view.statements(existing)))
