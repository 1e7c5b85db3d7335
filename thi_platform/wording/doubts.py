"""Sentences about results that could not be used, and about floors that a correction lifted."""

from typing import Any

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.rules import Rule
from thi_platform.domain.unread import SLIPS, Unread
from thi_platform.text import one_line

_WHY = {
    Unread.OVER_RANGE: "which is beyond what the laboratory could measure",
    Unread.UNREADABLE: "which cannot be read",
    Unread.IMPOSSIBLE: "which is impossible and was set aside",
    Unread.PLACEHOLDER: "in a panel of zeros that was set aside as no test",
    Unread.REFUSED: "in a row that was refused",
    Unread.NO_UNIT: "in a refused row that names no unit and follows this unit's",
    Unread.OUT_OF_SCALE: "in a column so far from earlier results that its unit of measure seems wrong",
    Unread.SWAPPED: "in a column that seems to have changed places with another gas's",
}


def _unread(finding: Finding) -> Texts:
    def sentence(component: str, result: dict[Any, Any]) -> str:
        title = CATALOGUE[finding.measurement].title
        subject = title[0].upper() + title[1:] if component == MAIN_TANK else f"The {component}'s {title}"
        when = "" if pd.isna(result["sampled_on"]) else f" on {result['sampled_on']:%Y-%m-%d}"
        source = f"{one_line(result['file_name'])}, row {result['source_row']}"
        would = f"; if {'so' if result['why'] in SLIPS else 'true'}, it means grade {result['would_set']}"
        would *= result["would_set"] > max(result["floor"], 2)
        return f'{subject}{when} was given as "{one_line(result["raw_text"])}" ({source}), {_WHY[result["why"]]}{would}'

    results = pd.DataFrame(finding.facts).assign(floor=finding.floor).to_dict("records")
    return np.array(list(map(sentence, finding.column("component"), results)), object)


def lifted(what: str, findings: pd.DataFrame) -> pd.Series:
    """`what` is such as 'The withdrawal of lab.csv'."""
    return f"{one_line(what)} lifted a floor of " + findings["floor"].astype("str") + ". It was: " + findings["text"]


WRITERS = {Rule.UNREAD: _unread}
