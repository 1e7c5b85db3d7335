"""A backup is a zip of one pg_dump archive and of the home's limits, profiles and settings, without their secrets."""

import json
import os
import tempfile
import tomllib
import zipfile
import zlib
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import tomli_w

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.hosting.dump import dump, restore_dump
from thi_platform.private_files import private_folder, replacing
from thi_platform.settings import Settings
from thi_platform.store.migration import refuse_newer
from thi_platform.store.revisions import stored_revision

_MANIFEST, _DUMP, _HOME = "manifest.json", "database.dump", "home/"
# Secrets, and what describes a machine and not a fleet.
_LEFT_OUT = ("database_", "dagster_database_", "postgres_", "digest_", "ui_", "workbench_")


def _home_files(home: Path) -> dict[str, bytes]:
    paths = [*home.glob("*.toml"), *home.glob("profiles/*.toml"), *home.glob("inbox/**/*.toml")]
    files = {path.relative_to(home).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    if "thi.toml" in files:
        written = tomllib.loads(files["thi.toml"].decode("utf-8-sig"))
        kept = {name: value for name, value in written.items() if not name.startswith(_LEFT_OUT)}
        files["thi.toml"] = tomli_w.dumps(kept).encode()
    return files


def write_backup(settings: Settings, file: Path) -> None:
    with connect(settings) as db, replacing(file) as stream, zipfile.ZipFile(stream, "w") as archive:
        manifest = {
            "thi": version("thi-platform"),
            "schema": stored_revision(db),
            "taken_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, content in _home_files(settings.home).items():
            archive.writestr(_HOME + name, content)
        with archive.open(_DUMP, "w", force_zip64=True) as target:
            dump(db, settings, target)


def restore_backup(settings: Settings, file: Path) -> list[Path]:
    """Returns the files that the home already had with other contents, and keeps."""
    try:
        with zipfile.ZipFile(file) as archive:
            refuse_newer(json.loads(archive.read(_MANIFEST))["schema"], f"The backup {file}")
            if archive.testzip():
                raise zipfile.BadZipFile("a checksum does not match")
            with connect(settings) as db, tempfile.TemporaryDirectory(dir=private_folder(settings.home)) as folder:
                restore_dump(db, settings, Path(archive.extract(_DUMP, folder)))
            return _restore_home(archive, settings.home)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise ThiError(f"{file} is damaged, or was not written by `thi backup`: {error}") from None


def _restore_home(archive: zipfile.ZipFile, home: Path) -> list[Path]:
    kept = []
    for member in archive.namelist():
        # Not resolved: the inbox may be a link to a share.
        target = Path(os.path.normpath(home / member.removeprefix(_HOME)))
        if not member.startswith(_HOME) or target.suffix != ".toml" or not target.is_relative_to(home):
            continue
        if not target.exists():
            private_folder(target.parent)
            with replacing(target) as stream:
                stream.write(archive.read(member))
        elif target.read_bytes() != archive.read(member):
            kept.append(target)
    return kept
