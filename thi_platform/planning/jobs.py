"""The jobs that a plan may choose from, what each costs, and the risk that it would leave."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints
from thi_platform.domain.grades import BAD, MODERATE, VERY_GOOD
from thi_platform.planning.causes import CONFIRMING_SHARE, CURES, Causes, Work, is_borne_out, results_of
from thi_platform.planning.cnaim import curve, health, inspection
from thi_platform.planning.cnaim.oil import OIL_TESTS
from thi_platform.planning.cnaim.terms import Inputs
from thi_platform.planning.risk import Risk
from thi_platform.wording.plan import Hold

POOR_SCORE = curve.END_OF_LIFE_SCORE
_GAS = ("gas_score", "previous_gas_score")
_TAP_OIL = tuple(f"tap_{name}" for name in OIL_TESTS)
_TAP_STATE = (
    *inspection.TAP_OBSERVED, *inspection.TAP_MEASURED, *_TAP_OIL, "tap_reliability_factor", "tap_reliability_collar",
)  # fmt: skip
_MAIN_STATE = (
    *inspection.OBSERVED, *inspection.MEASURED, *OIL_TESTS, *_GAS, "furan_ppm", "reliability_factor",
    "reliability_collar",
)  # fmt: skip
_SOME_DETERIORATION, _HIGH_UNCONFIRMED = 3, 2


@dataclass(frozen=True)
class Jobs:
    """Sorted by unit. Arrays are (jobs,) or (jobs, years of the plan)."""

    unit_key: Ints
    work: Ints
    cost: Floats
    value: Floats
    """The discounted risk that it removes if done in that year, or -inf where it is not allowed."""
    before: Floats
    """The unit's risk in each year if nothing is done."""
    after: Floats
    """The risk once it is done: by the plan's years, but for a new unit by its own age."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = {f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)}
        order = np.argsort(columns["unit_key"], kind="stable")
        return cls(**{name: column[order] for name, column in columns.items()})


@dataclass(frozen=True)
class Appraisal:
    jobs: Jobs
    units: pd.DataFrame
    """By `unit_key`, those with a job or a poor score: what the simple rules rank by, and the explanations quote."""
    fleet_risk: Floats
    """(years,) if nothing is done."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        jobs, units = Jobs.joined([part.jobs for part in parts]), pd.concat([part.units for part in parts])
        return cls(jobs, units, np.sum([part.fleet_risk for part in parts], axis=0))


class Marked(NamedTuple):
    """What people have said of each unit."""

    must: Bools
    must_not: Bools
    oil_treated: Bools
    """Since its last test, whose results then call for no second treatment."""


