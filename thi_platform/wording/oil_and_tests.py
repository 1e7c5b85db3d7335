"""Sentences about the oil, the paper, and tests that give one figure or verdict for the whole unit."""

import numpy as np

from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.grades import GOOD
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.rules import Rule
from thi_platform.wording.phrases import choose, comparison, dates, each, measured, number, title


def _oil(finding: Finding) -> Texts:
    side = "over" if CATALOGUE[finding.measurement].worse == "high" else "under"
    return (
        measured(finding)
        + comparison(finding)
        + each(finding.facts["very"], lambda times: f", and {side} {times} that limit" if times else "")
        + each(finding.facts["poor_tests"], lambda count: f", one of {count} poor oil tests" if count else "")
    )


def _paper(finding: Finding) -> Texts:
    facts = finding.facts
    gives = each(np.floor(facts["dp"]), lambda dp: f", the worst on record, gives DP {number(dp)} (Chendong), below ")
    return measured(finding) + gives + each(facts["dp_limit"], number) + " (" + finding.source + ")"


def _verdict(finding: Finding) -> Texts:
    verdict = choose([" was abnormal", " was on watch"], finding.column("floor") == GOOD)
    return dates(finding.day, f"{title(finding.measurement)} on ") + verdict + " (the tester's verdict)"


WRITERS = {
    Rule.POOR_OIL: _oil,
    Rule.AGED_PAPER: _paper,
    Rule.TEST_LIMIT: lambda finding: measured(finding) + comparison(finding),
    Rule.TESTERS_VERDICT: _verdict,
}
