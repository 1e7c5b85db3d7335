"""What all tables share. They live in `thi_data`; analysts see only the views in `thi`."""

import zlib
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(schema="thi_data")


def identity(name: str, type_: type[sa.Integer] = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, type_, sa.Identity(), primary_key=True)


def required(name: str, type_: Any, default: str | None = None) -> sa.Column[Any]:
    """A NOT NULL column. `default` is SQL."""
    return sa.Column(name, type_, nullable=False, server_default=sa.text(default) if default else None)


def stamp(name: str) -> sa.Column[Any]:
    """When the row was written."""
    return required(name, sa.DateTime(timezone=True), "now()")


def moment(name: str) -> sa.Column[Any]:
    """When something happened to the row, or NULL if it has not."""
    return sa.Column(name, sa.DateTime(timezone=True))


def check(name: str, condition: str, of_new_rows: bool = False) -> sa.CheckConstraint:
    """Alembic compares checks by name, so the name ends in a checksum of the condition.

    `of_new_rows` lets a migration add it to a table whose old rows may break it.
    """
    options: dict[str, Any] = {"postgresql_not_valid": True} if of_new_rows else {}
    return sa.CheckConstraint(condition, name=f"{name}_{zlib.crc32(condition.encode()):08x}", **options)


def one_of(column: str, *choices: str) -> sa.CheckConstraint:
    return check(f"known_{column}", f"{column} IN ({', '.join(repr(str(choice)) for choice in choices)})")


def only_row() -> tuple[sa.Column[Any], sa.CheckConstraint]:
    """The key of a table that holds at most one row."""
    return sa.Column("only_row", sa.Boolean, primary_key=True, server_default=sa.true()), check("one_row", "only_row")
