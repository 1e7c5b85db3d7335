"""Searches, filters, sorts and pages a list in PostgreSQL, so that its length does not matter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from thi_platform.errors import InvalidError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

Kind = Literal[
    "text", "unit", "prose", "word", "words", "grade", "integer", "year", "number", "percent", "money", "date"
]
NONE = "none"
"""The choice of a filter that picks the rows with no value."""
_ROWS_READ_FOR_CHOICES, _LONGEST_SEARCH = 20_000, 200


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    kind: Kind = "text"
    """A `word` is one of thi's own names, whose underscores are shown as spaces."""
    on_page: bool = True
    """Otherwise it is in the workbook alone."""
    sorted_by: str | None = None
    """Another of the source's columns, whose order stands for this one's."""


@dataclass(frozen=True)
class Filter:
    name: str
    title: str
    choices: tuple[str, ...] = ()
    """With none, they are the values that the list holds."""
    default: str = ""
    """It gives way to a search, which looks everywhere."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """SQL for a choice, on plain columns. The planner cannot tell how many rows have a value that is worked out."""


@dataclass(frozen=True)
class Listing:
    name: str
    title: str
    source: str
    """A query, which has every column that is named here and whatever else the page draws on."""
    columns: tuple[Column, ...]
    order: tuple[str, ...]
    """The usual order, which also settles ties. A minus sign is for descending."""
    filters: tuple[Filter, ...] = ()
    searched: tuple[str, ...] = ("unit_id", "serial_number", "station")


@dataclass(frozen=True)
class Selection:
    """A list as someone has asked for it."""

    listing: Listing
    sought: str = ""
    chosen: dict[str, str] = field(default_factory=dict)
    sort: str = ""

    @classmethod
    def of(cls, listing: Listing, query: Mapping[str, str]) -> Self:
        """From an address's query: `q`, `sort`, and each filter by its name."""
        if any("\0" in text for text in query.values()):
            raise InvalidError("A search or a filter cannot hold a null character.")
        sought = query.get("q", "").strip()[:_LONGEST_SEARCH]
        chosen = {each.name: query.get(each.name, "" if sought else each.default) for each in listing.filters}
        return cls(listing, sought, {name: choice for name, choice in chosen.items() if choice}, query.get("sort", ""))

    def matching(self) -> tuple[str, dict[str, Any]]:
        """The query from FROM to its conditions, and its parameters."""
        own = {each.name: each.conditions for each in self.listing.filters}
        conditions = [own[name].get(it) or _condition(self.listing, name, it) for name, it in self.chosen.items()]
        if self.sought:
            conditions.append("(" + " OR ".join(f"{name} ~ %(sought)s" for name in self.listing.searched) + ")")
        where = " AND ".join(conditions) or "true"
        return f"FROM ({self.listing.source}) listed WHERE {where}", {
            "sought": _in_any_case(self.sought),
            **self.chosen,
        }

    def order(self) -> str:
        keys = [f"{name.lstrip('-')} {_way(name)}" for name in self.listing.order]
        for column in self.listing.columns:
            if column.name == self.sort.lstrip("-"):
                keys = [f"{key} {_way(self.sort)} NULLS LAST" for key in _sort_keys(column)] + keys
        return ", ".join(keys)


def _in_any_case(text: str) -> str:
    """A regular expression for the text. Under the C locale, PostgreSQL itself knows the cases of ASCII alone."""
    cases = ({letter, letter.lower()[0], letter.upper()[0]} for letter in text)
    return "".join("[" + "".join(f"\\U{ord(case):08x}" for case in sorted(each)) + "]" for each in cases)


def _way(name: str) -> str:
    return "DESC" if name.startswith("-") else "ASC"


def _condition(listing: Listing, name: str, choice: str) -> str:
    if choice == NONE:
        return f"({name} IS NULL OR {name}::text = %({name})s)"
    # A grade is compared as a number, which an index can serve.
    is_grade = choice in tuple("12345") and any(each.name == name and each.kind == "grade" for each in listing.columns)
    return f"{name} = %({name})s::smallint" if is_grade else f"{name}::text = %({name})s"


def _sort_keys(column: Column) -> list[str]:
    """T2 comes before T10."""
    name = column.sorted_by or column.name
    if column.kind in ("text", "unit") and not column.sorted_by:
        return [f"lower(rtrim({name}, '0123456789'))", f"length({name})", name]
    return [name]


@contextmanager
def one_snapshot(db: Connection, patience_s: int = 0) -> Iterator[None]:
    """All that is read inside belongs to one published run. Without `patience_s`, a query may take any time."""
    with db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # Compiling these wide queries takes longer than running them.
        db.execute(f"SET LOCAL jit = off; SET LOCAL statement_timeout = {patience_s * 1000}")
        yield


def read_page(db: Connection, selection: Selection, start: int, size: int) -> list[Row]:
    matching, params = selection.matching()
    query = f"SELECT * {matching} ORDER BY {selection.order()} LIMIT %(size)s OFFSET %(start)s"
    return rows(db, query, params | {"size": size, "start": start})


def count_rows(db: Connection, selection: Selection) -> int:
    matching, params = selection.matching()
    return db.execute(f"SELECT count(*) {matching}", params).fetchall()[0][0]


def read_choices(db: Connection, listing: Listing) -> Row:
    """For each filter without fixed choices, the values among the list's first rows. A search finds any other."""
    if not (names := [each.name for each in listing.filters if not each.choices]):
        return {}
    values = ", ".join(f"array_agg(DISTINCT coalesce({name}::text, '{NONE}')) AS {name}" for name in names)
    first = f"SELECT {', '.join(names)} FROM ({listing.source}) listed LIMIT {_ROWS_READ_FOR_CHOICES}"
    return rows(db, f"SELECT {values} FROM ({first}) first")[0]


def stream_rows(db: Connection, selection: Selection) -> Iterator[tuple[Any, ...]]:
    """Every row, in the order of the listing's columns. Call it in a transaction."""
    matching, params = selection.matching()
    names = ", ".join(column.name for column in selection.listing.columns)
    with db.cursor("listed") as cursor:
        cursor.itersize = 5_000
        yield from cursor.execute(f"SELECT {names} {matching} ORDER BY {selection.order()}", params)
