"""What could not be read is not good news."""

import numpy as np
import pandas as pd

from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.grades import BAD, MODERATE, VERY_GOOD
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, FAULT_GASES
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.domain.unread import Unread
from thi_platform.standards.examination import Examination

# A laboratory's range reaches far past every limit, so a gas beyond it is past them too.
_OVER_RANGE_FLOORS = dict.fromkeys(FAULT_GASES, BAD) | {"tdcg_ppm": BAD, "co_ppm": MODERATE}
_WORSE_IF_HIGH = [name for name, entry in CATALOGUE.items() if entry.worse == "high"]
_FACTS = ("sampled_on", "raw_text", "why", "would_set", "file_name", "source_row")
ACTION = "Ask the laboratory for the result that could not be used, or repeat the test"


def weighed(unread: pd.DataFrame) -> pd.DataFrame:
    """With the `floor` that each sets, and the `severity` with which a person must hear of it."""
    why, measurement = unread["why"], unread["measurement"]
    is_over = (why == Unread.OVER_RANGE) & measurement.isin(_WORSE_IF_HIGH)
    is_lost_gas = why.isin((Unread.UNREADABLE, Unread.IMPOSSIBLE)) & measurement.isin(COMBUSTIBLE_GASES)
    grave, notable = is_over | (unread["would_set"] >= BAD), is_lost_gas | (unread["would_set"] >= MODERATE)
    return unread.assign(
        floor=measurement.map(_OVER_RANGE_FLOORS).where(is_over).fillna(VERY_GOOD).astype(np.int8),
        severity=np.select([grave, notable], [Severity.HIGH, Severity.MEDIUM], Severity.NONE),
    )


def examine_unread(fleet: Fleet) -> Examination:
    """A finding for the gravest of each component's results in each panel."""
    action, findings = np.full(len(fleet), "", object), []
    if len(fleet.unread):
        unread = weighed(fleet.unread).sort_values(["floor", "severity", "would_set", "day"], kind="stable")
        panel = unread["measurement"].map({name: entry.panel for name, entry in CATALOGUE.items()})
        unread = unread.assign(panel=panel).drop_duplicates(["unit", "component", "panel"], keep="last")
        action[unread.loc[unread["severity"] > Severity.NONE, "unit"]] = ACTION
        findings = [as_finding(str(name), results) for name, results in unread.groupby("measurement")]
    return Examination(findings, {}, action)


def as_finding(measurement: str, results: pd.DataFrame) -> Finding:
    """`results` have been weighed."""
    return Finding(
        Rule.UNREAD,
        measurement,
        results["unit"].to_numpy(),
        results["floor"].to_numpy(),
        results["day"].to_numpy(float),
        component=results["component"].to_numpy(object),
        facts={name: results[name].to_numpy() for name in _FACTS},
    )
