"""The schema as the definitions describe it."""

import importlib
import pkgutil
from types import ModuleType

import sqlalchemy as sa

from thi_platform.store import tables, views
from thi_platform.store.tables.base import metadata
from thi_platform.store.views.base import View


def _modules(package: ModuleType) -> list[ModuleType]:
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package.__name__}.{name}") for name in names]


def all_tables() -> sa.MetaData:
    _modules(tables)
    return metadata


def all_views() -> list[View]:
    """In the order of their modules' names. A view reads tables, never another view."""
    return [view for module in _modules(views) for view in getattr(module, "VIEWS", ())]
