"""An engineer's grade for one sample, loaded as a file so that it is listed, replaced and withdrawn like any other."""

from datetime import date, datetime

import pandas as pd

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.decisions import require_sample
from thi_platform.workflows.loading import load_frame


def label_sample(settings: Settings, unit_id: str, on: date | None, who: str, **grades: int | None) -> tuple[date, int]:
    """Returns the sample's date and the file's id."""
    with connect(settings) as db:
        day = require_sample(db, unit_id, on)
    given = {name: grade for name, grade in grades.items() if grade is not None}
    # The time keeps a return to an earlier grade from passing for a file that is already loaded.
    name = f"graded by {who}, {datetime.now().isoformat(' ', 'milliseconds')}"
    report = load_frame(settings, pd.DataFrame([{"unit_id": unit_id, "sampled_on": day, **given}]), name)
    if report.error or report.refused or report.file_id is None:
        raise ThiError(f"The grade was not recorded: {report.error or report.first_issues[0]['cause']}")
    return day, report.file_id
