"""Folders that lie at the top of a checkout, and inside the package once it is installed from a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent

MIGRATIONS = _ROOT / "migrations"
DAGSTER_HOME = _ROOT / "dagster_home"
