"""A view whose every column has a comment."""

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

    def statements(self) -> list[str]:
        selected = ",\n".join(f"    {expression} AS {name}" for name, (expression, _) in self.columns.items())
        return [
            f"CREATE VIEW thi.{self.name} AS SELECT\n{selected}\n{self.source.strip()}",
            f"COMMENT ON VIEW thi.{self.name} IS {sql.quote(self.comment)}",
            *(
                f"COMMENT ON COLUMN thi.{self.name}.{name} IS {sql.quote(comment)}"
                for name, (_, comment) in self.columns.items()
            ),
        ]
