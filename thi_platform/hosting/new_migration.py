"""`make migration`: writes what the table definitions have gained since the last release as one migration."""

import tempfile
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import open_connection
from thi_platform.resources import MIGRATIONS
from thi_platform.settings import Settings
from thi_platform.store.migration import alembic_session
from thi_platform.store.revisions import RELEASED, known_revisions

_VERSIONS = MIGRATIONS / "versions"


def write_migration(scratch: Settings) -> None:
    """It follows the released revision directly. Later ones, which move data, are written by hand and left alone."""
    revision, released = f"{int(RELEASED) + 1:04}", scratch.home / "released"
    released.mkdir()
    for file in _VERSIONS.glob("[0-9]*"):
        if file.name.partition("_")[0] in known_revisions()[: known_revisions().index(RELEASED) + 1]:
            (released / file.name).symlink_to(file)
    with open_connection(scratch) as db, alembic_session(db) as config:
        config.set_main_option("version_locations", str(released))
        command.upgrade(config, RELEASED)
        command.revision(config, "Bring the tables up to their definitions.", autogenerate=True, rev_id=revision)
        written = Path(ScriptDirectory.from_config(config).get_revision(revision).path)
    target = _VERSIONS / f"{revision}_tables.py"
    target.write_text("".join(line for line in written.read_text().splitlines(True) if "# ###" not in line))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home = Settings(home=Path(folder))
        try:
            write_migration(home)
        finally:
            Cluster(home).stop()
