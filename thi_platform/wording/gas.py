"""Sentences about the main tank's gases."""

import numpy as np

from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.rules import Rule
from thi_platform.wording.phrases import amounts, choose, comparison, dates, each, measured, number


def _level(finding: Finding) -> Texts:
    gas, facts = finding.measurement, finding.facts
    text = measured(finding) + comparison(finding)

    def allowed(table: str, where: np.ndarray, per: str) -> Texts:
        source = choose([f" (Table {table[-1]} allows ", " (your limits allow "], facts[f"own_{table}"][where])
        return source + each(facts[table][where], lambda value: f"{number(value)} ppm{per})" if value else "no rise)")

    text[facts["unproved"]] += ", with no earlier result to show that it is stable"
    risen, fast = facts["risen"], facts["fast"]
    text[risen] += amounts(gas, facts["previous"][risen], ", up from ") + dates(facts["previous_day"][risen], " on ")
    if gas != "c2h2_ppm":
        text[risen] += allowed("table3", risen, " more")
    text[fast] += each(facts["rate"][fast].round(1), lambda rate: f", and rose {number(rate)} ppm a year since ")
    text[fast] += dates(facts["rate_since"][fast]) + allowed("table4", fast, " a year")
    return text


def _total(finding: Finding) -> Texts:
    pieced = choose(["", ", summing each gas's newest result,"], finding.facts["is_pieced"])
    return measured(finding) + pieced + comparison(finding)


def _hold(finding: Finding) -> Texts:
    until = ", so the grade is held at 3 until two clean samples a month apart, or a clearance"
    limit = amounts(finding.measurement, finding.column("limit"), " was above the high-risk limit of ", until)
    return measured(finding) + limit


def _treatment(finding: Finding) -> Texts:
    effect = " removed fault gas but not its cause, so the grade is 2 at best until a clearance"
    return each(finding.facts["kind"], lambda kind: f"The {kind.replace('_', ' ')}") + dates(
        finding.day, " on ", effect
    )


WRITERS = {Rule.GAS_LEVEL: _level, Rule.GAS_TOTAL: _total, Rule.GAS_HOLD: _hold, Rule.TREATED_WHILE_FAULTY: _treatment}
