"""The backup that release 0.1.0 wrote. write_backup.py tells the story behind it."""

import subprocess
import zipfile
from pathlib import Path

import psycopg

from thi_platform.hosting.binaries import find_program
from thi_platform.settings import load_settings
from thi_platform.store.revisions import stored_revision

BACKUP = Path(__file__).with_name("thi-0.1.0.zip")
COLUMNS = """
    SELECT relname::text, array_agg(ARRAY[attname::text, format_type(atttypid, atttypmod)] ORDER BY attnum)
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0
    WHERE relnamespace = 'thi'::regnamespace GROUP BY 1"""
# What users gave us and no view shows.
KEPT = {
    "thi_data.file_parts": "file_id, part, md5(zstd)",
    "thi_data.models": "model_id, md5(artefact)",
    "thi_data.model_plots": "model_id, title, md5(png)",
}


def contents(db, columns):
    selected = {f"thi.{view}": ", ".join(name for name, _ in typed) for view, typed in columns.items()} | KEPT
    return {source: sorted(db.execute(f"SELECT {names} FROM {source}"), key=repr) for source, names in selected.items()}


class Old:
    """A database as 0.1.0 left it, and what its views showed."""

    def __init__(self, url):
        with zipfile.ZipFile(BACKUP) as archive:
            restore = [find_program("pg_restore", load_settings().postgres_bin), "--no-owner", "--dbname", url]
            subprocess.run(restore, input=archive.read("database.dump"), check=True)
            self.files = {name[5:]: archive.read(name) for name in archive.namelist() if name.startswith("home/")}
        with psycopg.connect(url) as db:
            assert stored_revision(db) == "0001"
            self.name, self.columns = db.info.dbname, dict(db.execute(COLUMNS))
            self.contents = contents(db, self.columns)

    def assert_whole_in(self, db):
        found = contents(db, self.columns)
        for source, rows in self.contents.items():
            assert found[source] == rows, source
