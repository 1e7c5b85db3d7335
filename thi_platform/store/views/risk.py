"""Each unit's risk, now and in the coming years, the fleet's over time, and the failures that really happened."""

from psycopg import sql

from thi_platform.planning.assumed import ASSUMPTIONS, WORDED
from thi_platform.planning.cnaim import curve
from thi_platform.planning.cnaim.consequence import MATRIX_MULTIPLIERS, PARTS
from thi_platform.planning.cnaim.terms import CLASSES
from thi_platform.store.views.base import View
from thi_platform.wording.assumed import NEUTRAL_OPENING

FORECAST_YEARS = 10


def _curve(score: str) -> str:
    """`curve.failure_curve` in SQL, for a score that is not NULL."""
    x = f"({curve.STEEPNESS} * greatest({score}, {curve.FLAT_UP_TO})::float8)"
    return f"(1 + {x} + {x} ^ 2 / 2 + {x} ^ 3 / 6)"


def _after(*paths: str) -> str:
    """`curve.Path.after` in SQL, for the highest of these paths."""
    grown = ", ".join(f"r.{path}_score * exp(r.{path}_growth * ahead)" for path in paths)
    return f"least(greatest({grown}), {curve.FORECAST_CAP})"


def _with_age(expression: str) -> str:
    return f"CASE WHEN r.main_score IS NOT NULL THEN {expression} END"


_K = f"(ARRAY{list(curve.K_BY_CLASS)}::float8[])[r.voltage_class + 1]"
_CONSEQUENCE = f"({' + '.join(f'r.{part}' for part in PARTS)})"
_MATRIX_CELL = (
    f"r.reference_consequence * (ARRAY{list(MATRIX_MULTIPLIERS)}::float8[])[r.criticality] * {_K} "
    f"* (ARRAY{curve.long_term_weights(1).tolist()}::float8[])[r.band]"
)
_SCORE = "greatest(r.main_score, r.tap_score)"
_EACH_ASSUMED = [
    f"CASE WHEN r.assumed & {1 << place} <> 0 THEN {sql.quote(text)} END" for place, (text, _) in enumerate(ASSUMPTIONS)
]
_NEUTRAL = f"{sql.quote(NEUTRAL_OPENING)} || nullif(concat_ws(', ', {', '.join(_EACH_ASSUMED[len(WORDED) :])}), '')"
_ASSUMED = ", ".join([*_EACH_ASSUMED[: len(WORDED)], _NEUTRAL])
_UNIT = {"unit_id": ("u.unit_id", "The transformer")}
_IN_SERVICE = {"in_service": ("r.in_service", "False for a unit that is out of service or retired")}
_P_MAJOR = "An estimate of the yearly probability of a major failure. No data tie grades to failures"
_RISK = "CNAIM's probability at risk_score, times consequence. 0 for a unit out of service"
# Subqueries in place of joins leave the planner free to walk the index on risk.
_SCALE, _YEAR, _CURRENCY = (f"(SELECT {name} FROM thi_data.risk_basis)" for name in ("scale", "year", "currency"))
_SOURCE = "FROM thi_data.risks r JOIN thi_data.units u USING (unit_key)"
_PUBLISHED = "WHERE r.run_id <= (SELECT run_id FROM thi_data.published)"

