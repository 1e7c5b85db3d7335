"""Sentences about the oil, the paper, and tests that give one figure or verdict for the whole unit."""

import numpy as np

from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.grades import GOOD
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.paper import LOWEST_DP
from thi_platform.domain.rules import Rule
from thi_platform.wording.phrases import amounts, choose, comparison, dates, each, measured, number, side, title


def _past(finding: Finding) -> Texts:
    return measured(finding) + comparison(finding)


def _oil(finding: Finding) -> Texts:
    name, facts, text = finding.measurement, finding.facts, _past(finding)
    very = ~np.isnan(facts["poor"])
    limit = amounts(name, finding.column("limit")[very], f" is {side(finding)} ", ", far past the limit of ")
    poor = amounts(name, facts["poor"][very], after=" (") + finding.column("source")[very] + ")"
    text[very] = measured(finding)[very] + limit + poor
    return (
        text
        + each(facts["over_kv"], lambda kv: "" if np.isnan(kv) else f", which is serious above {number(kv)} kV")
        + each(facts["poor_tests"], lambda count: f", one of {count} poor oil tests" if count else "")
    )


def _wet(finding: Finding) -> Texts:
    facts = finding.facts
    return (
        measured(finding)
        + each(facts["saturation"], lambda percent: f" is {number(percent)}% of saturation")
        + each(facts["celsius"], lambda degrees: f" at {number(degrees)} °C")
        + each(facts["most"], lambda percent: f", above {number(percent)}% (")
        + finding.source
        + ")"
    )


def _sulphur(finding: Finding) -> Texts:
    if CATALOGUE[finding.measurement].is_verdict:
        return dates(finding.day, "The oil failed its test for corrosive sulphur on ")
    return _past(finding) + ", so the oil is corrosive to copper"


def _pcb(finding: Finding) -> Texts:
    legal = amounts(finding.measurement, finding.column("limit"), " reaches the legal limit of ", " (")
    return measured(finding) + legal + finding.source + "), which does not affect the grade"


def _paper(finding: Finding) -> Texts:
    facts = finding.facts
    if finding.measurement == "dp":
        return _past(finding)
    return (
        measured(finding)
        + ", the worst on record,"
        + each(facts["times"], lambda times: "" if times == 1 else f" times {number(times)} for upgraded paper,")
        + each(np.floor(facts["dp"]), lambda dp: f" gives DP {dp:.0f}{' or less' * (dp <= LOWEST_DP)} (Chendong)")
        + each(facts["dp_limit"], lambda dp: f", below {number(dp)} (")
        + finding.source
        + ")"
    )


def _doubtful(finding: Finding) -> Texts:
    why = " is doubtful: no other result is near it, and a later one is "
    return measured(finding) + amounts(finding.measurement, finding.facts["later"], why, ", so it needs a retest")


def _verdict(finding: Finding) -> Texts:
    verdict = choose([" was abnormal", " was on watch"], finding.column("floor") == GOOD)
    return dates(finding.day, f"{title(finding.measurement)} on ") + verdict + " (the tester's verdict)"


WRITERS = {
    Rule.POOR_OIL: _oil,
    Rule.WET_OIL: _wet,
    Rule.CORROSIVE_SULPHUR: _sulphur,
    Rule.LOW_PASSIVATOR: _past,
    Rule.LOW_INHIBITOR: _past,
    Rule.PCB: _pcb,
    Rule.AGED_PAPER: _paper,
    Rule.UNCONFIRMED_PAPER: lambda finding: _paper(finding) + ", and no second result confirms it yet",
    Rule.DOUBTFUL_FURAN: _doubtful,
    Rule.TEST_LIMIT: _past,
    Rule.TESTERS_VERDICT: _verdict,
}
