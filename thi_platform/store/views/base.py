"""A view whose every column has a comment."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import sql


@dataclass(frozen=True)
class View:
    name: str
    comment: str
    columns: dict[str, tuple[str, str]]
    """name: (SQL expression, comment)"""
    source: str
    """The query from FROM onwards."""

    def statements(self, existing: Sequence[str] = ()) -> list[str]:
        """The `existing` columns keep their places, and new ones follow them."""
        selected = ",\n".join(
            f"{self.columns[name][0]} AS {name}" for name in dict.fromkeys([*existing, *self.columns])
        )
        return [
            f"CREATE OR REPLACE VIEW thi.{self.name} AS SELECT\n{selected}\n{self.source.strip()}",
            f"COMMENT ON VIEW thi.{self.name} IS {sql.quote(self.comment)}",
            *(
                f"COMMENT ON COLUMN thi.{self.name}.{name} IS {sql.quote(comment)}"
                for name, (_, comment) in self.columns.items()
            ),
        ]
