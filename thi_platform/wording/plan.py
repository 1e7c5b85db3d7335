"""Why a plan chose a job, or left a unit alone."""

import math
from collections import Counter
from datetime import date, timedelta
from enum import IntEnum
from typing import Any

import pandas as pd

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.planning.cnaim.curve import END_OF_LIFE_SCORE
from thi_platform.planning.cnaim.oil import OIL_TESTS
from thi_platform.wording.money import money


class Hold(IntEnum):
    """Why no new transformer may be bought for a unit."""

    NONE = 0
    FORBIDDEN = 1
    STALE = 2
    CURABLE = 3
    UNCONFIRMED = 4


_WORK = {
    "oil": "treat the oil",
    "bushings": "replace the bushings",
    "tap_changer": "renew the tap changer",
    "new_unit": "replace the transformer",
}


def work(parts: list[str]) -> str:
    return " and ".join(_WORK[part] for part in parts)


def choices(facts: pd.DataFrame, first_year: int, currency: str) -> list[str]:
    return [_choice(job, first_year, currency) for job in facts.itertuples()]


def _choice(job: Any, first_year: int, currency: str) -> str:
    sentences = ["You required work on it." if job.must else "", _state(job)]
    sentences += [getattr(job, part) or _reason(job, part) for part in job.parts]
    sentences.append(
        f"To {work(job.parts)} removes {money(job.risk_removed, currency)} of discounted risk, "
        f"{job.risk_removed / job.cost:.2f} for each 1 spent."
    )
    if job.in_doubt and "new_unit" not in job.parts:
        sentences.append(f"It leaves this finding uncured: {job.in_doubt}")
    if job.if_sooner > job.risk_removed:
        sentences.append("Earlier years' money removes more risk elsewhere.")
    elif job.year > job.allowed_from:
        sentences.append("Doing it sooner would remove no more risk.")
    elif job.year > first_year:
        sentences.append(f"It is not forecast to reach a score of {END_OF_LIFE_SCORE} until {job.year}.")
    return " ".join(filter(None, sentences))


def _reason(job: Any, part: str) -> str:
    """For work that no serious finding calls for."""
    if part == "new_unit" and job.collar >= END_OF_LIFE_SCORE:
        return f"Its furan or inspection results set a CNAIM score of at least {job.collar:.1f}."
    if part == "oil":
        oils = (("Its oil", _oil_results(job, "")), ("Its tap changer's oil", _oil_results(job, "tap_")))
        return " ".join(f"{whose} ({results}) raises its CNAIM score." for whose, results in oils if results)
    if part == "tap_changer":
        return f"Its tap changer is {job.tap_age:.0f} years old, and scores {job.tap_score:.1f}."
    if part == "bushings":
        return "Its bushings have deteriorated."
    return job.in_doubt if job.must else "By then it has served its expected life, for its condition."


def _oil_results(job: Any, prefix: str) -> str:
    results = ((CATALOGUE[name], getattr(job, prefix + name)) for name in OIL_TESTS)
    return ", ".join(f"{test.title} {value:g} {test.unit}" for test, value in results if not math.isnan(value))


def _state(unit: Any) -> str:
    grade = "No grade" if math.isnan(unit.grade) else f"Grade {unit.grade:.0f}"
    age = "age unknown" if math.isnan(unit.age) else f"{unit.age:.0f} years old of {unit.expected_life:.0f} expected"
    return f"{grade}, score {unit.score:.1f}, {age}."


def holds(units: pd.DataFrame, budget: float, currency: str) -> list[str]:
    return [f"{_state(unit)} {_hold(unit, budget, currency)}" for unit in units.itertuples()]


def _hold(unit: Any, budget: float, currency: str) -> str:
    match unit.hold:
        case Hold.FORBIDDEN:
            return "You ruled it out."
        case Hold.STALE if math.isnan(unit.gas_day):
            return "It has no gas result: sample it first."
        case Hold.STALE:
            return f"Its last gas result is from {date(1970, 1, 1) + timedelta(unit.gas_day)}: sample it first."
        case Hold.CURABLE:
            return (
                "Work on its oil, bushings or tap changer is the likely cure, but the results are old, or from before "
                "a treatment: test it first."
            )
        case Hold.UNCONFIRMED:
            return f"No two results, one of them recent, bear out its state: test it again. {unit.in_doubt}".strip()
    if unit.cheapest > budget:
        return f"Its cheapest job costs {money(unit.cheapest, currency)}, more than a year's budget."
    if math.isnan(unit.cheapest):
        return "It calls for a closer look, and for nothing that a plan can buy."
    return "The money removes more risk elsewhere."


def note(holds: list[int], cheapest: float, budget: float, is_ample: bool, losing: int, currency: str) -> str:
    """What a reader must know of the plan as a whole."""
    sentences, counts = [], Counter(holds)
    if not budget:
        sentences.append("A budget of 0 buys nothing, so this is the fleet's risk if nothing is done.")
    elif math.isnan(cheapest):
        sentences.append("No unit in service has fresh, confirmed evidence that calls for any work.")
    elif cheapest > budget:
        sentences.append(f"The budget buys nothing: the cheapest useful job costs {money(cheapest, currency)}.")
    elif is_ample:
        sentences.append("The budget covers every unit for which the evidence calls for work.")
    if losing:
        jobs = "1 job costs" if losing == 1 else f"{losing:,} jobs cost"
        sentences.append(f"{jobs} more than the modelled risk removed.")
    for count, evidence in (
        (counts[Hold.STALE] + counts[Hold.CURABLE], "stale"),
        (counts[Hold.UNCONFIRMED], "unconfirmed"),
    ):
        if count:
            units = "1 unit in a poor state is" if count == 1 else f"{count:,} units in a poor state are"
            sentences.append(f"{units} left out because the evidence is {evidence}.")
    return " ".join(sentences)


def musts_do_not_fit(costs: list[float], budget: float, years: int, currency: str) -> str:
    return (
        f"The units that must be touched do not fit in {money(budget, currency)} a year for {years} "
        f"year{'s' * (years > 1)}. They cost at least {money(sum(costs), currency)}, and the dearest "
        f"{money(max(costs), currency)}. A job is paid for within one year. Raise the budget or name fewer."
    )
