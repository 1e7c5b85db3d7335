"""The schema as the definitions describe it. `python -m thi_platform.store.schema` prints it, to write a migration."""

import importlib
import pkgutil
from types import ModuleType

from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.schema import CreateIndex, CreateTable, ExecutableDDLElement

from thi_platform.store import tables, views
from thi_platform.store.tables.base import metadata
from thi_platform.store.views.base import View


def _modules(package: ModuleType) -> list[ModuleType]:
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package.__name__}.{name}") for name in names]


def all_views() -> list[View]:
    return [view for module in _modules(views) for view in getattr(module, "VIEWS", ())]


def statements() -> list[str]:
    _modules(tables)
    elements: list[ExecutableDDLElement] = []
    for table in metadata.sorted_tables:
        elements += [CreateTable(table), *map(CreateIndex, sorted(table.indexes, key=lambda index: str(index.name)))]
    dialect = PGDialect_psycopg(paramstyle="named")
    return [
        "CREATE SCHEMA thi_data",
        "CREATE SCHEMA thi",
        *(str(element.compile(dialect=dialect)).strip().replace(", \n\t", ",\n\t") for element in elements),
        *(statement for view in all_views() for statement in view.statements()),
    ]


if __name__ == "__main__":
    print(";\n\n".join(statements()) + ";")
