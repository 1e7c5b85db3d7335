"""Writes the fleet report."""

from pathlib import Path

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.private_files import private_folder, write_private
from thi_platform.settings import Settings
from thi_platform.standards.limits import load_limits
from thi_platform.store.report import read_snapshot
from thi_platform.web.fleet_page import CHARTED, render_page

WHOLE_FLEET_UP_TO = 10_000
WORST_OF_A_LARGER_FLEET = 1_000


def write_report(settings: Settings, folder: Path | None = None, units: int | None = None) -> Path:
    """One file, replaced whole. `units` shows the worst that many, whatever the fleet's size."""
    limits = load_limits(settings.limits_file)
    with connect(settings) as db:
        snapshot = read_snapshot(db, units or WHOLE_FLEET_UP_TO, units or WORST_OF_A_LARGER_FLEET, CHARTED)
    page = private_folder(folder or settings.home / "report") / "index.html"
    text = render_page(snapshot.summary, snapshot.fluids, snapshot.tables, limits)
    try:
        write_private(page, text)
    except OSError as error:
        raise ThiError(f"Cannot write {page}: {error.strerror}. Choose another folder.") from None
    return page
