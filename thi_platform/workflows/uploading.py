"""A file that someone has dropped on the page: kept aside while they see how it will be read, and then loaded."""

import re
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.intake.preview import preview
from thi_platform.intake.profile import Profile, load_profile
from thi_platform.intake.questions import Line
from thi_platform.intake.report import FileReport
from thi_platform.private_files import private_folder, write_private
from thi_platform.settings import Settings
from thi_platform.store import files
from thi_platform.workflows.loading import load_files, withdraw_file

_KEPT_S, _NAME_BYTES = 86_400, 200
_LABORATORY = re.compile(r"\w[\w .&()-]{0,59}")
# What the command line leaves for someone to fill in.
_DRAFT = re.compile(r"file-\d+-\d{4}")


def new_upload(settings: Settings, name: str) -> tuple[str, Path]:
    """Its id, and where to write it. Uploads that nobody came back to are cleared away."""
    folder = private_folder(settings.home / "uploads")
    for old in folder.iterdir():
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _KEPT_S:
                shutil.rmtree(old)
    upload = secrets.token_hex(16)
    name = re.sub(r"[/\0]", "_", name).encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ")
    return upload, private_folder(folder / upload) / (name or "file")


def laboratories(settings: Settings) -> list[str]:
    names = (file.stem for file in (settings.home / "profiles").glob("*.toml"))
    return sorted(name for name in names if _LABORATORY.fullmatch(name) and not _DRAFT.fullmatch(name))


def preview_upload(
    settings: Settings, upload: str, laboratory: str, answers: Sequence[Line]
) -> tuple[FileReport, list[dict[str, object]]]:
    return preview(_uploaded(settings, upload), _profile(settings, laboratory, answers))


def load_upload(
    settings: Settings, upload: str, laboratory: str, answers: Sequence[Line], who: str, keep_as: str = ""
) -> FileReport:
    """With `keep_as`, answers that made the file load become that laboratory's profile."""
    path, profile = _uploaded(settings, upload), _profile(settings, laboratory, answers)
    kept = _profile_file(settings, keep_as) if keep_as else None
    if kept and kept.exists() and keep_as != laboratory:
        raise InvalidError(f"{keep_as} has a profile already. Choose it as the laboratory, or give another name.")
    (report,) = load_files(settings, [path], profile)
    if report.file_id and report.status == "loaded":
        with connect(settings) as db:
            files.sign(db, report.file_id, "loaded_by", who)
    if not report.failed:
        if kept:
            private_folder(kept.parent)
            write_private(kept, _for_any_file(profile).as_toml())
        shutil.rmtree(path.parent, ignore_errors=True)
    return report


def withdraw_as(settings: Settings, file_id: int, who: str) -> FileReport:
    report = withdraw_file(settings, file_id)
    with connect(settings) as db:
        files.sign(db, file_id, "withdrawn_by", who)
    return report


def _for_any_file(profile: Profile) -> Profile:
    """The unit and the date that were given for one file would put the next file's results on them too."""
    pattern = profile.unit_id if "{" in (profile.unit_id or "") else None
    return msgspec.structs.replace(profile, unit_id=pattern, sampled_on=None)


def _uploaded(settings: Settings, upload: str) -> Path:
    found = (settings.home / "uploads" / upload).glob("*") if re.fullmatch("[0-9a-f]{32}", upload) else iter(())
    if not (path := next(found, None)):
        raise NotFoundError("upload", "The file is no longer waiting here. Drop it on the page again.")
    return path


def _profile(settings: Settings, laboratory: str, answers: Sequence[Line]) -> Profile:
    return load_profile(_profile_file(settings, laboratory) if laboratory else None).answered(answers)


def _profile_file(settings: Settings, laboratory: str) -> Path:
    if not _LABORATORY.fullmatch(laboratory):
        raise InvalidError("A laboratory's name has up to 60 letters, digits, spaces and marks from . & ( ) -")
    return settings.home / "profiles" / f"{laboratory}.toml"