unit_risk = View(
    "unit_risk",
    "One row for each unit: CNAIM v2.1's score, probability and consequences, and the money at risk",
    {
        **_UNIT,
        "cnaim_score": (_with_age(_SCORE), "0.5 (new) to 10: the worse of the two components. NULL with no age"),
        "cnaim_band": ("'HI' || nullif(r.band, 0)", "HI1 to HI5"),
        "cnaim_pof": (_with_age(f"{_K} * {_curve(_SCORE)}"), "CNAIM's yearly probability of failure, minor ones too"),
        "p_major_failure": (f"least(r.relative_risk * {_SCALE}, 1)", _P_MAJOR),
        "consequence": (_CONSEQUENCE, "CNAIM's average cost of one failure: the sum of its four parts"),
        "risk_per_year": ("r.risk_per_year", _RISK),
        "replacement_cost": ("r.replacement_cost", "The unit's own, or else its class's"),
        "assumed": (f"concat_ws('; ', {_ASSUMED})", "Each default that was used, and whether CNAIM covers the unit"),
        "cnaim_risk": (_with_age(f"{_K} * {_curve(_SCORE)} * {_CONSEQUENCE}"), "cnaim_pof times consequence"),
        "cnaim_criticality": ("'C' || r.criticality", "C1 to C4: the consequence beside that of others of its class"),
        "cnaim_long_term_risk": (_MATRIX_CELL, "Ofgem's weight for its cell of the risk matrix: 31 years at 3.5%"),
        **{f"{part}_consequence": (f"r.{part}", f"The {part} cost of one failure") for part in PARTS},
        "currency": (_CURRENCY, "That of every amount"),
        "risk_score": (
            "greatest(r.main_score, r.tap_score, r.least_score)",
            "cnaim_score, raised to 5.5, 8 or 10 by a grade of 3, 4 or 5. With no age, the least that it can be",
        ),
        "grade": ("nullif(r.grade, 0)", "As in thi.fleet_health"),
        "cnaim_class": (f"(ARRAY{list(CLASSES)})[r.voltage_class + 1]", "The class whose tables and costs are used"),
        "year": (_YEAR, "The calendar year for which ages are counted"),
        "age_years": ("r.age_years", "Since it was built or rewound"),
        "expected_life_years": ("r.expected_life_years", "The main transformer's, at its site and duty"),
        "initial_score": ("r.initial_score", "The main transformer's score from its age alone"),
        "condition_factor": ("r.condition_factor", "What its condition and reliability multiply that by"),
        "collar": ("r.collar", "The least score that its condition allows"),
        "main_score": ("r.main_score", "The main transformer's score"),
        "tap_changer_score": ("r.tap_score", "The tap changer's score. NULL under 33 kV, or if it has none"),
        "station": ("u.station", "Where the unit stands"),
        **_IN_SERVICE,
    },
    f"{_SOURCE} {_PUBLISHED}",
)

risk_forecast = View(
    "risk_forecast",
    f"One row for each unit and year, from this year to {FORECAST_YEARS} years on, if nothing is done",
    {
        **_UNIT,
        "year": (f"{_YEAR} + ahead", "The calendar year"),
        "cnaim_score": (_with_age("f.cnaim"), "CNAIM's forecast, up to 15. NULL with no age"),
        "p_major_failure": (f"least({_curve('f.raised')} / {_curve('0')} * {_SCALE}, 1)", _P_MAJOR),
        "risk_per_year": (f"{_K} * {_curve('f.raised')} * {_CONSEQUENCE} * r.in_service::integer", _RISK),
        "cnaim_pof": (_with_age(f"{_K} * {_curve('f.cnaim')}"), "CNAIM's probability of failure in that year"),
        "risk_score": ("f.raised", "The forecast of thi.unit_risk's risk_score"),
        **_IN_SERVICE,
    },
    f"""{_SOURCE} CROSS JOIN generate_series(0, {FORECAST_YEARS}) ahead
CROSS JOIN LATERAL (SELECT {_after("main", "tap")} AS cnaim, {_after("main", "tap", "least")} AS raised OFFSET 0) f
{_PUBLISHED}""",
)

risk_history = View(
    "risk_history",
    "One row for each published day and grade: the units in service, their risk and the major failures expected",
    {
        "as_of": ("h.as_of", "The day"),
        "grade": ("nullif(h.grade, 0)", "NULL for units with no grade"),
        "units": ("h.units", "How many were in service"),
        "risk_per_year": ("h.risk_per_year", "Their money at risk, summed"),
        "currency": ("h.currency", "That of the amount"),
        "major_failures_per_year": ("h.major_failures_per_year", "Their p_major_failure, summed"),
        "expected_failures": (
            "h.major_failures_per_year / 365.25 * "
            "coalesce((SELECT min(as_of) FROM thi_data.risk_history WHERE as_of > h.as_of) - h.as_of, 0)",
            "The major failures expected between this day and the next that was published",
        ),
    },
    "FROM thi_data.risk_history h",
)

failures = View(
    "failures",
    "One row for each major failure that an engineer has recorded",
    {
        **_UNIT,
        "failed_on": ("d.effective_on", "The day of the failure"),
        "component": ("d.component", "Where it began, if not in the main tank"),
        "grade_before": (
            """(SELECT h.grade FROM thi_data.history h JOIN thi_data.runs USING (run_id)
                WHERE h.unit_key = d.unit_key AND as_of < d.effective_on AND status = 'published'
                ORDER BY run_id DESC LIMIT 1)""",
            "The grade that stood on the day before. NULL if there was none",
        ),
        "why": ("d.why", "What happened"),
        "who": ("d.who", "Who recorded it"),
        "decision_id": ("d.decision_id", "Its row in thi.decisions"),
    },
    "FROM thi_data.decisions d JOIN thi_data.units u USING (unit_key) WHERE kind = 'failure' AND revoked_at IS NULL",
)

VIEWS = [unit_risk, risk_forecast, risk_history, failures]
