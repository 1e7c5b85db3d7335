"""Making a replacement plan from the published grades."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Ints, to_days
from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.planning.causes import causes_of
from thi_platform.planning.costs import Costs, load_costs
from thi_platform.planning.jobs import Appraisal, Marked, appraise
from thi_platform.planning.plan import best_plan
from thi_platform.settings import Settings
from thi_platform.store import risks
from thi_platform.store.connection import Connection
from thi_platform.store.runs import read_published
from thi_platform.store.units import unit_key
from thi_platform.workflows.risk import graded_batches, risk_of
from thi_platform.workflows.statements import signed

LARGEST_BUDGET, MOST_YEARS, MOST_NAMED = 1e15, 30, 2_000


def make_plan(
    settings: Settings,
    budget: float,
    years: int,
    who: str,
    *,
    name: str = "",
    must: Sequence[str] = (),
    must_not: Sequence[str] = (),
) -> int:
    """`budget` is for each year. The plan is kept, and becomes `thi.replacement_plan`. Returns its id."""
    who, name = signed(who, name)
    must, must_not = sorted(set(must)), sorted(set(must_not))
    _check(budget, years, must, must_not)
    costs = load_costs(settings.costs_file)
    with connect(settings) as db:
        if not (published := read_published(db)):
            raise NotFoundError("grade", "The fleet has not been graded yet.")
        keys = risks.keys_in_service(db, published.run_id)
        if not len(keys):
            raise InvalidError("No graded unit is in service, so there is nothing to plan.")
        required, ruled_out = (np.array([unit_key(db, unit) for unit in units], int) for units in (must, must_not))
        if idle := [unit for unit, key in zip(must, required, strict=True) if key not in keys]:
            raise InvalidError(f"Unit {idle[0]!r} is out of service or not yet graded, so it cannot be in a plan.")
        as_of = published.as_of
        appraisal = appraise_fleet(db, keys, as_of, costs, years, settings.stale_after_days, required, ruled_out)
        plan = best_plan(appraisal, budget, as_of.year, costs.currency)
        summary = {
            "who": who,
            "name": name,
            "as_of": as_of,
            "budget": budget,
            "years": years,
            "currency": costs.currency,
            "discount_rate": costs.discount_rate,
            "cost": float(plan.units["cost"].sum()),
            "risk_removed": float(plan.units["risk_removed"].sum()),
            "bound": plan.bound,
            "must": must,
            "must_not": must_not,
            "note": plan.note,
        }
        details = {f"plan_{part}": getattr(plan, part) for part in ("units", "holds", "years", "budgets")}
        return risks.write_plan(db, summary, details)


def appraise_fleet(
    db: Connection, keys: Ints, as_of: date, costs: Costs, years: int, stale_after_days: int, must: Ints, must_not: Ints
) -> Appraisal:
    fresh_from, parts = int(to_days(np.datetime64(as_of))) - stale_after_days, []
    treated = risks.keys_with_oil_treated(db, as_of)
    for fleet, scores in graded_batches(db, as_of, keys):
        batch, risk = pd.Index(fleet.units["unit_key"]), risk_of(fleet, scores, as_of, costs)
        findings = risks.read_serious_findings(db, batch.to_numpy())
        findings["unit"] = batch.get_indexer(findings["unit_key"])
        causes = causes_of(fleet, findings, risk.grade, scores["override_id"].notna().to_numpy(), fresh_from)
        marked = Marked(batch.isin(must), batch.isin(must_not), batch.isin(treated))
        parts.append(appraise(fleet, risk, causes, marked, fresh_from, years))
    return Appraisal.joined(parts)


def _check(budget: float, years: int, must: list[str], must_not: list[str]) -> None:
    if not 0 <= budget <= LARGEST_BUDGET:
        raise InvalidError(f"A yearly budget lies between 0 and {LARGEST_BUDGET:,.0f}, and {budget:,.6g} does not.")
    if not 1 <= years <= MOST_YEARS:
        raise InvalidError(f"A plan covers 1 to {MOST_YEARS} years, not {years}.")
    if len(must) + len(must_not) > MOST_NAMED:
        raise InvalidError(f"A plan can require or rule out at most {MOST_NAMED:,} units.")
    if both := sorted(set(must) & set(must_not)):
        raise InvalidError(f"Unit {both[0]!r} is both required and ruled out.")
