"""An engineer's grade for one sample, loaded as a file so that it is listed, replaced and withdrawn like any other."""

from datetime import date, datetime

import pandas as pd

from thi_platform.domain.grades import GRADES
from thi_platform.errors import InvalidError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.decisions import require_sample
from thi_platform.workflows.loading import load_frame
from thi_platform.workflows.statements import signed


def label_sample(settings: Settings, unit_id: str, on: date | None, who: str, **grades: int | None) -> tuple[date, int]:
    """`grades` are `ageing_grade` and `condition_grade`. Returns the sample's date and the file's id."""
    given = {name: grade for name, grade in grades.items() if grade is not None}
    if not given or not set(given.values()) <= set(GRADES):
        raise InvalidError("Give an ageing grade, a condition grade or both, each from 1 to 5.")
    who, _ = signed(who)
    with connect(settings) as db:
        day = require_sample(db, unit_id, on)
    # The time keeps a return to an earlier grade from passing for a file that is already loaded.
    name = f"graded by {who}, {datetime.now().isoformat(' ', 'milliseconds')}"
    report = load_frame(settings, pd.DataFrame([{"unit_id": unit_id, "sampled_on": day, **given}]), name)
    if report.error or report.refused or report.file_id is None:
        raise InvalidError(f"The grade was not recorded: {report.error or report.first_issues[0]['cause']}")
    return day, report.file_id
