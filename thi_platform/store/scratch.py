"""The temporary tables through which a file passes.

They are made once for a connection. Made afresh for each file, they would cost more than a small file does, and a
transaction that reads hundreds of files again would hold more locks than the server has room for.
"""

from thi_platform.store.connection import Connection

_PAGE_BYTES = 8192


def create(db: Connection, queries: dict[str, str]) -> None:
    """Each table is empty, with the columns of its query. Call it outside any transaction."""
    made = (f"CREATE TEMP TABLE {name} AS {query} LIMIT 0; ANALYZE {name}" for name, query in queries.items())
    db.execute(";".join(made))


def analyse(db: Connection, table: str, columns: str = "unit_key") -> None:
    """Once it is filled. The planner needs no statistics to see that one page is little."""
    if _larger_than_a_page(db, [table]):
        db.execute(f"ANALYZE {table} ({columns})")


def empty(db: Connection, *tables: str) -> None:
    large = _larger_than_a_page(db, list(tables))
    db.execute(
        ";".join(f"TRUNCATE {name}; ANALYZE {name}" if name in large else f"DELETE FROM {name}" for name in tables)
    )


def _larger_than_a_page(db: Connection, tables: list[str]) -> list[str]:
    query = f"SELECT name FROM unnest(%s::text[]) name WHERE pg_relation_size(name::regclass) > {_PAGE_BYTES}"
    return [name for (name,) in db.execute(query, (tables,))]