def appraise(fleet: Fleet, risk: Risk, causes: Causes, marked: Marked, fresh_from: int, years: int) -> Appraisal:
    """Of units in service. Evidence from before the day `fresh_from` is stale."""
    is_sampled = risk.inputs["gas_day"] >= fresh_from
    must, must_not = marked.must, marked.must_not
    needs, is_fresh = _needs(risk, causes), _is_fresh(risk, causes, fresh_from)
    is_fresh[Work.OIL] &= ~marked.oil_treated
    offered = sum(int(work) * (needs[work] & is_fresh[work]) for work in CURES)
    offered = np.where(must, sum(int(work) * needs[work] for work in CURES), offered) * ~must_not

    cured = _cured(risk, causes, ~Work.NEW_UNIT, needs)
    trusted = replace(cured, inputs=_trusted(fleet, cured.inputs, fresh_from), grade=causes.trusted_grade)
    score, if_cured, if_trusted = (each.scores([0])[:, 0] for each in (risk, cured, trusted))
    band, cured_band = curve.band(score), curve.band(if_cured)
    keys, before = fleet.units["unit_key"].to_numpy(), risk.yearly(curve.LONG_TERM_YEARS)
    # Work that lowers no risk is no cure: the unit is worn out, whatever else is wrong with it.
    helps = (cured.yearly(curve.LONG_TERM_YEARS) < before).any(axis=1)
    is_regraded = helps & (risk.grade >= MODERATE) & (cured.grade < np.minimum(risk.grade, BAD))
    holds = {
        Hold.FORBIDDEN: must_not,
        Hold.STALE: ~is_sampled,
        Hold.CURABLE: (score >= POOR_SCORE) & ((cured_band < band) | is_regraded),
        Hold.UNCONFIRMED: (if_cured >= POOR_SCORE) & (curve.band(if_trusted) < cured_band),
    }
    hold = np.select(list(holds.values()), list(holds), Hold.NONE)
    # Grade 3, or gas that sets no worse a floor, calls for a closer look, and is by itself no reason to buy.
    is_faulty = trusted.grade >= BAD
    grave = Risk(trusted.inputs.without(*_GAS), np.where(is_faulty, trusted.grade, VERY_GOOD), risk.costs)
    may_replace = (grave.scores(np.arange(years)) >= POOR_SCORE) & (hold == Hold.NONE)[:, None]

    parts, has_cure = [], np.zeros(len(fleet), bool)
    for work in map(Work, range(1, Work.NEW_UNIT)):
        units = np.flatnonzero(offered & work == work)
        after = _at(_cured(risk, causes, work, needs), units).yearly(curve.LONG_TERM_YEARS)
        share = sum(getattr(risk.costs.work, str(part.name).lower()) for part in work)
        saved = np.cumsum(((before[units] - after) * curve.discounts(risk.costs.discount_rate))[:, ::-1], axis=1)
        value = np.where(saved[:, ::-1][:, :years] > 0, saved[:, ::-1][:, :years], -np.inf)
        has_cure[units] |= np.isfinite(value).any(axis=1)
        parts.append(_jobs(keys, units, work, share * risk.replacement_cost, value, before, after))
    # The engineer has decided, and there is nothing smaller to do.
    is_forced = must & ~has_cure
    parts.append(_replacements(keys, risk, before, may_replace | is_forced[:, None], is_forced))

    jobs = Jobs.joined(parts)
    columns = {
        "score": score,
        "grade": risk.grade,
        "age": risk.main.age,
        "expected_life": risk.main.expected_life,
        "risk_per_year": before[:, 0],
        "gas_day": risk.inputs["gas_day"],
        **_poor_results(risk),
        "tap_age": risk.tap.age,
        "tap_score": risk.tap.score,
        "hold": np.where((hold == Hold.CURABLE) & has_cure, Hold.NONE, hold),
        "must": must,
        **{str(work.name).lower(): causes.text[work] for work in CURES},
        "new_unit": np.where(is_faulty, causes.trusted_text, ""),
        "in_doubt": causes.text[Work.NEW_UNIT],
        "collar": grave.main.collar,
    }
    units = pd.DataFrame(columns, index=keys)[(score >= POOR_SCORE) | np.isin(keys, jobs.unit_key)]
    return Appraisal(jobs, units, before[:, :years].sum(axis=0))


def _at(risk: Risk, units: Ints) -> Risk:
    return replace(risk, inputs=risk.inputs.at(units), grade=risk.grade[units])


def _blanked(inputs: Inputs, where: Bools, *names: str) -> Inputs:
    return inputs.changed(**{name: np.where(where, np.nan, inputs[name]) for name in inputs.known.keys() & names})


def _needs(risk: Risk, causes: Causes) -> dict[Work, Bools]:
    """CNAIM gives every larger unit a tap changer, but money goes only to one that is known to exist."""
    inputs = risk.inputs
    is_described = np.any([~inputs.lacks(name) for name in (*_TAP_STATE, "tap_year_built", "taps_per_day")], axis=0)
    is_known = is_described | (inputs["has_tap_changer"] == 1) | (inputs["has_tap_samples"] == 1)
    with_sound_oil = health.tap_changer(inputs.without(*_TAP_OIL))
    by_cnaim = {
        Work.OIL: np.any(list(_poor_oil(risk).values()), axis=0),
        Work.BUSHINGS: inputs["bushing_condition"] >= _SOME_DETERIORATION,
        Work.TAP_CHANGER: is_known & (with_sound_oil.score > curve.FLAT_UP_TO),
    }
    return {work: by_cnaim[work] | (causes.text[work] != "") for work in CURES}


