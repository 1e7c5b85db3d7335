"""Writes the fleet report: the workbench's pages as a read-only snapshot."""

import zlib
from pathlib import Path

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.private_files import private_folder, write_private
from thi_platform.settings import Settings
from thi_platform.store.listings import REPORTED
from thi_platform.store.paging import one_snapshot
from thi_platform.store.report import worst_units
from thi_platform.web.documents import DOCUMENTS, read_units
from thi_platform.web.frame import render_frame

WHOLE_FLEET_UP_TO = 10_000
WORST_OF_A_LARGER_FLEET = 1_000
_QUICKEST = 1


def write_report(settings: Settings, folder: Path | None = None, units: int | None = None) -> Path:
    """One file, replaced whole. `units` shows the worst that many, whatever the fleet's size."""
    with connect(settings) as db, one_snapshot(db):
        documents = {name: read(db, settings) for name, read in DOCUMENTS.items()}
        size = documents["summary"]["units"]
        shown = worst_units(db, units or (size if size <= WHOLE_FLEET_UP_TO else WORST_OF_A_LARGER_FLEET))
        snapshot = {"documents": documents, "shown": len(shown), **read_units(db, settings, shown, REPORTED)}
    snapshot["tables"] = {name: zlib.compress(table, _QUICKEST) for name, table in snapshot["tables"].items()}
    page = private_folder(folder or settings.home / "report") / "index.html"
    text = render_frame("snapshot", REPORTED, snapshot)
    try:
        write_private(page, text)
    except OSError as error:
        raise ThiError(f"Cannot write {page}: {error.strerror}. Choose another folder.") from None
    return page
