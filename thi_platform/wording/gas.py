"""Sentences about the main tank's gases."""

import numpy as np

from thi_platform.domain.components import MEDIAN_DAYS
from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.fleet import Bools
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.rules import Rule
from thi_platform.wording.phrases import amounts, choose, comparison, dates, each, measured, number

_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _result(finding: Finding) -> Texts:
    median = f" (the median of {MEDIAN_DAYS} days)"
    how = ["", " (by the monitor)", median, f" (the monitor's median of {MEDIAN_DAYS} days)"]
    return measured(finding) + choose(how, finding.facts["by_monitor"] + 2 * finding.facts["is_median"])


def _earlier(finding: Finding, opening: str, value: str, day: str, where: Bools) -> Texts:
    """', up from 5 ppm on 2020-01-01'"""
    return amounts(finding.measurement, finding.facts[value][where], opening) + dates(finding.facts[day][where], " on ")


def _trend(finding: Finding) -> Texts:
    facts, text = finding.facts, np.full(len(finding.unit), "", object)

    def allowed(table: str, where: Bools, per: str) -> Texts:
        source = choose([f" (Table {table[-1]} allows ", " (your limits allow "], facts[f"own_{table}"][where])
        source[facts["by_scatter"][where] & (table == "table3")] = " (a monitor's scatter allows "
        return source + each(facts[table][where], lambda value: f"{number(value)} ppm{per})" if value else "no rise)")

    text[facts["unproved"]] = ", with no earlier result to show that it is stable"
    risen, fitted = facts["risen"], facts["has_rate"]
    text[risen] = _earlier(finding, ", up from ", "previous", "previous_day", risen)
    if finding.measurement != "c2h2_ppm":
        text[risen] += allowed("table3", risen, " more")
    text[fitted] += (
        each(facts["rate_results"][fitted], lambda count: f", and a line fitted through {count:.0f} results")
        + dates(facts["rate_since"][fitted], " since ")
        + each(facts["rate"][fitted], lambda rate: f" rises {number(rate)} ppm a year")
        + allowed("table4", fitted, " a year")
    )
    fallen = facts["has_fallen"] & (risen | fitted)
    text[fallen] += _earlier(finding, ", though it has fallen from ", "last", "last_day", fallen)
    confirmed = facts["is_confirmed"] & (risen | fitted)
    text[confirmed] += _earlier(finding, ", and within a laboratory's scatter of ", "last", "last_day", confirmed)
    return text


def _blanks(finding: Finding) -> Texts:
    name = CATALOGUE[finding.measurement].description.removeprefix("Dissolved ")

    def clause(count: int) -> str:
        amount = _SMALL_NUMBERS[count] if count < len(_SMALL_NUMBERS) else count
        return f"; {amount} later sample{'s' * (count > 1)} left {name} blank" if count else ""

    return each(finding.facts["blanks"], clause)


def _level(finding: Finding) -> Texts:
    return _result(finding) + comparison(finding) + _trend(finding) + _blanks(finding)


def _fast(finding: Finding) -> Texts:
    facts, everywhere = finding.facts, np.ones(len(finding.unit), bool)
    speed = (finding.column("value") - facts["fast_from"]) / (finding.day - facts["fast_since"])
    return (
        _result(finding)
        + np.where(facts["past_a_level"], comparison(finding) + ",", " is")
        + _earlier(finding, " up from ", "fast_from", "fast_since", everywhere)
        + each(speed, lambda value: f": {number(value)} ppm a day")
        + each(facts["fast_limit"], lambda value: f", where over {number(value)} is a fast rise")
        + _blanks(finding)
    )


def _paper(finding: Finding) -> Texts:
    ratio = each(finding.facts["co2_co"], lambda value: f", and CO2/CO is {number(value)}")
    limit = each(finding.facts["co2_co_limit"], lambda value: f", under {number(value)}, which points to hot paper")
    return _result(finding) + comparison(finding) + _trend(finding) + ratio + limit


def _total(finding: Finding) -> Texts:
    first, last = finding.facts["first_day"], finding.facts["last_day"]
    text, pieced = measured(finding), first < last
    total = amounts(
        finding.measurement, finding.column("value")[pieced], "TDCG ", ", the sum of each gas's newest result"
    )
    text[pieced] = total + dates(first[pieced], " from ") + dates(last[pieced], " to ", ",")
    return text + comparison(finding)


def _hold(finding: Finding) -> Texts:
    until = ", so the grade is held at 3 until two clean samples a month apart, or a clearance"
    limit = amounts(finding.measurement, finding.column("limit"), " was above the high-risk limit of ", until)
    return measured(finding) + limit


def _treatment(finding: Finding) -> Texts:
    effect = " removed fault gas but not its cause, so the grade is 2 at best until a clearance"
    return each(finding.facts["kind"], lambda kind: f"The {kind.replace('_', ' ')}") + dates(
        finding.day, " on ", effect
    )


WRITERS = {
    Rule.FAST_GAS_RISE: _fast,
    Rule.PAPER_GASSING: _paper,
    Rule.GAS_LEVEL: _level,
    Rule.GAS_TOTAL: _total,
    Rule.GAS_HOLD: _hold,
    Rule.TREATED_WHILE_FAULTY: _treatment,
}
