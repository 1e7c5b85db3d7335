"""Findings as rows, and what each unit's rows add up to."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from thi_platform.domain.components import EVIDENCE, MAIN_TANK, kind_of
from thi_platform.domain.findings import Finding, Grades, Texts
from thi_platform.domain.fleet import Bools, Floats, to_dates
from thi_platform.domain.grades import BAD, MODERATE
from thi_platform.domain.measurements import TEST_PANELS, in_panel
from thi_platform.wording.findings import sentences
from thi_platform.wording.phrases import category, choose, each, joined, or_null

_PANEL_OF = {name: number for number, panel in enumerate(TEST_PANELS) for name in in_panel(panel)}
FINDINGS_IN_A_REASON = 3


def as_rows(findings: list[Finding]) -> pd.DataFrame:
    fields = {"measured_on": "day", "limit_value": "limit"}
    names = (
        "unit",
        "component",
        "measurement",
        "rule",
        "value",
        "limit_value",
        "source",
        "measured_on",
        "floor",
        "excess",
        "alert",
    )
    columns = {name: np.concatenate([finding.column(fields.get(name, name)) for finding in findings]) for name in names}
    columns["measured_on"] = to_dates(columns["measured_on"])
    columns["text"] = np.concatenate([sentences(finding) for finding in findings])
    order = np.lexsort((-columns["excess"], -columns["floor"], columns["unit"]))
    rows = pd.DataFrame(
        {
            name: pd.Series(column[order], dtype=object if column.dtype == object else None)
            for name, column in columns.items()
        }
    )
    return rows.assign(place=rows.index - rows["unit"].searchsorted(rows["unit"]))


def reason_of(count: int, rows: pd.DataFrame) -> Texts:
    """Quotes each unit's worst findings."""
    unit = rows["unit"].to_numpy()
    total = np.bincount(unit, minlength=count)
    quoted = np.arange(len(unit)) - unit.searchsorted(unit) < FINDINGS_IN_A_REASON
    reason = joined(count, unit[quoted], rows["text"].to_numpy()[quoted], " ")
    more = total > FINDINGS_IN_A_REASON
    reason[more] += each(total[more] - FINDINGS_IN_A_REASON, lambda n: f" {n} more finding{'s' * (n > 1)}.")
    return reason


def summarise(rows: pd.DataFrame, floor: Grades) -> tuple[Texts, Floats, dict[str, Any]]:
    """The reason, which quotes the worst findings, the excess, and the diagnostics that sum them all up."""
    count = len(floor)
    unit, grade, past, text = (rows[name].to_numpy() for name in ("unit", "floor", "excess", "text"))
    day = rows["measured_on"].to_numpy("M8[D]")
    panel = rows["measurement"].map(_PANEL_OF).fillna(TEST_PANELS.index("electrical")).to_numpy(int)
    of_others = (rows["component"] != MAIN_TANK).to_numpy()
    evidence = {name: EVIDENCE.index(kind_of(name)) for name in rows.loc[of_others, "component"].unique()}
    panel = np.where(of_others, rows["component"].map(evidence), panel).astype(int)
    listed = joined(count, unit, choose([f"{g}: " for g in range(6)], grade) + text, "\n")

    serious, worst, flagged = grade >= np.minimum(floor[unit], BAD), grade == floor[unit], rows["alert"].to_numpy()

    def newest(where: Bools) -> NDArray[np.datetime64]:
        days = np.full(count, "NaT", "M8[D]")
        np.fmax.at(days, unit[where], day[where])
        return days

    def most(values: NDArray[Any], where: Bools) -> Floats:
        found = np.zeros(count, values.dtype)
        np.maximum.at(found, unit[where], values[where])
        return found

    def leading(name: str, where: Bools) -> dict[str, Any]:
        """The component of the worst of these findings, and their panel: the gas if it is among them."""
        panels, component = np.full(count, len(EVIDENCE)), np.full(count, "", object)
        np.minimum.at(panels, unit[where], panel[where])
        owners, first = np.unique(unit[where], return_index=True)
        component[owners] = rows["component"].to_numpy()[where][first]
        return {
            f"{name}_panel": category(EVIDENCE, panels, panels < len(EVIDENCE)),
            f"{name}_component": or_null(component),
        }

    abnormal = (flagged > 0) & (grade < BAD)
    summary = {
        "findings": or_null(listed),
        "high_risk_findings": np.bincount(unit[grade >= BAD], minlength=count),
        "summed_excess": np.bincount(unit, past * (grade >= MODERATE), count).round(6),
        **leading("leading", serious & (grade > 1)),
        "newest_finding_on": newest(serious & (grade > 1)),
        "worst_finding_on": newest(worst),
        **leading("abnormal", abnormal),
        "abnormal": or_null(joined(count, unit[abnormal], text[abnormal], " ")),
        "abnormal_on": newest(abnormal),
        "abnormal_floor": most(grade, abnormal),
        "abnormal_severity": most(flagged, abnormal),
    }
    return reason_of(count, rows), most(past, grade > 1).round(6), summary
