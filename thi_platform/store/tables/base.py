"""What all tables share. They live in `thi_data`; analysts see only the views in `thi`."""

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


def one_of(column: str, *choices: str) -> sa.CheckConstraint:
    return sa.CheckConstraint(f"{column} IN ({', '.join(map(repr, choices))})")