def _poor_oil(risk: Risk) -> dict[tuple[str, ...], Bools]:
    """Where the tank's oil tests raise a score, and where the tap changer's do."""
    # Almost any HV oil earns a factor above 1, so there it must reach the next step.
    return {
        OIL_TESTS: risk.main.modifiers["oil"].factor > np.where(risk.inputs.is_hv, 1.1, 1),
        _TAP_OIL: health.has_tap_changer(risk.inputs) & (risk.tap.modifiers["oil"].factor > 1),
    }


def _is_fresh(risk: Risk, causes: Causes, fresh_from: int) -> dict[Work, Bools]:
    """An equipment list has no dates, so what it says is as fresh as the unit's newest gas sample."""
    oil_day = np.fmax.reduce(list(_poor_results(risk, "_day").values()))
    days = dict.fromkeys(CURES, risk.inputs["gas_day"]) | {Work.OIL: oil_day}
    return {work: np.where(causes.text[work] != "", causes.is_fresh[work], days[work] >= fresh_from) for work in CURES}


def _poor_results(risk: Risk, ending: str = "") -> dict[str, Floats]:
    """Each test of an oil that raises a score, and NaN for other oil."""
    poor = _poor_oil(risk)
    return {name: np.where(poor[names], risk.inputs[name + ending], np.nan) for names in poor for name in names}


def _cured(risk: Risk, causes: Causes, work: Work, needs: dict[Work, Bools]) -> Risk:
    """Treating the oil changes only its modifiers, and a new tap changer starts its own age again (T217)."""
    inputs = risk.inputs
    if Work.OIL in work:
        for part, names in ((risk.main, OIL_TESTS), (risk.tap, _TAP_OIL)):
            inputs = _blanked(inputs, needs[Work.OIL] & (part.modifiers["oil"].factor > 1), *names)
    if Work.BUSHINGS in work:
        inputs = inputs.without("bushing_condition")
    if Work.TAP_CHANGER in work:
        renewed = needs[Work.TAP_CHANGER]
        inputs = _blanked(inputs, renewed, *_TAP_STATE).changed(tap_age=np.where(renewed, 0, inputs["tap_age"]))
    return replace(risk, inputs=inputs, grade=causes.grade_after(work))


def _trusted(fleet: Fleet, inputs: Inputs, fresh_from: int) -> Inputs:
    """Without what is stale, or rests on one result."""
    furan = inputs["furan_ppm"]
    is_sure = is_borne_out(results_of(fleet, "furan_ppm"), np.arange(len(fleet)), furan * CONFIRMING_SHARE, fresh_from)
    inputs = _blanked(inputs, ~is_sure, "furan_ppm")
    inputs = _blanked(inputs, ~(inputs["previous_gas_score"] >= inputs["gas_score"] * CONFIRMING_SHARE), *_GAS)
    return _blanked(inputs, inputs["discharge_activity"] == _HIGH_UNCONFIRMED, "discharge_activity")


def _replacements(keys: Ints, risk: Risk, before: Floats, allowed: Bools, is_forced: Bools) -> Jobs:
    """A new unit has the old one's site, duty and consequences."""
    units = np.flatnonzero(allowed.any(axis=1))
    new = np.zeros(len(units))
    inputs = risk.inputs.at(units).without(*_MAIN_STATE, *_TAP_STATE, "year_built").changed(age=new, tap_age=new)
    after = Risk(inputs, new, risk.costs).yearly(curve.LONG_TERM_YEARS)
    discounts, old = curve.discounts(risk.costs.discount_rate), before[units]
    saved = [(old[:, y:] - after[:, : len(discounts) - y]) @ discounts[y:] for y in range(allowed.shape[1])]
    value = np.stack(saved, axis=1)
    value = np.where(allowed[units] & ((value > 0) | is_forced[units, None]), value.clip(min=0), -np.inf)
    return _jobs(keys, units, Work.NEW_UNIT, risk.replacement_cost, value, before, after)


def _jobs(keys: Ints, units: Ints, work: Work, cost: Floats, value: Floats, before: Floats, after: Floats) -> Jobs:
    """`value` and `after` are for `units` alone."""
    useful, years = np.isfinite(value).any(axis=1), value.shape[1]
    units = units[useful]
    kind = np.full(len(units), int(work))
    return Jobs(keys[units], kind, cost[units], value[useful], before[units, :years], after[useful, :years])
