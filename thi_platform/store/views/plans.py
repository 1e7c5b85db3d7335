"""The replacement plans. Every one is kept, and `replacement_plan` is the newest."""

from thi_platform.store.views.base import View

_PLAN = {"plan_id": ("plan_id", "The plan, in thi.plans")}
_UNIT = {"unit_id": ("u.unit_id", "The transformer")}
_REMOVED = "The risk that it removes over 31 years, discounted to the plan's first year"
_JOB = {
    **_UNIT,
    "year": ("year", "The calendar year of the work"),
    "action": ("action", "replace, refurbish (bushings or tap changer) or treat (the oil alone)"),
    "cost": ("cost", "At today's prices"),
    "risk_removed": ("risk_removed", _REMOVED),
    "why": ("why", "The evidence, the return and the reason for the year"),
    "work": ("work", "What is done, in words"),
    "station": ("u.station", "Where the unit stands"),
    **_PLAN,
}
_JOBS = "FROM thi_data.plan_units JOIN thi_data.units u USING (unit_key)"

VIEWS = [
    View(
        "replacement_plan",
        "One row for each unit in the newest plan",
        _JOB,
        f"{_JOBS} WHERE plan_id = (SELECT max(plan_id) FROM thi_data.plans)",
    ),
    View("plan_units", "One row for each plan and unit in it", _JOB, _JOBS),
    View(
        "plans",
        "One row for each plan that has been made",
        {
            "plan_id": ("plan_id", "Its number. The highest is the newest"),
            "name": ("name", "What its maker called it"),
            "who": ("who", "Who made it"),
            "made_at": ("made_at", "When"),
            "as_of": ("as_of", "The date of the grades behind it. Its first year is this date's"),
            "budget": ("budget", "For each year. What is left is not carried over"),
            "years": ("years", "How many years it covers"),
            "currency": ("currency", "That of every amount in it"),
            "discount_rate": ("discount_rate", "A year"),
            "cost": ("cost", "Of all its work"),
            "risk_removed": ("risk_removed", _REMOVED),
            "bound": ("bound", "The solver's proof: no plan under the same rules removes more than this"),
            "must": ("must", "The units that had to be touched"),
            "must_not": ("must_not", "The units that were ruled out"),
            "note": ("note", "What a reader must know of it as a whole"),
        },
        "FROM thi_data.plans",
    ),
    View(
        "plan_left_out",
        "One row for each plan and unit with a risk_score of 5.5 or more that it does nothing for",
        {
            **_PLAN,
            **_UNIT,
            "risk_per_year": ("risk_per_year", "When the plan was made"),
            "why": ("why", "Why it is left out, and what would change that"),
        },
        "FROM thi_data.plan_holds JOIN thi_data.units u USING (unit_key)",
    ),
    View(
        "plan_years",
        "One row for each plan, strategy and year: the fleet's risk under the plan and under simple rules",
        {
            **_PLAN,
            "strategy": ("strategy", "do nothing, oldest first, worst first or plan"),
            "year": ("year", "The calendar year"),
            "cost": ("cost", "Of that year's work"),
            "risk_removed": ("risk_removed", "By that year's work, over 31 years and discounted"),
            "fleet_risk": ("fleet_risk", "The money at risk in that year, over all units in service"),
        },
        "FROM thi_data.plan_years",
    ),
    View(
        "plan_budgets",
        "One row for each plan and yearly budget, from nothing to four times its own: risk against budget",
        {
            **_PLAN,
            "budget": ("budget", "For each year"),
            "risk_removed": ("risk_removed", _REMOVED),
            "fleet_risk": ("fleet_risk", "The money at risk in the plan's last year"),
        },
        "FROM thi_data.plan_budgets",
    ),
]
