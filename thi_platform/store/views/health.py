"""Each unit's grade, the values behind it and its history."""

from psycopg import sql

from thi_platform.domain.codes import MEASUREMENT_CODES, SOURCES
from thi_platform.domain.grades import GRADE_NAMES, PROBABILITY_COLUMNS
from thi_platform.store.views.base import View


def _lookup(choices: tuple[str, ...], position: str) -> str:
    return f"(ARRAY[{', '.join(map(sql.quote, choices))}])[{position}]"


def _graded(dated: str) -> dict[str, tuple[str, str]]:
    """The columns that the published results share with a replay. `dated` is the alias that has `as_of`."""
    age = f"{dated}.as_of - s.last_gas_on"
    stale = f"{age} > {dated}.stale_after_days"
    opening = f"'The last gas result is ' || round(({age}) / 365.25, 1) || ' years old. '"
    return {
        "unit_id": ("u.unit_id", "The transformer"),
        "grade": ("s.grade", "1 (very good) to 5 (very bad). NULL for a unit with no gas result, unless 3 or worse"),
        "grade_label": (_lookup(GRADE_NAMES, "s.grade"), "The grade in words"),
        "p_high_risk": ("s.p_high_risk", "The probability of grade 4 or 5"),
        "health_index": ("s.health_index", "0 (best) to 1. Each grade covers a fifth; sort by it to rank units"),
        "ageing_grade": ("s.ageing_grade", "The ageing model's own grade"),
        "condition_grade": ("s.condition_grade", "The condition model's own grade, once one is active"),
        "limits_grade": ("s.limits_grade", "The best grade that the measured values allow"),
        "evidence": (
            f"CASE WHEN {stale} THEN 'stale' ELSE s.evidence END",
            "insufficient (never a gas result), stale (none lately), partial (a model input is imputed) or complete",
        ),
        "reason": (f"CASE WHEN {stale} THEN {opening} || s.reason ELSE s.reason END", "Why the unit has this grade"),
        "last_sampled_on": ("s.last_sampled_on", "The date of the newest sample used"),
        "last_gas_on": ("s.last_gas_on", "The date of the newest gas result"),
        "as_of": (f"{dated}.as_of", "Samples dated after this day were not used"),
    }


_CODE_POSITION = f"array_position(ARRAY{list(MEASUREMENT_CODES.values())}, i.measurement::integer)"
_STATION = {"station": ("u.station", "Where the unit stands")}
_PUBLISHED = "JOIN thi_data.units u USING (unit_key) JOIN thi_data.published p ON s.run_id <= p.run_id"

fleet_health = View(
    "fleet_health",
    "One row for each unit: its grade, the probability of each grade, and the reason",
    _graded("p")
    | {
        name: (f"s.{name}", f"The computed probability of grade {number}")
        for number, name in enumerate(PROBABILITY_COLUMNS, 1)
    }
    | {
        "health_index_low": ("s.health_index_low", "The lower end of the index's 90% interval"),
        "health_index_high": ("s.health_index_high", "The upper end of the index's 90% interval"),
        "computed_grade": ("s.computed_grade", "The grade before any engineer's override"),
        "overridden": ("s.override_id IS NOT NULL", "Whether an engineer set the grade"),
        "action": ("s.action", "What the exceeded limits call for"),
        "next_test": (
            "CASE WHEN p.as_of - s.last_gas_on > p.stale_after_days THEN 'gas' ELSE s.next_test END",
            "The panel (gas, oil, furan, electrical, inspection) that would most reduce the doubt, if any is missing",
        ),
        "drivers": ("s.drivers", "The inputs that most worsen the models' grade, with the grades that each adds"),
        "unfamiliar_inputs": ("s.unfamiliar_inputs", "Inputs far outside what the models were trained on"),
        "data_issues": ("s.data_issues", "Its rows in thi.data_issues, such as results that the grade could not use"),
        "in_service": ("s.in_service", "False for a unit that is out of service or retired: graded, never alerted"),
        "in_service_assumed": (
            "s.in_service AND NOT u.in_service_given",
            "Whether it is taken to be in service only because no file says either way",
        ),
        **_STATION,
        "maker": ("u.maker", "The manufacturer"),
        "year_built": ("u.year_built", "The year of manufacture"),
        "rated_kv": ("u.rated_kv", "The highest rated voltage"),
        "criticality": ("u.criticality", "1 to 5 (most critical). It ranks alerts and never changes a grade"),
        "model_id": ("s.model_id", "The ageing model, in thi.models"),
        "condition_model_id": ("s.condition_model_id", "The condition model, in thi.models"),
        "imputer_id": ("s.imputer_id", "The imputer, in thi.models"),
        "limits_version": ("s.limits_version", "The version of the limits used"),
        "run_id": ("p.run_id", "The published run, in thi.runs"),
    },
    f"FROM thi_data.scores s {_PUBLISHED}",
)

replayed_health = View(
    "replayed_health",
    "One row for each unit, from the last run whose --as-of date lay before that of the published results",
    _graded("s") | _STATION,
    "FROM thi_data.replay s JOIN thi_data.units u USING (unit_key)",
)

unit_inputs = View(
    "unit_inputs",
    "One row for each unit and measurement: the value behind the grade, its interval and its source",
    {
        "unit_id": ("u.unit_id", "The transformer"),
        "measurement": (_lookup(tuple(MEASUREMENT_CODES), _CODE_POSITION), "The name of an input column"),
        "value": ("i.value", "The value; the median if it is imputed"),
        "low": ("coalesce(i.low, i.value)", "The lower end of the 90% interval; the value itself unless imputed"),
        "high": ("coalesce(i.high, i.value)", "The upper end of the 90% interval; the value itself unless imputed"),
        "source": (_lookup(SOURCES, "i.source + 1"), "measured, derived or imputed"),
        "last_measured_value": ("i.last_measured_value", "The newest measured value, however old"),
        "last_measured_on": ("i.last_measured_on", "The date of that value"),
    },
    f"""FROM thi_data.score_inputs s {_PUBLISHED}
CROSS JOIN unnest(s.measurement, s.source, s.value, s.low, s.high, s.last_measured_value, s.last_measured_on)
    AS i (measurement, source, value, low, high, last_measured_value, last_measured_on)""",
)

health_history = View(
    "health_history",
    "One row for each change in a unit's published result, with its cause",
    {
        **{name: _graded("r")[name] for name in ("unit_id", "grade", "grade_label", "limits_grade", "p_high_risk")},
        "previous_grade": ("s.previous_grade", "The grade before this change"),
        "health_index": ("s.health_index", "0 (best) to 1"),
        "cause": (
            "s.cause",
            "first result, new data, correction, decision, override expired, new limits, new model or new settings",
        ),
        "reason": ("s.reason", "Why the unit had this grade"),
        "last_sampled_on": ("s.last_sampled_on", "The date of the newest sample used"),
        "as_of": ("r.as_of", "The as-of date of the run that made the change"),
        "published_at": ("r.finished_at", "When that run was published"),
        "model_id": ("s.model_id", "The ageing model, in thi.models"),
        "limits_version": ("s.limits_version", "The version of the limits used"),
        "run_id": ("s.run_id", "The run that made the change, in thi.runs"),
    },
    f"FROM thi_data.history s {_PUBLISHED} JOIN thi_data.runs r ON r.run_id = s.run_id",
)

VIEWS = [fleet_health, replayed_health, unit_inputs, health_history]
